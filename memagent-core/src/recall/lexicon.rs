//! Which words of the candidates count as which words of the query: the same word, a near
//! spelling, or a word of similar meaning.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::cues::opening;
use super::findings::Findings;
use super::plan::Keyword;
use super::spelling::{is_misspelling, share_a_stem};
use crate::Embedder;
use crate::store::{Term, idf};
use crate::text::is_stop_word;
use crate::text::terms::{each_word, fold, term};
use crate::vector::dot;

/// Ranking follows this many of a query's keywords, the rarest.
pub(super) const KEYWORDS: usize = 16;
/// Matching this many of the rarest keywords is a full match, however long the query.
const FULL_MATCH: usize = 6;
/// How many distinct words of the nearest candidates are compared with the keywords.
const COMPARED: usize = 160;
/// Words count as each other from not at all to fully over this range of cosines.
const RELATED: std::ops::Range<f32> = 0.2..0.75;
const MISSPELT: f32 = 0.8;
/// A word is rare if no more memories have it.
const RARE: u64 = 3;

/// For each followed keyword, how closely something matches it, from 0 to 1.
pub(super) type Hits = [f32; KEYWORDS];

/// Raises each of `hits` to the matching one of `other`, scaled by `share`.
pub(super) fn raise(hits: &mut Hits, other: &Hits, share: f32) {
    hits.iter_mut().zip(other).for_each(|(hit, other)| *hit = hit.max(other * share));
}

/// How one term of a memory matches the keywords.
#[derive(Debug, Default)]
pub(super) struct Likeness {
    pub(super) hits: Hits,
    /// The keyword that it is or stands in for, and its share of that one's worth.
    pub(super) stands_for: Option<(usize, f32)>,
}

/// The followed keywords, in the query's order. A set of them is a bit for each.
#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    /// What each is worth: its inverse document frequency, less if it is not the query's own.
    pub(super) weights: Vec<f32>,
    /// The share of a full match that each gives.
    shares: Hits,
    own: u32,
    /// Those that many memories have, those that are rare, and those that are rare identifiers.
    pub(super) common: u32,
    pub(super) rare: u32,
    pub(super) identifiers: u32,
    /// How far the rare ones stand out from the rest, from 0 to 1.
    pub(super) rarity: f32,
    likenesses: FxHashMap<Term, Likeness>,
}

impl Lexicon {
    pub(crate) fn new(keywords: &[Keyword], findings: &Findings, embedder: &dyn Embedder) -> Self {
        let followed = followed(keywords, findings);
        let memories = findings.totals.memories.max(1);
        let mut lexicon = Self::default();
        let mut best_common: Option<f32> = None;
        for (index, &(keyword, frequency)) in followed.iter().enumerate() {
            let weight = idf(frequency.max(1), memories);
            lexicon.weights.push(weight * keyword.share.unwrap_or(1.0));
            lexicon.count_as(keyword.term, index, 1.0);
            for &(term, worth) in &keyword.forms {
                // A short stem may be the start of many other words too.
                let rarity = idf(findings.frequency(term).max(1), memories) / weight;
                lexicon.count_as(term, index, worth * rarity.clamp(0.5, 1.0));
            }
            let bit = u32::from(keyword.is_own()) << index;
            lexicon.own |= bit;
            if (1..=RARE).contains(&frequency) {
                lexicon.rare |= bit;
                lexicon.identifiers |= if is_identifier(&keyword.word) { bit } else { 0 };
            } else if frequency > RARE && keyword.is_own() {
                lexicon.common |= bit;
                best_common = Some(best_common.map_or(weight, |best| best.max(weight)));
            }
        }
        lexicon.rarity = best_common.map_or(0.0, |common| 1.0 - common / idf(RARE, memories));
        let mut weights = lexicon.weights.clone();
        weights.sort_by(|a, b| b.total_cmp(a));
        let full: f32 = weights.iter().take(FULL_MATCH).sum();
        lexicon.shares.iter_mut().zip(&lexicon.weights).for_each(|(share, it)| *share = it / full);
        if !followed.is_empty() {
            lexicon.relate(&followed, findings, embedder);
        }
        lexicon
    }

    fn count_as(&mut self, term: Term, keyword: usize, worth: f32) {
        let likeness = self.likenesses.entry(term).or_default();
        likeness.hits[keyword] = likeness.hits[keyword].max(worth);
        if likeness.stands_for.is_none_or(|(_, held)| held < worth) {
            likeness.stands_for = Some((keyword, worth));
        }
    }

