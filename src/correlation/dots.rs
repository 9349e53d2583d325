//! The inner loops over whole degrees. The caller keeps the sums within 32 bits.

use fearless_simd::{SimdBase, dispatch, i16x16};
#[cfg(target_arch = "x86_64")]
use fearless_simd::{SimdFrom, i32x8};

use crate::simd::InstructionSet;

pub const VECTOR: usize = 16;
type Vectors<'a> = &'a [[i16; VECTOR]];

/// Writes `values` less `pivot` to the start of `offsets`.
#[inline(always)]
pub fn subtract(offsets: &mut [i16], values: &[i8], pivot: i8) {
    for (offset, &value) in offsets.iter_mut().zip(values) {
        *offset = i16::from(value) - i16::from(pivot);
    }
}

/// The sum of at most 128 vectors of offsets, which keeps each lane within 16 bits.
pub fn sum(offsets: Vectors, isa: InstructionSet) -> i32 {
    let lanes = dispatch!(isa.level(), simd => {
        let vectors = offsets.iter().map(|vector| i16x16::from_slice(simd, vector));
        <[i16; VECTOR]>::from(vectors.fold(i16x16::splat(simd, 0), |sum, vector| sum + vector))
    });
    lanes.into_iter().map(i32::from).sum()
}

/// The dot products a₀·b₀, a₀·b₁, a₁·b₀ and a₁·b₁. Four at a time need half the loads.
pub fn dots(a: [Vectors; 2], b: [Vectors; 2], isa: InstructionSet) -> [i32; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = isa.level().as_avx2() {
        return dots_avx2(avx2, a, b);
    }
    let dot = |a: Vectors, b: Vectors| {
        a.as_flattened().iter().zip(b.as_flattened()).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
    };
    isa.run(|| [dot(a[0], b[0]), dot(a[0], b[1]), dot(a[1], b[0]), dot(a[1], b[1])])
}

// The compiler does not find the multiply-and-add of pairs by itself.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    fn dots_avx2(avx2: Avx2, a: [Vectors<'_>; 2], b: [Vectors<'_>; 2]) -> [i32; 4] {
        use std::arch::x86_64::{__m256i, _mm256_add_epi32, _mm256_madd_epi16, _mm256_setzero_si256};

        let load = |vector: &[i16; VECTOR]| __m256i::from(i16x16::from_slice(avx2, vector));
        let mut sums = [_mm256_setzero_si256(); 4];
        for (((a0, a1), b0), b1) in a[0].iter().zip(a[1]).zip(b[0]).zip(b[1]) {
            for (sum, (a, b)) in sums.iter_mut().zip([(a0, b0), (a0, b1), (a1, b0), (a1, b1)]) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(load(a), load(b)));
            }
        }
        let total = |sum| <[i32; 8]>::from(i32x8::simd_from(avx2, sum)).iter().sum();
        [total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])]
    }
);
