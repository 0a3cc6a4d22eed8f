//! How two statements differ, as the network of pairs sees it.

use super::claim::{Claim, Class, Token};
use super::news::News;
use crate::net::{Features, size};
use crate::rules::nets::{WordMeanings, understands};
use crate::{Embedder, Similar};

/// How many tokens of each statement are lined up, and how many of each kind are crossed.
const ALIGNED: usize = 48;
const CROSSED: usize = 4;

/// A stretch in which two statements that are lined up differ.
struct Hunk<'c> {
    before: &'c [Token],
    old: &'c [Token],
    new: &'c [Token],
    after: Option<&'c Token>,
}

/// Describes a pair, unless nothing suggests that both are about one thing.
pub fn pair_features(
    old: &Claim<'_>,
    news: &News<'_>,
    found: &Similar,
    embedder: Option<&dyn Embedder>,
) -> Option<Features> {
    let (new, similarity) = (&news.claim, found.similarity);
    let embedder = embedder.filter(|it| understands(*it, old.text) && understands(*it, new.text));
    let (overlap, same_slot) = (old.overlap(new), old.same_slot(new));
    let told = news.chance * if news.echoes(old).next().is_some() { 0.6 } else { 0.25 };
    let is_related = match embedder {
        Some(_) => similarity + overlap + same_slot + told >= 0.4,
        None => overlap + same_slot + told / 3.0 >= 0.15,
    };
    if !is_related || old.tokens.is_empty() || new.tokens.is_empty() {
        return None;
    }

    let mut features = Features::default();
    features.set(&["bias"]);
    features.value(&["overlap"], overlap);
    features.value(&["same slot"], 2.0 * same_slot);
    features.set(&["same slot", size((same_slot * 5.0) as usize)]);
    let [was, is] = [old, new].map(|claim| claim.slot().map_or("", |slot| slot.key));
    features.set(&["slots", was, is]);
    features.flag("other slot", was != is && !was.is_empty() && !is.is_empty());
    let negative = [old, new].map(|claim| if claim.is_negative() { "not" } else { "" });
    features.set(&["negative", negative[0], negative[1]]);
    let change = size((news.chance * 4.0) as usize);
    features.value(&["news"], 3.0 * news.chance - 1.0);
    features.value(&["news of the slot"], 2.0 * news.chance * same_slot);
    features.value(&["news of the words"], 3.0 * news.chance * overlap.min(0.5));
    describe_echoes(old, news, &mut features);
    let (lost, gained) = (only_in(old, new), only_in(new, old));
    let shared: Vec<_> = old.content().filter(|token| new.has(token)).collect();
    describe_words(old, new, [&lost, &gained, &shared], &mut features);
    let [was, is] = [&lost, &gained].map(|side| size(wording(side).min(3)));
    let alike = if swaps_a_value(&lost, &gained) { "alike" } else { "" };
    features.value(&["wording", was, is, change], 1.5);
    features.value(&["wording", was, is, alike], 1.5);
    features.value(&["wording", was, change, alike, size(shared.len().min(3))], 1.5);
    describe_hunks(&hunks(old, new), &mut features);
    if let Some(embedder) = embedder {
        features.value(&["similarity"], 4.0 * (similarity - 0.5));
        features.set(&["similarity", &((similarity * 10.0) as i32).to_string()]);
        features.value(&["news of the like"], 4.0 * news.chance * (similarity - 0.3).min(0.3));
        let lead = found.lead.map(|lead| (lead * 12.0).floor().clamp(-3.0, 3.0).to_string());
        features.set(&["lead", lead.as_deref().unwrap_or("alone")]);
        features.set(&["lead", lead.as_deref().unwrap_or("alone"), change]);
        features.value(
            &["news of the nearest"],
            6.0 * news.chance * found.lead.unwrap_or(0.0).clamp(-0.25, 0.25),
        );
        describe_meaning([&lost, &gained, &shared], news, embedder, &mut features);
    } else {
        features.set(&["words alone"]);
    }
    Some(features)
}

/// Returns the content of one statement that the other lacks.
pub(super) fn only_in<'c>(claim: &'c Claim<'_>, other: &Claim<'_>) -> Vec<&'c Token> {
    claim.content().filter(|token| !other.has(token)).collect()
}

/// Counts the tokens that are ordinary words, not names, numbers or code.
pub(super) fn wording(tokens: &[&Token]) -> usize {
    tokens.iter().filter(|token| token.class == Class::Plain).count()
}

/// Tells whether a name, number, date or code gives way to another of its kind.
pub(super) fn swaps_a_value(lost: &[&Token], gained: &[&Token]) -> bool {
    lost.iter()
        .any(|was| was.class != Class::Plain && gained.iter().any(|is| is.class == was.class))
}

