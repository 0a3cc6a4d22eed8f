//! The default embedder with its vectors kept in a file, since embedding is most of a first run.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use memagent_core::{Embedder, Purpose, Result, Thresholds, async_trait};
use memagent_local::{DEFAULT_MODEL, Hub, LocalEmbedder};

/// How many numbers a vector has.
pub const WIDTH: usize = 384;

/// An embedder that embeds no text twice.
pub struct FiledVectors {
    embedder: LocalEmbedder,
    known: Mutex<HashMap<String, Vec<f32>>>,
    /// For each text, its length as a `u32`, its bytes and its vector, all little-endian.
    file: File,
}

impl FiledVectors {
    /// Loads the model, and the vectors that a file has so far.
    pub async fn open(path: &Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(path.with_file_name(""))?;
        let opened = File::options().read(true).append(true).create(true).open(path);
        let mut file = opened.with_context(|| format!("cannot open {}", path.display()))?;
        let (mut bytes, mut known) = (Vec::new(), HashMap::new());
        file.read_to_end(&mut bytes)?;
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            let (text, vector) = record(&mut rest)
                .with_context(|| format!("{} is not a whole file of vectors", path.display()))?;
            known.insert(text, vector);
        }
        let embedder = LocalEmbedder::load(DEFAULT_MODEL, &Hub::from_env()).await?;
        Ok(Self { embedder, known: Mutex::new(known), file })
    }

    /// Returns the vector of one text.
    pub async fn of(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self.embed(&[text.into()], Purpose::Document).await?.remove(0))
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, Vec<f32>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn record(rest: &mut &[u8]) -> Option<(String, Vec<f32>)> {
    let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
    let text = String::from_utf8(rest.split_off(..length as usize)?.into()).ok()?;
    let numbers = rest.split_off(..4 * WIDTH)?.as_chunks().0;
    Some((text, numbers.iter().copied().map(f32::from_le_bytes).collect()))
}

#[async_trait]
impl Embedder for FiledVectors {
    fn model(&self) -> &str {
        self.embedder.model()
    }

    fn dimensions(&self) -> Option<usize> {
        Some(WIDTH)
    }

    async fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        let mut new: Vec<_> =
            texts.iter().filter(|it| !self.known().contains_key(*it)).cloned().collect();
        new.sort_unstable();
        new.dedup();
        let vectors =
            if new.is_empty() { Vec::new() } else { self.embedder.embed(&new, purpose).await? };
        for (text, vector) in new.into_iter().zip(vectors) {
            let mut bytes = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
            bytes.extend(vector.iter().flat_map(|number| number.to_le_bytes()));
            (&self.file).write_all(&bytes).expect("the file of vectors can be written");
            self.known().insert(text, vector);
        }
        let known = self.known();
        Ok(texts.iter().map(|text| known[text].clone()).collect())
    }

    fn split<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.embedder.split(text)
    }

    fn reads(&self, text: &str) -> bool {
        self.embedder.reads(text)
    }

    fn thresholds(&self) -> Thresholds {
        self.embedder.thresholds()
    }

    fn word_vector(&self, word: &str) -> Option<Vec<f32>> {
        self.embedder.word_vector(word)
    }
}
