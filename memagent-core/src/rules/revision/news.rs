//! A statement that has just been made, with the words around it, and whether it tells of a change.

use super::claim::{Claim, Token, tokens};
use crate::net::Features;
use crate::rules::nets::{Nets, WordMeanings, understands};
use crate::rules::worth::describe;
use crate::text::{without_notes, words};
use crate::{Embedder, Setting};

/// From this chance, a statement is taken to tell of a change.
const TELLS: f32 = 0.6;

/// A statement, read as what may replace a fact.
#[derive(Debug)]
pub struct News<'t> {
    pub(in crate::rules) claim: Claim<'t>,
    /// The tokens before it and after it.
    pub(super) around: [Vec<Token>; 2],
    /// The chance that it changes something that was said before.
    pub(super) chance: f32,
}

impl<'t> News<'t> {
    /// Reads a statement in its setting.
    pub fn read(text: &'t str, setting: &Setting, embedder: &dyn Embedder, nets: &Nets) -> Self {
        let claim = Claim::read(text, nets);
        let is_read = !claim.tokens.is_empty();
        let predict = || nets.news.predict(&Self::features(text, setting, Some(embedder)))[1];
        Self {
            around: [&setting.before, &setting.after].map(|side| tokens(side, &words(side))),
            chance: if is_read { predict() } else { 0.0 },
            claim,
        }
    }

    /// Describes a statement to the network of news.
    pub fn features(text: &str, setting: &Setting, embedder: Option<&dyn Embedder>) -> Features {
        let (bare, mut features) = (without_notes(text), Features::default());
        let sides = [&*bare, &setting.before, &setting.after].map(words);
        describe(&sides[0], &mut features);
        let keys = sides.each_ref().map(|side| side.iter().map(|it| it.form.replace('\'', "")));
        let [own, before, after] = keys.map(Vec::from_iter);
        features.flag("alone", before.is_empty() && after.is_empty());
        own.iter().for_each(|word| features.value(&["any", word], 0.6));
        let near = |distance: usize| 1.0 / (1.0 + distance as f32 / 10.0);
        for (distance, (at, word)) in before.iter().enumerate().rev().enumerate() {
            let next = before.get(at + 1).map_or("", String::as_str);
            for name in [&["any", word][..], &["before", word], &["pair", word, next]] {
                features.value(name, 0.5 * near(distance));
            }
        }
        for (distance, word) in after.iter().enumerate() {
            features.value(&["any", word], 0.2 * near(distance));
            features.value(&["after", word], 0.4 * near(distance));
        }
        if let Some(embedder) = embedder.filter(|it| understands(*it, text)) {
            let [own, before] = [&own, &before].map(|side| side.iter().rev().take(14));
            features.dense = WordMeanings::of(own.chain(before), embedder).sum(0.8);
        }
        features
    }

    pub(in crate::rules) fn tells_of_change(&self) -> bool {
        self.chance >= TELLS || self.claim.is_negative()
    }

    /// Returns how far its words and those around it bear on a fact, from 0 to about 2.
    pub(in crate::rules) fn bearing(&self, fact: &Claim<'_>) -> f32 {
        let echo = self.echoes(fact).next().map_or(0.0, |_| 0.3 * self.chance);
        fact.overlap(&self.claim) + fact.same_slot(&self.claim) + echo
    }

    /// Tells whether it and a fact are somebody's talk of themselves, and not notes on a system.
    pub(super) fn is_personal(&self, fact: &Claim<'_>) -> bool {
        let is_own = |token: &Token| {
            matches!(&*token.key, "i" | "im" | "ive" | "my" | "we" | "our" | "user" | "users")
        };
        self.around.iter().any(|side| !side.is_empty())
            || fact.tokens.iter().chain(&self.claim.tokens).any(is_own)
    }

    /// Returns where the words around it name something of a fact that it does not name itself: the
    /// side, and the place there.
    pub(super) fn echoes(&self, fact: &Claim<'_>) -> impl Iterator<Item = (usize, usize)> {
        let places = (0..2).flat_map(|side| (0..self.around[side].len()).map(move |at| (side, at)));
        places.filter(|&(side, at)| {
            let token = &self.around[side][at];
            token.is_content() && !token.is_filler() && fact.has(token) && !self.claim.has(token)
        })
    }
}