/// Tells whether two statements are one sentence with another value of the same kind in one place.
pub(super) fn swaps_only_a_value(old: &Claim<'_>, new: &Claim<'_>) -> bool {
    let is_value =
        |side: &[Token]| (1..=3).contains(&side.len()) && side.iter().all(Token::is_content);
    let is_swap = |hunk: &Hunk<'_>| {
        is_value(hunk.old) && is_value(hunk.new) && hunk.old[0].class == hunk.new[0].class
    };
    !new.is_negative()
        && matches!(&hunks(old, new)[..], [only] if !only.before.is_empty() && is_swap(only))
}

/// Tells whether a sign stands elsewhere, as in `+model` and `model+`.
pub(super) fn moves_a_sign(old: &Claim<'_>, new: &Claim<'_>) -> bool {
    let signs = |claim: &Claim<'_>| -> Vec<_> {
        let pairs =
            claim.tokens.windows(2).filter(|two| two.iter().any(|it| it.class == Class::Sign));
        pairs.map(|two| (two[0].id, two[1].id)).collect()
    };
    signs(old) != signs(new)
}

fn describe_words(
    old: &Claim<'_>,
    new: &Claim<'_>,
    parts: [&[&Token]; 3],
    features: &mut Features,
) {
    let [lost, gained, shared] = parts;
    let sizes = parts.map(|part| size(part.len().min(5)));
    features.set(&["sizes", sizes[0], sizes[1], sizes[2]]);
    for ((side, part), size) in ["lost", "gained", "shared"].into_iter().zip(parts).zip(sizes) {
        features.set(&[side, "size", size]);
        let share = (2.0 / part.len().max(2) as f32).sqrt();
        for token in part {
            features.value(&[side, &token.key], share);
            features.value(&[side, "class", token.class.name()], share);
        }
    }
    for (side, claim, other) in [("old", old, new), ("new", new, old)] {
        let share = (6.0 / claim.tokens.len().max(6) as f32).sqrt();
        for (index, token) in claim.tokens.iter().enumerate().take(ALIGNED) {
            let before = index.checked_sub(1).map(|at| &claim.tokens[at]);
            let before_key = before.map_or("", |it| &it.key);
            let standing = if other.has(token) { "both" } else { "only" };
            if !token.is_content() {
                features.value(&[side, standing, &token.key], share);
            }
            if standing == "only" || before.is_some_and(|it| !other.has(it)) {
                // "From" before a word of the other statement names what is replaced.
                features.value(&[side, "after", before_key, standing, token.class.name()], share);
                features.value(&[side, "pair", before_key, &token.key], share);
            }
        }
        // Who or what a statement is about comes first.
        let mut opening =
            claim.content().map(|it| if other.has(it) { "kept" } else { it.class.name() });
        let (first, second) =
            (opening.next().unwrap_or_default(), opening.next().unwrap_or_default());
        features.set(&[side, "opens", first, second]);
        features.set(&[side, "opens with", common(&claim.tokens[0]), first]);
    }
    features.set(&["open", common(&old.tokens[0]), common(&new.tokens[0])]);
    for was in lost.iter().take(CROSSED) {
        for is in gained.iter().take(CROSSED) {
            features.value(&["for", &was.key, &is.key], 0.5);
            if was.class == is.class && was.class != Class::Plain {
                features.value(&["another", was.class.name(), size(shared.len().min(4))], 0.7);
            }
        }
    }
}

fn common(token: &Token) -> &str {
    if token.is_content() { token.class.name() } else { &token.key }
}

