//! The test of each pair of items, and the family-wise test over all of them.
//!
//! Means and deviations include the data, which keeps its z exchangeable with the draws'.

use super::deal::LANES;
use super::records::{Block, Field};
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
pub fn compare(
    fields: &[Field],
    data: &Block,
    blocks: &[Block],
    isa: InstructionSet,
) -> (Vec<PairNull>, Vec<f64>) {
    let draws: usize = blocks.iter().map(|block| block.numerators.len()).sum();
    let values = draws as i128 + 1;

    let mut moments = vec![(0, 0); fields.len()];
    for block in blocks.iter().chain([data]) {
        isa.run(
            #[inline(always)]
            || add_moments(block, fields, &mut moments),
        );
    }
    let nulls = fields.iter().zip(moments).map(|(&field, (sum, squares))| {
        let observed = data.overlap(field, 0);
        let spread = (values * squares as i128 - i128::from(sum).pow(2)) as f64;
        let sd = (spread / (values * (values - 1)) as f64).sqrt();
        let scale = if sd > 0.0 { 1.0 / (sd * values as f64) } else { 0.0 };
        let offsets = (i128::from(sum) - values * i128::from(observed)) as f64;
        PairNull { observed, offsets, sd, scale, as_extreme: 0 }
    });
    let mut nulls: Vec<_> = nulls.collect();

    let mut largest = Vec::with_capacity(draws);
    for block in blocks {
        let scores = isa.run(
            #[inline(always)]
            || score(block, fields, &mut nulls, values as f64),
        );
        largest.extend(&scores[..block.numerators.len()]);
    }
    largest.sort_unstable_by(f64::total_cmp);
    (nulls, largest)
}

/// Adds each pair's overlaps, and their squares.
#[inline(always)]
fn add_moments(block: &Block, fields: &[Field], moments: &mut [(u64, u128)]) {
    for (moments, &field) in moments.iter_mut().zip(fields) {
        let (mut sum, mut squares) = (0, 0);
        for overlap in block.overlaps(field) {
            sum += u64::from(overlap);
            squares += u64::from(overlap) * u64::from(overlap);
        }
        *moments = (moments.0 + sum, moments.1 + u128::from(squares));
    }
}

/// Counts the extreme draws of each pair, and gives each draw's largest |z|.
#[inline(always)]
fn score(block: &Block, fields: &[Field], nulls: &mut [PairNull], values: f64) -> [f64; LANES] {
    let mut largest = [0.0; LANES];
    for (null, &field) in nulls.iter_mut().zip(fields) {
        let total = f64::from(null.observed) * values + null.offsets;
        let (extreme, scale, mut as_extreme) = (null.offsets.abs(), null.scale, 0);
        for (largest, overlap) in largest.iter_mut().zip(block.overlaps(field)) {
            let deviation = (f64::from(overlap as i32) * values - total).abs();
            as_extreme += usize::from(deviation >= extreme);
            let z = deviation * scale;
            *largest = if *largest > z { *largest } else { z };
        }
        null.as_extreme += as_extreme;
    }
    largest
}
