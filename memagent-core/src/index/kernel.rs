//! Dot products, with vector instructions chosen at run time. All of the crate's `unsafe` is here.

#![allow(unsafe_code, reason = "vector loads and run-time dispatch have no safe form")]

use std::array::from_fn;

use half::f16;
use half::slice::HalfFloatSliceExt;

/// Vectors are padded with zeros to whole blocks of this many dimensions.
pub(super) const BLOCK: usize = 64;

/// A block at four bits a dimension: byte `i` holds dimension `i` low and `i + 32` high.
pub(super) type Codes = [u8; BLOCK / 2];

/// Returns the dot product of a stored vector and a query.
pub(super) fn dot(vector: &[[f16; BLOCK]], query: &[[f32; BLOCK]]) -> f32 {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: the processor has the features that the function is compiled for.
        return unsafe { avx2::dot(vector, query) };
    }
    portable_dot(vector, query)
}

/// Returns what `estimate` makes of every item and its best dot product with the query. An item's
/// codes are those of its vectors, end to end.
pub(super) fn scan<'a, T>(
    items: impl ExactSizeIterator<Item = (T, &'a [Codes])>,
    query: &[[i8; BLOCK]],
    estimate: impl Fn(T, i32) -> f32,
) -> Vec<f32> {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: the processor has the features that the function is compiled for.
        return unsafe { avx2::scan(items, query, estimate) };
    }
    let query: Vec<_> = query.iter().map(spread).collect();
    scan_with(items, query.len(), |codes| portable_code_dot(codes, &query), estimate)
}

#[inline(always)]
fn scan_with<'a, T>(
    items: impl ExactSizeIterator<Item = (T, &'a [Codes])>,
    blocks: usize,
    dot: impl Fn(&[Codes]) -> i32,
    estimate: impl Fn(T, i32) -> f32,
) -> Vec<f32> {
    let mut estimates = vec![0.0; items.len()];
    for (place, (item, mut codes)) in estimates.iter_mut().zip(items) {
        let mut best = i32::MIN / 2;
        while let Some(vector) = codes.split_off(..blocks.max(1)) {
            best = best.max(dot(vector));
        }
        *place = estimate(item, best);
    }
    estimates
}

fn portable_dot(vector: &[[f16; BLOCK]], query: &[[f32; BLOCK]]) -> f32 {
    let mut wide = [0.0; BLOCK];
    let blocks = vector.iter().zip(query).map(|(block, query)| {
        block.convert_to_f32_slice(&mut wide);
        crate::vector::dot(&wide, query)
    });
    blocks.sum()
}

/// A block of a query, by the nibble of each 16-bit word of [`Codes`] that it is multiplied with.
type Spread = [[i16; BLOCK / 4]; 4];

fn spread(query: &[i8; BLOCK]) -> Spread {
    from_fn(|nibble| from_fn(|word| query[2 * word + nibble / 2 + nibble % 2 * BLOCK / 2].into()))
}

