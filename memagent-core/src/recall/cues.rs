//! What the wording of a memory gives away, whatever the query. The cues are English; in other
//! languages they stay silent.

use std::sync::LazyLock;

use crate::text::{Memo, Word, form_at, sentences, words};

/// Cues are read from this many bytes, so a long message costs no more than a short one.
const OPENING_BYTES: usize = 768;

/// The queries of one conversation meet much the same candidates.
static READ: LazyLock<Memo<Cues>> = LazyLock::new(|| Memo::new(16_384, 1));

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Cues {
    /// From -1, all "you", to 1, all "I".
    pub(super) about_self: f32,
    pub(super) asks: bool,
    pub(super) has_time: bool,
    pub(super) has_number: bool,
    /// Whether a word is capitalised in mid-sentence, other than to address somebody.
    pub(super) has_name: bool,
    /// Whether it tells of something that happened.
    pub(super) has_past: bool,
}

impl Cues {
    pub(super) fn of(text: &str) -> Self {
        READ.of(opening(text), || vec![Self::read(opening(text))])[0]
    }

    fn read(text: &str) -> Self {
        let mut cues = Self::default();
        let (mut own, mut yours) = (0.0, 0.0);
        for sentence in sentences(text) {
            let words = words(sentence);
            cues.asks |= is_question(sentence);
            for (at, word) in words.iter().enumerate() {
                match word.form.split('\'').next().unwrap_or_default() {
                    "i" | "im" | "ive" | "my" | "me" | "mine" | "we" | "our" => own += 1.0,
                    "you" | "your" | "youre" | "u" | "ur" => yours += 1.0,
                    form => {
                        cues.has_time |= is_time(form);
                        cues.has_number |= is_number(form);
                        cues.has_past |= is_past(form);
                        cues.has_name |=
                            at > 0 && word.capitalised && !is_address(sentence, &words, at);
                    }
                }
            }
        }
        Self { about_self: (own - yours) / (own + yours + 1.0), ..cues }
    }
}

pub(crate) fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

/// Tells whether a sentence asks something. Chat often leaves the mark out.
pub(super) fn is_question(sentence: &str) -> bool {
    let marks = sentence.rsplit(char::is_alphanumeric).next().unwrap_or_default();
    if marks.contains(['?', '？', '؟', '.', '!']) {
        return marks.contains(['?', '？', '؟']);
    }
    let words = &words(sentence);
    match (form_at(words, 0), form_at(words, 1)) {
        ("what" | "when" | "how", "a" | "an" | "i" | "we") => false,
        ("what" | "whats" | "where" | "when" | "which" | "who" | "why" | "how", _) => true,
        ("hbu" | "wbu", _) => true,
        ("do" | "did" | "are" | "were" | "have" | "can" | "would", "you" | "u") => true,
        _ => false,
    }
}

/// Tells whether a word follows a greeting or a comma.
fn is_address(sentence: &str, words: &[Word], at: usize) -> bool {
    matches!(form_at(words, at - 1), "hi" | "hey" | "hello" | "thanks" | "wow" | "congrats")
        || sentence[..words[at].span.start].ends_with(", ")
}

#[rustfmt::skip]
pub(super) fn is_time(word: &str) -> bool {
    matches!(word.as_bytes(),
        b"yesterday" | b"today" | b"tonight" | b"tomorrow" | b"tmrw" | b"tmr" | b"ago" | b"last"
        | b"next" | b"since" | b"recently" | b"morning" | b"night" | b"day" | b"days" | b"week"
        | b"weeks" | b"weekend" | b"weekends" | b"month" | b"months" | b"year" | b"years"
        | b"monday" | b"tuesday" | b"wednesday" | b"thursday" | b"friday" | b"saturday" | b"sunday"
        | b"mondays" | b"tuesdays" | b"wednesdays" | b"thursdays" | b"fridays" | b"saturdays"
        | b"sundays" | b"january" | b"february" | b"march" | b"april" | b"june" | b"july"
        | b"august" | b"september" | b"october" | b"november" | b"december"
        | [b'1', b'9', b'0'..=b'9', b'0'..=b'9'] | [b'2', b'0', b'0'..=b'9', b'0'..=b'9']
        | [b'2', b'0', _, _, b'-', ..])
}

#[rustfmt::skip]
fn is_number(word: &str) -> bool {
    matches!(word.as_bytes(),
        [b'0'..=b'9', ..] | b"two" | b"three" | b"four" | b"five" | b"six" | b"seven" | b"eight"
        | b"nine" | b"ten" | b"few" | b"couple" | b"once" | b"twice" | b"first" | b"second"
        | b"third")
}

#[rustfmt::skip]
pub(super) fn is_past(word: &str) -> bool {
    matches!(word,
        "did" | "was" | "were" | "had" | "said" | "told" | "went" | "gave" | "wrote" | "sent"
        | "made" | "got" | "took" | "bought" | "met" | "saw")
        || (word.len() > 4 && word.ends_with("ed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_about_oneself_differs_from_a_question() {
        let news = Cues::of("Hey Bo! I flew to Oslo two days ago.");
        assert!(news.about_self > 0.0 && news.has_time && news.has_number && news.has_name);
        assert!(!news.asks);
        let question = Cues::of("Nice, Bo. do u like it");
        assert_eq!(question, Cues { about_self: -0.5, asks: true, ..Cues::default() });
    }
}
