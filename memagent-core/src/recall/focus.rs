//! Which words a query is searched by: the point of a long turn, and the earlier turns behind a
//! turn that cannot stand alone.

use super::cues::is_question;
use super::wants::{is_first_person, is_framing, opens_a_request};
use crate::text::{Word, clip, form_at, is_stop_word, sentences, words};
use crate::{Message, Role};

/// A turn has a point apart from the rest only if the rest is this long, and twice as long as it.
const DIGRESSION_BYTES: usize = 120;
/// How much of each sentence of the point is kept.
const POINT_BYTES: usize = 500;
/// How many earlier turns may explain a query, and how much of each is read.
const EARLIER_TURNS: usize = 4;
const EARLIER_BYTES: usize = 240;
/// With more words of its own than this, a turn says what it is about, pronouns or not.
const SELF_SUFFICIENT: usize = 3;

/// Returns the sentences that a long turn is sent for. People put them first or last, and what
/// they paste in between may ask questions of its own.
pub(super) fn point(text: &str) -> Option<String> {
    if text.len() <= DIGRESSION_BYTES {
        return None;
    }
    let all: Vec<_> = sentences(text).filter(|it| it.contains(char::is_alphanumeric)).collect();
    let [first, middle @ .., last] = all.as_slice() else { return None };
    let asks = |sentence: &&str| {
        let opening = clip(sentence, POINT_BYTES);
        let words = words(&opening);
        is_question(&opening) || opens_a_request(&words)
    };
    let is_personal = |sentence: &&str| words(sentence).iter().any(|it| is_first_person(&it.form));
    let ends: Vec<_> = [*first, *last].into_iter().filter(asks).collect();
    let inside = || middle.iter().copied().rev().filter(asks);
    let chosen = match inside().find(is_personal) {
        // "Any ideas?" only closes a turn whose question came before.
        Some(question) if ends.iter().all(|end| topical(&words(end)) == 0) => vec![question],
        _ if ends.is_empty() => vec![inside().next().unwrap_or(last)],
        _ => ends,
    };
    let point = chosen.iter().map(|it| clip(it, POINT_BYTES)).collect::<Vec<_>>().join(" ");
    let rest = text.len().saturating_sub(point.len());
    (rest >= DIGRESSION_BYTES.max(2 * point.len())).then_some(point)
}

/// Tells whether some words cannot be understood without what came before them.
pub(super) fn leans(words: &[Word]) -> bool {
    let continues = matches!(
        (form_at(words, 0), form_at(words, 1)),
        ("and", _) | ("what" | "how", "about") | ("same", "for")
    );
    let refers = (0..words.len()).any(|at| refers_back(words, at));
    let is_personal = words.iter().any(|word| is_first_person(&word.form));
    match topical(words) {
        0 => refers || !is_personal,
        1 => refers || (continues && !is_personal),
        count => refers && count <= SELF_SUFFICIENT,
    }
}

/// Tells whether some words speak of a person whom they do not name.
pub(super) fn leaves_unnamed(words: &[Word]) -> bool {
    let pronoun = words.iter().position(|word| is_third_person(&word.form));
    pronoun
        .is_some_and(|at| !words[..at].iter().skip(1).any(|it| it.capitalised || it.form == "my"))
}

/// Returns the latest earlier turns that say what a conversation is about, newest first.
pub(super) fn background(history: &[Message]) -> Vec<(Role, String)> {
    let spoken = history.iter().rev().filter(|it| matches!(it.role, Role::User | Role::Assistant));
    let mut turns = Vec::new();
    for message in spoken.take(EARLIER_TURNS) {
        let text = clip(&message.content, EARLIER_BYTES);
        let stands_alone = message.role == Role::User && !leans(&words(&text));
        turns.push((message.role, text.into_owned()));
        if stands_alone {
            break;
        }
    }
    turns
}

fn topical(words: &[Word]) -> usize {
    let is_filler = |form: &str| is_stop_word(form) || is_framing(form) || asks_for_more(form);
    words.iter().filter(|word| !is_filler(&word.form) && !word.form.starts_with("idea")).count()
}

fn refers_back(words: &[Word], at: usize) -> bool {
    let (before, next) = (form_at(words, at.wrapping_sub(1)), form_at(words, at + 1));
    match form_at(words, at) {
        // "Is it safe to…" and "it is time to…" refer to nothing.
        "it" => !words[at..].iter().take(5).skip(2).any(|word| word.form == "to"),
        "they" | "them" | "their" | "those" | "these" | "its" => true,
        "that" | "this" => next.is_empty() || is_stop_word(next) || is_stop_word(before) && at == 1,
        "there" => !matches!(before, "is" | "are" | "was") && !matches!(next, "is" | "are"),
        form if is_third_person(form) => leaves_unnamed(words),
        form => asks_for_more(form),
    }
}

fn is_third_person(word: &str) -> bool {
    matches!(word, "he" | "him" | "his" | "she" | "her" | "hers" | "hes" | "shes")
}

fn asks_for_more(word: &str) -> bool {
    matches!(word, "another" | "else" | "instead" | "one" | "ones" | "others")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_point_of_a_long_turn_is_what_it_asks_wherever_that_is() {
        let story = "The garage rang about the clutch and the bill keeps growing. ".repeat(4);
        let question = "Which instrument do I play?";
        for text in [
            format!("{question} {story}"),
            format!("{story}{question}"),
            format!("{story}{question} {story}Any ideas?"),
            format!("{question}\n{story}Will you collect it today? {story}"),
        ] {
            assert_eq!(point(&text).as_deref(), Some(question), "{text}");
        }
        assert_eq!(point("I am off to Rome. Where should I eat?"), None);
    }

    #[test]
    fn only_a_turn_that_cannot_stand_alone_leans_on_earlier_ones() {
        for text in ["what is his job?", "why?", "and on Friday?", "when is it due?", "another one"]
        {
            assert!(leans(&words(text)), "{text}");
        }
        for text in [
            "where do I live?",
            "who am I?",
            "what about my car?",
            "is it safe to take aspirin?",
            "what does Leo think of his job?",
            "is there a deadline?",
        ] {
            assert!(!leans(&words(text)), "{text}");
        }
    }
}
