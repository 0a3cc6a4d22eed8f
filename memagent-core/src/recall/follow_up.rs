//! What a first search shows that a plan lacks: the right spelling of a word that no memory has,
//! the other name of a person, or the time of the newest conversation.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::cues::opening;
use super::findings::Findings;
use super::plan::{Keyword, Plan};
use super::spelling::{can_respell, respellings};
use super::ties::{Relation, ties};
use super::wants::Voice;
use crate::store::{Candidate, Search, Term};
use crate::text::terms::term;
use crate::{Memory, Role, terms};

/// A longer query is carried by its other words, and is not worth a search for one slip.
const RESPELT_UP_TO: usize = 4;
const MOST_RESPELT: usize = 2;
/// How many of the nearest candidates that name a relation are read.
const MOST_READ: usize = 12;
const MOST_NAMES: usize = 6;

/// A word that stands for a keyword of the query.
#[derive(Debug)]
pub(crate) struct StandIn {
    pub(super) word: String,
    pub(super) term: Term,
    pub(super) keyword: Term,
}

/// The words that the query's unknown keywords may be slips for.
#[derive(Debug)]
pub(crate) struct Guesses(Vec<StandIn>);

impl Guesses {
    pub(crate) fn of(plan: &Plan, findings: &Findings) -> Option<Self> {
        let own: Vec<_> = plan.keywords.iter().filter(|keyword| keyword.is_own()).collect();
        if own.len() > RESPELT_UP_TO || findings.candidates.is_empty() {
            return None;
        }
        let is_unknown = |it: &&Keyword| findings.frequency(it.term) == 0 && can_respell(&it.word);
        let mut unknown: Vec<_> = own.into_iter().filter(is_unknown).collect();
        unknown.sort_by_key(|keyword| Reverse(keyword.word.len()));
        let respelt = |keyword: &&Keyword| {
            let (words, keyword) = (respellings(&keyword.word), keyword.term);
            words
                .into_iter()
                .filter_map(move |word| Some(StandIn { term: term(&word)?, word, keyword }))
        };
        let guesses: Vec<_> = unknown.iter().take(MOST_RESPELT).flat_map(respelt).collect();
        (!guesses.is_empty()).then_some(Self(guesses))
    }

    /// Returns a search that only counts the memories that have each guess.
    pub(crate) fn search(&self, first: &Search) -> Search {
        let terms: FxHashSet<_> = self.0.iter().map(|guess| guess.term).collect();
        let terms = terms.into_iter().collect();
        let (filter, seen) = (first.filter.clone(), first.seen);
        Search { filter, seen, ..Search::new(first.vector.clone(), terms, 0) }
    }

    /// Returns, for each keyword, the guess that most memories have, if any has one.
    pub(crate) fn likeliest(self, counts: &Findings) -> Vec<StandIn> {
        let mut held = self.0;
        held.retain(|guess| counts.frequency(guess.term) > 0);
        held.sort_by_key(|guess| (guess.keyword, Reverse(counts.frequency(guess.term))));
        held.dedup_by_key(|guess| guess.keyword);
        held
    }
}

/// Returns a better plan, if the findings or the `respelt` keywords make one.
pub(crate) fn improved(plan: &Plan, findings: &Findings, respelt: Vec<StandIn>) -> Option<Plan> {
    let stand_ins: Vec<_> = respelt.into_iter().chain(other_names(plan, findings)).collect();
    // A search by meaning may have missed what was said since.
    let is_asked_for = |memory: &&Memory| {
        plan.wants.last_time
            && !plan.is_in_history(&memory.content)
            && (plan.voices != [Voice::Assistant] || memory.role == Some(Role::Assistant))
    };
    let memories = findings.candidates.iter().map(|candidate| &candidate.memory);
    let newest = memories.filter(is_asked_for).map(|memory| memory.at).max();
    (newest.is_some() || !stand_ins.is_empty()).then(|| plan.widened(stand_ins, newest))
}

/// Joins "my daughter" in a query to "Maya" in the memories, and the other way round.
fn other_names(plan: &Plan, findings: &Findings) -> Vec<StandIn> {
    let asked: FxHashSet<Term> = plan.keywords.iter().map(|keyword| keyword.term).collect();
    let asked_as =
        |relation: &Relation| relation.terms.iter().copied().find(|it| asked.contains(it));
    let speaker = match plan.voices.first() {
        Some(Voice::Named(name)) => Some(name),
        _ => None,
    };
    let may_tie = |Candidate { memory, terms, keyword, .. }: &&Candidate| {
        let mut relations = terms.iter().filter_map(|&term| Relation::of(term));
        memory.subject.as_ref() == speaker
            && memory.role.unwrap_or_default() == Role::User
            && relations.any(|relation| *keyword > 0.0 || asked_as(relation).is_some())
    };
    let mut tellers: Vec<_> = findings.candidates.iter().filter(may_tie).collect();
    tellers
        .sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then(b.memory.id.cmp(&a.memory.id)));
    let texts = tellers.iter().take(MOST_READ).map(|teller| opening(&teller.memory.content));
    let mut known: Vec<(Term, &Relation, String)> = Vec::new();
    for tie in texts.flat_map(ties) {
        let name = terms(tie.short_name()).first().copied();
        let is_new = |name: &Term| known.iter().all(|(other, ..)| other != name);
        known.extend(name.filter(is_new).map(|name| (name, tie.relation, tie.short_name().into())));
    }

    let mut found = Vec::new();
    for (name, relation, word) in &known {
        let is_only_one = known.iter().filter(|other| other.1 == *relation).count() == 1;
        let (word, term, keyword) = match (asked.contains(name), asked_as(relation)) {
            (false, Some(keyword)) => (word.as_str(), *name, keyword),
            (true, None) if is_only_one => (relation.name, relation.terms[0], *name),
            _ => continue,
        };
        found.push(StandIn { word: word.into(), term, keyword });
    }
    found.truncate(MOST_NAMES);
    found
}
