//! The small network behind every fitted judgement: named features, one hidden layer and a softmax.
//!
//! Weights are read in place from the bytes that `memagent-fit` writes, so they cost nothing to load.

use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::text::Memo;

/// How many hidden units a network has.
pub const HIDDEN: usize = 16;
/// A feature's hash, and its weights as signed bytes.
const ROW: usize = 4 + HIDDEN;
/// For how many texts a network keeps its answers.
const REMEMBERED: usize = 8_192;

/// What describes one case. A feature that is absent is 0.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Features {
    /// The hash of each named feature, with its value.
    pub named: Vec<(u32, f32)>,
    /// A sentence's vector, or nothing.
    pub dense: Vec<f32>,
}

impl Features {
    /// Gives a value to the feature that these parts name together.
    pub fn value(&mut self, name: &[&str], value: f32) {
        self.named.push((hash(name), value));
    }

    /// Sets a feature to 1.
    pub fn set(&mut self, name: &[&str]) {
        self.value(name, 1.0);
    }

    /// Sets a feature to 1 if something holds.
    pub fn flag(&mut self, name: &str, holds: bool) {
        if holds {
            self.set(&[name]);
        }
    }
}

fn hash(name: &[&str]) -> u32 {
    name.iter().fold(xxh3_64(b""), |seed, part| xxh3_64_with_seed(part.as_bytes(), seed)) as u32
}

/// Returns a name for the rough size of a count.
pub(crate) fn size(count: usize) -> &'static str {
    const NAMES: [&str; 10] = ["0", "1", "2", "3", "4", "5-6", "7-9", "10-14", "15-24", "25+"];
    NAMES[[1, 2, 3, 4, 5, 7, 10, 15, 25].partition_point(|&from| from <= count)]
}

/// Fitted weights.
///
/// The bytes are little-endian: the number of answers and of dense inputs as `u32`; the unit of the
/// named weights, a row for each answer and a row for each dense input as `f32`; and then each named
/// feature's hash and weights, sorted by hash.
#[derive(Debug, Clone)]
pub struct Net<'w> {
    unit: f32,
    answers: Vec<[f32; HIDDEN]>,
    dense: Vec<[f32; HIDDEN]>,
    named: &'w [[u8; ROW]],
    said: Arc<Memo<f32>>,
}

impl<'w> Net<'w> {
    /// Reads weights.
    ///
    /// # Panics
    ///
    /// If `memagent-fit` did not write them.
    pub fn new(bytes: &'w [u8]) -> Self {
        let numbers = bytes.as_chunks::<4>().0;
        let [answers, dense] = [0, 1].map(|at| u32::from_le_bytes(numbers[at]) as usize);
        let rows =
            numbers[3..].as_chunks::<HIDDEN>().0.iter().map(|row| row.map(f32::from_le_bytes));
        Self {
            unit: f32::from_le_bytes(numbers[2]),
            answers: rows.clone().take(answers).collect(),
            dense: rows.skip(answers).take(dense).collect(),
            named: bytes[4 * (3 + HIDDEN * (answers + dense))..].as_chunks().0,
            said: Arc::new(Memo::new(REMEMBERED, answers)),
        }
    }

    /// Tells whether the cases had a feature often enough to give it weights.
    pub(crate) fn knows(&self, name: &[&str]) -> bool {
        self.rows(&[(hash(name), 1.0)]).next().is_some()
    }

    /// Returns the weights and the value of each feature that has some.
    ///
    /// Hashes are spread evenly, so a few guesses come within a row or two of one. Each guess is made
    /// for all features before the next, which lets their misses of the cache overlap.
    fn rows(&self, features: &[(u32, f32)]) -> impl Iterator<Item = (&[u8], f32)> {
        let count = self.named.len() as i64;
        let gap = |name: u32, at: i64| {
            let row = self.named.get(usize::try_from(at).ok()?)?;
            Some(i64::from(name) - i64::from(u32::from_le_bytes([row[0], row[1], row[2], row[3]])))
        };
        let mut places: Vec<_> =
            features.iter().map(|it| (i64::from(it.0) * count) >> 32).collect();
        for _ in 0..3 {
            for (at, &(name, _)) in places.iter_mut().zip(features) {
                let rows = (gap(name, *at).unwrap_or(0) * count + (1 << 31)) >> 32;
                *at = (*at + rows).min(count - 1).max(0);
            }
        }
        features.iter().zip(places).filter_map(move |(&(name, value), mut at)| {
            let step = gap(name, at)?.signum();
            while step != 0 && gap(name, at)?.signum() == step {
                at += step;
            }
            (gap(name, at)? == 0).then(|| (&self.named[at as usize][4..], value))
        })
    }

    /// Does what [`predict`](Self::predict) does, for features that depend on `text` alone.
    pub(crate) fn predict_for(&self, text: &str, describe: impl FnOnce() -> Features) -> Vec<f32> {
        self.said.of(text, || self.predict(&describe()))
    }

    /// Returns the probability of each answer.
    pub fn predict(&self, features: &Features) -> Vec<f32> {
        let mut hidden = [0.0_f32; HIDDEN];
        for (weights, value) in self.rows(&features.named) {
            for (sum, &weight) in hidden.iter_mut().zip(&weights[..HIDDEN]) {
                *sum += f32::from(weight.cast_signed()) * self.unit * value;
            }
        }
        for (row, value) in self.dense.iter().zip(&features.dense) {
            hidden.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * value);
        }
        answer(&self.answers, &hidden)
    }
}

/// Turns the sums of the hidden units into a probability for each row of `answers`.
pub fn answer(answers: &[[f32; HIDDEN]], hidden: &[f32; HIDDEN]) -> Vec<f32> {
    let logit =
        |row: &[f32; HIDDEN]| row.iter().zip(hidden).map(|(w, unit)| w * unit.max(0.0)).sum();
    let mut odds: Vec<f32> = answers.iter().map(logit).collect();
    let top = odds.iter().copied().fold(f32::MIN, f32::max);
    odds.iter_mut().for_each(|logit| *logit = (*logit - top).exp());
    let total: f32 = odds.iter().sum();
    odds.iter_mut().for_each(|each| *each /= total);
    odds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_feature_is_found_and_no_other() {
        for count in [0, 1, 2, 500] {
            let mut names: Vec<_> = (0..count).map(|it| hash(&[&it.to_string()])).collect();
            names.extend([0, u32::MAX].into_iter().take(count / 250));
            names.sort_unstable();
            let weights = |name: u32| name.to_le_bytes().repeat(HIDDEN / 4);
            let rows = names.iter().flat_map(|&it| it.to_le_bytes().into_iter().chain(weights(it)));
            let bytes: Vec<u8> = [0; 12].into_iter().chain(rows).collect();
            let net = Net::new(&bytes);
            for name in names.iter().flat_map(|it| [*it, it ^ 1]).chain([7]) {
                let found = net.rows(&[(name, 1.0)]).next().map(|(weights, _)| weights.to_vec());
                assert_eq!(found, names.contains(&name).then(|| weights(name)));
            }
        }
    }
}
