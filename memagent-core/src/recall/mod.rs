//! Recall: what a query gets, and what the facts say about a person. All of it is pure.
//!
//! `plan` reads the query, `findings` collects what the searches gave, `rank` scores the candidates,
//! `select` gives out the places, and `context` writes them down. `profile` and `entities` are
//! views of the facts that need no query.

pub(crate) mod context;
pub(crate) mod cues;
pub(crate) mod entities;
pub(crate) mod findings;
mod focus;
pub(crate) mod follow_up;
pub(crate) mod lexicon;
pub(crate) mod lines;
pub(crate) mod names;
mod past;
pub(crate) mod plan;
pub(crate) mod profile;
pub(crate) mod rank;
pub(crate) mod sections;
pub(crate) mod select;
mod spelling;
pub(crate) mod steering;
mod ties;
pub(crate) mod wants;
mod why;

pub use self::rank::RankingWeights;
