//! Each folder of `src` imports only from the layers below it, as `ARCHITECTURE.md` says.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const LAYERS: [&[&str]; 7] = [
    &["error", "vector"],
    &["text"],
    &["memory", "net"],
    &["traits"],
    &["learn", "recall", "index"],
    &["rules", "llm", "in_memory", "transfer", "agent"],
    &["engine"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests") => Vec::new(),
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|it| *it == "rs").map(|_| path.into())),
    }
}

/// Returns the module behind each name that `lib.rs` exports.
fn homes() -> HashMap<String, String> {
    let lib = fs::read_to_string(src().join("lib.rs")).unwrap();
    let (export, name) =
        (Regex::new(r"pub use self::(\w+)([^;]*);").unwrap(), Regex::new(r"\w+").unwrap());
    let names = |found: regex::Captures<'_>| -> Vec<_> {
        name.find_iter(&found[2]).map(|it| (it.as_str().into(), found[1].into())).collect()
    };
    export.captures_iter(&lib).flat_map(names).collect()
}

/// Returns the modules that some code imports, leaving out its comments and tests.
fn imports(code: &str, homes: &HashMap<String, String>) -> Vec<String> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = Regex::new(r"(?m)^\s*//.*").unwrap().replace_all(code, "");
    let path = Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap();
    let roots = Regex::new(r"(\w+)(?:::\w+)*(?:::\{[^}]*\})?").unwrap();
    let home =
        |name: &str| layer(name).map(|_| name.to_owned()).or_else(|| homes.get(name).cloned());
    let named = |found: regex::Captures<'_>| -> Vec<_> {
        roots.captures_iter(&found[1]).filter_map(|root| home(&root[1])).collect()
    };
    path.captures_iter(&code).flat_map(named).collect()
}

#[test]
fn an_import_is_traced_through_the_crates_exports() {
    let code = "/// crate::Agent\nuse crate::{Engine, text::{words, Word}};\ncrate::store::Entry";
    assert_eq!(imports(code, &homes()), ["engine", "text", "traits"]);
}

#[test]
fn a_folder_imports_only_from_the_layers_below_it() {
    let (homes, mut faults) = (homes(), Vec::new());
    for file in sources(&src()) {
        let path = file.strip_prefix(src()).unwrap();
        let own = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        if matches!(own, "lib" | "testkit") {
            continue;
        }
        let own_layer = layer(own).unwrap_or_else(|| panic!("{own} is in no layer"));
        let used = imports(&fs::read_to_string(&file).unwrap(), &homes);
        let barred = used.into_iter().filter(|it| it != own && layer(it) >= Some(own_layer));
        faults.extend(barred.map(|module| format!("{} imports {module}", path.display())));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn few_files_are_loose() {
    let loose = fs::read_dir(src()).unwrap().filter(|it| it.as_ref().unwrap().path().is_file());
    assert!(loose.count() <= 4);
}
