//! How sure the network must be before words are lost, and when no chance is enough.

use super::claim::{Claim, Class};
use super::news::News;
use super::pair::{moves_a_sign, only_in, swaps_a_value, swaps_only_a_value, wording};

const NEVER: f32 = f32::INFINITY;
/// How likely a replacement must be, since a lost fact is worse than a spare one.
const REPLACES: f32 = 0.85;
/// The same where an attribute that has only one value plainly gets another.
const REPLACES_A_VALUE: f32 = 0.4;
/// The same where somebody tells of a change to something that they name.
const REPLACES_AS_TOLD: f32 = 0.7;
/// The same where a note tells of one, and where only the meaning says what has changed.
const REPLACES_AS_NOTED: f32 = 0.82;
const REPLACES_UNNAMED: f32 = 0.95;
/// The same where nothing plain speaks for it, in a script that the cases have little of, and among
/// named speakers, who say "now" and "lately" of all sorts of things.
const REPLACES_IN_DOUBT: f32 = 0.98;
/// From this similarity, two statements speak of one thing even if they share no word.
const CLOSE: f32 = 0.3;
/// From this chance, two statements give the same attribute.
const SAME_SLOT: f32 = 0.5;
const SURELY_SAME_SLOT: f32 = 0.75;
/// How likely a repeat must be if it adds no word, and if it puts some in other words.
pub(super) const REPEATS: f32 = 0.5;
const PARAPHRASES: f32 = 0.8;

/// Returns how likely a replacement must be.
pub(super) fn needed_to_replace(
    old: &Claim<'_>,
    news: &News<'_>,
    similarity: Option<f32>,
    is_doubtful: bool,
) -> f32 {
    let new = &news.claim;
    let is_same_slot = old.same_slot(new) > SAME_SLOT;
    let is_named = is_same_slot || old.overlap(new) > 0.0 || news.echoes(old).next().is_some();
    let is_about_it = is_named || similarity.is_some_and(|it| it >= CLOSE);
    let is_anothers = new.has_another_subject(old) || old.has_another_subject(new);
    let has_evidence = news.tells_of_change() || is_same_slot || keeps_the_frame(old, new);
    let is_anothers_too = old.runs_beside(new) && news.echoes(old).next().is_none();
    if !has_evidence || is_anothers_too || only_adds(old, news) {
        NEVER
    } else if is_doubtful || !is_about_it {
        REPLACES_IN_DOUBT
    } else if news.tells_of_change() && old.same_slot(new) > SURELY_SAME_SLOT && !is_anothers {
        REPLACES_A_VALUE
    } else if news.tells_of_change() && !is_named {
        REPLACES_UNNAMED
    } else if news.tells_of_change() {
        if news.is_personal(old) && !is_anothers { REPLACES_AS_TOLD } else { REPLACES_AS_NOTED }
    } else if is_anothers {
        REPLACES_IN_DOUBT
    } else if is_same_slot && new.names_its_slot(old) && swaps_only_a_value(old, new) {
        REPLACES_A_VALUE
    } else {
        REPLACES
    }
}

/// Tells whether a statement follows on from a fact, swaps its roles or only leaves words out.
fn only_adds(old: &Claim<'_>, news: &News<'_>) -> bool {
    let new = &news.claim;
    let follows_on =
        new.text.ends_with(&format!("[about: {}]", old.text.trim_end_matches(['.', '!'])));
    let is_part = new.tokens.iter().all(|token| {
        token.is_filler() || old.tokens.iter().any(|it| it.key == token.key && it.id == token.id)
    });
    (follows_on || old.swaps_roles(new)) && !news.tells_of_change()
        || is_part && old.is_negative() == new.is_negative() && !only_in(old, new).is_empty()
}

/// Tells whether two are much the same sentence, but for a value.
fn keeps_the_frame(old: &Claim<'_>, new: &Claim<'_>) -> bool {
    let (lost, gained) = (only_in(old, new), only_in(new, old));
    match (wording(&lost), wording(&gained)) {
        (0, _) | (1, ..=2) => true,
        (2, ..=2) => swaps_a_value(&lost, &gained) || old.overlap(new) >= 0.5,
        _ => false,
    }
}

/// Returns how likely a repeat must be. None can be, if the statement adds anything that matters.
pub(super) fn needed_to_repeat(old: &Claim<'_>, new: &Claim<'_>) -> f32 {
    let (lost, mut gained) = (only_in(old, new), only_in(new, old));
    gained.retain(|token| !token.is_filler());
    let is_ruled_out = old.is_negative() != new.is_negative()
        || gained.iter().any(|token| token.class != Class::Plain)
        || lost.iter().any(|token| matches!(token.class, Class::Sign | Class::Code))
        || gained.len() > lost.len()
        || !new.dates().iter().all(|date| old.dates().contains(date))
        || moves_a_sign(old, new)
        || old.swaps_roles(new);
    match (is_ruled_out, gained.is_empty()) {
        _ if old.is_worded_like(new) => 0.0,
        (true, _) => NEVER,
        (_, true) => REPEATS,
        (_, false) => PARAPHRASES,
    }
}
