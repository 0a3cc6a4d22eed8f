//! Vectors at half precision, and at four bits for ruling most of them out.

use std::array::from_fn;
use std::ops::Range;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Row;
use super::kernel::{self, BLOCK, Codes};
use crate::store::packed::Halves;

/// A code is a whole number of steps from -7 to 7, stored with this added.
const ZERO: u8 = 8;
const CODE_STEPS: f32 = 7.0;
const QUERY_STEPS: f32 = 127.0;
/// Rounding to a step errs by `step / √12` in each dimension, and so in a dot product with a unit
/// vector. This many steps are four such deviations: one estimate in 30,000 is further too low.
const MARGIN: f32 = 1.155;

#[derive(Default)]
pub(super) struct Vectors {
    spans: Vec<Span>,
    halves: Vec<[f16; BLOCK]>,
    codes: Vec<Codes>,
}

/// Where one row's vectors lie. Widths differ while a store moves to another embedder.
#[derive(Clone, Copy)]
struct Span {
    first_block: u32,
    pieces: u32,
    width: u32,
    /// What one unit of its codes is worth.
    step: f32,
}

impl Span {
    fn blocks(self) -> Range<usize> {
        let first = self.first_block as usize;
        first..first + self.pieces as usize * (self.width as usize).div_ceil(BLOCK)
    }

    fn pieces(self) -> impl Iterator<Item = Range<usize>> {
        let (first, blocks) = (self.first_block as usize, (self.width as usize).div_ceil(BLOCK));
        (0..self.pieces as usize).map(move |i| first + i * blocks..first + (i + 1) * blocks)
    }
}

/// A query's vector, in the forms that it is compared in.
pub(super) struct Probe {
    exact: Vec<[f32; BLOCK]>,
    coarse: Vec<[i8; BLOCK]>,
    step: f32,
}

impl Probe {
    pub(super) fn new(vector: &[f32]) -> Self {
        let exact: Vec<_> = vector.chunks(BLOCK).map(padded).collect();
        let step = vector.iter().map(|x| x.abs()).fold(0.0, f32::max) / QUERY_STEPS;
        let coarse = exact.iter().map(|block| block.map(|x| (x / step).round() as i8)).collect();
        Self { exact, coarse, step }
    }
}

impl Vectors {
    /// Stores the vectors of the next row.
    pub(super) fn push(&mut self, pieces: &[Halves<'_>]) {
        let width = pieces.first().map_or(0, |piece| piece.iter().len());
        let first = self.halves.len();
        for piece in pieces {
            let start = self.halves.len();
            self.halves.resize(start + width.div_ceil(BLOCK), [f16::ZERO; BLOCK]);
            let places = &mut self.halves[start..].as_flattened_mut()[..width];
            places.iter_mut().zip(piece.iter()).for_each(|(place, half)| *place = half);
        }

        let halves = &self.halves[first..];
        let step = largest_half(halves.as_flattened()).max(1e-9) / CODE_STEPS;
        self.codes.extend(halves.iter().map(|block| encode(block, step.recip())));
        self.spans.push(Span {
            first_block: first as u32,
            pieces: pieces.len() as u32,
            width: width as u32,
            step,
        });
    }

    pub(super) fn get(&self, row: Row) -> Vec<Vec<f32>> {
        let span = self.spans[row as usize];
        let widen = |piece: Range<usize>| {
            let mut vector = vec![0.0; span.width as usize];
            self.halves[piece].as_flattened()[..vector.len()].convert_to_f32_slice(&mut vector);
            vector
        };
        span.pieces().map(widen).collect()
    }

    /// Overwrites a removed row's vectors, from which its text could be guessed.
    pub(super) fn wipe(&mut self, row: Row) {
        let blocks = self.spans[row as usize].blocks();
        self.halves[blocks.clone()].fill([f16::ZERO; BLOCK]);
        self.codes[blocks].fill([0; BLOCK / 2]);
    }

    /// Returns the highest cosine between the query and a row's vectors.
    pub(super) fn similarity(&self, row: Row, probe: &Probe) -> f32 {
        let pieces = self.spans[row as usize].pieces();
        let cosines = pieces.map(|piece| kernel::dot(&self.halves[piece], &probe.exact));
        cosines.fold(-1.0, f32::max).min(1.0)
    }

    /// Returns for each of `rows` a number that its similarity all but certainly does not exceed.
    pub(super) fn ceilings(&self, rows: &[Row], probe: &Probe) -> Vec<f32> {
        let coarse = probe.coarse.as_flattened();
        let offset = i32::from(ZERO) * coarse.iter().map(|&x| i32::from(x)).sum::<i32>();
        let items = rows.iter().map(|&row| {
            let span = self.spans[row as usize];
            (span.step, &self.codes[span.blocks()])
        });
        kernel::scan(items, &probe.coarse, |step, dot| {
            (dot - offset) as f32 * step * probe.step + MARGIN * (step + probe.step)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.spans[..]) + size_of_val(&self.halves[..]) + size_of_val(&self.codes[..])
    }
}

/// Pads part of a vector with zeros.
fn padded(part: &[f32]) -> [f32; BLOCK] {
    from_fn(|i| part.get(i).copied().unwrap_or_default())
}

fn largest_half(vector: &[f16]) -> f32 {
    // Magnitudes sort as their bits do, and an integer maximum compiles to vector instructions.
    let bits = vector.iter().map(|x| x.to_bits() as i16 & i16::MAX).fold(0, i16::max);
    f16::from_bits(bits as u16).to_f32()
}

fn encode(halves: &[f16; BLOCK], steps_per_unit: f32) -> Codes {
    // Adding 2^23 rounds to a whole number and leaves it in the low bits, far faster than `round`.
    const ROUNDER: f32 = (1 << 23) as f32 + ZERO as f32;
    let code = |x: f16| (widen_roughly(x) * steps_per_unit + ROUNDER).to_bits() & 15;
    from_fn(|i| (code(halves[i]) | code(halves[i + BLOCK / 2]) << 4) as u8)
}

/// Widens without a branch, so that it compiles to vector instructions. Only subnormal numbers come
/// out wrong, by at most 2^-15, which is far less than a step of a unit vector.
fn widen_roughly(half: f16) -> f32 {
    let bits = u32::from(half.to_bits());
    f32::from_bits((bits & 0x8000) << 16 | (((bits & 0x7fff) << 13) + ((127 - 15) << 23)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_finite_half_widens_within_the_stated_error() {
        for half in (0..=u16::MAX).map(f16::from_bits).filter(|half| half.is_finite()) {
            let allowed = if half.is_normal() { 0.0 } else { 2.0_f32.powi(-15) };
            assert!((widen_roughly(half) - half.to_f32()).abs() <= allowed, "{half}");
        }
    }
}
