use std::fs;
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

const FOLDER: [(&str, &str); 7] = [
    ("conversations-001.json", r#"[{"content":"two"}]"#),
    ("conversations-000.json", r#"[{"content":"one"}]"#),
    ("damaged.json", "oops"),
    ("empty.md", ""),
    ("message_feedback.json", r#"[{"content":"{}"}]"#),
    (".git/notes.txt", "hidden"),
    ("notes/me.md", "- I row."),
];
const READ: [&str; 4] = ["one", "two", "damaged.json: this is JSON that is damaged", "I row."];

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_folder_and_its_zip_read_alike() {
    assert_starts(&outline(zipped(&FOLDER)), &READ);

    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FOLDER {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let steps =
        steps_of(ReadOptions::default(), |files| files.paths(&[folder.path().into()], None, true))
            .unwrap();
    let source = fs::canonicalize(folder.path().join("notes/me.md")).unwrap().display().to_string();
    assert!(steps.contains(&Step::Open { source: Some(source), is_blank: false }));
    let found = findings_of(steps);
    assert!(found.contains(&("empty.md".into(), Finding::LeftOut("the file is empty"))));
    assert_starts(&described(found), &READ);
}

#[test]
fn a_zip_is_held_to_its_limit_and_to_the_sizes_that_it_declares() {
    let declaring = |size: u32| {
        let mut zip = zipped(&[("a.txt", "I row. I row. I row.")]);
        let listed = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        zip[listed + 24..listed + 28].copy_from_slice(&size.to_le_bytes());
        zip
    };
    assert!(refusal(declaring(3 << 30)).contains("the limit is 2 GiB"));
    assert_starts(&outline(declaring(5)), &["a.txt: the file could not be read"]);
}

#[test]
fn files_that_cannot_be_imported_are_refused_whole() {
    for (file, cause) in [
        (&b"PK\x03\x04..."[..], "cut short"),
        (&zipped(&[("[Content_Types].xml", "")]), "office document"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (b"<!doctype html>", "HTML"),
        (b"SQLite format 3\0", "not a text file"),
        (b"\xdf \xe6\xe8\xe2\xf3 \xe2 \xcf\xee\xf0\xf2\xf3.", "not UTF-8"),
    ] {
        assert!(refusal(file).contains(cause), "{cause}");
    }
}