    fn relate(
        &mut self,
        followed: &[(&Keyword, u64)],
        findings: &Findings,
        embedder: &dyn Embedder,
    ) {
        let vector_of = |word: &str| {
            // Numbers that look alike to a model are different numbers.
            let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
            if has_digit { None } else { embedder.word_vector(word) }
        };
        let wanted: Vec<_> = followed.iter().map(|(k, _)| (&k.word, vector_of(&k.word))).collect();
        let mut nearest: Vec<_> = findings.candidates.iter().collect();
        nearest.sort_by(|a, b| {
            b.similarity.total_cmp(&a.similarity).then(b.memory.id.cmp(&a.memory.id))
        });
        let (mut seen, mut compared) = (FxHashSet::default(), 0);
        for candidate in nearest {
            each_word(&fold(opening(&candidate.memory.content)), |word| {
                if !seen.insert(xxh3_64(word.as_bytes())) || is_stop_word(word) {
                    return;
                }
                compared += 1;
                let word = word.trim_end_matches("'s");
                let vector = vector_of(word);
                let mut hits = Hits::default();
                for (index, (keyword, keyword_vector)) in wanted.iter().enumerate() {
                    let cosine =
                        vector.as_ref().zip(keyword_vector.as_ref()).map(|(a, b)| dot(a, b));
                    let related =
                        (cosine.unwrap_or(0.0) - RELATED.start) / (RELATED.end - RELATED.start);
                    let is_alike = is_misspelling(word, keyword) || share_a_stem(word, keyword);
                    // Only the word itself is a full match.
                    hits[index] = related.min(0.9).max(if is_alike { MISSPELT } else { 0.0 });
                }
                if hits != Hits::default()
                    && let Some(term) = term(word)
                {
                    raise(&mut self.likenesses.entry(term).or_default().hits, &hits, 1.0);
                }
            });
            if compared >= COMPARED {
                break;
            }
        }
    }

    /// Returns how a term matches the keywords, unless it matches none.
    pub(super) fn likeness(&self, term: Term) -> Option<&Likeness> {
        self.likenesses.get(&term)
    }

    /// Returns the share of the query that some hits cover, from 0 to 1.
    pub(super) fn coverage(&self, hits: &Hits) -> f32 {
        dot(hits, &self.shares).min(1.0)
    }

    /// Tells whether a set has all of the query's own keywords, and there are some.
    pub(super) fn is_all(&self, keywords: u32) -> bool {
        self.own != 0 && keywords & self.own == self.own
    }
}

/// Picks the keywords to follow, each with how many memories have it: of too many, the query's own
/// and then the rarest that some memory has.
fn followed<'k>(keywords: &'k [Keyword], findings: &Findings) -> Vec<(&'k Keyword, u64)> {
    let frequency = |keyword: &Keyword| {
        keyword.terms().map(|term| findings.frequency(term)).find(|&count| count > 0).unwrap_or(0)
    };
    let is_crowded = keywords.iter().filter(|keyword| keyword.is_own()).count() > KEYWORDS;
    let mut chosen: Vec<_> = keywords.iter().map(|it| (it, frequency(it))).enumerate().collect();
    chosen.retain(|&(_, (keyword, count))| count > 0 || (keyword.is_own() && !is_crowded));
    // A long query is usually a conversation, whose end matters most.
    chosen.sort_by_key(|&(at, (keyword, count))| (!keyword.is_own(), count, std::cmp::Reverse(at)));
    chosen.truncate(KEYWORDS);
    chosen.sort_unstable_by_key(|&(at, _)| at);
    chosen.into_iter().map(|(_, followed)| followed).collect()
}

/// Tells `4471`, `3.11.9` and `e2041` from a round amount, a year or `5pm`.
fn is_identifier(word: &str) -> bool {
    let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_plain = number.bytes().all(|byte| byte.is_ascii_digit());
    let is_everyday = number.len() < word.len()
        || number.ends_with("00")
        || (number.len() == 3 && number.ends_with('0'))
        || number.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
    number.len() >= 3 && number.contains(|c: char| c.is_ascii_digit()) && !(is_plain && is_everyday)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_is_no_everyday_number() {
        assert!(["4471", "231", "3.11.9", "e2041", "9f3a7c"].into_iter().all(is_identifier));
        assert!(!["42", "500", "2019", "250ml", "3rd", "kayak"].into_iter().any(is_identifier));
    }
}
