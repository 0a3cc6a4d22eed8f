//! Answering a [`Search`].

use std::ops::Bound;

use super::best::Best;
use super::record::Record;
use super::vectors::Probe;
use super::{Card, Index, Row};
use crate::store::{Candidate, Found, Search};
use crate::{Kind, MemoryId};

/// Up to this many eligible versions are all compared at full precision.
pub(super) const EXHAUSTIVE: usize = 2_048;

impl Index {
    /// Gathers candidates as [`Search`] describes. The caller fills in [`Found::revision`].
    ///
    /// Every score is exact. Among more than 2,048 eligible memories, those whose four-bit estimate
    /// is over four standard errors short of the cut are not compared further.
    pub fn search(&self, search: &Search) -> Found {
        let probe = Probe::new(&search.vector);
        let (keywords, statistics) = self.postings.score(&search.terms);
        let admitted = self.admitted(search);
        let eligible = rows_where(&admitted);

        let mut chosen = self.nearest(&eligible, &probe, search.nearest);
        let mut by_keyword = Best::new(search.keyword);
        for &row in eligible.iter().rev() {
            if keywords[row as usize] >= by_keyword.floor().max(f32::MIN_POSITIVE) {
                by_keyword.offer(row, keywords[row as usize], || self.id(row));
            }
        }
        chosen.extend(by_keyword.rows());
        if search.dated > 0 && !search.dates.is_empty() {
            let mut dated = eligible;
            dated.retain(|&row| {
                search.dates.iter().any(|dates| dates.contains(&self.cards[row as usize].at))
            });
            chosen.extend(self.nearest(&dated, &probe, search.dated));
        }

        let is_admitted = |row: &Row| admitted[*row as usize];
        let around = chosen.iter().flat_map(|&row| self.neighbours(row, search.neighbours));
        let around: Vec<_> = around.filter(is_admitted).collect();
        chosen.extend(around);
        let important = self.facts.iter().rev().map(|&(.., row)| row);
        chosen.extend(important.filter(is_admitted).take(search.important));
        chosen.sort_unstable();
        chosen.dedup();

        let steering = search.steering.as_deref().map(Probe::new);
        let candidates = self.candidates(&chosen, &probe, steering.as_ref(), &keywords);
        let next_expiry = search.live_at.and_then(|now| {
            let later = (Bound::Excluded((now, Row::MAX)), Bound::Unbounded);
            self.expiries.range(later).next().map(|&(expiry, _)| expiry)
        });
        Found { revision: 0, candidates, statistics, next_expiry }
    }

    fn candidates(
        &self,
        rows: &[Row],
        probe: &Probe,
        steering: Option<&Probe>,
        keywords: &[f32],
    ) -> Vec<Candidate> {
        let records: Vec<_> =
            rows.iter().filter_map(|&row| Some((row, self.record(row)?))).collect();
        records.iter().for_each(|(_, record)| record.fetch());
        let candidate = |(row, record): (Row, &Record)| Candidate {
            memory: record.memory(),
            similarity: self.vectors.similarity(row, probe),
            keyword: keywords[row as usize],
            terms: record.terms.clone(),
            steered: steering.map(|probe| self.vectors.similarity(row, probe)),
        };
        records.into_iter().map(candidate).collect()
    }

    /// Returns the `count` of `rows` with the highest similarity.
    fn nearest(&self, rows: &[Row], probe: &Probe, count: usize) -> Vec<Row> {
        if count == 0 || rows.len() <= count {
            return rows[..count.min(rows.len())].to_vec();
        }
        let mut best = Best::new(count);
        let compare = |best: &mut Best, row| {
            best.offer(row, self.vectors.similarity(row, probe), || self.id(row));
        };
        if rows.len() <= EXHAUSTIVE {
            rows.iter().rev().for_each(|&row| compare(&mut best, row));
            return best.rows().collect();
        }

        // Comparing the likeliest first raises the floor, so that few others can reach it.
        let mut ceilings = self.vectors.ceilings(rows, probe);
        let mut likeliest = Best::new(count);
        for (place, &ceiling) in ceilings.iter().enumerate().rev() {
            likeliest.offer(place as Row, ceiling, || None);
        }
        for place in likeliest.rows() {
            compare(&mut best, rows[place as usize]);
            ceilings[place as usize] = f32::NEG_INFINITY;
        }
        for (&row, &ceiling) in rows.iter().zip(&ceilings).rev() {
            if ceiling >= best.floor() {
                compare(&mut best, row);
            }
        }
        best.rows().collect()
    }

    /// Returns the messages within `reach` positions of a message, and nothing for a fact.
    fn neighbours(&self, row: Row, reach: u32) -> impl Iterator<Item = Row> {
        let Card { kind, session, .. } = self.cards[row as usize];
        let record = self.record(row).filter(|_| kind == Kind::Message && reach > 0);
        record.and_then(|record| record.position).into_iter().flat_map(move |position| {
            let (first, last) = (position.saturating_sub(reach), position.saturating_add(reach));
            self.turns.range((session, first, 0)..=(session, last, Row::MAX)).map(|turn| turn.2)
        })
    }

    fn id(&self, row: Row) -> Option<MemoryId> {
        self.record(row).map(|record| record.id)
    }
}

fn rows_where(admitted: &[bool]) -> Vec<Row> {
    // Always writing and sometimes advancing has no branch to mispredict.
    let (mut rows, mut count) = (vec![0; admitted.len()], 0);
    for (row, &admitted) in admitted.iter().enumerate() {
        rows[count] = row as Row;
        count += usize::from(admitted);
    }
    rows.truncate(count);
    rows
}
