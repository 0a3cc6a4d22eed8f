//! The judgements in remembering: what is a fact, how much it matters, and what it replaces.

use std::ops::Range;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use crate::{Fate, Memory, MemoryId, Message, Result, Zone};

/// Finds the facts in a message.
#[async_trait]
pub trait Extractor: Send + Sync {
    /// Returns the facts that `message` states, most important first, in its own language.
    ///
    /// `history` holds the messages just before it, oldest first, as context only. Secrets are
    /// already masked, and `message.at` is set. The engine keeps as many as
    /// [`limits::facts_in`](crate::limits::facts_in) allows, and reports the rest. An empty list
    /// means that there are none, never that extraction failed.
    async fn extract(&self, message: &Message, history: &[Message]) -> Result<Vec<Extracted>>;
}

/// A fact found in a message.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Extracted {
    /// A statement that can be understood alone.
    pub content: String,
    /// Its importance, if the extractor judged that too. Otherwise the [`Scorer`] is asked.
    pub importance: Option<f64>,
    /// Whether it is worth keeping only as a correction, as "I don't have a car" is.
    pub only_revises: bool,
    /// The words of an earlier message that this takes back, as "no wait, it's 14" does. It
    /// replaces the fact that has just those words.
    pub corrects: Option<String>,
    /// The speaker's words around it.
    pub setting: Setting,
    /// Whether it only names something of the speaker's, and so replaces nothing.
    pub(crate) is_belonging: bool,
    /// The vector of `content` and the model that gave it, if the extractor had to embed it anyway.
    pub(crate) embedding: Option<(String, Vec<f32>)>,
}

impl Extracted {
    /// Makes an unscored fact.
    pub fn new(content: impl Into<String>) -> Self {
        Self {
            content: content.into(),
            importance: None,
            only_revises: false,
            corrects: None,
            setting: Setting::default(),
            is_belonging: false,
            embedding: None,
        }
    }
}

/// The speaker's words around a statement. They are not stored, but often say what it replaces, as
/// "sold the van" does before "I drive a hatchback".
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Setting {
    /// The words just before it.
    pub before: String,
    /// The words just after it.
    pub after: String,
}

impl Setting {
    /// Takes a line's worth of whole words on each side of some bytes of a text.
    ///
    /// # Panics
    ///
    /// If `text` cannot be sliced there.
    pub fn of(text: &str, statement: Range<usize>) -> Self {
        const BEFORE: usize = 120;
        const AFTER: usize = 60;
        let (before, after) = (&text[..statement.start], &text[statement.end..]);
        let start = before.ceil_char_boundary(before.len().saturating_sub(BEFORE));
        let start = before[..start].rfind(' ').filter(|at| start - at < AFTER).unwrap_or(start);
        let end = after.floor_char_boundary(AFTER);
        let end = after[end..].find(' ').filter(|&at| at < AFTER).map_or(end, |at| end + at);
        Self { before: before[start..].trim().into(), after: after[..end].trim().into() }
    }
}

/// Judges how much facts matter.
#[async_trait]
pub trait Scorer: Send + Sync {
    /// Returns an importance from 0 to 1 for each fact, in order.
    ///
    /// From 0.6 a fact is permanent, from 0.3 it lasts a week, and below that a day.
    async fn score(&self, facts: &[String]) -> Result<Vec<f64>>;
}

/// Picks, among the facts that resemble a statement, those that are worth an [`Arbiter`]'s time.
///
/// It runs for every statement, off the async threads, and should take well under a millisecond.
pub trait Triage: Send + Sync {
    /// Returns words to search for besides the statement's own, such as "live" for "I moved".
    fn cues(&self, _statement: &str) -> &str {
        ""
    }

    /// Sorts out a case's candidates, which are all the facts that were found by meaning and by
    /// keyword, in no order. The engine has already looked for the very same text.
    fn shortlist(&self, case: &Case) -> Shortlist;
}

/// What a [`Triage`] makes of the facts that resemble a statement.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Shortlist {
    /// The statement repeats this one, and no arbiter is needed.
    Duplicate(MemoryId),
    /// The arbiter should see these, likeliest first. With none, the statement is new.
    Ask(Vec<Similar>),
}

/// Decides what a statement does to the facts like it, and which expired facts to keep.
#[async_trait]
pub trait Arbiter: Send + Sync {
    /// Returns one ruling for each case, in order. When unsure, it rules [`Verdict::New`].
    ///
    /// The engine treats a verdict that names anything but the case's own candidates as `New`.
    async fn arbitrate(&self, cases: &[Case]) -> Result<Vec<Ruling>>;

    /// Returns one vote for each expired fact, in order. If it fails, all are kept.
    async fn review(&self, expired: &[Memory], now: DateTime<Utc>) -> Result<Vec<Vote>>;
}

/// A new statement and the facts that it might repeat or replace.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// What was said.
    pub statement: String,
    /// When it was said.
    pub at: DateTime<Utc>,
    /// Who said it, if not simply the user. The candidates have the same subject.
    pub subject: Option<String>,
    /// The speaker's zone, in which "today" is read.
    pub timezone: Zone,
    /// The words around it in its message, if it came from one.
    pub setting: Setting,
    /// The facts to compare it with, likeliest first. Never empty.
    pub candidates: Vec<Similar>,
}

impl Case {
    /// Makes a case about the user.
    pub fn new(statement: impl Into<String>, at: DateTime<Utc>, candidates: Vec<Similar>) -> Self {
        Self {
            statement: statement.into(),
            at,
            subject: None,
            timezone: Zone::default(),
            setting: Setting::default(),
            candidates,
        }
    }
}

/// A fact that resembles a new statement.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Similar {
    /// The fact's id.
    pub id: MemoryId,
    /// What it says now.
    pub content: String,
    /// When that was said.
    pub at: DateTime<Utc>,
    /// Its importance.
    pub importance: f64,
    /// The cosine between it and the statement.
    pub similarity: f32,
    /// How much more similar it is than the nearest other fact, if there is one.
    pub(crate) lead: Option<f32>,
}

impl Similar {
    /// Describes a fact and how near it is.
    pub fn new(
        id: MemoryId,
        content: impl Into<String>,
        at: DateTime<Utc>,
        similarity: f32,
    ) -> Self {
        Self { id, content: content.into(), at, importance: 0.5, similarity, lead: None }
    }

    /// Measures each of some facts against the nearest of the others.
    #[doc(hidden)]
    pub fn compare(all: &mut [Self]) {
        let mut cosines: Vec<_> = all.iter().map(|fact| fact.similarity).collect();
        cosines.sort_by(|a, b| b.total_cmp(a));
        let [best, second, ..] = cosines[..] else { return };
        for fact in all {
            fact.lead = Some(fact.similarity - if fact.similarity < best { best } else { second });
        }
    }
}

/// What a statement does to the stored facts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It stands beside them.
    New,
    /// It says nothing that this fact does not.
    Duplicate(MemoryId),
    /// It and this fact cannot both be current. The engine keeps whichever was said later.
    Update(MemoryId),
}

/// A verdict and its reason, which a revision records in the fact's history.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ruling {
    /// What to do.
    pub verdict: Verdict,
    /// Why, in a few words.
    pub reason: String,
}

impl Ruling {
    /// Pairs a verdict with its reason.
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into() }
    }
}

/// A fate and its reason.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Vote {
    /// What to do.
    pub fate: Fate,
    /// Why, in a few words.
    pub reason: String,
}

impl Vote {
    /// Pairs a fate with its reason.
    pub fn new(fate: Fate, reason: impl Into<String>) -> Self {
        Self { fate, reason: reason.into() }
    }
}
