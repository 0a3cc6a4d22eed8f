//! The forward pass of a BERT encoder.
//!
//! A batch is its texts' tokens laid end to end, one row each, with no padding. Every step but
//! attention treats each row alone, so a text's vector does not depend on its batch.

mod attention;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod linear;
mod math;
mod quantize;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod vnni;

use memagent_core::Result;
use rten_simd::SimdUnaryOp;

use self::attention::Attention;
use self::linear::Linear;
pub(crate) use self::linear::rounding;
use self::math::{Gelu, LayerNorm};
pub(crate) use self::math::{add_scaled, unit};
use self::quantize::Quantized;
pub(crate) use self::quantize::WIDTH_STEP;
use crate::permanent;
use crate::prepared::Prepared;
use crate::settings::{Architecture, Pooling, Settings};
use crate::tensors::{Table, Tensors};
use crate::workers::Pace;

/// The most tokens that go through a dense layer together, which bounds its buffers.
const BLOCK_TOKENS: usize = 144;
const CACHE_LINE: usize = 64;
/// The floats in the widest register.
pub(crate) const LANES: usize = 16;

pub(crate) struct Encoder {
    /// Half of a model is its table of tokens, and a text needs few rows, so it stays on disk.
    tensors: Tensors,
    tokens: Table,
    /// What is added to the token at each position.
    positions: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    shape: Architecture,
    pooling: Pooling,
}

struct Layer {
    query_key_value: Linear,
    mix: Linear,
    mix_norm: LayerNorm,
    expand: Linear,
    contract: Linear,
    output_norm: LayerNorm,
}

/// Buffers that one thread reuses from batch to batch.
#[derive(Default)]
pub(crate) struct Scratch {
    hidden: Vec<f32>,
    projected: Vec<f32>,
    attended: Vec<f32>,
    attention: Attention,
    /// One for each core that works on the batch.
    benches: [Bench; 2],
}

/// Buffers for the steps that treat each row alone.
#[derive(Default)]
struct Bench {
    wide: Vec<f32>,
    narrow: Vec<f32>,
    quantized: Quantized,
}

/// Some rows of a batch, between one round of attention and the next.
struct Rows<'a> {
    hidden: &'a mut [f32],
    attended: &'a [f32],
    projected: &'a mut [f32],
}

impl Encoder {
    pub(crate) fn load(
        tensors: Tensors,
        settings: &Settings,
        prepared: &mut Prepared,
    ) -> Result<Self> {
        let shape = settings.architecture.clone();
        let (width, first) = (shape.width, shape.first_position());
        let table = tensors.table("embeddings.position_embeddings.weight", width)?;
        let mut positions = tensors.rows(table, first..first + settings.max_tokens)?;
        let segment = tensors.vector("embeddings.token_type_embeddings.weight", width)?;
        positions.chunks_exact_mut(width).for_each(|row| add_scaled(row, &segment, 1.0));
        Ok(Self {
            tokens: tensors.table("embeddings.word_embeddings.weight", width)?,
            positions,
            norm: LayerNorm::load(&tensors, "embeddings.LayerNorm", &shape)?,
            layers: (0..shape.layers)
                .map(|index| Layer::load(&tensors, index, &shape, prepared))
                .collect::<Result<_>>()?,
            tensors,
            shape,
            pooling: settings.pooling,
        })
    }

    pub(crate) fn width(&self) -> usize {
        self.shape.width
    }

    /// Returns the vector that a token enters the network with.
    pub(crate) fn token(&self, id: u32) -> Result<Vec<f32>> {
        self.tensors.rows(self.tokens, id as usize..id as usize + 1)
    }

    /// Returns a unit vector for each sequence of tokens.
    pub(crate) fn embed(
        &self,
        texts: &[Vec<u32>],
        scratch: &mut Scratch,
        pace: Pace<'_>,
    ) -> Result<Vec<Vec<f32>>> {
        let width = self.width();
        scratch.hidden.clear();
        let mut added = Vec::new();
        for text in texts {
            added.extend_from_slice(&self.positions[..text.len() * width]);
            for &id in text {
                scratch.hidden.extend(self.token(id)?);
            }
        }
        self.norm.add_and_apply(&mut scratch.hidden, &added);

        let lengths: Vec<usize> = texts.iter().map(Vec::len).collect();
        for step in 0..=self.layers.len() {
            self.step(step, &lengths, scratch, pace);
        }

        let mut rows = scratch.hidden.as_slice();
        let vectors = lengths.iter().map(|length| {
            let text = rows.split_off(..length * width)?;
            let pooled = if self.pooling == Pooling::Mean { *length } else { 1 };
            let mut sum = vec![0.0; width];
            text.chunks_exact(width).take(pooled).for_each(|row| add_scaled(&mut sum, row, 1.0));
            unit(sum)
        });
        let vectors: Option<_> = vectors.collect();
        vectors
            .ok_or_else(|| permanent("the model gave no usable vector; its files may be damaged"))
    }

