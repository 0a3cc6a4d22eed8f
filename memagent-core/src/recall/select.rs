//! Giving out the places of a result, so that each says something that the others do not.

use serde::{Deserialize, Serialize};

use super::cues::Cues;
use super::rank::{Pool, Ranking, Sources};
use crate::store::Term;
use crate::{Order, Query, ScorePart};

/// What a memory loses, times the logarithm of one more than the places its sitting has.
const SAME_SITTING: f32 = 0.2;
/// The same, for a query whose answer is a list.
const SAME_SITTING_IN_A_LIST: f32 = 0.6;
/// What a message loses for having just the words of one that has a place.
const SAME_WORDS: f32 = 2.0;
/// What a fact loses, times the logarithm of one more than the places its message's facts have.
const SAME_MESSAGE: f32 = 1.5;
/// An outdated message in one of this many first places brings its current fact along. Further
/// down it is only labelled, since a wrong revision would cost a place each time.
pub(crate) const LEADING: usize = 2;
/// The part of a score that puts a fact ahead of its outdated message, and by how much.
const REVISES: &str = "revises";
const MARGIN: f32 = 1e-3;
/// A message of fewer terms is shown with the turns around it.
const SHORT: usize = 8;
/// How many terms of two texts are compared.
const COMPARED: usize = 48;

/// One place of a result. `M` stands for a memory: its index, its id or the thing itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Place<M> {
    pub(crate) memory: M,
    /// The message that a fact stands in for.
    pub(crate) source: Option<M>,
    /// The turns that a short message needs to be understood.
    pub(crate) before: Vec<M>,
    pub(crate) after: Option<M>,
    pub(crate) similarity: f32,
    pub(crate) parts: Vec<ScorePart>,
    /// The rows of the signals that explain it best, if the query asks for that.
    pub(crate) reasons: Vec<usize>,
    pub(crate) outdated: bool,
    /// Whether it is here only because it revised a message that matches.
    pub(crate) revises: bool,
    /// Whether it is one of the facts that the query reserves places for.
    pub(crate) reserved: bool,
}

impl<M> Place<M> {
    pub(crate) fn score(&self) -> f32 {
        self.parts.iter().map(|part| part.contribution).sum()
    }

    pub(crate) fn memories(&self) -> impl Iterator<Item = &M> {
        [&self.memory].into_iter().chain(&self.source).chain(&self.before).chain(&self.after)
    }

    pub(crate) fn map<N>(&self, convert: impl Fn(&M) -> N) -> Place<N> {
        Place {
            memory: convert(&self.memory),
            source: self.source.as_ref().map(&convert),
            before: self.before.iter().map(&convert).collect(),
            after: self.after.as_ref().map(&convert),
            similarity: self.similarity,
            parts: self.parts.clone(),
            reasons: self.reasons.clone(),
            outdated: self.outdated,
            revises: self.revises,
            reserved: self.reserved,
        }
    }
}

/// Returns at most `query.top_k` places, best first. Given which candidates are `relevant`, it
/// leaves the others out of all but the reserved places.
pub(crate) fn select(
    query: &Query,
    ranking: &Ranking<'_>,
    relevant: Option<&[bool]>,
) -> Vec<Place<usize>> {
    let Sources { plan, pool, .. } = ranking.evidence.sources;
    let score = |index: usize| match query.order {
        Order::Relevance => ranking.scores[index],
        Order::Importance => pool.memory(index).importance as f32,
    };
    let mut selection = Selection {
        query,
        pool,
        ranking,
        relevant,
        scores: (0..pool.len()).map(score).collect(),
        spent: vec![false; pool.len()],
        places: Vec::new(),
    };
    let mut profile: Vec<_> = pool.facts().collect();
    let standing = |index: usize| (pool.memory(index).importance, pool.memory(index).id);
    profile.sort_by(|&a, &b| standing(b).partial_cmp(&standing(a)).unwrap_or(b.cmp(&a)));
    profile.truncate(query.profile.min(query.top_k));

    selection.fill(&profile, if plan.wants.list { SAME_SITTING_IN_A_LIST } else { SAME_SITTING });
    for fact in profile {
        match selection.place_of(fact) {
            Some(place) => selection.places[place].reserved = true,
            None => selection.reserve(fact),
        }
    }
    if query.order == Order::Relevance {
        selection.put_revisions_first();
    }
    let mut places = selection.places;
    // The sort is stable, so ties keep the order in which they were placed.
    places.sort_by(|a, b| b.score().total_cmp(&a.score()));
    if !query.explain {
        // The parts would be most of a cached answer.
        places.iter_mut().for_each(|place| place.parts = vec![ScorePart::new("", place.score())]);
    }
    places
}

