//! Gathering candidates. Core ranks them, so every store gives the same answers.

use std::ops::Range;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::{Revision, Term};
use crate::{Filter, Memory};

/// What to gather from one user's memory.
///
/// A memory is *eligible* if it has a version at `as_of` that passes `filter`, `subject` and
/// `live_at`. The result is the union, without repeats, of these sets of eligible memories, where
/// ties go to the higher id:
///
/// 1. the `nearest` with the highest similarity;
/// 2. the `keyword` with the highest keyword score above 0;
/// 3. the `dated` with the highest similarity among those said inside any of `dates`;
/// 4. the messages within `neighbours` positions, in the same session, of a message in 1 to 3;
/// 5. the `important` facts with the highest importance.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Search {
    /// The query's unit vector.
    pub vector: Vec<f32>,
    /// The query's distinct terms.
    pub terms: Vec<Term>,
    /// Conditions that apply before any cut.
    pub filter: Filter,
    /// Only memories with this subject; `Some(None)` is those that have none.
    pub subject: Option<Option<String>>,
    /// Search the versions that held at this time instead of the current ones.
    pub as_of: Option<DateTime<Utc>>,
    /// Leave out memories that had expired by this time.
    pub live_at: Option<DateTime<Utc>>,
    /// How many to take by meaning.
    pub nearest: usize,
    /// How many to take by keyword.
    pub keyword: usize,
    /// The stretches of time that the query names.
    pub dates: Vec<Range<DateTime<Utc>>>,
    /// How many to take from inside `dates`.
    pub dated: usize,
    /// How many turns to take on each side of a message.
    pub neighbours: u32,
    /// How many facts to take by importance.
    pub important: usize,
    /// Whether [`Statistics`] over the user's facts alone will do. With a filter for facts, a store
    /// may then leave the messages unread.
    pub facts_suffice: bool,
    /// A second unit vector, which chooses no candidate but gives each its [`Candidate::steered`].
    pub steering: Option<Vec<f32>>,
    /// The revision that the caller has just read from the user's state. A store may search that
    /// one, or any later one, without looking for the latest.
    pub seen: Option<Revision>,
}

impl Search {
    /// Asks for the `count` nearest and the `count` best by keyword, among everything current.
    pub fn new(vector: Vec<f32>, terms: Vec<Term>, count: usize) -> Self {
        Self {
            vector,
            terms,
            filter: Filter::default(),
            subject: None,
            as_of: None,
            live_at: None,
            nearest: count,
            keyword: count,
            dates: Vec::new(),
            dated: 0,
            neighbours: 0,
            important: 0,
            facts_suffice: false,
            steering: None,
            seen: None,
        }
    }
}

/// The answer to a [`Search`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Found {
    /// The revision that was searched.
    pub revision: Revision,
    /// The candidates, in any order.
    pub candidates: Vec<Candidate>,
    /// What the keyword scores were computed from.
    pub statistics: Statistics,
    /// The first time after `live_at` at which any of the user's memories expires.
    /// `None` if none will, or without `live_at`.
    pub next_expiry: Option<DateTime<Utc>>,
}

/// A memory with both raw scores, whichever way it was found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Candidate {
    /// The version that was searched.
    pub memory: Memory,
    /// The highest cosine between the query and the version's vectors, from -1 to 1.
    pub similarity: f32,
    /// The sum of [`bm25`] over the query's terms.
    pub keyword: f32,
    /// The version's terms, as they were put.
    pub terms: Arc<[Term]>,
    /// The highest cosine with [`Search::steering`]. Ranking does without it if it is `None`.
    pub steered: Option<f32>,
}

impl Candidate {
    /// Pairs a memory with its scores.
    pub fn new(memory: Memory, similarity: f32, keyword: f32, terms: Arc<[Term]>) -> Self {
        Self { memory, similarity, keyword, terms, steered: None }
    }
}

/// Counts over the current versions of all of a user's memories, whatever the search filters.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// How many memories there are.
    pub memories: u64,
    /// How many terms they have in all, repeats included.
    pub terms: u64,
    /// For each of the query's terms, in order, how many memories have it.
    pub frequencies: Vec<u64>,
}

impl Statistics {
    /// Returns the mean number of terms in a memory, and at least 1.
    pub fn mean_length(&self) -> f32 {
        (self.terms as f32 / self.memories.max(1) as f32).max(1.0)
    }
}

/// How quickly repeats of a term stop counting in [`bm25`].
pub const BM25_K1: f32 = 1.2;
/// How much a long text is marked down in [`bm25`].
pub const BM25_B: f32 = 0.5;

/// Returns the weight of a term that `frequency` out of `memories` memories have.
pub fn idf(frequency: u64, memories: u64) -> f32 {
    let without = memories.saturating_sub(frequency) as f32;
    (1.0 + (without + 0.5) / (frequency as f32 + 0.5)).ln()
}

/// Returns one term's share of the keyword score of a text that has it `count` times.
pub fn bm25(idf: f32, count: u32, length: u32, mean_length: f32) -> f32 {
    let count = count as f32;
    let damping = BM25_K1 * (1.0 - BM25_B + BM25_B * length as f32 / mean_length);
    idf * count * (BM25_K1 + 1.0) / (count + damping)
}
