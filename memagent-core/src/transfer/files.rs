//! Finding the files of an import, and giving each to its reader.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::formats::{self, chat_log, notes, table};
use super::layout::Layout;
use super::outlet::Outlet;
use super::source::Source;
use super::{Finding, ReadOptions, Sink, Step, archive, unread};
use crate::{Error, Result};

/// The extensions of the files that are read from a folder or a zip.
const EXTENSIONS: [&str; 9] =
    ["md", "markdown", "mdc", "txt", "json", "jsonl", "ndjson", "csv", "tsv"];
/// What ChatGPT and Claude export beside the conversations. Some would pass for messages.
const SIDE_FILES: [&str; 9] = [
    "user.json",
    "users.json",
    "user_settings.json",
    "message_feedback.json",
    "model_comparisons.json",
    "shared_conversations.json",
    "export_manifest.json",
    "projects.json",
    "sora.json",
];
const HIDDEN: &str = "it is hidden, or a program's own folder";

/// How far the reading has got, for another thread to see.
#[derive(Default)]
pub(crate) struct Meter {
    read: AtomicU64,
    total: AtomicU64,
}

impl Meter {
    /// Returns how many bytes were read, and how many there are if that is known.
    pub(crate) fn bytes(&self) -> (u64, Option<u64>) {
        let (read, total) = (self.read.load(Ordering::Relaxed), self.total.load(Ordering::Relaxed));
        (read, Some(total).filter(|&total| total >= read.max(1)))
    }

    pub(super) fn expect(&self, bytes: u64) {
        self.total.fetch_max(self.read.load(Ordering::Relaxed), Ordering::Relaxed);
        self.total.fetch_add(bytes, Ordering::Relaxed);
    }
}

struct Metered<'m, R>(R, &'m Meter);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// What is known of a file before it is read.
#[derive(Clone, Default)]
pub(crate) struct Label {
    /// Its name or path, of which only the extension matters.
    pub(crate) name: String,
    /// How places in it start, if the import has other files too.
    pub(crate) place: Option<String>,
    pub(crate) source: Option<String>,
}

impl Label {
    /// Describes a file at `path` within this folder or zip.
    pub(super) fn inside(&self, path: &str) -> Self {
        let within = |outer: &String| format!("{}/{path}", outer.trim_end_matches('/'));
        let place = self.place.as_ref().map_or(path.into(), within);
        Self { name: path.into(), place: Some(place), source: self.source.as_ref().map(within) }
    }
}

/// Reads files into a sink, holding a bounded part of one in memory at a time.
pub(crate) struct Files<'f, 's> {
    pub(crate) purpose: ReadOptions,
    pub(crate) meter: &'f Meter,
    pub(crate) sink: &'f mut Sink<'s>,
}

impl Files<'_, '_> {
    /// Reads one file or zip.
    ///
    /// # Errors
    ///
    /// Only if it cannot be imported as a whole, or reading it fails.
    pub(crate) fn stream(&mut self, mut input: impl Read, label: &Label) -> Result<()> {
        let mut start = Vec::new();
        input.by_ref().take(4).read_to_end(&mut start).map_err(unread)?;
        let is_zip = archive::is_zip(&start);
        let input = Cursor::new(start).chain(input);
        if is_zip {
            archive::read(archive::spooled(Metered(input, self.meter))?, label, self)
        } else {
            self.file(input, label)
        }
    }

    /// Reads files, zips and folders. Each notes file has its full path for a source, unless
    /// `source` names the one path or `follow` is off.
    ///
    /// # Errors
    ///
    /// If a path does not exist. One of several files that cannot be imported is only reported.
    pub(crate) fn paths(
        &mut self,
        paths: &[PathBuf],
        source: Option<&str>,
        follow: bool,
    ) -> Result<()> {
        let mut found = Vec::new();
        for path in paths {
            let name = path.display().to_string();
            let about = fs::metadata(path)
                .map_err(|error| Error::invalid(format!("cannot read {name}: {error}")))?;
            let place = (paths.len() > 1).then(|| name.clone());
            let label = Label { name, place, source: source.map(String::from) };
            if about.is_dir() {
                self.walk(path, &label, &mut found)?;
            } else {
                found.push((path.clone(), label));
            }
        }
        self.meter
            .expect(found.iter().flat_map(|(path, _)| fs::metadata(path)).map(|it| it.len()).sum());
        for (path, mut label) in found {
            let full = || {
                Some(fs::canonicalize(&path).ok().filter(|it| it.is_file())?.display().to_string())
            };
            // These stand for whatever the shell has opened, which is another file each time.
            let is_borrowed = path.starts_with("/dev/fd") || path == Path::new("/dev/stdin");
            label.source =
                label.source.or_else(|| full().filter(|_| !is_borrowed)).filter(|_| follow);
            let read = self.path(&path, &label);
            self.go_on(read, &label)?;
        }
        Ok(())
    }

