//! Secrets that are said again without the words that gave them away.

use std::collections::VecDeque;
use std::ops::Range;

use super::{has_both_cases, is_like_a_password};
use crate::text::{Correction, is_stop_word};

/// How many secrets are looked for at a time, and in how many messages after their own.
const MOST: usize = 8;
const MESSAGES: usize = 6;
/// A shorter secret, such as "base64", may well mean something else elsewhere.
const SHORTEST: usize = 8;
/// A retyping changes up to this many characters in a row, and is among this many words: those after
/// the secret, or those of a whole message that is at most a reply away.
const SLIP: usize = 2;
const NEAR_WORDS: usize = 4;
const NEAR_MESSAGES: usize = 2;

/// The recent secrets of one conversation, each with how many messages have come since.
#[derive(Default)]
pub(crate) struct Echoes(VecDeque<(String, usize)>);

impl Echoes {
    /// Adds to the `secrets` of the next message the places where it repeats or retypes earlier ones.
    pub(crate) fn add_to(&mut self, secrets: &mut Vec<Range<usize>>, text: &str) {
        self.0.retain_mut(|(_, age)| {
            *age += 1;
            *age <= MESSAGES
        });
        for (secret, age) in &self.0 {
            secrets.extend(repeats(text, secret));
            if *age <= NEAR_MESSAGES && pieces(text, 0).nth(NEAR_WORDS).is_none() {
                secrets.extend(pieces(text, 0).filter(|at| is_a_slip(&text[at.clone()], secret)));
            }
        }
        let values = secrets.iter().filter_map(|at| text.get(at.clone()));
        for secret in values.filter(|value| is_distinctive(value)) {
            self.0.retain(|(known, _)| known != secret);
            self.0.push_front((secret.to_owned(), 0));
            self.0.truncate(MOST);
        }
    }
}

/// Returns the places where a text repeats, retypes or corrects its own secrets.
pub(super) fn within(text: &str, secrets: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for place in secrets.iter().filter(|at| is_distinctive(&text[(*at).clone()])).take(MOST) {
        let secret = &text[place.clone()];
        let line = text[place.end..].find('\n').map_or(text, |end| &text[..place.end + end]);
        let after = pieces(line, place.end).take(NEAR_WORDS);
        found.extend(after.filter(|at| is_a_slip(&text[at.clone()], secret)));
        found.extend(repeats(text, secret).chain(correction(text, place.end)));
    }
    found
}

/// What reads as code may have been masked by mistake, and that must not spread.
fn is_distinctive(secret: &str) -> bool {
    let is_code = secret.contains(['(', '[']) || secret.contains('_') && !has_both_cases(secret);
    secret.len() >= SHORTEST && is_like_a_password(secret) && !is_code
}

fn repeats(text: &str, secret: &str) -> impl Iterator<Item = Range<usize>> {
    let is_joined = |c: char| c.is_ascii_alphanumeric();
    let places = text.match_indices(secret).map(|(at, _)| at..at + secret.len());
    places.filter(move |at| {
        !text[..at.start].ends_with(is_joined) && !text[at.end..].starts_with(is_joined)
    })
}

/// Returns the password in a rest of the text that says no more than "no wait, it's tulip9876".
fn correction(text: &str, from: usize) -> Option<Range<usize>> {
    let start = pieces(text, from).next()?.start;
    let span = Correction::of(&text[start..])?.span;
    let mut said = pieces(&text[..start + span.end], start + span.start)
        .filter(|at| !is_stop_word(&text[at.clone()].to_lowercase()));
    said.next().filter(|at| is_distinctive(&text[at.clone()]) && said.next().is_none())
}

/// Returns what stands between spaces from a byte on, without the marks around it.
fn pieces(text: &str, mut end: usize) -> impl Iterator<Item = Range<usize>> {
    text[end..].split_inclusive(char::is_whitespace).filter_map(move |piece| {
        let is_edge = |c: char| c.is_whitespace() || "\"'`*()“”‘’.,;:?".contains(c);
        end += piece.len();
        let opened = piece.trim_start_matches(is_edge);
        let (start, word) = (end - opened.len(), opened.trim_end_matches(is_edge));
        (!word.is_empty()).then_some(start..start + word.len())
    })
}

fn is_a_slip(word: &str, secret: &str) -> bool {
    let is_same = |(a, b): &(char, char)| a.eq_ignore_ascii_case(b);
    let opening = word.chars().zip(secret.chars()).take_while(is_same).count();
    let ending = word.chars().rev().zip(secret.chars().rev()).take_while(is_same).count();
    let [a, b] = [word, secret].map(|it| it.chars().count());
    is_like_a_password(word) && a.abs_diff(b) <= SLIP && opening + ending + SLIP >= a.max(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tells for each of eight messages after two secrets whether something in it is masked.
    fn masked(message: &str) -> Vec<bool> {
        let masks = |gap: usize| {
            let (mut echoes, mut secrets) = (Echoes::default(), Vec::new());
            echoes.add_to(&mut vec![0..8, 9..15], "hunter22 base64");
            (0..gap).for_each(|_| echoes.add_to(&mut Vec::new(), "OK"));
            echoes.add_to(&mut secrets, message);
            !secrets.is_empty()
        };
        (0..8).map(masks).collect()
    }

    #[test]
    fn a_repeat_is_looked_for_longer_than_a_retyping() {
        assert_eq!(masked("so I log in with hunter22?"), [vec![true; 6], vec![false; 2]].concat());
        assert_eq!(masked("sry its hunter23"), [vec![true; 2], vec![false; 6]].concat());
        for other in ["we named the new server hunter23", "xhunter2299", "run base64"] {
            assert_eq!(masked(other), [false; 8], "{other}");
        }
    }
}
