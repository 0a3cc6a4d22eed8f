//! Dense layers with 8-bit weights.

use std::cell::RefCell;

use memagent_core::Result;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;
use xxhash_rust::xxh3::xxh3_64;

use super::aligned;
use super::quantize::{Limits, Quantized, WIDTH_STEP, ZERO};
#[cfg(target_arch = "x86_64")]
use super::{avx2, vnni};
use crate::prepared::{Prepared, floats};
use crate::tensors::Tensors;

/// How many rows of weights are held as floats at once while loading.
const LOADING_ROWS: usize = 16;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
    static SUMS: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Linear {
    inputs: usize,
    weights: Weights,
    columns: Columns,
}

/// A way to multiply.
#[derive(Debug, Clone, Copy)]
enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Vnni,
}

impl Kernel {
    /// Returns those that can run a layer on this processor, fastest first.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn available(inputs: usize, outputs: usize) -> Vec<Self> {
        let kernels = [
            #[cfg(target_arch = "x86_64")]
            vnni::supports(inputs, outputs).then_some(Self::Vnni),
            #[cfg(target_arch = "x86_64")]
            avx2::supports(inputs, outputs).then_some(Self::Avx2),
            Some(Self::Portable),
        ];
        kernels.into_iter().flatten().collect()
    }

    fn weight_limits(self) -> Limits {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::WEIGHTS,
            Self::Portable if GEMM.with(GemmExecutor::may_saturate) => {
                Limits { value: 63, block: None }
            }
            _ => Limits::EIGHT_BITS,
        }
    }
}

/// Weights, laid out for the kernel that multiplies by them.
enum Weights {
    Portable(PackedBMatrix<i8>),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Panels),
    #[cfg(target_arch = "x86_64")]
    Vnni(vnni::Panels),
}

impl Weights {
    fn input_limits(&self) -> Limits {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => avx2::INPUTS,
            _ => Limits::EIGHT_BITS,
        }
    }
}

/// What turns the integer sum of each output into its value.
pub(super) struct Columns {
    /// The sum that an input of zeros gives.
    pub(super) zeros: Vec<i32>,
    pub(super) scales: Vec<f32>,
    pub(super) biases: Vec<f32>,
}

impl Linear {
    /// Loads layers that share their input as one, with their outputs side by side.
    pub(super) fn load(
        tensors: &Tensors,
        names: &[String],
        inputs: usize,
        outputs_each: usize,
        prepared: &mut Prepared,
    ) -> Result<Self> {
        let outputs = names.len() * outputs_each;
        let kernel = Kernel::available(inputs, outputs)[0];
        let mut biases = Vec::new();
        for name in names {
            biases.extend(tensors.vector(&format!("{name}.bias"), outputs_each)?);
        }
        let rounded = prepared.part(outputs * (inputs + size_of::<f32>()), |part| {
            let mut rounder = Rounder::new(inputs, kernel, part);
            for name in names {
                let table = tensors.table(&format!("{name}.weight"), inputs)?;
                for start in (0..outputs_each).step_by(LOADING_ROWS) {
                    let end = outputs_each.min(start + LOADING_ROWS);
                    rounder.push(&tensors.rows(table, start..end)?);
                }
            }
            rounder.finish();
            Ok(())
        })?;
        Ok(Self::from_rounded(rounded, biases, inputs, kernel))
    }

    /// Lays out what a [`Rounder`] wrote for the kernel that it was rounded for.
    fn from_rounded(rounded: &[u8], biases: Vec<f32>, inputs: usize, kernel: Kernel) -> Self {
        let (levels, scales) = rounded.split_at(biases.len() * inputs);
        let weights: Vec<i8> = levels.iter().map(|level| level.wrapping_sub(ZERO) as i8).collect();
        let zero = |row: &[i8]| {
            let sum = row.iter().fold(0_i32, |sum, weight| sum.wrapping_add(i32::from(*weight)));
            sum * i32::from(ZERO)
        };
        let packed = match kernel {
            Kernel::Portable => None,
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => avx2::Panels::pack(&weights, inputs).map(Weights::Avx2),
            #[cfg(target_arch = "x86_64")]
            Kernel::Vnni => vnni::Panels::pack(&weights, inputs).map(Weights::Vnni),
        };
        let packed = packed.unwrap_or_else(|| {
            let rows = NdTensorView::from_data([biases.len(), inputs], weights.as_slice());
            Weights::Portable(GEMM.with(|gemm| gemm.prepack_b(rows.transposed())))
        });
        let zeros = match packed {
            // These panels hold their own.
            #[cfg(target_arch = "x86_64")]
            Weights::Avx2(_) => Vec::new(),
            _ => weights.chunks_exact(inputs).map(zero).collect(),
        };
        Self {
            inputs,
            weights: packed,
            columns: Columns { zeros, scales: floats(scales).collect(), biases },
        }
    }

