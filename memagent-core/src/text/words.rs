//! The tokeniser: the words of a text, with their places.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::terms::{fold, is_unspaced};

/// A word, a number or a numeric date. In a script without spaces, each character is one.
#[derive(Debug, Clone)]
pub(crate) struct Word<'t> {
    /// The folded word, without a possessive ending.
    pub(crate) form: Cow<'t, str>,
    /// Its bytes in the text, with that ending.
    pub(crate) span: Range<usize>,
    pub(crate) capitalised: bool,
    pub(crate) possessive: bool,
}

/// Returns the words of a text in order.
pub(crate) fn words(text: &str) -> Vec<Word<'_>> {
    let mut spans: Vec<Range<usize>> = Vec::with_capacity(text.len() / 5 + 1);
    each_segment(text, |start, segment| {
        if segment.starts_with(is_unspaced) {
            let characters = segment.char_indices();
            return spans.extend(characters.map(|(at, c)| start + at..start + at + c.len_utf8()));
        }
        let end = start + segment.len();
        match spans.last_mut() {
            Some(last) if continues_a_date(text, last.end, start) => last.end = end,
            _ => spans.push(start..end),
        }
    });
    spans.into_iter().map(|span| Word::at(text, span)).collect()
}

/// Returns the form of the word at `index`, or nothing past either end.
pub(crate) fn form_at<'w>(words: &'w [Word<'_>], index: usize) -> &'w str {
    words.get(index).map_or("", |word| &word.form)
}

/// Visits each word and each run of a script without spaces, with the byte at which it starts.
pub(super) fn each_segment<'t>(text: &'t str, mut visit: impl FnMut(usize, &'t str)) {
    let (mut start, is_ascii) = (0, text.is_ascii());
    while start < text.len() {
        let rest = &text[start..];
        let unspaced = if is_ascii { None } else { rest.find(is_unspaced) };
        let (spaced, tail) = rest.split_at(unspaced.unwrap_or(rest.len()));
        for (at, word) in spaced.unicode_word_indices() {
            // A stray combining mark takes the space before it into its word.
            let trimmed = word.trim_start();
            each_part(start + at + word.len() - trimmed.len(), trimmed, &mut visit);
        }
        let run = &tail[..tail.find(|c| !is_unspaced(c)).unwrap_or(tail.len())];
        if !run.is_empty() {
            visit(start + spaced.len(), run);
        }
        start += spaced.len() + run.len();
    }
}

/// Tells whether a word is only digits and their separators.
pub(super) fn is_numeral(word: &str) -> bool {
    word.bytes().all(|b| b.is_ascii_digit() || b == b',' || b == b'.')
}

/// Unicode keeps `1,450`, `docs.rs` and `snake_case` whole. Only a number should stay so.
fn each_part<'t>(mut start: usize, word: &'t str, visit: &mut impl FnMut(usize, &'t str)) {
    if word.bytes().all(|b| b.is_ascii_alphabetic()) || is_numeral(word) {
        return visit(start, word);
    }
    for part in word.split(['.', '_', ':', ',', ';']) {
        if !part.is_empty() {
            visit(start, part);
        }
        start += part.len() + 1;
    }
}

/// Tells whether only a dash or a slash stands between a digit before `end` and one at `start`.
fn continues_a_date(text: &str, end: usize, start: usize) -> bool {
    let around = text.as_bytes().get(end.wrapping_sub(1)..=start);
    matches!(around, Some([b'0'..=b'9', b'-' | b'/', b'0'..=b'9']))
}

impl<'t> Word<'t> {
    fn at(text: &'t str, span: Range<usize>) -> Self {
        let written = &text[span.clone()];
        let is_folded = written.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
        let mut form = if is_folded { Cow::Borrowed(written) } else { Cow::Owned(fold(written)) };
        let possessive = form.ends_with("'s");
        if possessive {
            let length = form.len() - 2;
            form.to_mut().truncate(length);
        }
        Self { form, span, capitalised: written.starts_with(char::is_uppercase), possessive }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_and_possessives_stay_whole() {
        let found = words("Zoë’s trip, 29.12.2023. Didn't 3月 2024-03-05 max_retries");
        let forms: Vec<_> = found.iter().map(|word| &*word.form).collect();
        assert_eq!(
            forms,
            ["zoe", "trip", "29.12.2023", "didn't", "3", "月", "2024-03-05", "max", "retries"]
        );
        assert!(found[0].possessive && found[0].capitalised && !found[1].capitalised);
    }
}
