//! What a candidate gains from the conversation around it, without which a short one means little.

use super::Sources;
use super::matching::Match;
use crate::recall::cues::{is_question, opening};
use crate::recall::lexicon::{Hits, Lexicon, raise};
use crate::terms;
use crate::text::sentences;

/// How many turns away a message still lends its meaning and words.
const REACH: usize = 8;
/// How many turns make up what a message follows on from, or the reply to it.
const LEAD_IN: i64 = 2;
/// What is left of a neighbour's meaning, and of its words, after each turn.
const MEANING_FADES: f32 = 0.8;
const WORDS_FADE: f32 = 0.9;

/// How well the turns around a message match.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Surroundings {
    pub(super) prompt_meaning: f32,
    pub(super) reply_meaning: f32,
    pub(super) nearby_meaning: f32,
    pub(super) lead_in_keywords: f32,
    pub(super) nearby_keywords: f32,
    /// The message just before, if somebody else said it and it has a keyword.
    pub(super) prompt: Option<usize>,
}

/// How well some candidates match between them: those of one sitting, or of one message.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Company {
    pub(super) meaning: f32,
    pub(super) second_meaning: f32,
    pub(super) coverage: f32,
    pub(super) hits: Hits,
    pub(super) facts: u32,
}

/// Returns the company that each number stands for, where `number` gives that of a candidate.
pub(super) fn companies(
    sources: Sources<'_>,
    matches: &[Match],
    number: impl Fn(usize) -> usize,
) -> Vec<Company> {
    let mut all = vec![Company::default(); matches.len()];
    for (index, own) in matches.iter().enumerate() {
        let company = &mut all[number(index)];
        company.second_meaning = company.second_meaning.max(own.meaning.min(company.meaning));
        company.meaning = company.meaning.max(own.meaning);
        company.coverage = company.coverage.max(own.coverage);
        company.facts += u32::from(sources.pool.is_fact(index));
        raise(&mut company.hits, &own.hits, 1.0);
    }
    all
}

pub(super) fn surroundings(sources: Sources<'_>, matches: &[Match], index: usize) -> Surroundings {
    let Sources { pool, lexicon, .. } = sources;
    let mut found = Surroundings::default();
    if pool.is_fact(index) {
        return found;
    }
    let (mut lead_in, mut nearby) = (matches[index].hits, matches[index].hits);
    for (other, distance) in pool.around(index, REACH) {
        let (theirs, turns) = (&matches[other], distance.abs() as i32);
        let meaning = theirs.meaning.max(0.0);
        found.nearby_meaning += meaning * MEANING_FADES.powi(turns) / 4.0;
        raise(&mut nearby, &theirs.hits, WORDS_FADE.powi(turns));
        if distance.abs() > LEAD_IN {
            continue;
        }
        let is_others = !pool.same_voice(index, other);
        if distance < 0 {
            raise(&mut lead_in, &theirs.hits, 1.0);
        }
        let side = if distance < 0 { &mut found.prompt_meaning } else { &mut found.reply_meaning };
        *side = side.max(if is_others { meaning } else { 0.0 });
        if is_others && distance == -1 && theirs.exact != 0 {
            found.prompt = Some(other);
        }
    }
    Surroundings {
        lead_in_keywords: lexicon.coverage(&lead_in),
        nearby_keywords: lexicon.coverage(&nearby),
        ..found
    }
}

/// Returns the share of the query that the questions in a message cover.
pub(super) fn asked(message: &str, lexicon: &Lexicon) -> f32 {
    let mut hits = Hits::default();
    let questions = sentences(opening(message)).filter(|it| is_question(it));
    let found = questions.flat_map(terms).filter_map(|term| lexicon.likeness(term));
    found.for_each(|likeness| raise(&mut hits, &likeness.hits, 1.0));
    lexicon.coverage(&hits)
}
