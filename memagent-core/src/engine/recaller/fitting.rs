//! Shows the ranking that ships to the tool that fits it. This is not a stable interface.
#![allow(missing_docs, clippy::exhaustive_structs, reason = "only memagent-fit uses it")]

use std::ops::RangeInclusive;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::{Reader, Recaller, Request};
use crate::net::{Features, Net};
use crate::recall::rank::relevance::CLUES;
use crate::recall::rank::{SIGNALS, column};
use crate::recall::sections;
use crate::recall::steering::Steering;
use crate::{
    Embedder, InMemoryCache, Memory, Query, RankingWeights, Recall, Result, UserId, VectorStore,
    Zone,
};

/// How many weights a signal has.
pub const COLUMNS: usize = crate::recall::rank::COLUMNS;

/// The fitted parts of a ranking.
#[derive(Clone)]
pub struct Fitted {
    pub weights: RankingWeights,
    steering: &'static Steering,
    sections: &'static Net<'static>,
    worldly: &'static Net<'static>,
}

impl Fitted {
    /// Takes the contents of `steering.bin`, `sections.net` and `worldly.net`, and keeps them for good.
    pub fn new(steering: &[u8], sections: Vec<u8>, worldly: Vec<u8>) -> Self {
        Self {
            weights: RankingWeights::default(),
            steering: Box::leak(Box::new(Steering::new(steering))),
            sections: Box::leak(Box::new(Net::new(sections.leak()))),
            worldly: Box::leak(Box::new(Net::new(worldly.leak()))),
        }
    }
}

/// Gathers and measures candidates as a recall does.
pub struct RankingProbe(Recaller);

/// The candidates of one query, and the clues to whether any of them is relevant.
pub struct Survey {
    pub readings: Vec<Reading>,
    pub clues: Vec<f32>,
}

/// A candidate, the column that weighs it, and the value of each signal and clue.
pub struct Reading {
    pub memory: Memory,
    pub column: usize,
    pub signals: Vec<f32>,
    pub clues: Vec<f32>,
}

/// Returns each signal's name, and the bounds of its weight for a message and for a fact.
pub fn signals() -> impl Iterator<Item = (&'static str, [RangeInclusive<f32>; 2])> {
    SIGNALS.iter().map(|signal| (signal.name, signal.bounds.clone()))
}

/// Returns each clue's name, and the bounds of its weights.
pub fn clues() -> impl Iterator<Item = (&'static str, RangeInclusive<f32>)> {
    CLUES.iter().map(|clue| (clue.name, clue.bounds.clone()))
}

/// Describes a fact or a query to a network.
pub fn features(text: &str, vector: &[f32]) -> Features {
    sections::features(text, vector)
}

impl RankingProbe {
    pub fn new(store: Arc<dyn VectorStore>, embedder: Arc<dyn Embedder>, fitted: Fitted) -> Self {
        let recaller =
            Recaller::new(store, embedder, Arc::new(InMemoryCache::new()), fitted.weights);
        Self(Recaller {
            steering: Some(fitted.steering),
            sections: fitted.sections,
            worldly: fitted.worldly,
            ..recaller
        })
    }

    pub async fn recall(&self, user: &UserId, query: Query, now: DateTime<Utc>) -> Result<Recall> {
        self.0.recall(reader(user), query, now).await
    }

    /// Reads every signal of every candidate, as if all were in the running.
    pub async fn survey(&self, user: &UserId, query: &Query, now: DateTime<Utc>) -> Result<Survey> {
        let (reader, state) = (reader(user), self.0.store.state(user).await?);
        let (owners, revisions) = (std::slice::from_ref(user), reader.revisions(&state));
        let request = Request { reader, revisions, owners, query, speakers: &state.speakers, now };
        let mut gathered = self.0.gather(request, request.plan(&[])).await?;
        let (intent, places) = (gathered.plan.intent, gathered.findings.candidates.len());
        let vector = gathered.search.vector.clone();
        let gauge = self.0.gauge(self.0.unrelated().await?, &vector);
        let (pool, (signals, clues)) = self.0.rank(request, &mut gathered, places, |ranking| {
            let signals: Vec<_> = (0..places).map(|index| ranking.values(index).to_vec()).collect();
            (signals, ranking.clues(gauge))
        });
        let rows = pool.candidates.into_iter().zip(signals).zip(clues.each);
        let readings = rows.map(|((candidate, signals), clues)| Reading {
            column: column(candidate.memory.kind, intent),
            memory: candidate.memory,
            signals,
            clues: clues.into(),
        });
        Ok(Survey { readings: readings.collect(), clues: clues.any.into() })
    }
}

fn reader(user: &UserId) -> Reader<'_> {
    Reader { user, reads_shared: false, zone: Zone::default() }
}