    fn path(&mut self, path: &Path, label: &Label) -> Result<()> {
        let mut file = File::open(path).map_err(unread)?;
        let about = file.metadata().map_err(unread)?;
        let mut start = Vec::new();
        file.by_ref().take(4).read_to_end(&mut start).map_err(unread)?;
        if archive::is_zip(&start) && about.is_file() {
            self.meter.read.fetch_add(about.len(), Ordering::Relaxed);
            return archive::read(file, label, self);
        }
        self.stream(Cursor::new(start).chain(file), label)
    }

    /// Lists the files under a folder in the order of their names, without following links to folders.
    fn walk(
        &mut self,
        folder: &Path,
        label: &Label,
        found: &mut Vec<(PathBuf, Label)>,
    ) -> Result<()> {
        let listed = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = match listed {
            Ok(entries) => entries,
            Err(error) => return self.go_on(Err(unread(error)), label),
        };
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let label = label.inside(&name);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_hidden(&name) {
                self.walk(&path, &label, found)?;
            } else if let Some(reason) =
                unwanted(&name).or((!path.is_file()).then_some("it is no file"))
            {
                self.leave_out(&label, reason)?;
            } else {
                found.push((path, label));
            }
        }
        Ok(())
    }

    pub(super) fn file(&mut self, input: impl Read, label: &Label) -> Result<()> {
        let source = Source::open(Metered(input, self.meter))?;
        let is_blank = source.is_blank();
        let layout = match extension(&label.name) {
            _ if is_blank => Layout::Notes { is_markdown: false },
            extension => Layout::of(source.head(), &extension)?,
        };
        let followed = label.source.clone().filter(|_| matches!(layout, Layout::Notes { .. }));
        (self.sink)(Step::Open { source: followed, is_blank })?;
        if is_blank {
            self.leave_out(label, "the file is empty")?;
        }
        let mut placed = |step| {
            (self.sink)(match (step, &label.place) {
                (Step::Found { place, finding }, Some(file)) => {
                    Step::Found { place: format!("{file}, {place}"), finding }
                }
                (step, _) => step,
            })
        };
        let mut out = Outlet::new(&mut placed, &self.purpose);
        match layout {
            Layout::Json => formats::read_json(source, &mut out),
            Layout::Table(header) => table::read(source, &header, &mut out),
            Layout::ChatLog(opening) => chat_log::read(source, opening, &mut out),
            Layout::Notes { is_markdown } => notes::read(source, is_markdown, &mut out),
        }?;
        out.finish()?;
        (self.sink)(Step::Close)
    }

    /// Reports the failure of one file among several, so that the others are still read.
    pub(super) fn go_on(&mut self, read: Result<()>, label: &Label) -> Result<()> {
        match (read, label.place.clone()) {
            (Err(error), Some(place)) => {
                (self.sink)(Step::Found {
                    place,
                    finding: Finding::Unreadable(error.to_string()),
                })?;
                (self.sink)(Step::Close)
            }
            (read, _) => read,
        }
    }

    pub(super) fn leave_out(&mut self, label: &Label, reason: &'static str) -> Result<()> {
        let place = label.place.clone().unwrap_or_else(|| "line 1".into());
        (self.sink)(Step::Found { place, finding: Finding::LeftOut(reason) })
    }
}

/// Returns why a file that is only found in a folder or a zip is not read.
pub(super) fn unwanted(path: &str) -> Option<&'static str> {
    if path.split('/').any(is_hidden) {
        Some(HIDDEN)
    } else if SIDE_FILES.iter().any(|name| path.rsplit('/').next() == Some(name)) {
        Some("exports have this file beside their conversations; name it to import it")
    } else {
        let is_known = EXTENSIONS.contains(&extension(path).as_str());
        (!is_known).then_some("its name is not that of notes, JSON or CSV")
    }
}

fn is_hidden(name: &str) -> bool {
    (name.starts_with('.') && name != ".") || matches!(name, "__MACOSX" | "node_modules")
}

fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
