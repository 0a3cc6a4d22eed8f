//! The signals: every reason to rank a memory higher or lower. Most run from 0 to 1.
//!
//! A new signal is a function and a row of [`SIGNALS`]. `fit-ranking` then weighs it within the
//! row's bounds, and until it has, the signal has the allowed weight that is nearest to zero.

use std::ops::RangeInclusive;

use super::evidence::Entrant;
use super::matching::LONG;
use super::{exchange, time};
use crate::Role;
use crate::recall::sections::Section;
use crate::recall::wants::Voice;

/// The weights that fitting may give a signal.
pub(crate) type Bounds = RangeInclusive<f32>;

pub(super) const ANY: Bounds = f32::MIN..=f32::MAX;
pub(super) const HELPS: Bounds = at_least(0.0);
const NONE: Bounds = fixed(0.0);

const fn at_least(weight: f32) -> Bounds {
    weight..=f32::MAX
}

const fn at_most(weight: f32) -> Bounds {
    f32::MIN..=weight
}

/// A weight that is set by judgement, because the suites do not exercise its signal.
pub(super) const fn fixed(weight: f32) -> Bounds {
    weight..=weight
}

/// Words that this many candidates all have no longer tell them apart.
const CROWD: f32 = 20.0;

/// The reason that is reworded with the words themselves.
pub(crate) const SHARES_WORDS: &str = "shares words with the query";
pub(super) const CLOSE: &str = "is close in meaning to the query";
pub(super) const BEARS: &str = "bears on what was asked";
const AMID: &str = "comes from a conversation about this";
const THEN: &str = "is from the time that was asked about";