/// Works in 16-bit lanes throughout, which every processor with vector instructions can multiply.
fn portable_code_dot(codes: &[Codes], query: &[Spread]) -> i32 {
    let mut sums = [0; BLOCK / 4];
    for (codes, query) in codes.iter().zip(query) {
        let words = codes.as_chunks().0;
        for lane in 0..BLOCK / 4 {
            let word = u16::from_le_bytes(words[lane]);
            let product = |nibble: usize| (word >> (4 * nibble) & 15) as i16 * query[nibble][lane];
            // Four products of at most 15 * 128 cannot overflow 16 bits.
            sums[lane] += i32::from(product(0) + product(1) + product(2) + product(3));
        }
    }
    sums.iter().sum()
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{BLOCK, Codes, f16, scan_with};

    /// How far ahead of the scan to ask for memory, in blocks.
    const LOOKAHEAD: usize = 96;

    pub(super) fn is_available() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
    }

    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn dot(vector: &[[f16; BLOCK]], query: &[[f32; BLOCK]]) -> f32 {
        let mut sums = [_mm256_setzero_ps(); 4];
        for (block, query) in vector.iter().zip(query) {
            // SAFETY: the types are as large as each other, and any bits are valid in them.
            let (block, query): ([__m128i; 8], [__m256; 8]) =
                unsafe { (std::mem::transmute_copy(block), std::mem::transmute_copy(query)) };
            for i in 0..8 {
                sums[i % 4] = _mm256_fmadd_ps(_mm256_cvtph_ps(block[i]), query[i], sums[i % 4]);
            }
        }
        let sum = _mm256_add_ps(_mm256_add_ps(sums[0], sums[1]), _mm256_add_ps(sums[2], sums[3]));
        let sum = _mm_add_ps(_mm256_castps256_ps128(sum), _mm256_extractf128_ps::<1>(sum));
        let sum = _mm_hadd_ps(sum, sum);
        _mm_cvtss_f32(_mm_hadd_ps(sum, sum))
    }

    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn scan<'a, T>(
        items: impl ExactSizeIterator<Item = (T, &'a [Codes])>,
        query: &[[i8; BLOCK]],
        estimate: impl Fn(T, i32) -> f32,
    ) -> Vec<f32> {
        let (nibble, ones) = (_mm256_set1_epi8(15), _mm256_set1_epi16(1));
        let dot = |codes: &[Codes]| {
            let mut sum = _mm256_setzero_si256();
            for (codes, query) in codes.iter().zip(query) {
                _mm_prefetch::<_MM_HINT_T0>(
                    std::ptr::from_ref(codes).wrapping_add(LOOKAHEAD).cast(),
                );
                // SAFETY: the types are as large as each other, and any bits are valid in them.
                let (codes, query): (__m256i, [__m256i; 2]) =
                    unsafe { (std::mem::transmute_copy(codes), std::mem::transmute_copy(query)) };
                let low = _mm256_and_si256(codes, nibble);
                let high = _mm256_and_si256(_mm256_srli_epi16::<4>(codes), nibble);
                // Four products of at most 15 * 128 cannot overflow 16 bits.
                let products = _mm256_add_epi16(
                    _mm256_maddubs_epi16(low, query[0]),
                    _mm256_maddubs_epi16(high, query[1]),
                );
                sum = _mm256_add_epi32(sum, _mm256_madd_epi16(products, ones));
            }
            let sum =
                _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256::<1>(sum));
            let sum = _mm_add_epi32(sum, _mm_shuffle_epi32::<0b01_00_11_10>(sum));
            let sum = _mm_add_epi32(sum, _mm_shuffle_epi32::<0b10_11_00_01>(sum));
            _mm_cvtsi128_si32(sum)
        };
        scan_with(items, query.len(), dot, estimate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_instructions_agree_with_portable_code() {
        let codes: [Codes; 3] = from_fn(|block| from_fn(|i| (255 - block * i * 7 % 256) as u8));
        let query: [[i8; BLOCK]; 3] = from_fn(|block| from_fn(|i| (129 + block * i * 37) as i8));
        let among_zeros = [[[0; BLOCK / 2]; 3], codes, [[0; BLOCK / 2]; 3]];
        let items = [((), &codes[..]), ((), among_zeros.as_flattened())];
        let got = scan(items.into_iter(), &query, |(), dot| dot as f32);
        let portable = portable_code_dot(&codes, &query.each_ref().map(spread));
        assert_eq!(got, [portable as f32, portable.max(0) as f32]);
        let products = codes.iter().zip(&query).flat_map(|(codes, query)| {
            let nibbles =
                codes.iter().map(|code| code & 15).chain(codes.iter().map(|code| code >> 4));
            nibbles.zip(query).map(|(nibble, &x)| i32::from(nibble) * i32::from(x))
        });
        assert_eq!(portable, products.sum::<i32>());

        let query = query.map(|block| block.map(|x| f32::from(x) / 1e3));
        let vector = query.map(|block| block.map(|x| f16::from_f32(x * x - 0.01)));
        assert!((dot(&vector, &query) - portable_dot(&vector, &query)).abs() < 1e-6);
    }
}
