//! Cutting passages into clauses, and describing each in its surroundings.

use std::ops::Range;

use super::voice::Passage;
use crate::net::{Features, Net, size};
use crate::rules::worth::{describe, key, shape};
use crate::text::{Word, form_at, is_negation, sentence_spans, words};

/// From this chance that a fact begins or ends there, a sentence is cut.
const CUTS: f32 = 0.5;
/// The same at a comma in a question, since a question that stays whole gives no fact.
const CUTS_IN_A_QUESTION: f32 = 0.25;
/// The same where the writer left only a space, since a wrong cut leaves half a fact.
const CUTS_UNMARKED: f32 = 0.65;
/// The same in a sentence with a capital and a full stop, whose writer would have marked a break.
const CUTS_TIDY: f32 = 0.98;
/// How much a unit vector is scaled, to weigh about as much as the words.
const MEANING: f32 = 6.0;

/// A run of a writer's words that may be a fact.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Clause<'p> {
    pub(super) text: &'p str,
    /// The number of its passage, and its bytes there.
    pub place: (usize, Range<usize>),
    /// What describes it and its surroundings.
    pub features: Features,
    /// The sentence that it is part of, and whether it opens that.
    pub(super) sentence: &'p str,
    pub(super) opens: bool,
    /// How likely the cut before it was.
    pub(super) cut: f32,
    /// Whether it is a question by itself.
    pub(super) asks: bool,
}

impl<'p> Clause<'p> {
    /// Returns its text without the marks that only joined it to the rest of its sentence.
    pub fn words(&self) -> &'p str {
        trimmed(self.text)
    }

    /// Adds the vector of its [`words`](Self::words) to what describes it.
    pub fn add_meaning(&mut self, vector: &[f32]) {
        self.features.set(&["meaning"]);
        self.features.dense = vector.iter().map(|number| number * MEANING).collect();
    }
}

pub(super) fn trimmed(text: &str) -> &str {
    let text =
        text.trim().trim_end_matches([',', ';', ':', '?', '，', '、', '；', '？', '–', '—', ' ']);
    let unjoined = [" -", " and", " but"].into_iter().find_map(|joint| text.strip_suffix(joint));
    unjoined.map_or(text, |text| text.trim_end_matches(','))
}

/// Returns the bytes at which a sentence may be cut, with what describes each.
pub fn boundaries(sentence: &str) -> Vec<(usize, Features)> {
    let words = words(sentence);
    let (keys, shapes): (Vec<_>, Vec<_>) = words.iter().map(|it| (key(it), shape(it))).unzip();
    let at = |index: usize| keys.get(index).map_or("", |key| &**key);
    let shape_at = |index: usize| shapes.get(index).copied().unwrap_or_default();
    let (mut found, mut since_mark) = (Vec::new(), 0);
    let (mut read, mut depth, mut is_quoted) = (0, 0_usize, false);
    for next in 1..words.len() {
        let (last, back, start) = (next - 1, next.wrapping_sub(2), words[next - 1].span.end);
        let gap = &sentence[start..words[next].span.start];
        let Some(room) = gap.rfind([' ', '\t', ',', ';', '，', '、', '；']) else { continue };
        let cut = start + gap.ceil_char_boundary(room + 1);
        for c in sentence[std::mem::replace(&mut read, cut)..cut].chars() {
            depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            is_quoted ^= matches!(c, '`' | '"' | '“' | '”');
        }
        let mark = &gap.trim()[..gap.trim().ceil_char_boundary(1)];
        since_mark += 1;
        let run = if mark.is_empty() { since_mark } else { std::mem::take(&mut since_mark) };
        // Either cut would leave words that say what the writer did not.
        let loses_sense =
            is_negation(&words[last].form) && last > 0 || next <= 2 && opens_a_question(&words);
        // "My aunt, Rosa, who is deaf" is one thing said, but "who do we ask" is a question.
        let describes = [next, next + 1].into_iter().any(|index| {
            matches!(at(index), "who" | "whose") && !matches!(at(index + 2), "i" | "we" | "you")
        });
        if depth > 0 || is_quoted || describes || mark == "&" || mark.is_empty() && loses_sense {
            continue;
        }

        let mut features = Features::default();
        for parts in [
            &["bias"][..],
            &["mark", mark],
            &["last", at(last)],
            &["last", at(back), at(last)],
            &["last", mark, shape_at(back), shape_at(last)],
            &["back", at(back)],
            &["next", at(next)],
            &["marked", mark, at(next)],
            &["next", at(next), at(next + 1)],
            &["next shape", at(next), shape_at(next + 1)],
            &["next", mark, shape_at(next), shape_at(next + 1), shape_at(next + 2)],
            &["ahead", at(next + 1)],
            &["further", at(next + 2)],
            &["both", at(last), at(next)],
            &["both", shape_at(last), mark, shape_at(next)],
            &["around", shape_at(last), at(next), shape_at(next + 1)],
            &["opening", at(0)],
            &["run", mark, size(run)],
            &["done", size(next)],
            &["left", size(words.len() - next)],
        ] {
            features.set(parts);
        }
        features.flag("asks", sentence.ends_with(['?', '？']));
        found.push((cut, features));
    }
    found
}