/// One row for each signal: its name, its function, and its bounds for a message and for a fact.
#[rustfmt::skip]
pub(crate) const SIGNALS: &[Signal] = &[
    row("meaning", |it| it.own.meaning, at_least(0.5), at_least(1.0)).because(CLOSE),
    row("closeness", |it| it.own.closeness, HELPS, HELPS).because(CLOSE),
    row("steered", |it| it.own.steered, HELPS, HELPS).because(BEARS),
    row("keywords", |it| it.own.keywords, at_least(0.2), at_least(0.5)).because(SHARES_WORDS),
    row("either", |it| it.own.either(), HELPS, HELPS),
    row("soft_keywords", |it| it.own.coverage, HELPS, at_least(0.5)).because(SHARES_WORDS),
    row("phrase", |it| it.own.phrases.min(2) as f32 / 2.0, HELPS, HELPS),
    row("all_keywords", all_keywords, at_least(1.0), at_least(5.0)).because(SHARES_WORDS),
    row("rare_word", rare_word, fixed(16.0), fixed(16.0)).because(SHARES_WORDS),
    row("identifier", identifier, fixed(10.0), fixed(10.0)).because(SHARES_WORDS),
    row("echo", echo, HELPS, HELPS).of_wording(),

    row("prompt_meaning", |it| it.around().prompt_meaning, ANY, NONE).because("answers something like the query"),
    row("prompt_keywords", prompt_keywords, HELPS, NONE).of_wording().because("answers something like the query"),
    row("reply_meaning", |it| it.around().reply_meaning, ANY, NONE),
    row("lead_in_keywords", |it| it.around().lead_in_keywords, HELPS, NONE),
    row("nearby_meaning", |it| it.around().nearby_meaning, HELPS, NONE).because(AMID),
    row("nearby_keywords", |it| it.around().nearby_keywords, HELPS, NONE).because(AMID),
    row("message_meaning", |it| it.utterance().meaning, HELPS, HELPS),
    row("message_keywords", |it| it.lexicon.coverage(&it.utterance().hits), HELPS, HELPS),
    row("session_meaning", |it| it.sitting().meaning, HELPS, HELPS),
    row("session_support", |it| it.sitting().second_meaning, HELPS, HELPS),
    row("session_keywords", |it| it.sitting().coverage, HELPS, HELPS),
    row("session_coverage", |it| it.lexicon.coverage(&it.sitting().hits), HELPS, HELPS),
    row("leads_session", |it| (it.own.meaning >= it.sitting().meaning).into(), HELPS, HELPS),

    row("speaker", |it| it.evidence.speakers[it.index], at_least(1.0), at_least(1.0)),
    row("reply", |it| is_unasked_reply(it).into(), at_most(-0.5), NONE),
    row("long_reply", long_reply, at_most(0.0), NONE),

    row("said_then", time::said_then, at_least(2.0), at_least(2.0)).because(THEN),
    row("names_then", time::names_then, at_least(1.5), at_least(3.0)).of_wording().because(THEN),
    row("last_time", last_time, fixed(12.0), fixed(12.0)).of_standing().because("is from the last time that this came up"),
    row("recency", time::recency, fixed(0.1), fixed(0.25)),
    row("superseded", superseded, NONE, at_most(-1.0)).of_wording(),
    row("outdated", |it| it.pool.is_outdated(it.index).into(), fixed(-0.1), NONE),

    row("gives_time", |it| (it.plan.wants.time && it.cues().has_time).into(), HELPS, HELPS).of_wording(),
    row("gives_number", |it| (it.plan.wants.number && it.cues().has_number).into(), HELPS, HELPS).of_wording(),
    row("gives_name", |it| (it.plan.wants.name && it.cues().has_name).into(), HELPS, HELPS).of_wording(),
    row("dated", |it| it.cues().has_time.into(), HELPS, HELPS).of_wording(),
    row("happened", |it| (it.plan.wants.past && it.cues().has_past).into(), HELPS, HELPS).of_wording(),
    row("about_self", |it| it.cues().about_self, HELPS, HELPS).of_wording(),
    row("tells", |it| (!it.cues().asks).into(), HELPS, NONE).of_wording(),
    row("length", |it| (it.terms.len() as f32).ln_1p() / 3.0, at_least(-0.6), at_least(-0.6)),
    row("distinctive", distinctive, HELPS, HELPS).of_wording(),
    row("early", |it| it.memory.position.map_or(0.0, |turn| 3.0 / (3.0 + turn as f32)), HELPS, NONE),
    row("has_facts", |it| (it.utterance().facts as f32).ln_1p(), HELPS, NONE),

    row("instruction", |it| it.states(Section::Instructions), HELPS, HELPS).of_wording().because("is a standing instruction"),
    row("health", |it| it.states(Section::Health), HELPS, HELPS).of_wording().because("is a matter of health"),
    row("preference", |it| it.states(Section::Preferences), HELPS, HELPS).of_wording(),

    row("fact", |it| it.is_fact().into(), NONE, ANY).of_standing(),
    row("derived", |it| (!it.pool.linked(it.index).is_empty()).into(), NONE, at_most(-1.0)),
    row("scope", scope, fixed(1.0), fixed(1.0)),
    row("importance", importance, 0.2..=0.6, 0.4..=1.0).of_standing(),
    row("profile", |it| importance(it) * it.evidence.unmatched, NONE, fixed(20.0)).of_standing().because("is among the most important things known"),
    row("no_match", |it| it.evidence.unmatched, fixed(-25.0), fixed(-25.0)).of_standing(),
];

/// When a signal is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// For every candidate.
    Matching,
    /// Only for those still in the running, because it is slow.
    Wording,
    /// For every candidate, and in full even when the query has no topic.
    Standing,
}

