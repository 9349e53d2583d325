//! The statistics. All are functions of the overlaps O_ab, the number of rows with items a and b.

use serde::{Deserialize, Serialize};

use super::matrix::Margins;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statistic {
    /// Σ O_ab (b − a) / Σ O_ab; lower tail.
    MeanGap,
    /// Each O_ab; two-sided.
    Pair,
    /// The mean of O_ab²; upper tail.
    S2,
    /// The mean of (c_a − O_ab)(c_b − O_ab), where c_a counts the rows with a; upper tail.
    CScore,
}

impl Statistic {
    pub const ALL: [Self; 4] = [Self::MeanGap, Self::Pair, Self::S2, Self::CScore];

    pub fn name(self) -> &'static str {
        match self {
            Self::MeanGap => "mean_gap",
            Self::Pair => "pair",
            Self::S2 => "s2",
            Self::CScore => "c_score",
        }
    }

    /// Adds the terms of column `a` to each chain's numerator. Integers make ties exact.
    #[inline(always)]
    pub(super) fn add_terms<const WIDTH: usize>(
        self,
        margins: &Margins,
        a: usize,
        overlaps: &[u32],
        numerators: &mut [u128],
    ) {
        let overlaps = overlaps.as_chunks::<WIDTH>().0;
        let (sum_a, later_sums) = (margins.column_sums[a], margins.column_sums[a + 1..].iter().copied());
        let gaps = margins.items[a + 1..].iter().map(|b| b.abs_diff(margins.items[a]));
        let mut add = |sums: [u64; WIDTH], shift: u32| {
            numerators
                .iter_mut()
                .zip(sums)
                .for_each(|(numerator, sum)| *numerator += u128::from(sum) << shift);
        };
        match self {
            // Vectors multiply 32 bits by 32, so a gap is taken in two halves.
            Self::MeanGap => {
                add(products(overlaps, gaps.clone().map(|gap| gap as u32), |both, gap| [both, gap]), 0);
                if gaps.clone().next_back() > Some(u32::MAX.into()) {
                    add(products(overlaps, gaps.map(|gap| (gap >> 32) as u32), |both, gap| [both, gap]), 32);
                }
            }
            Self::S2 => add(products(overlaps, later_sums, |both, _| [both, both]), 0),
            Self::CScore => {
                add(products(overlaps, later_sums, |both, sum_b| [sum_a - both, sum_b - both]), 0)
            }
            Self::Pair => {}
        }
    }

    /// The statistic's denominator, which the margins fix. Zero where it is undefined.
    pub(super) fn denominator(self, margins: &Margins) -> f64 {
        match self {
            Self::MeanGap => margins.row_sums.iter().map(|&sum| pairs_of(sum as usize)).sum::<usize>() as f64,
            Self::S2 | Self::CScore => pairs_of(margins.items.len()) as f64,
            Self::Pair => 1.0,
        }
    }
}

/// For each chain, the sum over columns of a product. `factors` takes an overlap and the column's weight.
#[inline(always)]
fn products<const WIDTH: usize>(
    overlaps: &[[u32; WIDTH]],
    weights: impl Iterator<Item = u32>,
    factors: impl Fn(u32, u32) -> [u32; 2],
) -> [u64; WIDTH] {
    let mut sums = [0; WIDTH];
    for (overlaps, weight) in overlaps.iter().zip(weights) {
        for chain in 0..WIDTH {
            let [x, y] = factors(overlaps[chain], weight);
            sums[chain] += u64::from(x) * u64::from(y);
        }
    }
    sums
}

pub fn pairs_of(items: usize) -> usize {
    items * items.saturating_sub(1) / 2
}