#[rustfmt::skip]
fn opens_a_question(words: &[Word<'_>]) -> bool {
    matches!(form_at(words, 0),
        "what" | "whats" | "where" | "wheres" | "when" | "who" | "whos" | "why" | "how" | "hows"
        | "which" | "is" | "are" | "am" | "do" | "does" | "did" | "can" | "could" | "should"
        | "would" | "will" | "was" | "were")
}

/// Tells whether a sentence is a short question whose writer left the mark out.
fn lacks_only_its_mark(sentence: &str, words: &[Word<'_>]) -> bool {
    matches!(form_at(words, 0), "is" | "are" | "does" | "should")
        && words.len() <= 8
        && sentence.ends_with(char::is_alphanumeric)
}

/// Tells whether what follows some words is only what somebody thinks or says.
#[rustfmt::skip]
fn is_reported(before: &str) -> bool {
    matches!(before.split_whitespace().next_back().unwrap_or_default(),
        "thinks" | "thought" | "says" | "said" | "believes" | "reckons" | "assumes" | "assumed"
        | "claims" | "insists" | "suspects")
}

fn needed_to_cut(sentence: &str, at: usize) -> f32 {
    let (before, after) = sentence.split_at(at);
    let is_joint = |joint: &&str| after.starts_with(joint) || before.ends_with(joint);
    if before.ends_with(", ") && sentence.ends_with('?') {
        CUTS_IN_A_QUESTION
    } else if !before.trim_end().ends_with(char::is_alphanumeric)
        || ["and ", "but ", "so "].iter().any(is_joint)
    {
        CUTS
    } else if is_reported(before) {
        f32::INFINITY
    } else if sentence.starts_with(char::is_uppercase) && sentence.ends_with(['.', '!']) {
        CUTS_TIDY
    } else {
        CUTS_UNMARKED
    }
}

/// Cuts passages into clauses, in order.
pub fn clauses<'p>(passages: &'p [Passage], cuts: &Net<'_>) -> Vec<Clause<'p>> {
    let mut all = Vec::new();
    for (number, Passage { text, .. }) in passages.iter().enumerate() {
        for span in sentence_spans(text) {
            let sentence = &text[span.clone()];
            let chances =
                boundaries(sentence).into_iter().map(|(at, it)| (at, cuts.predict(&it)[1]));
            let is_cut = |&(at, chance): &(usize, f32)| chance >= needed_to_cut(sentence, at);
            let starts: Vec<_> = [(0, 1.0)].into_iter().chain(chances.filter(is_cut)).collect();
            for (index, &(start, cut)) in starts.iter().enumerate() {
                let end = starts.get(index + 1).map_or(sentence.len(), |next| next.0);
                let (text, place) =
                    (&sentence[start..end], (number, span.start + start..span.start + end));
                let (features, opens) = (Features::default(), index == 0);
                all.push(Clause { text, place, features, sentence, opens, cut, asks: false });
            }
        }
    }
    let words: Vec<_> = all.iter().map(|clause| words(clause.text)).collect();
    for index in 0..all.len() {
        let clause = &all[index];
        let is_whole = clause.text.len() == clause.sentence.len();
        let is_asked = clause.sentence.trim_end_matches(['!', ')', '"']).ends_with(['?', '？']);
        let asks = is_asked && (is_whole || opens_a_question(&words[index]))
            || is_whole && lacks_only_its_mark(clause.text, &words[index]);
        let features = surroundings(&all, &words, index, &passages[clause.place.0]);
        (all[index].features, all[index].asks) = (features, asks);
    }
    all
}

fn surroundings(
    all: &[Clause<'_>],
    words: &[Vec<Word<'_>>],
    index: usize,
    passage: &Passage,
) -> Features {
    fn mark(text: &str) -> &str {
        let text = text.trim_end();
        text[text.floor_char_boundary(text.len().saturating_sub(1))..]
            .trim_matches(char::is_alphanumeric)
    }
    let (clause, mut features) = (&all[index], Features::default());
    describe(&words[index], &mut features);
    features.set(&["closes", mark(clause.text)]);
    features.set(&["sentence closes", mark(clause.sentence)]);
    features.set(&["clauses", size(all.len())]);
    features.flag("later paragraph", passage.is_in_later_paragraph);
    features.flag("follows foreign", passage.follows_foreign);
    features.flag("code", clause.text.contains(['`', '{', '=', '\\']));
    let place = if clause.opens { "opens" } else { "goes on" };
    features.set(&[place]);
    if let Some(next) = words.get(index + 1).and_then(|next| next.first()) {
        features.value(&["then", &key(next)], 0.5);
    }
    if index > 0 {
        let mut before = words[index - 1].iter().rev().map(key);
        let (last, back) = (before.next().unwrap_or_default(), before.next().unwrap_or_default());
        features.set(&[place, "mark", mark(all[index - 1].text)]);
        features.set(&[place, "after", &last]);
        features.set(&[place, "after", &back, &last]);
    }
    // "Pretend", "if" and "my character" colour all that follows them.
    let earlier = words[..index].iter().rev().flat_map(|words| words.iter().rev()).take(16);
    let opening = words[0].iter().take(8).filter(|_| index > 2);
    earlier.chain(opening).for_each(|word| features.value(&["earlier", &key(word)], 0.3));
    features
}
