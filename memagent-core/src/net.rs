//! The small network behind every fitted judgement: named features, one hidden layer and a softmax.
//!
//! Weights are read in place from the bytes that `memagent-fit` writes, so they cost nothing to load.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many hidden units a network has.
pub const HIDDEN: usize = 16;
/// A feature's hash, and its weights as signed bytes.
const ROW: usize = 4 + HIDDEN;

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
        }
    }

    /// Tells whether the cases had a feature often enough to give it weights.
    pub(crate) fn knows(&self, name: &[&str]) -> bool {
        self.row(hash(name)).is_some()
    }

    /// Hashes are spread evenly, so a few guesses come within a row or two of one.
    fn row(&self, name: u32) -> Option<usize> {
        let (name, count) = (i64::from(name), self.named.len() as i64);
        let name_at = |at: i64| {
            let row = self.named.get(usize::try_from(at).ok()?)?;
            Some(i64::from(u32::from_le_bytes([row[0], row[1], row[2], row[3]])))
        };
        let mut at = (name * count) >> 32;
        for _ in 0..2 {
            at = (at + (((name - name_at(at)?) * count) >> 32)).clamp(0, count - 1);
        }
        let step = (name - name_at(at)?).signum();
        while step != 0 && (name - name_at(at)?).signum() == step {
            at += step;
        }
        (name_at(at)? == name).then_some(at as usize)
    }

    /// Returns the probability of each answer.
    pub fn predict(&self, features: &Features) -> Vec<f32> {
        let mut hidden = [0.0_f32; HIDDEN];
        for &(name, value) in &features.named {
            if let Some(at) = self.row(name) {
                for (sum, &weight) in hidden.iter_mut().zip(&self.named[at][4..]) {
                    *sum += f32::from(weight.cast_signed()) * self.unit * value;
                }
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
            let rows =
                names.iter().flat_map(|name| name.to_le_bytes().into_iter().chain([0; HIDDEN]));
            let bytes: Vec<u8> = [0; 12].into_iter().chain(rows).collect();
            let net = Net::new(&bytes);
            for name in names.iter().flat_map(|it| [*it, it ^ 1]).chain([7]) {
                assert_eq!(net.row(name), names.binary_search(&name).ok());
            }
        }
    }
}