    /// Applies the layer to each row, and returns the part of `buffer` that holds the results.
    pub(super) fn apply<'b>(
        &self,
        rows: &[f32],
        quantized: &mut Quantized,
        buffer: &'b mut Vec<f32>,
    ) -> &'b mut [f32] {
        let output = aligned(buffer, rows.len() / self.inputs * self.columns.scales.len());
        self.apply_into(rows, quantized, output);
        output
    }

    pub(super) fn apply_into(&self, rows: &[f32], quantized: &mut Quantized, output: &mut [f32]) {
        quantized.fill(rows, self.inputs, self.weights.input_limits());
        match &self.weights {
            Weights::Portable(weights) => self.multiply(weights, quantized, output),
            #[cfg(target_arch = "x86_64")]
            Weights::Avx2(panels) => panels.multiply(quantized, &self.columns, output),
            #[cfg(target_arch = "x86_64")]
            Weights::Vnni(panels) => panels.multiply(quantized, &self.columns, output),
        }
    }

    fn multiply(&self, weights: &PackedBMatrix<i8>, input: &Quantized, output: &mut [f32]) {
        let Columns { zeros, scales, biases } = &self.columns;
        let rows = NdTensorView::from_data([input.scales().len(), self.inputs], input.bytes());
        SUMS.with_borrow_mut(|sums| {
            let sums = aligned(sums, output.len());
            let (rows, weights) = (GemmInputA::Unpacked(rows), GemmInputB::Packed(weights));
            GEMM.with(|gemm| gemm.gemm(sums, rows, weights, GemmOptions::default()))
                .expect("the shapes were checked when the layer was loaded");
            let rows = output.chunks_exact_mut(scales.len()).zip(sums.chunks_exact(scales.len()));
            for ((values, sums), row_scale) in rows.zip(input.scales()) {
                let columns = zeros.iter().zip(scales).zip(biases);
                for ((value, sum), ((zero, scale), bias)) in
                    values.iter_mut().zip(sums).zip(columns)
                {
                    *value = sum.wrapping_sub(*zero) as f32 * (scale * row_scale) + bias;
                }
            }
        });
    }
}

/// Rounds a layer's weights, one output's row after another. It writes the levels of every row,
/// and then the scale of each.
struct Rounder<'a> {
    inputs: usize,
    limits: Limits,
    output: &'a mut Vec<u8>,
    scales: Vec<f32>,
    quantized: Quantized,
}

impl<'a> Rounder<'a> {
    fn new(inputs: usize, kernel: Kernel, output: &'a mut Vec<u8>) -> Self {
        let (limits, quantized) = (kernel.weight_limits(), Quantized::default());
        Self { inputs, limits, output, scales: Vec::new(), quantized }
    }

    fn push(&mut self, rows: &[f32]) {
        self.quantized.fill(rows, self.inputs, self.limits);
        self.output.extend_from_slice(self.quantized.bytes());
        self.scales.extend(self.quantized.scales());
    }

    fn finish(self) {
        self.output.extend(self.scales.iter().flat_map(|scale| scale.to_le_bytes()));
    }
}