struct Selection<'a> {
    query: &'a Query,
    pool: &'a Pool,
    ranking: &'a Ranking<'a>,
    relevant: Option<&'a [bool]>,
    scores: Vec<f32>,
    /// Whether each candidate has been placed, or is spoken for by one that has.
    spent: Vec<bool>,
    places: Vec<Place<usize>>,
}

impl Selection<'_> {
    /// Places the best candidates until only enough room is left for the rest of `profile`.
    fn fill(&mut self, profile: &[usize], same_sitting: f32) {
        let (pool, by_relevance) = (self.pool, self.query.order == Order::Relevance);
        let similarity = |index: usize| pool.candidates[index].similarity;
        let least = self.query.min_similarity.unwrap_or(f32::NEG_INFINITY);
        let is_wanted = |&i: &usize| similarity(i) >= least && self.relevant.is_none_or(|it| it[i]);
        let mut waiting: Vec<_> = (0..pool.len()).filter(is_wanted).collect();
        waiting.sort_by(|&a, &b| {
            let tie = |i| (if by_relevance { 0.0 } else { similarity(i) }, pool.memory(i).id);
            let by_tie = || tie(b).partial_cmp(&tie(a)).unwrap_or(a.cmp(&b));
            self.scores[b].partial_cmp(&self.scores[a]).unwrap_or(a.cmp(&b)).then_with(by_tie)
        });
        // How many places each sitting has, and the facts of each message.
        let (mut crowding, mut siblings) = (vec![0.0_f32; pool.len()], vec![0.0_f32; pool.len()]);
        // Each candidate's greatest overlap with the places, and how many of them it has met.
        let mut overlaps = vec![(0.0_f32, 0); pool.len()];
        loop {
            let owed = profile.iter().filter(|&&fact| self.place_of(fact).is_none()).count();
            let room = self.query.top_k.saturating_sub(self.places.len() + owed);
            let mut best: Option<(usize, f32)> = None;
            for &index in waiting.iter().filter(|&&index| !self.spent[index]) {
                let to_beat = best.map(|(best, loss)| self.scores[best] - loss);
                if to_beat.is_some_and(|to_beat| self.scores[index] <= to_beat) {
                    break;
                }
                let mut loss = 0.0;
                if by_relevance {
                    loss = same_sitting * crowding[pool.sitting(index)].ln_1p()
                        + SAME_MESSAGE * siblings[pool.utterance(index)].ln_1p();
                }
                if by_relevance && !pool.is_fact(index) {
                    let (most, met) = &mut overlaps[index];
                    let shared = self.places[*met..].iter().map(|p| self.overlap(index, p.memory));
                    (*most, *met) = (shared.fold(*most, f32::max), self.places.len());
                    loss += SAME_WORDS * (2.0 * *most - 1.0).max(0.0);
                }
                if to_beat.is_none_or(|to_beat| self.scores[index] - loss > to_beat) {
                    best = Some((index, loss));
                }
            }
            let Some((index, loss)) = best.filter(|_| room > 0) else { return };
            let (shown, _) = self.shown_for(index);
            let revised = pool.revised(shown).filter_map(|id| pool.index_of(id));
            let is_owed = |&fact: &usize| !self.spent[fact] && similarity(fact) >= least;
            match revised.filter(|_| self.places.len() < LEADING).find(is_owed) {
                Some(fact) => self.promote(fact, self.scores[index] - loss),
                None => {
                    crowding[pool.sitting(index)] += 1.0;
                    siblings[pool.utterance(index)] += 1.0;
                    self.place(index, loss);
                }
            }
        }
    }

    /// Returns what to show for a candidate, and the message that it stands in for.
    ///
    /// A message says more than the facts taken from it, so it is shown unless one of them says
    /// nearly all of it, it is outdated, or the fact was chosen for its importance.
    fn shown_for(&self, index: usize) -> (usize, Option<usize>) {
        let pool = self.pool;
        let linked = pool.linked(index).iter().copied();
        let Some(best) = linked.max_by(|&a, &b| self.scores[a].total_cmp(&self.scores[b])) else {
            return (index, None);
        };
        let (fact, message) = if pool.is_fact(index) { (index, best) } else { (best, index) };
        let similarity = |index: usize| pool.candidates[index].similarity;
        let (said, kept) = (self.terms(message), self.terms(fact));
        let left_out = said.iter().filter(|term| !kept.contains(term)).count();
        let least = self.query.min_similarity.unwrap_or(f32::NEG_INFINITY);
        let prefers_fact = left_out * 5 <= said.len() && said.len() < COMPARED
            || similarity(message) < least
            || (pool.is_outdated(message) && similarity(fact) >= similarity(message))
            || (fact == index && self.is_by_importance());
        if prefers_fact && similarity(fact) >= least {
            (fact, Some(message))
        } else {
            (message, None)
        }
    }

    fn is_by_importance(&self) -> bool {
        self.query.order == Order::Importance || self.ranking.evidence.unmatched > 0.5
    }

    /// Returns the place that shows a fact, or a message that states it.
    fn place_of(&self, fact: usize) -> Option<usize> {
        let states_it = |place: &Place<usize>| {
            place.memory == fact
                || (!place.outdated && self.pool.linked(fact).contains(&place.memory))
        };
        self.places.iter().position(states_it)
    }

    fn place(&mut self, index: usize, loss: f32) {
        let (shown, source) = self.shown_for(index);
        let is_new = !self.places.iter().any(|place| place.memory == shown);
        self.spent[index] = true;
        if is_new {
            self.push(shown, source, index, ("repetition", -loss));
        }
    }

    /// Places a fact with at least `score`, which its outdated message earned.
    fn promote(&mut self, fact: usize, score: f32) {
        let lift = (score - self.scores[fact]).max(0.0);
        self.push(fact, self.source_of(fact), fact, (REVISES, lift));
    }

    /// Raises each current fact above the outdated messages that it revises.
    fn put_revisions_first(&mut self) {
        for outdated in 0..self.places.len() {
            let Place { memory, .. } = self.places[outdated];
            for fact in self.pool.revised(memory).filter_map(|id| self.pool.index_of(id)) {
                let Some(current) = self.place_of(fact) else { continue };
                let lift = self.places[outdated].score() + MARGIN - self.places[current].score();
                if lift > 0.0 {
                    let parts = &mut self.places[current].parts;
                    match parts.iter_mut().find(|part| part.signal == REVISES) {
                        Some(part) => part.contribution += lift,
                        None => parts.push(ScorePart::new(REVISES, lift)),
                    }
                }
            }
        }
    }

    fn reserve(&mut self, fact: usize) {
        self.push(fact, self.source_of(fact), fact, ("", 0.0));
        self.places.last_mut().into_iter().for_each(|place| place.reserved = true);
    }

    fn source_of(&self, fact: usize) -> Option<usize> {
        let messages = self.pool.linked(fact).iter().copied();
        messages.max_by(|&a, &b| self.scores[a].total_cmp(&self.scores[b]))
    }

    fn parts(&self, index: usize, (adjustment, by): (&str, f32)) -> Vec<ScorePart> {
        let mut parts = match self.query.order {
            Order::Relevance => self.ranking.parts(index),
            Order::Importance => vec![ScorePart::new("importance", self.scores[index])],
        };
        parts.extend((by != 0.0).then(|| ScorePart::new(adjustment, by)));
        parts
    }

    /// Shows a memory in the place that the candidate `earner` won, with an adjustment to its score.
    fn push(
        &mut self,
        shown: usize,
        source: Option<usize>,
        earner: usize,
        adjustment: (&str, f32),
    ) {
        let pool = self.pool;
        let facts = if pool.is_fact(shown) { &[] } else { pool.linked(shown) };
        facts.iter().chain([&shown]).chain(&source).for_each(|&index| self.spent[index] = true);
        let reach = if self.terms(shown).len() < SHORT { 2 } else { 0 };
        let around = || pool.around(shown, reach).filter(|&(other, _)| !pool.is_outdated(other));
        let asks = || Cues::of(&pool.memory(shown).content).asks;
        let follows = |&(other, distance): &(usize, i64)| {
            distance == 1 && (asks() || pool.same_voice(shown, other))
        };
        self.places.push(Place {
            memory: shown,
            source,
            before: around().filter(|&(_, distance)| distance < 0).map(|turn| turn.0).collect(),
            after: around().find(follows).map(|turn| turn.0),
            similarity: pool.candidates[shown].similarity,
            parts: self.parts(earner, adjustment),
            reasons: if self.query.explain { self.ranking.reasons(earner) } else { Vec::new() },
            revises: adjustment.0 == REVISES && adjustment.1 > 0.0,
            outdated: pool.is_outdated(shown),
            reserved: false,
        });
    }

    fn terms(&self, index: usize) -> &[Term] {
        let terms = &self.pool.candidates[index].terms;
        &terms[..terms.len().min(COMPARED)]
    }

    /// Returns the share of the longer text's terms that both have.
    fn overlap(&self, a: usize, b: usize) -> f32 {
        let (a, b) = (self.terms(a), self.terms(b));
        let shared = a.iter().filter(|term| b.contains(term)).count();
        shared as f32 / a.len().max(b.len()).max(1) as f32
    }
}
