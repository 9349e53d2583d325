//! The inner loops over whole degrees. The caller keeps the sums within 32 bits.

#[cfg(target_arch = "x86_64")]
use fearless_simd::{SimdBase, SimdFrom, i16x16, i32x8};

use crate::simd::InstructionSet;

pub const VECTOR: usize = 16;
type Vectors<'a> = &'a [[i16; VECTOR]];

/// Writes `values` less `pivot` to the start of `offsets`, and gives their sum.
pub fn subtract(offsets: &mut [i16], values: &[i8], pivot: i8, isa: InstructionSet) -> i32 {
    isa.run(
        #[inline(always)]
        || {
            for (offset, &value) in offsets.iter_mut().zip(values) {
                *offset = i16::from(value) - i16::from(pivot);
            }
            // A sum of unsigned bytes is one instruction a vector.
            let raised: u32 = values.iter().map(|&value| u32::from(value as u8 ^ 0x80)).sum();
            raised as i32 - (128 + i32::from(pivot)) * values.len() as i32
        },
    )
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
