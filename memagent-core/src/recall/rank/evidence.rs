//! What the signals are read from: everything that is worked out once for a whole pool.

use std::cell::OnceCell;

use chrono::{DateTime, NaiveDate, Utc};
use rustc_hash::FxHashMap;

use super::exchange::{Company, Surroundings, companies, surroundings};
use super::matching::{LONG, Match, matches};
use super::{Pool, time};
use crate::net::Net;
use crate::recall::cues::Cues;
use crate::recall::lexicon::Lexicon;
use crate::recall::plan::Plan;
use crate::recall::sections::{Section, features};
use crate::recall::wants::{Intent, Voice};
use crate::store::{Candidate, Term};
use crate::{Memory, Role, terms};

/// Over this range of its best closeness, a query goes from matching nothing to matching something.
const MATCHES_SOMETHING: std::ops::Range<f32> = 0.06..0.16;
/// How many of the best matches lend their rare words to the others.
const LENDERS: usize = 3;

/// Everything that ranking reads.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) pool: &'a Pool,
    pub(crate) lexicon: &'a Lexicon,
    pub(crate) sections: &'a Net<'a>,
    /// How many memories were searched, and their mean number of terms.
    pub(crate) memories: u64,
    pub(crate) mean_length: f32,
    /// For each candidate, whether its similarity means anything.
    pub(crate) readable: &'a [bool],
}

/// Which candidates have a term.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Holders {
    last: Option<usize>,
    pub(super) count: u32,
    /// The messages, or lone facts, among the best matches that have it.
    pub(super) lenders: [Option<u32>; LENDERS],
}

pub(crate) struct Evidence<'a> {
    pub(crate) sources: Sources<'a>,
    pub(super) matches: Vec<Match>,
    surroundings: Vec<Surroundings>,
    sittings: Vec<Company>,
    utterances: Vec<Company>,
    pub(super) holders: FxHashMap<Term, Holders>,
    pub(super) speakers: Vec<f32>,
    pub(super) last_time: Vec<f32>,
    /// How many candidates have every keyword.
    pub(super) complete: usize,
    /// How many have all of its common keywords, if there are several.
    pub(super) lookalikes: usize,
    pub(super) newest: DateTime<Utc>,
    /// The days on which something was said, in order, if the query names a time.
    pub(super) days: Vec<NaiveDate>,
    /// How far the query matches nothing, from 0 to 1.
    pub(crate) unmatched: f32,
    /// Whether it is small talk, or asks only for everything or for the last time.
    pub(super) lacks_topic: bool,
    cues: Vec<OnceCell<Cues>>,
    sections: Vec<OnceCell<Vec<f32>>>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(sources: Sources<'a>) -> Self {
        let Sources { plan, pool, lexicon, .. } = sources;
        let matches = matches(sources);
        let memories = || pool.candidates.iter().map(|candidate| &candidate.memory);
        let dated = memories().filter(|_| !plan.said_in.is_empty());
        let mut days: Vec<_> = dated.map(|memory| memory.day(plan.zone)).collect();
        days.sort_unstable();
        days.dedup();
        let speakers = speakers(plan, pool);
        let common = lexicon.common;
        let is_lookalike = |own: &Match| common.count_ones() > 1 && own.exact & common == common;
        let mut evidence = Self {
            sources,
            surroundings: (0..pool.len()).map(|it| surroundings(sources, &matches, it)).collect(),
            sittings: companies(sources, &matches, |index| pool.sitting(index)),
            utterances: companies(sources, &matches, |index| pool.utterance(index)),
            holders: holders(pool, &matches),
            last_time: time::last_time(sources, &matches, &speakers),
            complete: matches.iter().filter(|own| lexicon.is_all(own.exact)).count(),
            lookalikes: matches.iter().filter(|own| is_lookalike(own)).count(),
            newest: memories().map(|memory| memory.at).max().unwrap_or_default(),
            unmatched: 0.0,
            lacks_topic: plan.wants.nothing
                || plan.wants.everything
                || (plan.wants.last_time && !plan.has_topic()),
            cues: vec![OnceCell::new(); pool.len()],
            sections: vec![OnceCell::new(); pool.len()],
            matches,
            speakers,
            days,
        };
        evidence.unmatched = evidence.measure_unmatched();
        evidence
    }

    pub(super) fn entrant(&self, index: usize) -> Entrant<'_> {
        let Sources { plan, pool, lexicon, .. } = self.sources;
        let Candidate { memory, terms, .. } = &pool.candidates[index];
        Entrant {
            evidence: self,
            plan,
            pool,
            lexicon,
            index,
            memory,
            terms: &terms[..terms.len().min(LONG)],
            own: &self.matches[index],
        }
    }

    fn measure_unmatched(&self) -> f32 {
        let wants = &self.sources.plan.wants;
        if wants.nothing || wants.everything {
            return 1.0;
        }
        let closeness = self.matches.iter().map(|own| own.closeness.max(own.steered_closeness));
        let strength = (closeness.fold(0.0, f32::max) - MATCHES_SOMETHING.start)
            / (MATCHES_SOMETHING.end - MATCHES_SOMETHING.start);
        let is_found = |index| {
            let it = self.entrant(index);
            it.own.exact != 0 || time::said_then(it) + time::names_then(it) > 0.5
        };
        if strength >= 1.0 || wants.last_time || (0..self.matches.len()).any(is_found) {
            return 0.0;
        }
        1.0 - strength.max(0.0)
    }
}

