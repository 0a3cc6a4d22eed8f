//! Keeping the slow parts of loading a model on disk, so that the next process can skip them.
//!
//! Loading asks for its parts in a fixed order, and says how to work out each. The first load writes
//! them to a file, and later ones read them from it. The file can only ever cost time: each part has
//! a checksum that also covers what it was made from, and one that fails is worked out again.
//!
//! It is read rather than mapped, because a mapped file that is cut short kills the process.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use memagent_core::Result;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Changes when the parts, their order or their layout do.
const FORMAT: u32 = 2;

/// The parts of one load.
#[derive(Default)]
pub(crate) struct Prepared {
    state: Progress,
    path: PathBuf,
    /// What the next part's checksum starts from.
    seed: u64,
    part: Vec<u8>,
}

#[derive(Default)]
enum Progress {
    /// Parts are worked out, and not kept.
    #[default]
    Unkept,
    /// The file has not been tried yet.
    Unopened,
    Reading(File),
    Writing(File),
}

impl Prepared {
    /// Keeps parts at `path`, for as long as `recipe` and the sizes and times of `sources` stay.
    pub(crate) fn at(path: &Path, recipe: &str, sources: &[PathBuf]) -> Self {
        let stamp = |source: &PathBuf| {
            let metadata = fs::metadata(source)?;
            Ok(format!("{} {:?}", metadata.len(), metadata.modified()?))
        };
        let Ok(stamps) = sources.iter().map(stamp).collect::<io::Result<Vec<_>>>() else {
            return Self::default();
        };
        let seed = xxh3_64(format!("{FORMAT} {recipe} {stamps:?}").as_bytes());
        Self { state: Progress::Unopened, path: path.to_owned(), seed, part: Vec::new() }
    }

    /// Returns the next part, which is `length` bytes long. If it is not kept, `make` appends it to
    /// an empty buffer.
    pub(crate) fn part(
        &mut self,
        length: usize,
        make: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<&[u8]> {
        if !self.read(length) {
            self.part.clear();
            make(&mut self.part)?;
            self.write();
        }
        self.seed = self.seed.wrapping_add(1);
        Ok(&self.part)
    }

    /// Does what [`part`](Self::part) does, for `count` floats.
    pub(crate) fn floats(
        &mut self,
        count: usize,
        make: impl FnOnce() -> Result<Vec<f32>>,
    ) -> Result<Vec<f32>> {
        let part = self.part(count * size_of::<f32>(), |part| {
            part.extend(make()?.iter().flat_map(|value| value.to_le_bytes()));
            Ok(())
        })?;
        Ok(floats(part).collect())
    }

    /// Makes the parts that were written available to later loads.
    pub(crate) fn finish(mut self) {
        if let Progress::Writing(_locked) = std::mem::take(&mut self.state)
            && let Err(cause) = fs::rename(self.unfinished(), &self.path)
        {
            tracing::debug!(%cause, "cannot keep the prepared model");
        }
    }

    /// Reads the next part if it is kept. If not even the first is, starts a new file.
    fn read(&mut self, length: usize) -> bool {
        let (file, is_first) = match std::mem::take(&mut self.state) {
            Progress::Unopened => (File::open(&self.path), true),
            Progress::Reading(file) => (Ok(file), false),
            other => {
                self.state = other;
                return false;
            }
        };
        match file.and_then(|file| self.read_checked(file, length)) {
            Ok(file) => {
                self.state = Progress::Reading(file);
                return true;
            }
            Err(_) if is_first => {
                self.state = self.create().map_or(Progress::Unkept, Progress::Writing)
            }
            // The earlier parts are not at hand to be written again, so that is left to the next load.
            Err(_) => drop(fs::remove_file(&self.path)),
        }
        false
    }

    fn read_checked(&mut self, mut file: File, length: usize) -> io::Result<File> {
        let mut checksum = [0; size_of::<u64>()];
        file.read_exact(&mut checksum)?;
        self.part.clear();
        // The length comes from the model's settings, so it is trusted only as far as the file goes.
        self.part.reserve(length.min(file.metadata()?.len() as usize));
        (&file).take(length as u64).read_to_end(&mut self.part)?;
        let is_whole = self.part.len() == length && checksum == self.checksum();
        is_whole.then_some(file).ok_or_else(|| io::ErrorKind::InvalidData.into())
    }

    /// Starts the file, unless another process is writing it. What a crash left is overwritten.
    fn create(&self) -> io::Result<File> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        let file =
            File::options().write(true).create(true).truncate(false).open(self.unfinished())?;
        file.try_lock()?;
        file.set_len(0)?;
        Ok(file)
    }

