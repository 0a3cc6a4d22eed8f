//! Secrets that are said again without the words that gave them away.

use std::collections::VecDeque;
use std::ops::Range;

/// How many secrets are looked for at a time, and in how many texts after their own.
const MOST: usize = 8;
const TEXTS: usize = 6;
/// How many characters in a row a correction may change.
const SLIP: usize = 2;

/// The recent secrets of one conversation, each with how many texts have come since.
#[derive(Default)]
pub(crate) struct Echoes(VecDeque<(String, usize)>);

impl Echoes {
    /// Adds to a text's `secrets` the places where it repeats or retypes one of them, or one of an
    /// earlier text.
    pub(crate) fn add_to(&mut self, secrets: &mut Vec<Range<usize>>, text: &str) {
        self.0.retain_mut(|(_, age)| {
            *age += 1;
            *age <= TEXTS
        });
        let values = secrets.iter().filter_map(|secret| text.get(secret.clone()));
        for value in values.filter(|value| is_like_a_password(value)) {
            self.0.retain(|(known, _)| known != value);
            self.0.push_front((value.to_owned(), 0));
            self.0.truncate(MOST);
        }
        for (secret, _) in &self.0 {
            secrets.extend(repeats(text, secret).chain(retypings(text, secret)));
        }
    }
}

/// Tells whether a value is too odd to be a word or a number that means something else elsewhere.
pub(crate) fn is_like_a_password(value: &str) -> bool {
    (6..=128).contains(&value.len())
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains(char::is_whitespace)
}

fn repeats(text: &str, secret: &str) -> impl Iterator<Item = Range<usize>> {
    let is_joined = |c: char| c.is_ascii_alphanumeric();
    let places = text.match_indices(secret).map(|(at, _)| at..at + secret.len());
    places.filter(move |at| {
        !text[..at.start].ends_with(is_joined) && !text[at.end..].starts_with(is_joined)
    })
}

fn retypings(text: &str, secret: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.split_inclusive(char::is_whitespace).filter_map(move |piece| {
        let is_edge = |c: char| c.is_whitespace() || "\"'`*()“”‘’.,;:?".contains(c);
        end += piece.len();
        let opened = piece.trim_start_matches(is_edge);
        let (start, word) = (end - opened.len(), opened.trim_end_matches(is_edge));
        (is_like_a_password(word) && is_a_slip(word, secret)).then_some(start..start + word.len())
    })
}

fn is_a_slip(word: &str, secret: &str) -> bool {
    let is_same = |(a, b): &(char, char)| a.eq_ignore_ascii_case(b);
    let opening = word.chars().zip(secret.chars()).take_while(is_same).count();
    let ending = word.chars().rev().zip(secret.chars().rev()).take_while(is_same).count();
    let lengths = [word, secret].map(|it| it.chars().count());
    lengths[0].abs_diff(lengths[1]) <= SLIP && opening + ending + SLIP >= lengths[0].max(lengths[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_looked_for_in_six_more_texts() {
        let mut echoes = Echoes::default();
        echoes.add_to(&mut Vec::from([0..8, 9..14]), "hunter22 tulip");
        let counts = (0..8).map(|_| {
            let mut secrets = Vec::new();
            echoes.add_to(&mut secrets, "is it hunter23, tulip or xhunter2299?");
            secrets.len()
        });
        assert_eq!(counts.collect::<Vec<_>>(), [1, 1, 1, 1, 1, 1, 0, 0]);
    }
}
