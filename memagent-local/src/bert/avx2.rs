//! A matrix product for processors with AVX2, which has no instruction for 8-bit dot products.
//!
//! The usual way widens every pair of products to 32 bits, with a second multiplication. This one
//! adds a whole [`BLOCK`] of them in 16 bits first. The sums may wrap on the way, but they end in
//! range: a dot product is at most the product of its two lengths, which the limits below bound.

use std::arch::x86_64::{
    __m256i, _MM_HINT_T1, _mm_prefetch, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16,
    _mm256_maddubs_epi16, _mm256_set1_epi16, _mm256_set1_epi32, _mm256_setzero_si256,
};
use std::array::from_fn;
use std::mem::transmute;

use super::linear::Columns;
use super::quantize::{BLOCK, Limits, Quantized, ZERO};

/// A pair of products saturates at 16 bits, which only 7-bit weights never reach.
pub(super) const WEIGHTS: Limits = Limits { value: 63, block: Some(127) };
pub(super) const INPUTS: Limits = Limits { value: 127, block: Some(258) };

/// Inputs that one instruction consumes for each output, as two pairs.
const DEPTH: usize = 4;
/// Registers across a tile. With `TILE_ROWS`, its sums fill 12 of the 16.
const REGISTERS: usize = 2;
const TILE_ROWS: usize = 6;
const PANEL_OUTPUTS: usize = 8 * REGISTERS;

/// One item for each output of a panel.
type PerOutput<T> = [T; PANEL_OUTPUTS];
type Registers = [__m256i; REGISTERS];

/// The weights from one block of inputs to one panel's outputs.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Block {
    /// Where each pair's sum starts, so that inputs of zero bring it to zero.
    starts: PerOutput<[i16; 2]>,
    steps: [PerOutput<[i8; DEPTH]>; BLOCK / DEPTH],
}

/// Weights in the order that they are used. Holding some proves that the processor has AVX2.
pub(super) struct Panels {
    blocks: Vec<Block>,
    blocks_per_panel: usize,
}

pub(super) fn supports(inputs: usize, outputs: usize) -> bool {
    is_x86_feature_detected!("avx2")
        && inputs.is_multiple_of(BLOCK)
        && outputs.is_multiple_of(PANEL_OUTPUTS)
}

impl Panels {
    /// Rearranges one row of weights per output, if this kernel [`supports`] them.
    pub(super) fn pack(weights: &[i8], inputs: usize) -> Option<Self> {
        let is_supported = supports(inputs, weights.len() / inputs);
        // SAFETY: `supports` detected this feature.
        is_supported.then(|| unsafe { Self::rearrange(weights, inputs) })
    }

    #[target_feature(enable = "avx2")]
    fn rearrange(weights: &[i8], inputs: usize) -> Self {
        let outputs = weights.len() / inputs;
        let blocks_per_panel = inputs / BLOCK;
        let mut blocks = Vec::with_capacity(outputs / PANEL_OUTPUTS * blocks_per_panel);
        let weights = weights.as_chunks::<DEPTH>().0.as_chunks().0;
        for panel in weights.chunks_exact(PANEL_OUTPUTS * blocks_per_panel) {
            for at in 0..blocks_per_panel {
                let rows = from_fn(|output| &panel[output * blocks_per_panel + at]);
                blocks.push_mut(Block::default()).fill(rows);
            }
        }
        Self { blocks, blocks_per_panel }
    }

    pub(super) fn multiply(&self, input: &Quantized, columns: &Columns, output: &mut [f32]) {
        // SAFETY: `pack` is the only constructor, and it detected this feature.
        unsafe { self.multiply_tiles(input, columns, output) }
    }

