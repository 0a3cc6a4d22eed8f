//! How a statement becomes a fact, or joins one.

use chrono::{DateTime, Days, Utc};

use super::{history, mentions, same_text};
use crate::memory::expiry::{WEEK, longest};
use crate::store::{Entry, Indexed};
use crate::text::{dates, words};
use crate::{
    Case, Expiry, Kind, MemoryId, Metadata, Outcome, Remembered, Setting, Similar, Zone, limits,
};

/// How far ahead a date without a year is taken for a plan.
const HALF_A_YEAR: Days = Days::new(183);

/// Something that was said, on its way to becoming a fact or a version of one.
pub(crate) struct Statement {
    /// The id that it gets if it is new.
    pub(crate) id: MemoryId,
    /// Which message of the batch it came from.
    pub(crate) turn: usize,
    pub(crate) indexed: Indexed,
    pub(crate) subject: Option<String>,
    pub(crate) metadata: Metadata,
    pub(crate) zone: Zone,
    /// The importance that the caller set, which overrides every judgement.
    pub(crate) given_importance: Option<f64>,
    /// The importance that the extractor or scorer judged. A duplicate is never scored.
    pub(crate) score: Option<f64>,
    pub(crate) expiry: Expiry,
    pub(crate) slot: Option<String>,
    pub(crate) origin: Option<String>,
    pub(crate) may_revise: bool,
    pub(crate) only_revises: bool,
    /// Whether it is a line of a file, which never revises another line of the same import.
    pub(crate) is_line: bool,
    /// The words of the fact that it takes back.
    pub(crate) corrects: Option<String>,
    pub(crate) setting: Setting,
    /// Whether it only names something of the speaker's.
    pub(crate) is_belonging: bool,
    /// Whether its time is this process's clock's, and not the caller's.
    pub(crate) is_undated: bool,
    /// How many secrets were removed from it.
    pub(crate) masked: usize,
}

impl Statement {
    pub(crate) fn new(turn: usize, indexed: Indexed, zone: Option<Zone>) -> Self {
        Self {
            id: MemoryId::generate(),
            turn,
            indexed,
            subject: None,
            metadata: Metadata::new(),
            zone: zone.unwrap_or_default(),
            given_importance: None,
            score: None,
            expiry: Expiry::ByImportance,
            slot: None,
            origin: None,
            may_revise: true,
            only_revises: false,
            is_line: false,
            corrects: None,
            setting: Setting::default(),
            is_belonging: false,
            is_undated: false,
            masked: 0,
        }
    }

    pub(crate) fn content(&self) -> &str {
        &self.indexed.version.content
    }

    pub(crate) fn vector(&self) -> &[f32] {
        &self.indexed.vectors[0]
    }

    /// Sets it against the facts that resemble it.
    pub(crate) fn case(&self, candidates: Vec<Similar>) -> Case {
        Case {
            subject: self.subject.clone(),
            timezone: self.zone,
            setting: self.setting.clone(),
            ..Case::new(self.content(), self.indexed.version.at, candidates)
        }
    }

    /// Tells whether it may replace a fact, given which fact it is most like.
    pub(crate) fn may_replace(&self, fact: &Entry, nearest: Option<MemoryId>) -> bool {
        let is_a_files = self.is_sibling_of(fact) || (self.is_line && fact.origin.is_some());
        let is_other_half = nearest.is_some_and(|nearest| fact.apart.contains(&nearest));
        self.slot.is_some() || !(is_a_files || is_other_half)
    }

    /// Tells whether it may count as a repeat of a fact. Each line of a file keeps its own words,
    /// and each followed file its own notes.
    pub(crate) fn may_repeat(&self, fact: &Entry) -> bool {
        let is_followed = self.is_line && fact.origin.is_some();
        let is_anothers = is_followed && self.origin.is_some() && self.origin != fact.origin;
        let is_verbatim = same_text(&fact.current().version.content, self.content());
        !is_anothers && (is_verbatim || !(is_followed || self.is_sibling_of(fact)))
    }

    /// Tells whether another line of its import stated or repeated a fact. Undated lines share a time.
    fn is_sibling_of(&self, fact: &Entry) -> bool {
        let (said, current) = (&self.indexed.version, &fact.current().version);
        let is_repeated =
            fact.last_said_at == said.valid_from && said.valid_from > current.valid_from;
        self.is_line && (said.import == current.import || is_repeated)
    }

    /// Makes an undated value the newest of its slot, though another process's clock was ahead.
    pub(crate) fn follow(&mut self, fact: &Entry) {
        if self.is_undated {
            let said = &mut self.indexed.version;
            said.valid_from =
                said.valid_from.max(fact.last_said_at).max(fact.current().version.valid_from);
        }
    }

    /// Tells whether [merging](Self::merge) it into a slot's fact changes none of the omitted
    /// versions. An older statement would, and so would replacing metadata that dates from them.
    pub(crate) fn leaves_the_past_alone(&self, fact: &Entry) -> bool {
        let mut old_keys = fact.versions[0].version.mentions.iter().flat_map(|it| &it.keys);
        self.indexed.version.valid_from >= fact.last_said_at.max(fact.current().version.valid_from)
            && old_keys.all(|key| self.metadata.get(key) == fact.metadata.get(key))
    }

