//! The triage that needs no key.

use std::sync::Arc;

use super::nets::{Nets, SHIPPED};
use super::revision::{Claim, Scales};
use crate::{Case, Embedder, Setting, Shortlist, Similar, Thresholds, Triage};

/// The most candidates that an arbiter is shown.
const HANDFUL: usize = 5;
/// The most that are weighed for that, which is the slow part.
const WEIGHED: usize = 8;
/// From this chance of being repeated or replaced, a fact is shown to the arbiter.
const PLAUSIBLE: f32 = 0.03;

/// A [`Triage`] that passes on up to five facts: those above the threshold for arbitration, and
/// those that may be about the same thing however dissimilar.
///
/// They are ordered by 0.6 × similarity + 0.4 × importance. A fact above the threshold for
/// duplicates that differs in nothing but articles, fillers and spelling needs no arbiter.
pub struct RuleTriage {
    embedder: Arc<dyn Embedder>,
    thresholds: Thresholds,
    nets: &'static Nets,
}

impl RuleTriage {
    /// Makes a triage for the similarities of this embedder.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self { thresholds: embedder.thresholds(), embedder, nets: &SHIPPED }
    }

    /// Replaces the embedder's own thresholds.
    #[must_use]
    pub fn thresholds(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }

    /// Judges with other weights than those that ship.
    #[cfg(feature = "fit")]
    #[doc(hidden)]
    #[must_use]
    pub fn with_nets(self, nets: &'static Nets) -> Self {
        Self { nets, ..self }
    }
}

impl Triage for RuleTriage {
    fn cues(&self, statement: &str) -> &str {
        Claim::read(statement, self.nets).slot().map_or("", |slot| slot.cues)
    }

    fn shortlist(&self, case: &Case) -> Shortlist {
        let (embedder, statement) = (&*self.embedder, &case.statement);
        let scales = Scales { embedder, nets: self.nets };
        let news = scales.read(statement, &case.setting);
        let new = &news.claim;
        let is_read = |text: &str| text.is_ascii() || embedder.reads(text);
        let mut facts = Vec::new();
        for fact in &case.candidates {
            let old = Claim::read(&fact.content, self.nets);
            facts.push((fact.similarity + news.bearing(&old), old, fact));
        }
        facts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut plausible = Vec::new();
        for (_, old, fact) in facts.into_iter().take(WEIGHED) {
            if fact.similarity > self.thresholds.duplicate && old.is_worded_like(new) {
                return Shortlist::Duplicate(fact.id);
            }
            let found = scales.weigh(&old, &news, fact);
            let later =
                (fact.at > case.at).then(|| scales.read(&fact.content, &Setting::default()));
            let backwards = later.map_or(0.0, |later| scales.weigh(new, &later, fact).update);
            // A language model may see what the rules doubt, so one attribute is worth asking about.
            let chance =
                (found.duplicate + found.update).max(backwards).max(old.same_slot(new) / 10.0);
            let is_near = match is_read(statement) && is_read(&fact.content) {
                true => fact.similarity > self.thresholds.arbitrate,
                false => old.overlap(new) > 0.3,
            };
            if chance >= PLAUSIBLE || is_near {
                plausible.push((chance + fact.similarity / 10.0, fact));
            }
        }
        plausible.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ask: Vec<_> = plausible.into_iter().take(HANDFUL).map(|it| it.1.clone()).collect();
        let priority = |fact: &Similar| 0.6 * f64::from(fact.similarity) + 0.4 * fact.importance;
        ask.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        Shortlist::Ask(ask)
    }
}