/// Returns a number that stands for how this build rounds weights on this processor.
///
/// It comes from rounding a sample, so that no change to the rounding can leave it as it was.
pub(crate) fn rounding() -> u64 {
    let sample: Vec<f32> = (0..WIDTH_STEP).map(|at| (at * at % 61) as f32 - 20.0).collect();
    let (mut rounded, kernel) = (Vec::new(), Kernel::available(WIDTH_STEP, WIDTH_STEP)[0]);
    let mut rounder = Rounder::new(WIDTH_STEP, kernel, &mut rounded);
    rounder.push(&sample);
    rounder.finish();
    xxh3_64(&rounded)
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const INPUTS: usize = 256;
    const OUTPUTS: usize = 128;

    fn random(seed: u64, count: usize) -> Vec<f32> {
        let mut rng = StdRng::seed_from_u64(seed);
        (0..count).map(|_| rng.random_range(-1.0..1.0)).collect()
    }

    fn product(kernel: Kernel, weights: &[f32], biases: &[f32], rows: &[f32]) -> Vec<f32> {
        let mut rounded = Vec::new();
        let mut rounder = Rounder::new(INPUTS, kernel, &mut rounded);
        rounder.push(weights);
        rounder.finish();
        let layer = Linear::from_rounded(&rounded, biases.to_vec(), INPUTS, kernel);
        layer.apply(rows, &mut Quantized::default(), &mut Vec::new()).to_vec()
    }

    /// Returns the worst error of any kernel against floats, as a share of the size of the output.
    fn error_with(weights: &[f32], rows: &[f32]) -> f32 {
        let biases = random(2, OUTPUTS);
        let error = |kernel| {
            let got = product(kernel, weights, &biases, rows);
            assert_eq!(got.len(), rows.len() / INPUTS * OUTPUTS);

            let (mut error, mut size) = (0.0, 0.0);
            for (row, got) in rows.chunks(INPUTS).zip(got.chunks(OUTPUTS)) {
                for ((weights, bias), got) in weights.chunks(INPUTS).zip(&biases).zip(got) {
                    let want = bias + row.iter().zip(weights).map(|(a, b)| a * b).sum::<f32>();
                    error += (got - want).powi(2);
                    size += want.powi(2);
                }
            }
            (error / size).sqrt()
        };
        Kernel::available(INPUTS, OUTPUTS).into_iter().map(error).max_by(f32::total_cmp).unwrap()
    }

    fn error(rows: &[f32]) -> f32 {
        error_with(&random(1, INPUTS * OUTPUTS), rows)
    }

    #[test]
    fn every_kernel_matches_floats_for_any_number_of_rows() {
        for rows in 1..=13 {
            let error = error(&random(3, rows * INPUTS));
            assert!(error < 0.02, "{rows} rows: {error}");
        }
    }

    #[test]
    fn the_portable_kernel_agrees_with_the_tuned_ones() {
        let (weights, biases) = (random(1, INPUTS * OUTPUTS), random(2, OUTPUTS));
        for count in [1, 5, 12, 35, 144] {
            let rows = random(5, count * INPUTS);
            let portable = product(Kernel::Portable, &weights, &biases, &rows);
            let length = portable.iter().map(|value| value * value).sum::<f32>().sqrt();
            for kernel in Kernel::available(INPUTS, OUTPUTS) {
                let tuned = product(kernel, &weights, &biases, &rows);
                let squares = tuned.iter().zip(&portable).map(|(a, b)| (a - b).powi(2));
                // With the same levels the sums are the same, and only their scaling may round apart.
                let is_alike = kernel.weight_limits() == Kernel::Portable.weight_limits();
                let most = if is_alike { 1e-6 } else { 0.025 };
                assert!(squares.sum::<f32>().sqrt() < most * length, "{kernel:?}, {count} rows");
            }
        }
    }

    #[test]
    fn no_sum_overflows_when_inputs_line_up_with_weights() {
        // The rotation keeps both patterns, and the second is all in one of the two pairs.
        for pattern in [[1.0; 4], [1.0, 1.0, 0.0, 0.0]] {
            let row = pattern.repeat(INPUTS / 4);
            let opposite: Vec<f32> = row.iter().map(|value| -value).collect();
            assert!(error_with(&row.repeat(OUTPUTS), &[row, opposite].concat()) < 0.03);
        }
    }

    #[test]
    fn an_outlier_does_not_drown_the_rest_of_its_row() {
        let mut row = random(4, INPUTS);
        row[7] = 100.0;
        assert!(error(&row) < 0.025);
    }

    #[test]
    fn a_row_of_zeros_gives_the_biases() {
        assert_eq!(error(&[0.0; INPUTS]), 0.0);
    }
}