#[derive(Debug)]
pub(crate) struct Signal {
    pub(crate) name: &'static str,
    pub(super) read: fn(Entrant<'_>) -> f32,
    pub(super) stage: Stage,
    /// The bounds of its weight for a message and for a fact.
    pub(crate) bounds: [Bounds; 2],
    /// What a high value tells a person, as it follows "It".
    pub(crate) reason: Option<&'static str>,
}

const fn row(
    name: &'static str,
    read: fn(Entrant<'_>) -> f32,
    message: Bounds,
    fact: Bounds,
) -> Signal {
    Signal { name, read, stage: Stage::Matching, bounds: [message, fact], reason: None }
}

impl Signal {
    const fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    const fn of_wording(self) -> Self {
        Self { stage: Stage::Wording, ..self }
    }

    const fn of_standing(self) -> Self {
        Self { stage: Stage::Standing, ..self }
    }
}

/// It has every word of the query, divided by how many candidates do. One word counts half.
fn all_keywords(it: Entrant<'_>) -> f32 {
    let words = if it.lexicon.is_all(it.own.exact) { it.own.exact.count_ones().min(2) } else { 0 };
    words as f32 / (2 * it.evidence.complete.max(1)) as f32
}

/// It has the rare words of a query whose other words are in many memories.
fn rare_word(it: Entrant<'_>) -> f32 {
    let crowd = (it.evidence.lookalikes as f32 / CROWD).min(1.0);
    it.lexicon.rarity.max(crowd).powi(4) * share_held(it, it.lexicon.rare)
}

/// It has the query's ticket numbers, versions and the like, which an embedder cannot tell apart.
pub(super) fn identifier(it: Entrant<'_>) -> f32 {
    share_held(it, it.lexicon.identifiers)
}

fn share_held(it: Entrant<'_>, wanted: u32) -> f32 {
    (it.own.exact & wanted).count_ones() as f32 / wanted.count_ones().max(1) as f32
}

/// It shares rare words with the best matches, as the rest of a story does with its start.
fn echo(it: Entrant<'_>) -> f32 {
    let own = it.pool.utterance(it.index) as u32;
    let holders = it.terms.iter().map(|term| it.evidence.holders[term]);
    let lent =
        holders.filter(|holders| holders.lenders.iter().flatten().any(|&lender| lender != own));
    let sum: f32 = lent.map(|holders| 2.0 / holders.count.max(2) as f32).sum();
    sum / (1.0 + sum)
}

/// The query's words are in a question that it answers.
fn prompt_keywords(it: Entrant<'_>) -> f32 {
    let prompt = it.around().prompt.map(|prompt| it.evidence.entrant(prompt));
    let asking = prompt.filter(|prompt| prompt.cues().asks);
    asking.map_or(0.0, |prompt| exchange::asked(&prompt.memory.content, it.lexicon))
}

/// It is the assistant's, or a tool's, and the query does not ask what the assistant said.
fn is_unasked_reply(it: Entrant<'_>) -> bool {
    it.memory.role.is_some_and(|role| role != Role::User) && it.plan.voices != [Voice::Assistant]
}

/// A long reply has code or a list, and matches many queries by chance.
fn long_reply(it: Entrant<'_>) -> f32 {
    let length = it.pool.candidates[it.index].terms.len() as f32 / LONG as f32;
    if is_unasked_reply(it) { length.ln_1p().min(2.0) } else { 0.0 }
}

pub(super) fn last_time(it: Entrant<'_>) -> f32 {
    it.evidence.last_time.get(it.index).copied().unwrap_or(0.0)
}

/// A newer fact says much the same in much the same words. Both may have been kept because
/// nothing proved that the one replaced the other.
fn superseded(it: Entrant<'_>) -> f32 {
    let is_rival = |index: usize| {
        let other = it.evidence.entrant(index);
        let shared = || it.terms.iter().filter(|term| other.terms.contains(term)).count();
        other.own.exact == it.own.exact
            && other.is_fact()
            && other.memory.at > it.memory.at
            && other.memory.subject == it.memory.subject
            && (it.own.coverage > 0.9 || 2 * shared() >= it.terms.len().max(other.terms.len()))
    };
    let is_open =
        it.is_fact() && it.own.exact != 0 && !it.plan.wants.former && it.plan.periods.is_empty();
    (is_open && it.pool.facts().any(is_rival)).into()
}

/// The share of its words that no other candidate has.
fn distinctive(it: Entrant<'_>) -> f32 {
    let unique = it.terms.iter().filter(|term| it.evidence.holders[term].count == 1).count();
    unique as f32 / (it.terms.len() + 2) as f32
}

/// What holds in a narrow scope overrides what holds above it.
fn scope(it: Entrant<'_>) -> f32 {
    it.memory.scope.as_ref().map_or(0.0, |path| path.split('/').count().min(4) as f32 / 2.0)
}

fn importance(it: Entrant<'_>) -> f32 {
    it.with_facts(|it| it.memory.importance as f32)
}
