//! The [`Embedder`] itself.

use std::fmt;
use std::num::NonZero;
use std::sync::Arc;

use async_trait::async_trait;
use memagent_core::{Embedder, Purpose, Result, Thresholds};

use crate::bert::Scratch;
use crate::files::Files;
use crate::model::Model;
use crate::source::{Place, Source};
use crate::workers::Workers;
use crate::{Hub, blocking};

/// More threads than this would cost memory without keeping a store any busier.
const MOST_THREADS: usize = 16;

/// A sentence transformer that runs in this process.
///
/// Inference runs on threads of its own, which end when the embedder is dropped. Queries never wait
/// behind documents, and requests take turns, so a small one is not stuck behind a large one.
/// Vectors have length 1 and do not depend on what else was embedded in the same call.
pub struct LocalEmbedder {
    model: Arc<Model>,
    workers: Workers,
}

impl LocalEmbedder {
    /// Loads a model from a folder, or by its name on the hub, downloading it the first time.
    ///
    /// A name without an owner means `sentence-transformers/`, and one that ends in `@` and the 40
    /// digits of a commit means that revision. A folder holds `config.json`, `tokenizer.json` and
    /// `model.safetensors`, which must not be overwritten while in use.
    /// Whatever follows `local/` in [`Embedder::model`] loads the same model again.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](memagent_core::Error::Invalid) if `source` is neither a folder nor a
    /// name. [`Error::Provider`](memagent_core::Error::Provider) if the model cannot be downloaded,
    /// is damaged, or is not a BERT, RoBERTa or XLM-RoBERTa encoder.
    pub async fn load(source: &str, hub: &Hub) -> Result<Self> {
        let source = Source::parse(source)?;
        let files = match &source.place {
            Place::Hub(name) => hub.fetch(name, source.edition()).await?,
            Place::Folder(folder) => Files { folder: folder.clone(), workspace: None },
        };
        let model = Arc::new(blocking(move || Model::load(&source, &files)).await??);

        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let shared = Arc::clone(&model);
        let workers = Workers::start(cores.min(MOST_THREADS), move || {
            let (model, mut scratch) = (Arc::clone(&shared), Scratch::default());
            Box::new(move |texts, purpose, pace| model.embed(texts, purpose, &mut scratch, pace))
        })?;
        Ok(Self { model, workers })
    }
}

#[async_trait]
impl Embedder for LocalEmbedder {
    fn model(&self) -> &str {
        self.model.name()
    }

    fn dimensions(&self) -> Option<usize> {
        Some(self.model.width())
    }

    async fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        self.workers.embed(texts, purpose).await
    }

    fn split<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.model.split(text)
    }

    fn reads(&self, text: &str) -> bool {
        self.model.reads(text)
    }

    fn thresholds(&self) -> Thresholds {
        self.model.thresholds()
    }

    fn word_vector(&self, word: &str) -> Option<Vec<f32>> {
        self.model.word_vector(word)
    }
}

impl fmt::Debug for LocalEmbedder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("LocalEmbedder")
            .field("model", &self.model())
            .finish_non_exhaustive()
    }
}
