//! Telling whether a statement repeats a fact, replaces it or stands beside it.
//!
//! Each text is read into a [`Claim`], and a fitted network weighs how two differ. Where a mistake
//! would lose words, a guard has the last say.

mod claim;
mod guards;
mod news;
mod pair;

pub use self::claim::Claim;
pub(super) use self::claim::Class;
#[cfg(feature = "fit")]
pub use self::claim::SLOTS;
use self::guards::{needed_to_repeat, needed_to_replace};
pub use self::news::News;
pub use self::pair::pair_features;
use self::pair::{only_in, swaps_only_a_value};
use super::extract::facts_within;
use super::nets::{Nets, understands};
use super::scorer::can_judge;
use crate::learn::same_text;
use crate::{Case, Embedder, Ruling, Setting, Similar, Verdict};

/// The chances that a statement repeats a fact and that it replaces it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Chances {
    pub(super) duplicate: f32,
    pub(super) update: f32,
}

/// Weighs statements with some networks, for the similarities of one embedder.
#[derive(Clone, Copy)]
pub(super) struct Scales<'a> {
    pub(super) embedder: &'a dyn Embedder,
    pub(super) nets: &'a Nets,
}

impl Scales<'_> {
    pub(super) fn read<'t>(self, text: &'t str, setting: &Setting) -> News<'t> {
        News::read(text, setting, self.embedder, self.nets)
    }

    pub(super) fn weigh(self, old: &Claim<'_>, news: &News<'_>, found: &Similar) -> Chances {
        if old.is_worded_like(&news.claim) {
            return Chances { duplicate: 1.0, update: 0.0 };
        }
        let features = pair_features(old, news, found, Some(self.embedder));
        let chances = features.map(|features| self.nets.pairs.predict(&features));
        chances.map_or_else(Chances::default, |it| Chances { duplicate: it[1], update: it[2] })
    }

    /// Decides what a statement does to its candidates.
    pub(super) fn rule(self, case: &Case) -> Ruling {
        let news = self.read(&case.statement, &case.setting);
        let mut replaceable = Vec::new();
        for fact in &case.candidates {
            let old = Claim::read(&fact.content, self.nets);
            let chances = self.weigh(&old, &news, fact);
            if self.repeats(&old, &news.claim, chances.duplicate) {
                return Ruling::new(Verdict::Duplicate(fact.id), "it says nothing new");
            }
            // Imported history arrives after the fact that replaced it.
            let replacement = if fact.at > case.at {
                let later = self.read(&fact.content, &Setting::default());
                let chance = self.weigh(&news.claim, &later, fact).update;
                self.replacement(case, fact, (&news.claim, &later), chance)
            } else {
                self.replacement(case, fact, (&old, &news), chances.update)
            };
            replaceable.extend(replacement.map(|(chance, reason)| (chance, fact.id, reason)));
        }
        replaceable.sort_by(|a, b| b.0.total_cmp(&a.0));
        match &replaceable[..] {
            // Two stored facts that fit equally well show that such facts can hold together.
            [(best, ..), (next, ..), ..] if best - next < 0.03 && !news.tells_of_change() => {
                Ruling::new(Verdict::New, "several facts of this kind already hold together")
            }
            [(_, id, reason), ..] => Ruling::new(Verdict::Update(*id), reason),
            [] => Ruling::new(Verdict::New, "it can be true alongside the facts like it"),
        }
    }

    fn repeats(self, old: &Claim<'_>, new: &Claim<'_>, chance: f32) -> bool {
        // "As I said" adds nothing to the fact that follows it.
        let is_reframed = || match &facts_within(new.text, self.nets)[..] {
            [only] => old.is_worded_like(&Claim::read(only, self.nets)),
            _ => false,
        };
        same_text(old.text, new.text)
            || chance >= needed_to_repeat(old, new)
            || chance >= guards::REPEATS && is_reframed()
    }

    /// Returns the chance and the reason, if the later of two statements replaces the earlier.
    fn replacement(
        self,
        case: &Case,
        found: &Similar,
        (earlier, later): (&Claim<'_>, &News<'_>),
        chance: f32,
    ) -> Option<(f32, String)> {
        let similarity = understands(self.embedder, &case.statement).then_some(found.similarity);
        let is_chat = case.subject.is_some() && !swaps_only_a_value(earlier, &later.claim);
        let is_doubtful = is_chat || !can_judge(&case.statement, self.embedder);
        // A fact may also say something that the statement neither changes nor repeats.
        let is_untouched = |part: &String| {
            let part = Claim::read(part, self.nets);
            !only_in(&part, &later.claim).is_empty()
                && part.overlap(&later.claim) < 0.3
                && self.weigh(&part, later, found).update < 0.5
        };
        let loses_more = || {
            let parts = facts_within(earlier.text, self.nets);
            parts.len() > 1 && parts.iter().any(is_untouched)
        };
        (chance >= needed_to_replace(earlier, later, similarity, is_doubtful) && !loses_more())
            .then(|| (chance, why_replaced(earlier, later)))
    }
}

fn why_replaced(old: &Claim<'_>, news: &News<'_>) -> String {
    let new = &news.claim;
    let (lost, gained) = (only_in(old, new), only_in(new, old));
    let swaps = |class| [&lost, &gained].iter().all(|side| side.iter().any(|it| it.class == class));
    let reason = if old.is_negative() != new.is_negative() {
        "it says that the earlier fact no longer holds"
    } else if let Some(slot) = new.slot().filter(|_| old.same_slot(new) > 0.3) {
        return format!("there is one {} at a time, and this gives another", slot.name);
    } else if swaps(Class::Weekday) || swaps(Class::Month) {
        "the date has changed"
    } else if swaps(Class::Number) {
        "the number has changed"
    } else if news.tells_of_change() {
        "it tells of a change to the earlier fact"
    } else {
        "it gives the same thing another value"
    };
    reason.to_owned()
}