/// One candidate, as a signal sees it.
#[derive(Clone, Copy)]
pub(crate) struct Entrant<'e> {
    pub(super) evidence: &'e Evidence<'e>,
    pub(super) plan: &'e Plan,
    pub(super) pool: &'e Pool,
    pub(super) lexicon: &'e Lexicon,
    pub(super) index: usize,
    pub(super) memory: &'e Memory,
    /// Its first terms.
    pub(super) terms: &'e [Term],
    pub(super) own: &'e Match,
}

impl<'e> Entrant<'e> {
    pub(super) fn is_fact(self) -> bool {
        self.pool.is_fact(self.index)
    }

    pub(super) fn around(self) -> &'e Surroundings {
        &self.evidence.surroundings[self.index]
    }

    pub(super) fn sitting(self) -> &'e Company {
        &self.evidence.sittings[self.pool.sitting(self.index)]
    }

    /// Returns how its message and all of that message's facts match.
    pub(super) fn utterance(self) -> &'e Company {
        &self.evidence.utterances[self.pool.utterance(self.index)]
    }

    pub(super) fn cues(self) -> &'e Cues {
        self.evidence.cues[self.index].get_or_init(|| Cues::of(&self.memory.content))
    }

    /// Returns the greatest value that it or, for a message, one of its facts has.
    pub(super) fn with_facts(self, value: impl Fn(Self) -> f32) -> f32 {
        let facts = if self.is_fact() { &[] } else { self.pool.linked(self.index) };
        facts.iter().map(|&fact| value(self.evidence.entrant(fact))).fold(value(self), f32::max)
    }

    /// Returns how likely it is to state a fact of some section, to an assistant.
    pub(super) fn states(self, section: Section) -> f32 {
        self.with_facts(|it| {
            if !it.is_fact() || it.plan.intent == Intent::AboutSpeaker {
                return 0.0;
            }
            let text = &it.memory.content;
            let read = || it.evidence.sources.sections.predict_for(text, || features(text, &[]));
            it.evidence.sections[it.index].get_or_init(read)[section as usize]
        })
    }
}

/// A fact repeats its message's words, so it is not counted beside it.
fn holders(pool: &Pool, matches: &[Match]) -> FxHashMap<Term, Holders> {
    let mut all =
        FxHashMap::<_, Holders>::with_capacity_and_hasher(pool.len() * 8, Default::default());
    let opening = |index: usize| pool.candidates[index].terms.iter().take(LONG);
    for index in 0..pool.len() {
        let repeats = pool.is_fact(index) && !pool.linked(index).is_empty();
        for &term in opening(index) {
            let holders = all.entry(term).or_default();
            holders.count += u32::from(holders.last != Some(index) && !repeats);
            holders.last = Some(index);
        }
    }
    let strength = |index: usize| matches[index].meaning + matches[index].keywords;
    let mut best: Vec<_> = (0..pool.len()).collect();
    let by_strength = |a: &usize, b: &usize| strength(*b).total_cmp(&strength(*a)).then(a.cmp(b));
    if best.len() > LENDERS {
        best.select_nth_unstable_by(LENDERS, by_strength);
        best.truncate(LENDERS);
    }
    best.sort_by(by_strength);
    for (rank, index) in best.into_iter().enumerate() {
        for &term in opening(index) {
            all.entry(term).or_default().lenders[rank] = Some(pool.utterance(index) as u32);
        }
    }
    all
}

/// Returns how surely each candidate comes from the speaker that the query asks about.
fn speakers(plan: &Plan, pool: &Pool) -> Vec<f32> {
    let name_terms =
        |voice: &Voice| if let Voice::Named(name) = voice { terms(name) } else { Vec::new() };
    let names: Vec<_> = plan.voices.iter().map(name_terms).collect();
    let speaker = |Candidate { memory, terms, .. }: &Candidate| {
        let speaks = |voice: &Voice| match voice {
            Voice::Named(name) => memory.subject.as_ref() == Some(name),
            Voice::User => {
                memory.subject.is_none() && memory.role.unwrap_or_default() == Role::User
            }
            Voice::Assistant => memory.role == Some(Role::Assistant),
        };
        // What the user says about a speaker is as good as what the speaker says.
        let tells_of =
            |name: &[Term]| memory.subject.is_none() && name.iter().any(|it| terms.contains(it));
        match plan
            .voices
            .iter()
            .zip(&names)
            .position(|(voice, name)| speaks(voice) || tells_of(name))
        {
            Some(0) => 1.0,
            Some(_) => 0.55,
            None => 0.0,
        }
    };
    pool.candidates.iter().map(speaker).collect()
}