    /// Finishes the layer before `step`, and takes the next as far as its attention.
    fn step(&self, step: usize, lengths: &[usize], scratch: &mut Scratch, pace: Pace<'_>) {
        let Scratch { hidden, projected, attended, attention, benches: [own, spare] } = scratch;
        let (width, size) = (self.width(), hidden.len());
        let (projected, attended) = (aligned(projected, 3 * size), aligned(attended, size));
        let (begun, next) = (self.layers[..step].last(), self.layers.get(step));
        let advance = |Rows { hidden, attended, projected }: Rows<'_>, bench: &mut Bench| {
            let block = BLOCK_TOKENS * width;
            let blocks = hidden.chunks_mut(block).zip(attended.chunks(block));
            for ((hidden, attended), projected) in blocks.zip(projected.chunks_mut(3 * block)) {
                if let Some(layer) = begun {
                    layer.finish(hidden, attended, bench, pace.pause);
                }
                if let Some(layer) = next {
                    (pace.pause)();
                    layer.query_key_value.apply_into(hidden, &mut bench.quantized, projected);
                }
            }
        };
        let all = Rows { hidden, attended, projected };
        if pace.has_spare_core {
            let (first, second) = all.split_at(size / width / 2 * width);
            rayon::join(|| advance(second, own), || advance(first, spare));
        } else {
            advance(all, own);
        }

        let mut start = 0;
        for length in lengths.iter().filter(|_| next.is_some()) {
            let end = start + length * width;
            (pace.pause)();
            attention.apply(&projected[start * 3..end * 3], &self.shape, &mut attended[start..end]);
            start = end;
        }
    }
}

impl Rows<'_> {
    fn split_at(self, at: usize) -> (Self, Self) {
        let (hidden, attended) = (self.hidden.split_at_mut(at), self.attended.split_at(at));
        let projected = self.projected.split_at_mut(3 * at);
        (
            Self { hidden: hidden.0, attended: attended.0, projected: projected.0 },
            Self { hidden: hidden.1, attended: attended.1, projected: projected.1 },
        )
    }
}

impl Layer {
    fn load(
        tensors: &Tensors,
        index: usize,
        shape: &Architecture,
        prepared: &mut Prepared,
    ) -> Result<Self> {
        let Architecture { width, inner_width, .. } = *shape;
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let projections = ["query", "key", "value"].map(|it| name(&format!("attention.self.{it}")));
        let mut linear = |names: &[String], inputs, outputs| {
            Linear::load(tensors, names, inputs, outputs, prepared)
        };
        Ok(Self {
            query_key_value: linear(&projections, width, width)?,
            mix: linear(&[name("attention.output.dense")], width, width)?,
            mix_norm: LayerNorm::load(tensors, &name("attention.output.LayerNorm"), shape)?,
            expand: linear(&[name("intermediate.dense")], width, inner_width)?,
            contract: linear(&[name("output.dense")], inner_width, width)?,
            output_norm: LayerNorm::load(tensors, &name("output.LayerNorm"), shape)?,
        })
    }

    /// Does all that follows attention.
    fn finish(&self, hidden: &mut [f32], attended: &[f32], bench: &mut Bench, pause: &dyn Fn()) {
        let Bench { wide, narrow, quantized } = bench;
        self.mix_norm.add_and_apply(hidden, self.mix.apply(attended, quantized, narrow));
        pause();
        let expanded = self.expand.apply(hidden, quantized, wide);
        Gelu.map_mut(expanded);
        pause();
        self.output_norm.add_and_apply(hidden, self.contract.apply(expanded, quantized, narrow));
    }
}

/// Returns `length` items of a buffer, growing it if need be. They hold whatever was left there.
///
/// They start on a cache line, so that no register's worth of floats straddles two.
fn aligned<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    let slack = CACHE_LINE / size_of::<T>();
    if buffer.len() < length + slack {
        buffer.resize(length + slack, T::default());
    }
    let start = buffer.as_ptr().align_offset(CACHE_LINE).min(slack);
    &mut buffer[start..start + length]
}
