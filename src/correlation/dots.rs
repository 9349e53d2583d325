//! The inner loops of the moments. The caller keeps each sum within its type.

use fearless_simd::{SimdBase, dispatch, i16x16};
#[cfg(target_arch = "x86_64")]
use fearless_simd::{SimdFrom, i32x8};

use crate::simd::InstructionSet;

pub const VECTOR: usize = 16;
type Vectors<'a> = &'a [[i16; VECTOR]];

/// The sum of at most 128 vectors of bytes, which keeps each lane within 16 bits.
pub fn sum(values: Vectors, isa: InstructionSet) -> i32 {
    let lanes = dispatch!(isa.level(), simd => {
        let vectors = values.iter().map(|vector| i16x16::from_slice(simd, vector));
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

/// The same four of 32-bit values.
pub fn narrow_dots<const ROWS: usize>(
    a: [&[i32; ROWS]; 2],
    b: [&[i32; ROWS]; 2],
    isa: InstructionSet,
) -> [i64; 4] {
    isa.run(
        #[inline(always)]
        || {
            let mut sums = [0_i64; 4];
            for row in 0..ROWS {
                for (sum, (a, b)) in
                    sums.iter_mut().zip([(a[0], b[0]), (a[0], b[1]), (a[1], b[0]), (a[1], b[1])])
                {
                    *sum = sum.wrapping_add(i64::from(a[row]) * i64::from(b[row]));
                }
            }
            sums
        },
    )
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
