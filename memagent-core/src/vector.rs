//! Arithmetic on single vectors.

/// Returns the dot product, which for unit vectors is their cosine.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions despite float rounding.
    let (a_lanes, a_rest) = a.as_chunks::<8>();
    let (b_lanes, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Scales a vector to length 1. One of length 0 stays as it is.
pub(crate) fn normalise(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|x| *x /= length);
    }
}

/// Returns a vector's direction as whole numbers, of which the largest is 127 or -127.
pub(crate) fn to_bytes(vector: &[f32]) -> Vec<i8> {
    // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits, far faster than `round`.
    const ROUNDER: f32 = (3 << 22) as f32;
    let largest = f32::from_bits(vector.iter().map(|x| x.abs().to_bits()).fold(0, u32::max));
    let scale = 127.0 / largest.max(1e-20);
    vector.iter().map(|x| (x * scale + ROUNDER).to_bits() as i8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_keep_a_direction() {
        assert_eq!(to_bytes(&[0.1, -0.5, 0.0, 0.499, -0.003]), [25, -127, 0, 127, -1]);
        assert_eq!(to_bytes(&[0.0; 2]), [0; 2]);
    }
}
