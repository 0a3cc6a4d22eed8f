//! Getting trustworthy vectors from an embedder, once for each text.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use lru::LruCache;
use sha2::{Digest, Sha256};

use super::{one_each, timed};
use crate::learn::{history, outline};
use crate::store::{Binding, Entry, Indexed};
use crate::text::Memo;
use crate::{Embedder, Error, Fault, Purpose, Result, Role, Thresholds, UserId, Version, vector};

const RECENT_VECTORS: NonZeroUsize = NonZeroUsize::new(1_024).unwrap();
const RECENT_WORDS: usize = 8_192;

/// An embedder whose answers are known to be finite unit vectors of one width.
pub(super) struct Checked {
    inner: Arc<dyn Embedder>,
    width: usize,
    /// The directions of recent words, at a byte a dimension.
    words: Memo<i8>,
}

impl Checked {
    /// Takes the width from the model, else from the store, so that an outage of a hosted model
    /// does not stop a start. Only a new store has to ask the model.
    pub(super) async fn new(inner: Arc<dyn Embedder>, stored: Option<&Binding>) -> Result<Self> {
        let recorded = stored
            .filter(|binding| binding.model == inner.model())
            .map(|binding| binding.dimensions);
        let width = match inner.dimensions().or(recorded) {
            Some(width) => width,
            None => {
                inner.embed(&["width".into()], Purpose::Query).await?.first().map_or(0, Vec::len)
            }
        };
        if width == 0 {
            return Err(Error::provider(inner.model(), Fault::Permanent, "gave an empty vector"));
        }
        Ok(Self { inner, width, words: Memo::new(RECENT_WORDS, width) })
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }
}

#[async_trait]
impl Embedder for Checked {
    fn model(&self) -> &str {
        self.inner.model()
    }

    fn dimensions(&self) -> Option<usize> {
        Some(self.width)
    }

    async fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let mut vectors =
            one_each(self.model(), self.inner.embed(texts, purpose).await?, texts.len())?;
        for vector in &mut vectors {
            if vector.len() != self.width {
                return Err(Error::DimensionMismatch { got: vector.len(), want: self.width });
            }
            vector::normalise(vector);
            if !vector.iter().all(|x| x.is_finite()) {
                return Err(Error::provider(
                    self.model(),
                    Fault::Unusable,
                    "gave a vector that is not finite",
                ));
            }
        }
        Ok(vectors)
    }

    fn split<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut pieces = self.inner.split(text);
        pieces.retain(|piece| !piece.trim().is_empty());
        if pieces.is_empty() { vec![text] } else { pieces }
    }

    fn reads(&self, text: &str) -> bool {
        self.inner.reads(text)
    }

    fn thresholds(&self) -> Thresholds {
        self.inner.thresholds()
    }

    fn word_vector(&self, word: &str) -> Option<Vec<f32>> {
        let rounded = || vector::to_bytes(&self.inner.word_vector(word).unwrap_or_default());
        let mut vector: Vec<_> = self.words.of(word, rounded).into_iter().map(f32::from).collect();
        vector::normalise(&mut vector);
        (!vector.is_empty()).then_some(vector)
    }
}

type TextHash = [u8; 32];

/// Embeds what is being stored, remembering recent vectors under a hash of their text.
pub(super) struct Documents {
    embedder: Arc<dyn Embedder>,
    recent: Mutex<LruCache<TextHash, Vec<f32>>>,
}

impl Documents {
    pub(super) fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self { embedder, recent: Mutex::new(LruCache::new(RECENT_VECTORS)) }
    }

    /// Gives each version its vectors and terms, in one call to the embedder.
    pub(super) async fn index(
        &self,
        user: &UserId,
        versions: Vec<Version>,
    ) -> Result<Vec<Indexed>> {
        self.index_spoken(user, versions.into_iter().map(|it| (it, None)).collect()).await
    }

    /// Does the same for versions that each come with the role of their message, if they are one.
    pub(super) async fn index_spoken(
        &self,
        user: &UserId,
        versions: Vec<(Version, Option<Role>)>,
    ) -> Result<Vec<Indexed>> {
        let mut known = HashMap::new();
        let (mut new_keys, mut new_texts) = (Vec::new(), Vec::new());
        let mut keys_of_versions = Vec::with_capacity(versions.len());
        for (version, role) in &versions {
            let content = outline(&version.content, *role);
            let texts = std::iter::once(&*content).chain(version.context.as_deref());
            let mut keys = Vec::new();
            for piece in texts.flat_map(|text| self.embedder.split(text)) {
                let key = key(user, piece);
                known.entry(key).or_insert_with(|| {
                    self.recent().get(&key).cloned().unwrap_or_else(|| {
                        new_keys.push(key);
                        new_texts.push(piece.to_owned());
                        Vec::new()
                    })
                });
                keys.push(key);
            }
            keys_of_versions.push(keys);
        }

        let vectors = timed("embed", self.embedder.embed(&new_texts, Purpose::Document)).await?;
        for (key, vector) in new_keys.into_iter().zip(vectors) {
            self.recent().put(key, vector.clone());
            known.insert(key, vector);
        }
        let vectors_of = |keys: Vec<TextHash>| keys.iter().map(|key| known[key].clone()).collect();
        let pairs = versions.into_iter().zip(keys_of_versions);
        Ok(pairs.map(|((version, _), keys)| Indexed::new(version, vectors_of(keys))).collect())
    }

    /// Takes a vector that somebody has worked out already, if it is this model's.
    pub(super) fn offer(&self, user: &UserId, text: &str, model: &str, vector: Vec<f32>) {
        if model == self.embedder.model() && Some(vector.len()) == self.embedder.dimensions() {
            self.recent().put(key(user, text), vector);
        }
    }

    pub(super) async fn index_one(&self, user: &UserId, version: Version) -> Result<Indexed> {
        Ok(self.index(user, vec![version]).await?.remove(0))
    }

    /// Works out the vectors and terms of every version of these entries afresh.
    pub(super) async fn reindex(&self, user: &UserId, entries: &mut [Entry]) -> Result<()> {
        let versions = entries
            .iter()
            .flat_map(|entry| entry.versions.iter().map(|held| (held.version.clone(), entry.role)))
            .collect();
        let indexed = self.index_spoken(user, versions).await?;
        for (held, indexed) in entries.iter_mut().flat_map(|entry| &mut entry.versions).zip(indexed)
        {
            *held = indexed;
        }
        entries.iter_mut().filter(|it| it.versions.len() > 1).for_each(history::inherit_terms);
        Ok(())
    }

    /// Drops every remembered vector, since some may stand for text that was just erased.
    pub(super) fn purge(&self) {
        self.recent().clear();
    }

    fn recent(&self) -> MutexGuard<'_, LruCache<TextHash, Vec<f32>>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// With the user in the key, the time that a write takes says nothing about what others stored.
fn key(user: &UserId, text: &str) -> TextHash {
    let parts = [user.account(), "\0", user.end_user().unwrap_or_default(), "\0", text];
    parts.iter().fold(Sha256::new(), Digest::chain_update).finalize().into()
}
