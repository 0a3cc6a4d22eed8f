//! What can be swapped, with each trait's contract.

mod api;
mod cache;
pub(crate) mod chat;
mod embedder;
mod judge;
mod masker;
pub mod store;

pub use self::api::MemoryApi;
pub use self::cache::{Cache, CacheStatus};
pub use self::embedder::{Embedder, Purpose, Thresholds};
pub use self::judge::{
    Arbiter, Case, Extracted, Extractor, Ruling, Scorer, Setting, Shortlist, Similar, Triage,
    Verdict, Vote,
};
pub use self::masker::{Masker, NoMasker, SecretMasker};
