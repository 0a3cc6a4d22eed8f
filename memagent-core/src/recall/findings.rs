//! What a search found, in the user's memory and in shared knowledge together.

use rustc_hash::FxHashMap;

use crate::store::{Candidate, Found, Statistics, Term};
use crate::{Memory, MemoryId};

/// Names a memory among the user's own and the shared ones, which may have the same ids.
pub(crate) type Handle = (bool, MemoryId);

pub(crate) fn handle(memory: &Memory) -> Handle {
    (memory.shared, memory.id)
}

#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) candidates: Vec<Candidate>,
    /// The sizes of the memories that were searched, added up.
    pub(crate) totals: Statistics,
    frequencies: FxHashMap<Term, u64>,
}

impl Findings {
    /// Merges each owner's answer to a search for `terms`.
    pub(crate) fn new(terms: &[Term], answers: Vec<Found>) -> Self {
        let mut all = Self::default();
        for Found { mut candidates, statistics, .. } in answers {
            if all.candidates.is_empty() {
                // Candidates are large, and one owner's need not move.
                std::mem::swap(&mut all.candidates, &mut candidates);
            }
            all.candidates.append(&mut candidates);
            all.totals.memories += statistics.memories;
            all.totals.terms += statistics.terms;
            for (&term, count) in terms.iter().zip(statistics.frequencies).filter(|it| it.1 > 0) {
                *all.frequencies.entry(term).or_default() += count;
            }
        }
        all
    }

    /// Returns how many memories have a term that was searched for.
    pub(super) fn frequency(&self, term: Term) -> u64 {
        self.frequencies.get(&term).copied().unwrap_or(0)
    }
}
