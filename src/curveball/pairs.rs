//! The test of each pair of items, and the family-wise test over all of them.
//!
//! Means and deviations include the data, which keeps its z exchangeable with the draws'.

use super::deal::LANES;
use super::statistic::{Block, overlap};
use crate::simd::InstructionSet;

/// One pair's null distribution. Deviations are multiplied by the number of values, so they are whole
/// numbers, which an `f64` holds exactly: rows times draws stays far below 2⁵³.
pub struct PairNull {
    pub observed: u32,
    /// The sum of the draws' offsets from the observed value.
    pub offsets: f64,
    pub sd: f64,
    /// From a deviation to z; zero for a pair without spread.
    pub scale: f64,
    /// The draws that are at least as far from the mean as the data.
    pub as_extreme: usize,
}

/// The null of each pair, and the largest |z| of each draw, ascending.
pub fn compare(observed: &[u32], blocks: &[Block], isa: InstructionSet) -> (Vec<PairNull>, Vec<f64>) {
    let draws: usize = blocks.iter().map(|block| block.numerators.len()).sum();
    let values = draws as i128 + 1;

    // Constant sizes let the compiler turn the loops over a block's draws into a few vector instructions.
    macro_rules! specialised {
        ($function:ident($block:expr, $($argument:expr),*)) => {
            isa.run(
                #[inline(always)]
                || match ($block.overlap_bytes, $block.numerators.len()) {
                    (1, LANES) => $function::<1>($block.overlaps, LANES, $($argument),*),
                    (2, LANES) => $function::<2>($block.overlaps, LANES, $($argument),*),
                    (1, 1) => $function::<1>($block.overlaps, 1, $($argument),*),
                    (1, draws) => $function::<1>($block.overlaps, draws, $($argument),*),
                    (2, draws) => $function::<2>($block.overlaps, draws, $($argument),*),
                    (_, draws) => $function::<4>($block.overlaps, draws, $($argument),*),
                },
            )
        };
    }

    let mut moments: Vec<_> =
        observed.iter().map(|&value| (value.into(), u128::from(value).pow(2))).collect();
    for block in blocks {
        specialised!(add_moments(block, &mut moments));
    }
    let nulls = observed.iter().zip(moments).map(|(&observed, (sum, squares))| {
        let spread = (values * squares as i128 - i128::from(sum).pow(2)) as f64;
        let sd = (spread / (values * (values - 1)) as f64).sqrt();
        let scale = if sd > 0.0 { 1.0 / (sd * values as f64) } else { 0.0 };
        let offsets = (i128::from(sum) - values * i128::from(observed)) as f64;
        PairNull { observed, offsets, sd, scale, as_extreme: 0 }
    });
    let mut nulls: Vec<_> = nulls.collect();

    let mut largest = Vec::with_capacity(draws);
    for block in blocks {
        let scores = specialised!(score(block, &mut nulls, values as f64));
        largest.extend(&scores[..block.numerators.len()]);
    }
    largest.sort_unstable_by(f64::total_cmp);
    (nulls, largest)
}

/// Adds each pair's overlaps, and their squares.
#[inline(always)]
fn add_moments<const BYTES: usize>(overlaps: &[u8], draws: usize, moments: &mut [(u64, u128)]) {
    for ((sum, squares), drawn) in moments.iter_mut().zip(overlaps.as_chunks::<BYTES>().0.chunks_exact(draws))
    {
        let drawn = drawn.iter().map(overlap);
        if BYTES == 1 {
            *sum += u64::from(drawn.clone().sum::<u32>());
            *squares += u128::from(drawn.map(|value| value * value).sum::<u32>());
        } else {
            *sum += drawn.clone().map(u64::from).sum::<u64>();
            *squares += u128::from(drawn.map(|value| u64::from(value).pow(2)).sum::<u64>());
        }
    }
}

/// Counts the extreme draws of each pair, and gives each draw's largest |z|.
#[inline(always)]
fn score<const BYTES: usize>(
    overlaps: &[u8],
    draws: usize,
    nulls: &mut [PairNull],
    values: f64,
) -> [f64; LANES] {
    let mut largest = [0.0; LANES];
    for (null, drawn) in nulls.iter_mut().zip(overlaps.as_chunks::<BYTES>().0.chunks_exact(draws)) {
        let total = f64::from(null.observed) * values + null.offsets;
        let (extreme, scale, mut as_extreme) = (null.offsets.abs(), null.scale, 0);
        for (largest, drawn) in largest.iter_mut().zip(drawn) {
            let deviation = (f64::from(overlap(drawn) as i32) * values - total).abs();
            as_extreme += usize::from(deviation >= extreme);
            let z = deviation * scale;
            *largest = if *largest > z { *largest } else { z };
        }
        null.as_extreme += as_extreme;
    }
    largest
}
