//! Which versions pass a search's filters.

use super::record::Record;
use super::{Card, Index, Row};
use crate::Metadata;
use crate::store::Search;

impl Index {
    /// Tells for each row whether it is eligible. Only the conditions in use cost a pass.
    pub(super) fn admitted(&self, search: &Search) -> Vec<bool> {
        let filter = &search.filter;
        let mut admitted: Vec<bool> = match search.as_of {
            None => self.cards.iter().map(|card| card.current).collect(),
            Some(time) => {
                let held = |record: &Record| record.holds_at(time);
                self.records.iter().map(|record| record.as_ref().is_some_and(held)).collect()
            }
        };
        if let Some(slot) = &filter.slot {
            let before = std::mem::replace(&mut admitted, vec![false; self.cards.len()]);
            for (row, _) in self.in_slot(slot).flat_map(|first| self.versions(first)) {
                admitted[row as usize] = before[row as usize];
            }
        }
        let is_among = filter.scopes.as_ref().map(|scopes| self.scopes.among(scopes));
        if let Some(is_among) = is_among.filter(|it| it.contains(&false)) {
            self.narrow(&mut admitted, |card| is_among[card.scope as usize]);
        }
        if let Some(kind) = filter.kind {
            self.narrow(&mut admitted, |card| card.kind == kind);
        }
        if let Some(subject) = &search.subject {
            let subject = self.subjects.find(subject.as_deref());
            self.narrow(&mut admitted, |card| Some(card.subject) == subject);
        }
        if let Some(since) = filter.since {
            self.narrow(&mut admitted, |card| since <= card.at);
        }
        if let Some(until) = filter.until {
            self.narrow(&mut admitted, |card| card.at <= until);
        }
        if let Some(now) = search.live_at {
            for &(_, row) in self.expiries.range(..=(now, Row::MAX)) {
                admitted[row as usize] = false;
            }
        }
        if let Some(session) = &filter.session_id {
            let name = self.sessions.find(Some(session));
            self.sift(&mut admitted, |card, record| {
                Some(card.session) == name
                    || card.restated && record.unpack().1.sessions().any(|other| other == session)
            });
        }
        if !filter.metadata.is_empty() || filter.condition.is_some() {
            let empty = Metadata::new();
            self.sift(&mut admitted, |_, record| {
                let own = record.metadata.as_deref().unwrap_or(&empty);
                filter.metadata.iter().all(|(key, value)| own.get(key) == Some(value))
                    && filter.condition.as_ref().is_none_or(|condition| condition.matches(own))
            });
        }
        admitted
    }

    /// Applies a cheap condition to every row, without a branch.
    fn narrow(&self, admitted: &mut [bool], passes: impl Fn(&Card) -> bool) {
        admitted.iter_mut().zip(&self.cards).for_each(|(admitted, card)| *admitted &= passes(card));
    }

    /// Applies a costly condition to the rows that are still admitted.
    fn sift(&self, admitted: &mut [bool], passes: impl Fn(&Card, &Record) -> bool) {
        for ((admitted, card), record) in admitted.iter_mut().zip(&self.cards).zip(&self.records) {
            *admitted = *admitted && record.as_ref().is_some_and(|record| passes(card, record));
        }
    }
}