fn describe_hunks(hunks: &[Hunk<'_>], features: &mut Features) {
    let has_content = |side: &[Token]| side.iter().any(Token::is_content);
    let swaps: Vec<_> =
        hunks.iter().filter(|it| has_content(it.old) && has_content(it.new)).collect();
    let count = size(swaps.len().min(3));
    features.set(&["swaps", count, size(hunks.len().min(4))]);
    for hunk in swaps.into_iter().take(3) {
        let [was, is] = [hunk.old, hunk.new].map(|side| {
            side.iter()
                .filter(|it| it.is_content())
                .map(|it| it.class)
                .min()
                .map_or("", Class::name)
        });
        let back = |steps| hunk.before.iter().rev().nth(steps).map_or("", |it| &*it.key);
        let mut content = hunk.before.iter().rev().filter(|it| it.is_content());
        let (head, lead) = (content.next().map_or("", |it| &*it.key), size(content.count().min(3)));
        let after = hunk.after.map_or("", |it| &*it.key);
        let place = match (head, after) {
            ("", "") => "whole",
            ("", _) => "start",
            (_, "") => "end",
            _ => "middle",
        };
        features.set(&["swap", count, place, was, is]);
        features.set(&["swap", "lead", place, lead, is]);
        features.set(&[
            "swap",
            "lengths",
            size(hunk.old.len().min(4)),
            size(hunk.new.len().min(4)),
        ]);
        features.set(&["swap", "follows", back(0), is]);
        features.set(&["swap", "follows both", back(1), back(0)]);
        features.set(&["swap", "head", head]);
        features.set(&["swap", "head", head, is]);
        features.set(&["swap", "precedes", after]);
        features.set(&["swap", "precedes", hunk.after.map_or("", common), place, is]);
    }
    for hunk in hunks.iter().filter(|it| has_content(it.old) != has_content(it.new)).take(3) {
        let (side, words) =
            if has_content(hunk.old) { ("drops", hunk.old) } else { ("adds", hunk.new) };
        features.set(&[side, count, common(&words[0]), size(words.len().min(3))]);
    }
}

/// Says how alike the words that changed are, and what the unchanged ones are about.
fn describe_meaning(
    parts: [&[&Token]; 3],
    news: &News<'_>,
    embedder: &dyn Embedder,
    features: &mut Features,
) {
    let vectors = |tokens: &mut dyn Iterator<Item = &Token>| {
        let is_word =
            |it: &&Token| it.is_content() && !matches!(it.class, Class::Number | Class::Sign);
        WordMeanings::of(tokens.filter(is_word).take(CROSSED + 1).map(|it| &it.key), embedder)
    };
    let [lost, gained, shared] = parts.map(|part| vectors(&mut part.iter().copied()));
    let before = vectors(&mut news.around[0].iter().rev());
    for (name, others, pick) in [
        ("most alike", &gained, f32::max as fn(_, _) -> _),
        ("least alike", &gained, f32::min),
        ("most alike before", &before, f32::max),
    ] {
        if let Some(cosine) = lost.nearest(others).reduce(pick) {
            features.set(&[name, size((cosine * 8.0) as usize)]);
            features.value(&[name], 3.0 * cosine.min(0.7) * news.chance);
        }
    }
    features.dense = [shared.mean(1.0), lost.mean(1.5), gained.mean(1.5)].concat();
}

/// Says how the words around a statement name the fact, as "got rid of the Fiat" does.
fn describe_echoes(old: &Claim<'_>, news: &News<'_>, features: &mut Features) {
    let echoes: Vec<_> = news.echoes(old).take(CROSSED).collect();
    let (count, change) = (size(echoes.len().min(3)), size((news.chance * 3.0) as usize));
    features.set(&["echoes", count, change]);
    features.value(&["news of the echo"], 2.0 * news.chance * echoes.len().min(1) as f32);
    // A fact's value mostly comes last, and news that names it says what it ends.
    let is_named =
        |it: &Token| news.claim.has(it) || news.around.iter().flatten().any(|at| at.id == it.id);
    let named: Vec<_> =
        old.content().filter(|it| !it.is_filler()).map(|it| (it.class, is_named(it))).collect();
    let share = named.iter().filter(|(_, is_named)| *is_named).count() * 4 / named.len().max(1);
    features.set(&["named", size(share), change]);
    for (place, token) in [("first", named.first()), ("last", named.last())] {
        if let Some((class, true)) = token {
            features.value(&["news of the", place], 2.0 * news.chance);
            features.set(&["named", place, class.name(), change]);
        }
    }
    for &(side, at) in &echoes {
        let (tokens, share) = (&news.around[side], (echoes.len() as f32).sqrt().recip());
        let key = |step| tokens.get(at.wrapping_add_signed(step)).map_or("", |it| &*it.key);
        let (side, distance) =
            if side == 0 { ("before", tokens.len() - at) } else { ("after", at) };
        for name in [
            &["echo", tokens[at].class.name()][..],
            &["echo", side, size(distance)],
            &["echo of", key(0)],
            &["echo follows", key(-1)],
            &["echo follows", key(-2)],
            &["echo precedes", key(1)],
            &["echo precedes", key(2)],
        ] {
            features.value(name, share);
        }
    }
}

/// Lines two statements up by their longest common subsequence, and returns where they differ.
fn hunks<'c>(old: &'c Claim<'_>, new: &'c Claim<'_>) -> Vec<Hunk<'c>> {
    let [old, new] = [&old.tokens, &new.tokens].map(|tokens| &tokens[..tokens.len().min(ALIGNED)]);
    let mut longest = [[0_u8; ALIGNED + 1]; ALIGNED + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        let matched = (old[i].id == new[j].id)
            .then(|| longest[i + 1][j + 1] + 1 + u8::from(old[i].is_content()));
        longest[i][j] = matched.unwrap_or(0).max(longest[i + 1][j]).max(longest[i][j + 1]);
    }
    let (mut hunks, mut i, mut j, mut from) = (Vec::new(), 0, 0, (0, 0));
    loop {
        let is_over = i == old.len() && j == new.len();
        if is_over || old.get(i).zip(new.get(j)).is_some_and(|(a, b)| a.id == b.id) {
            if from != (i, j) {
                let before = &old[..from.0];
                hunks.push(Hunk {
                    before,
                    old: &old[from.0..i],
                    new: &new[from.1..j],
                    after: old.get(i),
                });
            }
            if is_over {
                return hunks;
            }
            (i, j, from) = (i + 1, j + 1, (i + 1, j + 1));
        } else if j == new.len() || i < old.len() && longest[i + 1][j] >= longest[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
}
