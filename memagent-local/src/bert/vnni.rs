//! A matrix product for processors with AVX-512 VNNI.
//!
//! It beats a general one on the few rows of a query because it reads the input as it lies,
//! fetches the next weights while it multiplies, and scales the sums in the same pass.

use std::arch::x86_64::{
    __m512, __m512i, _MM_HINT_T1, _mm_prefetch, _mm512_add_ps, _mm512_cvtepi32_ps,
    _mm512_dpbusd_epi32, _mm512_mul_ps, _mm512_set1_epi32, _mm512_set1_ps, _mm512_setzero_si512,
    _mm512_sub_epi32,
};
use std::mem::transmute;

use super::LANES;
use super::linear::Columns;
use super::quantize::Quantized;

/// Inputs that one instruction consumes for each output.
const DEPTH: usize = 4;
/// Registers across a tile. With `TILE_ROWS`, its sums fill 24 of the 32.
const REGISTERS: usize = 4;
const TILE_ROWS: usize = 6;
const PANEL_OUTPUTS: usize = LANES * REGISTERS;

/// One item for each output of a panel.
type Across<T> = [T; PANEL_OUTPUTS];

/// The weights from `DEPTH` inputs to one panel's outputs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Step(Across<[i8; DEPTH]>);

/// Weights in the order that they are used. Holding some proves that the processor has VNNI.
pub(super) struct Panels {
    steps: Vec<Step>,
    steps_per_panel: usize,
}

pub(super) fn supports(inputs: usize, outputs: usize) -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512vnni")
        && inputs.is_multiple_of(DEPTH)
        && outputs.is_multiple_of(PANEL_OUTPUTS)
}

impl Panels {
    /// Rearranges one row of weights per output, if this kernel [`supports`] them.
    pub(super) fn pack(weights: &[i8], inputs: usize) -> Option<Self> {
        if !supports(inputs, weights.len() / inputs) {
            return None;
        }
        let steps_per_panel = inputs / DEPTH;
        let mut steps = Vec::with_capacity(weights.len() / size_of::<Step>());
        for panel in weights.as_chunks::<DEPTH>().0.chunks_exact(PANEL_OUTPUTS * steps_per_panel) {
            let step = |at| Step(std::array::from_fn(|row| panel[row * steps_per_panel + at]));
            steps.extend((0..steps_per_panel).map(step));
        }
        Some(Self { steps, steps_per_panel })
    }

    pub(super) fn multiply(&self, input: &Quantized, columns: &Columns, output: &mut [f32]) {
        // SAFETY: `pack` is the only constructor, and it detected these features.
        unsafe { self.multiply_tiles(input, columns, output) }
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn multiply_tiles(&self, input: &Quantized, columns: &Columns, output: &mut [f32]) {
        let rows = input.scales().len();
        for (panel, steps) in self.steps.chunks_exact(self.steps_per_panel).enumerate() {
            for row in (0..rows).step_by(TILE_ROWS) {
                let tile = Tile { steps, panel, row, input, columns };
                match rows - row {
                    1 => tile.compute::<1>(output),
                    2 => tile.compute::<2>(output),
                    3 => tile.compute::<3>(output),
                    4 => tile.compute::<4>(output),
                    5 => tile.compute::<5>(output),
                    _ => tile.compute::<TILE_ROWS>(output),
                }
            }
        }
    }
}

/// One panel's outputs for a few rows.
struct Tile<'a> {
    steps: &'a [Step],
    panel: usize,
    row: usize,
    input: &'a Quantized,
    columns: &'a Columns,
}

impl Tile<'_> {
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn compute<const ROWS: usize>(&self, output: &mut [f32]) {
        let sums = self.sums::<ROWS>();
        let Columns { zeros, scales, biases } = self.columns;
        let (outputs, panel) = (scales.len(), self.panel);
        // SAFETY: each pair of types is 256 plain bytes.
        let (zeros, scales, biases) = unsafe {
            (
                transmute::<Across<i32>, [__m512i; REGISTERS]>(zeros.as_chunks().0[panel]),
                transmute::<Across<f32>, [__m512; REGISTERS]>(scales.as_chunks().0[panel]),
                transmute::<Across<f32>, [__m512; REGISTERS]>(biases.as_chunks().0[panel]),
            )
        };
        for (row, sums) in (self.row..).zip(&sums) {
            let row_scale = _mm512_set1_ps(self.input.scales()[row]);
            let mut values = biases;
            for at in 0..REGISTERS {
                let sum = _mm512_cvtepi32_ps(_mm512_sub_epi32(sums[at], zeros[at]));
                let scaled = _mm512_mul_ps(sum, _mm512_mul_ps(scales[at], row_scale));
                values[at] = _mm512_add_ps(scaled, biases[at]);
            }
            // SAFETY: both types are 64 floats.
            let values = unsafe { transmute::<[__m512; REGISTERS], Across<f32>>(values) };
            output[row * outputs..].as_chunks_mut().0[panel] = values;
        }
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    #[inline]
    fn sums<const ROWS: usize>(&self) -> [[__m512i; REGISTERS]; ROWS] {
        let count = self.steps.len();
        let inputs = self.input.bytes().as_chunks::<DEPTH>().0;
        let mut rows = [inputs; ROWS];
        for (row, slot) in (self.row..).zip(&mut rows) {
            *slot = &inputs[row * count..][..count];
        }
        // The first two tiles of a panel each fetch half of the next, and a lone tile all of it.
        let is_alone = self.input.scales().len() <= TILE_ROWS;
        let half = (self.row / TILE_ROWS).min(1) * size_of::<Step>() / 2;
        let ahead = size_of_val(self.steps) + half;

        let mut sums = [[_mm512_setzero_si512(); REGISTERS]; ROWS];
        for (index, step) in (0..count).zip(self.steps) {
            let next = std::ptr::from_ref(step).cast::<i8>().wrapping_add(ahead);
            _mm_prefetch::<_MM_HINT_T1>(next);
            _mm_prefetch::<_MM_HINT_T1>(next.wrapping_add(64));
            if is_alone {
                _mm_prefetch::<_MM_HINT_T1>(next.wrapping_add(128));
                _mm_prefetch::<_MM_HINT_T1>(next.wrapping_add(192));
            }
            // SAFETY: both types are 256 plain bytes.
            let weights = unsafe { transmute::<Step, [__m512i; REGISTERS]>(*step) };
            for row in 0..ROWS {
                let inputs = _mm512_set1_epi32(i32::from_le_bytes(rows[row][index]));
                for at in 0..REGISTERS {
                    sums[row][at] = _mm512_dpbusd_epi32(sums[row][at], inputs, weights[at]);
                }
            }
        }
        sums
    }
}
