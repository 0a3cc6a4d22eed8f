//! The extractor, scorer, triage and arbiter that need no key.
//!
//! They select and compare the speaker's own words with the small networks in `weights/`.
//! `docs/facts.md` says how to refit those.
#![cfg_attr(not(feature = "fit"), allow(unreachable_pub))]

mod arbiter;
mod extract;
mod nets;
mod revision;
mod scorer;
#[cfg(test)]
mod tests;
mod triage;
mod worth;

pub use self::arbiter::RuleArbiter;
pub use self::extract::RuleExtractor;
pub use self::scorer::RuleScorer;
pub use self::triage::RuleTriage;

/// What `fit-rules` needs to fit weights to the very features that ship. Not a stable API.
#[cfg(feature = "fit")]
#[doc(hidden)]
pub mod fit_rules {
    pub use super::extract::{Clause, Passage, belongings, boundaries, clauses, passages};
    pub use super::nets::Nets;
    pub use super::revision::{Claim, News, SLOTS, pair_features};
    pub use super::worth::{SECTIONS, stated_features};
    pub use crate::text::sentence_spans;
}
