//! What a question gives away: "my allotment" in "is it too late to plant garlic on my allotment?"

use std::ops::Range;

use crate::Embedder;
use crate::net::{Features, size};
use crate::rules::nets::{WordMeanings, understands};
use crate::rules::worth::{key, shape};
use crate::text::{is_stop_word, words};

/// The most words after "my", and the most phrases that are tried in one text.
const LONGEST: usize = 4;
const MOST: usize = 4;

/// Returns, for each "my" or "our" in a text, the phrases that it may open and what describes them.
pub fn belongings(
    text: &str,
    embedder: Option<&dyn Embedder>,
) -> Vec<Vec<(Range<usize>, Features)>> {
    let (words, embedder) = (words(text), embedder.filter(|it| understands(*it, text)));
    let keys: Vec<_> = words.iter().map(key).collect();
    let at = |index: usize| keys.get(index).map_or("", |key| &**key);
    let shape_at = |index: usize| words.get(index).map_or("", shape);
    let gap_after = |index: usize| {
        text[words[index].span.end..words.get(index + 1).map_or(text.len(), |it| it.span.start)]
            .trim()
    };
    let describe = |first: usize, last: usize| {
        let (mut features, length) = (Features::default(), size(last - first));
        for name in [
            &["bias"][..],
            &["length", length],
            &["last", at(last)],
            &["shapes", length, shape_at(last - 1), shape_at(last)],
            &["next", at(last + 1)],
            &["next", shape_at(last), gap_after(last), shape_at(last + 1)],
            &["further", shape_at(last + 1), shape_at(last + 2)],
            &["after", at(first.wrapping_sub(1))],
            &["after", at(first.wrapping_sub(2)), at(first.wrapping_sub(1))],
            &["opens", at(0)],
            &["opens", at(0), at(1)],
            &["done", size(first), size(words.len() - last)],
        ] {
            features.set(name);
        }
        (first..last).for_each(|index| features.value(&["word", at(index)], 0.7));
        (first..=last).for_each(|index| features.value(&["shape", shape_at(index)], 0.7));
        (0..first).rev().take(8).for_each(|index| features.value(&["earlier", at(index)], 0.4));
        if let Some(embedder) = embedder {
            let parts = [first + 1..last + 1, last..last + 1, last + 1..last + 2];
            features.set(&["meaning"]);
            features.dense =
                parts.map(|part| WordMeanings::of(part.map(at), embedder).mean(3.0)).concat();
        }
        (words[first].span.start..words[last].span.end, features)
    };
    let phrases = |first: usize| {
        let goes_on = |&next: &usize| {
            !is_stop_word(&words[next].form) && matches!(gap_after(next - 1), "" | "-")
        };
        let lasts = (first + 1..words.len()).take(LONGEST).take_while(goes_on);
        lasts.map(|last| describe(first, last)).collect()
    };
    (0..words.len()).filter(|&it| matches!(at(it), "my" | "our")).take(MOST).map(phrases).collect()
}
