//! Steps that treat each number or row alone.

use memagent_core::Result;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquare, SumSquareSub};

use crate::settings::Architecture;
use crate::tensors::Tensors;

pub(super) struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub(super) fn load(tensors: &Tensors, name: &str, shape: &Architecture) -> Result<Self> {
        Ok(Self {
            scale: tensors.vector(&format!("{name}.weight"), shape.width)?,
            bias: tensors.vector(&format!("{name}.bias"), shape.width)?,
            epsilon: shape.epsilon,
        })
    }

    /// Replaces each row with the normalised sum of itself and the same row of `added`.
    pub(super) fn add_and_apply(&self, rows: &mut [f32], added: &[f32]) {
        let width = self.scale.len();
        for (row, added) in rows.chunks_exact_mut(width).zip(added.chunks_exact(width)) {
            add_scaled(row, added, 1.0);
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// GELU as a polynomial. It is within 0.0002 of the exact one, far less than the rounding to eight
/// bits that follows, and needs no exponential.
pub(super) struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        const REACH: f32 = 4.0;
        /// A minimax fit of the normal distribution's `(Φ(x) − ½) / x` in `x²`, highest power first.
        const FIT: [f32; 7] = [
            2.2596877e-8,
            -1.5892663e-6,
            4.7772507e-5,
            -8.122698e-4,
            8.764083e-3,
            -6.455526e-2,
            0.39787086,
        ];
        let ops = isa.f32();
        let x = ops.max(x, ops.splat(-REACH));
        let near = ops.min(x, ops.splat(REACH));
        let (square, mut sum) = (ops.mul(near, near), ops.splat(FIT[0]));
        for factor in &FIT[1..] {
            sum = ops.mul_add(sum, square, ops.splat(*factor));
        }
        ops.mul(x, ops.mul_add(near, sum, ops.splat(0.5)))
    }
}

pub(crate) fn add_scaled(sum: &mut [f32], added: &[f32], factor: f32) {
    for (sum, added) in sum.iter_mut().zip(added) {
        *sum += added * factor;
    }
}

/// Scales a vector to length 1, unless it has no direction.
pub(crate) fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = SumSquare::new(&vector).dispatch().sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then_some(vector)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_as_near_to_the_exact_one_as_stated() {
        let mut near: Vec<f32> = (-5_000..5_000).map(|step| step as f32 / 250.0).collect();
        let mut exact = near.clone();
        Gelu.map_mut(&mut near);
        rten_vecmath::Gelu {}.map_mut(&mut exact);
        assert!(near.iter().zip(exact).all(|(near, exact)| (near - exact).abs() < 2e-4));
    }
}
