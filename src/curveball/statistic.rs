//! The statistics. All are functions of the overlaps O_ab, the number of rows with items a and b.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::chains::{Chains, Watch};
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

    /// The terms of column `a` in the statistic's numerator. Integers make ties exact.
    fn terms(self, margins: &Margins, a: usize, overlaps: &[u32]) -> u128 {
        let product = |x: u32, y: u32| u128::from(u64::from(x) * u64::from(y));
        match self {
            Self::MeanGap => {
                let gaps = margins.items[a + 1..].iter().map(|b| b.abs_diff(margins.items[a]));
                overlaps.iter().zip(gaps).map(|(&both, gap)| u128::from(both) * u128::from(gap)).sum()
            }
            Self::S2 => overlaps.iter().map(|&both| product(both, both)).sum(),
            Self::CScore => {
                let (sum_a, later) = (margins.column_sums[a], &margins.column_sums[a + 1..]);
                overlaps.iter().zip(later).map(|(both, sum_b)| product(sum_a - both, sum_b - both)).sum()
            }
            Self::Pair => 0,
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

pub fn pairs_of(items: usize) -> usize {
    items * items.saturating_sub(1) / 2
}

/// What to record of each matrix.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Recording {
    /// A statistic of the whole matrix.
    pub overall: Option<Statistic>,
    /// The bytes that hold any overlap, if all the overlaps are wanted.
    pub overlap_bytes: Option<usize>,
}

/// The recorded statistics of consecutive matrices.
#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    /// The numerator of the overall statistic, for each matrix.
    pub numerators: Vec<f64>,
    /// The overlaps of each matrix in turn, little-endian. They are most of a test's memory.
    pub overlaps: Vec<u8>,
}

impl Recording {
    /// Appends the statistics of the first `count` chains to `records`.
    pub fn record(
        self,
        margins: &Margins,
        chains: &mut dyn Chains,
        count: usize,
        records: &mut Records,
        watch: &mut Watch,
    ) -> Result<()> {
        let mut numerators = vec![0; count];
        let mut visit = |chain: usize, a: usize, overlaps: &[u32]| {
            let Some(numerator) = numerators.get_mut(chain) else { return };
            *numerator += self.overall.map_or(0, |statistic| statistic.terms(margins, a, overlaps));
            let bytes = &mut records.overlaps;
            match self.overlap_bytes {
                None => {}
                Some(1) => bytes.extend(overlaps.iter().map(|&both| both as u8)),
                Some(2) => bytes.extend(overlaps.iter().flat_map(|&both| (both as u16).to_le_bytes())),
                Some(_) => bytes.extend(overlaps.iter().flat_map(|both| both.to_le_bytes())),
            }
        };
        chains.measure(&mut visit, watch)?;
        records.numerators.extend(numerators.into_iter().map(|numerator| numerator as f64));
        Ok(())
    }

    /// Shows the overlaps of each recorded matrix to `visit`.
    pub fn replay(self, records: &Records, mut visit: impl FnMut(&[u32])) {
        let size = records.overlaps.len() / records.numerators.len().max(1);
        let mut overlaps = Vec::new();
        for bytes in records.overlaps.chunks_exact(size.max(1)) {
            overlaps.clear();
            match self.overlap_bytes {
                Some(1) => overlaps.extend(bytes.iter().map(|&byte| u32::from(byte))),
                Some(2) => {
                    overlaps.extend(bytes.as_chunks().0.iter().map(|&b| u32::from(u16::from_le_bytes(b))))
                }
                _ => overlaps.extend(bytes.as_chunks().0.iter().map(|&b| u32::from_le_bytes(b))),
            }
            visit(&overlaps);
        }
    }
}
