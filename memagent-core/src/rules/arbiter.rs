//! The arbiter that needs no key.

use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::nets::{Nets, SHIPPED};
use super::revision::Scales;
use super::scorer::can_judge;
use super::worth;
use crate::{Arbiter, Case, Embedder, Fate, Memory, Result, Ruling, Vote};

/// The value from which an expired fact is kept.
const WORTH_KEEPING: f64 = 0.43;

/// An [`Arbiter`] that compares statements word by word and weighs the result with a fitted model.
///
/// It needs no key and runs no inference. It replaces a fact only if the statement gives the same
/// thing another value or says that it has ended, and otherwise keeps both. Its reasons never quote
/// a fact.
pub struct RuleArbiter {
    embedder: Arc<dyn Embedder>,
    nets: &'static Nets,
}

impl RuleArbiter {
    /// Makes an arbiter for the similarities of this embedder.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self { embedder, nets: &SHIPPED }
    }

    /// Judges with other weights than those that ship.
    #[cfg(feature = "fit")]
    #[doc(hidden)]
    #[must_use]
    pub fn with_nets(self, nets: &'static Nets) -> Self {
        Self { nets, ..self }
    }

    fn vote(&self, fact: &Memory, now: DateTime<Utc>) -> Vote {
        if !can_judge(&fact.content, &*self.embedder) {
            return Vote::new(Fate::Keep, "the rules cannot judge this language");
        }
        let content = worth::importance(&fact.content, self.nets);
        let weeks = (now - fact.at).num_hours().max(0) as f64 / (7.0 * 24.0);
        let (fate, reason) = match (value(content, fact.importance, weeks), content) {
            (WORTH_KEEPING.., 0.6..) => (Fate::Keep, "it reads as a lasting fact"),
            (WORTH_KEEPING.., _) => (Fate::Keep, "it is important or recent enough to keep"),
            (_, ..0.3) => (Fate::Delete, "it is small talk"),
            (_, ..0.6) => (Fate::Delete, "it was of passing interest"),
            _ => (Fate::Delete, "it is old and was marked unimportant"),
        };
        Vote::new(fate, reason)
    }
}

/// Blends what a fact says with its stored importance, less a little for each doubling of its age.
fn value(content: f64, importance: f64, weeks: f64) -> f64 {
    0.6 * content + 0.4 * importance - (0.04 * (1.0 + weeks).log2()).min(0.15)
}

#[async_trait]
impl Arbiter for RuleArbiter {
    async fn arbitrate(&self, cases: &[Case]) -> Result<Vec<Ruling>> {
        let scales = Scales { embedder: &*self.embedder, nets: self.nets };
        Ok(cases.iter().map(|case| scales.rule(case)).collect())
    }

    async fn review(&self, expired: &[Memory], now: DateTime<Utc>) -> Result<Vec<Vote>> {
        Ok(expired.iter().map(|fact| self.vote(fact, now)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::{WordEmbedder, engine};

    #[tokio::test]
    async fn votes_weigh_content_importance_and_age() {
        let user = engine().await.user("ana").unwrap();
        let stored = user.remember("placeholder").await.unwrap().memory;
        let arbiter = RuleArbiter::new(Arc::new(WordEmbedder::new(8)));
        for (content, importance, days, want) in [
            ("I am allergic to penicillin.", 0.3, 900, Fate::Keep),
            ("ok cool thanks", 0.5, 1, Fate::Delete),
            ("I went to a museum last weekend.", 0.7, 7, Fate::Keep),
            ("I went to a museum last weekend.", 0.7, 900, Fate::Delete),
            ("I went to a museum last weekend.", 0.4, 7, Fate::Delete),
            ("毎朝ほうじ茶を飲みます。", 0.1, 900, Fate::Keep),
        ] {
            let fact = Memory { content: content.to_owned(), importance, ..stored.clone() };
            let vote = arbiter.vote(&fact, fact.at + chrono::TimeDelta::days(days));
            assert_eq!(vote.fate, want, "{content} at {importance} after {days} days");
        }
    }
}
