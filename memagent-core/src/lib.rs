//! The types, traits, pipeline and engine of memagent.
//!
//! Most programs depend on the `memagent` crate instead, which re-exports all of this together
//! with the stores and models. This crate knows no database driver, HTTP client or model runtime.

mod agent;
mod engine;
mod error;
mod in_memory;
pub mod index;
mod learn;
mod llm;
mod memory;
#[cfg(feature = "fit")]
#[doc(hidden)]
pub mod net;
#[cfg(not(feature = "fit"))]
#[allow(unreachable_pub, reason = "memagent-fit uses it too")]
mod net;
mod recall;
mod rules;
#[cfg(any(test, feature = "testkit"))]
pub mod testkit;
mod text;
mod traits;
mod transfer;
mod vector;

/// The attribute that implementations of this crate's traits need.
pub use async_trait::async_trait;
/// The crate of this one's times.
pub use chrono;
/// The crate of this one's metadata and tool arguments.
pub use serde_json;

pub use self::agent::{Agent, Forwarding, Remembering, Reply, ReplyEvent, Saving, Tool, Turn};
pub use self::engine::{Engine, EngineBuilder, Upkeep, UpkeepReport, UserMemory, Worker, reembed};
pub use self::error::{Error, Fault, Result};
pub use self::in_memory::{InMemoryCache, InMemoryStore};
pub use self::llm::{LlmArbiter, LlmExtractor, LlmScorer};
pub use self::memory::{
    Activity, Change, Changes, Clear, Condition, Conversation, Decision, Deleted, Earlier, Edit,
    Entity, Expiry, Fate, Filter, Forget, Forgotten, ImportId, Ingest, Ingested, Job, JobId,
    JobStatus, Kind, List, Memory, MemoryId, Message, Metadata, NewFact, Order, Outcome, Page,
    Profile, ProfileSection, Query, Reach, Recall, Recalled, Remembered, Role, Scope, Scopes,
    ScorePart, Split, Tally, UserId, Version, expires_at, limits,
};
pub use self::recall::RankingWeights;
pub use self::rules::{RuleArbiter, RuleExtractor, RuleScorer, RuleTriage};
pub use self::text::{
    Decoded, Zone, decode, decoding, mask_secrets, parse_time, parse_until, terms,
};
pub use self::traits::chat::{
    ChatMessage, ChatModel, ChatRequest, Chunk, Chunks, Completion, Finish, Forwarded, ToolCall,
    ToolChoice, ToolSpec, Translation, Usage,
};
pub use self::traits::store::{self, AccountStore, JobQueue, VectorStore};
pub use self::traits::{
    Arbiter, Cache, CacheStatus, Case, Embedder, Extracted, Extractor, Masker, MemoryApi, NoMasker,
    Purpose, Ruling, Scorer, SecretMasker, Setting, Shortlist, Similar, Thresholds, Triage,
    Verdict, Vote,
};
pub use self::transfer::{
    DateOrder, ExportFormat, ExportOptions, ImportFormat, ImportOptions, ImportReason,
    ImportStatus, Imported, PastImport, Preview, PreviewChange, TakenBack, Unreadable,
    claude_code_message, escape_wrappers, in_pieces,
};
#[cfg(feature = "fit")]
#[doc(hidden)]
pub use self::{engine::fit_ranking, rules::fit_rules};