    fn write(&mut self) {
        let Progress::Writing(file) = &self.state else { return };
        let mut file: &File = file;
        if file.write_all(&self.checksum()).and_then(|()| file.write_all(&self.part)).is_err() {
            self.abandon();
        }
    }

    fn abandon(&mut self) {
        if let Progress::Writing(_locked) = std::mem::take(&mut self.state) {
            // If this fails too, the next load overwrites it.
            let _ = fs::remove_file(self.unfinished());
        }
    }

    fn checksum(&self) -> [u8; 8] {
        xxh3_64_with_seed(&self.part, self.seed).to_le_bytes()
    }

    fn unfinished(&self) -> PathBuf {
        self.path.with_extension("incomplete")
    }
}

impl Drop for Prepared {
    fn drop(&mut self) {
        self.abandon();
    }
}

/// Reads the floats of a part.
pub(crate) fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|bits| f32::from_le_bytes(*bits))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    /// Loads three parts, checks them, and returns how many had to be worked out.
    fn load(folder: &TempDir, recipe: &str) -> usize {
        let mut prepared = open(folder, recipe);
        let mut made = 0;
        for value in [1.0, 2.0, 3.0] {
            let make = || {
                made += 1;
                Ok(vec![value; 4])
            };
            assert_eq!(prepared.floats(4, make).unwrap(), [value; 4]);
        }
        prepared.finish();
        made
    }

    fn open(folder: &TempDir, recipe: &str) -> Prepared {
        Prepared::at(&folder.path().join("kept/parts"), recipe, &[folder.path().join("source")])
    }

    fn folder() -> TempDir {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("source"), "weights").unwrap();
        folder
    }

    #[test]
    fn parts_are_made_once_for_each_recipe_and_source() {
        let folder = folder();
        assert_eq!(["a", "a", "b", "b"].map(|recipe| load(&folder, recipe)), [3, 0, 3, 0]);
        fs::write(folder.path().join("source"), "other weights").unwrap();
        assert_eq!([load(&folder, "b"), load(&folder, "b")], [3, 0]);
    }

    #[test]
    fn a_file_that_is_damaged_or_cut_anywhere_is_replaced() {
        let folder = folder();
        load(&folder, "a");
        let path = folder.path().join("kept/parts");
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for bytes in [&flipped, &whole[..at]] {
                fs::write(&path, bytes).unwrap();
                assert!(load(&folder, "a") > 0);
                load(&folder, "a");
                assert_eq!(fs::read(&path).unwrap(), whole);
            }
        }
    }

    #[test]
    fn loading_goes_on_where_nothing_can_be_written() {
        let folder = folder();
        fs::write(folder.path().join("kept"), "not a folder").unwrap();
        assert_eq!([load(&folder, "a"), load(&folder, "a")], [3, 3]);
    }

    #[test]
    fn only_one_load_writes_and_one_that_stops_leaves_nothing() {
        let folder = folder();
        let mut first = open(&folder, "a");
        first.floats(4, || Ok(vec![1.0; 4])).unwrap();
        assert_eq!([load(&folder, "a"), load(&folder, "a")], [3, 3]);
        drop(first);
        assert_eq!(fs::read_dir(folder.path().join("kept")).unwrap().count(), 0);
    }
}