    /// Makes a new fact of it.
    pub(crate) fn create(&self, scope: Option<&str>, now: DateTime<Utc>) -> Entry {
        let mut entry = Entry::new(self.id, Kind::Fact, self.indexed.clone(), now);
        entry.subject.clone_from(&self.subject);
        entry.session_id.clone_from(&self.indexed.version.session_id);
        entry.metadata.clone_from(&self.metadata);
        entry.scope = scope.map(String::from);
        entry.slot.clone_from(&self.slot);
        entry.origin.clone_from(&self.origin);
        mentions::note_current(&mut entry, &self.indexed.version, &self.metadata);
        entry.importance = self.given_importance.or(self.score).unwrap_or(entry.importance);
        entry.expires_at = self.expires_at(entry.importance, now);
        entry
    }

    /// Joins it to the fact that it revises, or whose text `repeated` it was judged to repeat.
    /// Returns what became of it, and the text that it replaced.
    pub(crate) fn merge(
        &self,
        entry: &mut Entry,
        repeated: Option<&str>,
        reason: &str,
        now: DateTime<Utc>,
    ) -> (Outcome, Option<String>) {
        let (said, current) = (&self.indexed.version, &entry.current().version);
        let says_the_same = if self.slot.is_some() {
            (&said.content, &said.context) == (&current.content, &current.context)
        } else {
            // An earlier statement of this batch may have revised what this one was judged to repeat.
            repeated.into_iter().chain([self.content()]).any(|it| same_text(&current.content, it))
        };
        let belongs_to_the_past = said.valid_from < current.valid_from && entry.versions.len() > 1;
        let before = current.content.clone();
        entry.updated_at = now;

        let mut next = self.indexed.clone();
        let replaced = if says_the_same && !belongs_to_the_past {
            history::restate(entry, said);
            entry.importance = entry.importance.max(self.given_importance.unwrap_or_default());
            None
        } else if said.valid_from < entry.last_said_at {
            next.version.reason = "an older statement, filed in the past".into();
            return (history::backfill(entry, next), None);
        } else {
            next.version.reason = if reason.is_empty() { "revised" } else { reason }.into();
            history::replace(entry, next);
            let judged_importance = entry.importance.max(self.score.unwrap_or_default());
            entry.importance = self.given_importance.unwrap_or(judged_importance);
            entry.session_id = said.session_id.clone().or(entry.session_id.take());
            entry.origin = self.origin.clone().or(entry.origin.take());
            Some(before)
        };
        let metadata = match (&replaced, &self.slot) {
            (None, None) => merged(&self.metadata, &entry.metadata),
            (_, None) => merged(&entry.metadata, &self.metadata),
            (_, Some(_)) => self.metadata.clone(),
        };
        mentions::set_metadata(entry, metadata);
        mentions::note_current(entry, said, &self.metadata);

        let expiry = self.expires_at(entry.importance, now);
        // Only a slot, or a revision that names its own end, may shorten a fact's life.
        let is_told =
            self.slot.is_some() || replaced.is_some() && matches!(self.expiry, Expiry::At(_));
        entry.expires_at = if is_told { expiry } else { longest(entry.expires_at, expiry) };
        (if replaced.is_some() { Outcome::Updated } else { Outcome::Duplicate }, replaced)
    }

    /// A plan lasts until a week after its day, however little it matters.
    fn expires_at(&self, importance: f64, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let expiry = self.expiry.resolve(importance, now)?;
        if self.expiry != Expiry::ByImportance {
            return Some(expiry);
        }
        let said_on = self.indexed.version.day(self.zone);
        let horizon = said_on.checked_add_days(HALF_A_YEAR).unwrap_or(said_on);
        let named = dates::mentions(self.content(), &words(self.content()), said_on);
        let periods = named.into_iter().flat_map(|time| time.periods);
        let plans =
            periods.filter(|it| it.start > said_on && (it.weight == 1.0 || it.end <= horizon));
        let ends = plans.filter_map(|plan| self.zone.midnight(plan.end).checked_add_signed(WEEK));
        Some(ends.filter(|end| crate::text::time::check(*end).is_ok()).fold(expiry, DateTime::max))
    }
}

/// Lays `over` on `under`, or takes it alone where both together would pass the limit.
fn merged(under: &Metadata, over: &Metadata) -> Metadata {
    let mut both = under.clone();
    both.extend(over.clone());
    if limits::check_metadata(&both).is_ok() { both } else { over.clone() }
}

/// Describes a fact as it stands after a statement.
pub(crate) fn remembered(entry: &Entry, outcome: Outcome, is_shared: bool) -> Remembered {
    let vector = entry.current().vectors.first().into_iter().flatten();
    let mut fact = Remembered::new(entry.memory(), outcome);
    fact.memory.shared = is_shared;
    fact.embedding_preview = vector.take(5).copied().collect();
    fact
}
