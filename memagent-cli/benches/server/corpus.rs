//! Seeded text with a language's word frequencies, and a store full of it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use memagent::local::{DEFAULT_MODEL, Hub, LocalEmbedder};
use memagent::store::{Batch, Entry, Indexed};
use memagent::{Database, Embedder, Kind, MemoryId, Message, Purpose, UserId, Version};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub(crate) const ACCOUNT: &str = "bench";
const TEMPLATES: usize = 4_000;
const SESSION_LENGTH: usize = 20;
/// The project's own test sentences lend their words, as often as they use them.
const TEXT: &str = include_str!("../../../memagent-fit/cases/lives/turns.txt");

pub(crate) struct Corpus {
    rng: StdRng,
    words: Vec<&'static str>,
    embedder: Arc<LocalEmbedder>,
    /// Real vectors of random sentences. Blends of them stand in for embedding every memory.
    vectors: Vec<Vec<f32>>,
}

impl Corpus {
    pub(crate) async fn new() -> Result<Self> {
        let embedder = Arc::new(LocalEmbedder::load(DEFAULT_MODEL, &Hub::from_env()).await?);
        let words = TEXT
            .split_whitespace()
            .filter(|word| word.chars().all(|c| c.is_ascii_alphabetic()))
            .collect();
        let mut corpus =
            Self { rng: StdRng::seed_from_u64(1), words, embedder, vectors: Vec::new() };
        let texts: Vec<_> = (0..TEMPLATES).map(|_| corpus.sentence(12)).collect();
        corpus.vectors = corpus.embedder.embed(&texts, Purpose::Document).await?;
        Ok(corpus)
    }

    pub(crate) fn sentence(&mut self, words: usize) -> String {
        let word = |_| self.words[self.rng.random_range(0..self.words.len())];
        (0..words).map(word).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn messages(&mut self, count: usize) -> Vec<Message> {
        (0..count).map(|_| Message::user(self.sentence(25))).collect()
    }

    /// Gives each end user that many memories, a fifth of them facts.
    pub(crate) async fn fill(
        &mut self,
        file: &Path,
        users: impl Iterator<Item = (String, usize)>,
    ) -> Result<()> {
        let database = Database::open(file).await?;
        // The account comes first, since a name that owns memories cannot be registered.
        crate::server::register(&database).await?;
        // Or the server would check every memory's terms while it is timed.
        database.engine(self.embedder.clone()).build().await?.update_terms(|_| ()).await?;
        let store = database.store();
        for (name, size) in users {
            let (user, mut revision) = (UserId::new(ACCOUNT)?.with_end_user(&name)?, 0);
            for start in (0..size).step_by(5_000) {
                let mut batch = Batch::new(revision);
                batch.put = (start..size.min(start + 5_000))
                    .map(|number| self.entry(number, size))
                    .collect();
                revision = store.commit(&user, &batch).await?;
            }
        }
        Ok(())
    }

    fn entry(&mut self, number: usize, size: usize) -> Entry {
        let (kind, words) =
            if number.is_multiple_of(5) { (Kind::Fact, 8) } else { (Kind::Message, 25) };
        let at = Utc::now() - TimeDelta::minutes((size - number) as i64);
        let first =
            Indexed::new(Version::new(self.sentence(words), at, "said"), vec![self.vector()]);
        let mut entry = Entry::new(MemoryId::generate(), kind, first, at);
        entry.session_id = Some((number / SESSION_LENGTH).to_string());
        entry.importance = if kind == Kind::Fact { self.rng.random() } else { 0.0 };
        entry
    }

    fn vector(&mut self) -> Vec<f32> {
        let [main, other] = [(); 2].map(|()| &self.vectors[self.rng.random_range(0..TEMPLATES)]);
        let blend: Vec<f32> = main.iter().zip(other).map(|(a, b)| a + 0.4 * b).collect();
        let length = blend.iter().map(|x| x * x).sum::<f32>().sqrt();
        blend.into_iter().map(|x| x / length).collect()
    }
}