    #[target_feature(enable = "avx2")]
    fn multiply_tiles(&self, input: &Quantized, columns: &Columns, output: &mut [f32]) {
        let (rows, outputs) = (input.scales().len(), columns.scales.len());
        let columns = columns.scales.as_chunks().0.iter().zip(columns.biases.as_chunks().0);
        let panels = self.blocks.chunks_exact(self.blocks_per_panel).zip(columns);
        for (panel, (blocks, (scales, biases))) in panels.enumerate() {
            for first in (0..rows).step_by(TILE_ROWS) {
                let sums: &[_] = match rows - first {
                    1 => &sums::<1>(blocks, input, first),
                    2 => &sums::<2>(blocks, input, first),
                    3 => &sums::<3>(blocks, input, first),
                    4 => &sums::<4>(blocks, input, first),
                    5 => &sums::<5>(blocks, input, first),
                    _ => &sums::<TILE_ROWS>(blocks, input, first),
                };
                for (row, sums) in (first..).zip(sums) {
                    let values = &mut output[row * outputs..].as_chunks_mut().0[panel];
                    *values = scaled(*sums, input.scales()[row], scales, biases);
                }
            }
        }
    }
}

impl Block {
    #[inline(always)]
    fn fill(&mut self, rows: PerOutput<&[[i8; DEPTH]; BLOCK / DEPTH]>) {
        for (output, row) in rows.into_iter().enumerate() {
            self.steps.iter_mut().zip(row).for_each(|(step, weights)| step[output] = *weights);
        }
        let mut sums = [0_i16; 2 * PANEL_OUTPUTS];
        for step in &self.steps {
            for (sum, pair) in sums.iter_mut().zip(step.as_flattened().as_chunks::<2>().0) {
                *sum += i16::from(pair[0]) + i16::from(pair[1]);
            }
        }
        for (start, sum) in self.starts.as_flattened_mut().iter_mut().zip(sums) {
            *start = sum.wrapping_mul(-i16::from(ZERO));
        }
    }
}

#[inline(always)]
fn scaled(
    sums: Registers,
    row: f32,
    scales: &PerOutput<f32>,
    biases: &PerOutput<f32>,
) -> PerOutput<f32> {
    // SAFETY: both types are 64 plain bytes.
    let sums = unsafe { transmute::<Registers, PerOutput<i32>>(sums) };
    let mut values = *biases;
    for at in 0..PANEL_OUTPUTS {
        values[at] += sums[at] as f32 * (scales[at] * row);
    }
    values
}

/// Multiplies `ROWS` rows, from `first` on, by one panel.
#[target_feature(enable = "avx2")]
#[inline(never)]
fn sums<const ROWS: usize>(blocks: &[Block], input: &Quantized, first: usize) -> [Registers; ROWS] {
    let count = blocks.len();
    let inputs = input.bytes().as_chunks::<DEPTH>().0.as_chunks::<{ BLOCK / DEPTH }>().0;
    let mut rows = [inputs; ROWS];
    for (row, slot) in (first..).zip(&mut rows) {
        *slot = &inputs[row * count..][..count];
    }

    let mut sums = [[_mm256_setzero_si256(); REGISTERS]; ROWS];
    for (index, block) in (0..count).zip(blocks) {
        // SAFETY: both types are 64 plain bytes.
        let mut pairs =
            [unsafe { transmute::<PerOutput<[i16; 2]>, Registers>(block.starts) }; ROWS];
        for (at, step) in block.steps.iter().enumerate() {
            let in_next_panel = std::ptr::from_ref(step).wrapping_byte_add(size_of_val(blocks));
            _mm_prefetch::<_MM_HINT_T1>(in_next_panel.cast());
            // SAFETY: both types are 64 plain bytes.
            let weights = unsafe { transmute::<PerOutput<[i8; DEPTH]>, Registers>(*step) };
            for row in 0..ROWS {
                let inputs = _mm256_set1_epi32(i32::from_le_bytes(rows[row][index][at]));
                for (pairs, weights) in pairs[row].iter_mut().zip(weights) {
                    *pairs = _mm256_add_epi16(*pairs, _mm256_maddubs_epi16(inputs, weights));
                }
            }
        }
        for (sum, pairs) in sums.as_flattened_mut().iter_mut().zip(pairs.as_flattened()) {
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(*pairs, _mm256_set1_epi16(1)));
        }
    }
    sums
}
