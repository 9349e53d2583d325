//! The statistics. All are functions of the overlaps O_ab, the number of rows with items a and b.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::chains::{Chains, Watch};
use super::deal::LANES;
use super::matrix::Margins;
use crate::simd::InstructionSet;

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
    fn add_terms<const WIDTH: usize>(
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

/// What to record of each matrix.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Recording {
    /// A statistic of the whole matrix.
    pub overall: Option<Statistic>,
    /// The bytes that hold any overlap, or 0 if the overlaps are not wanted.
    pub overlap_bytes: usize,
}

/// The recorded statistics of consecutive matrices.
#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    /// The numerator of the overall statistic, for each matrix.
    pub numerators: Vec<f64>,
    /// For each block of matrices, each pair and each matrix, the overlap. They are most of a test's memory.
    #[serde(serialize_with = "write_bytes", deserialize_with = "read_bytes")]
    pub overlaps: Vec<u8>,
}

// By itself serde would copy a `Vec<u8>` byte by byte.
fn write_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

fn read_bytes<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(Vec::from)
}

/// The records of matrices that were drawn side by side.
pub struct Block<'a> {
    pub numerators: &'a [f64],
    pub overlaps: &'a [u8],
    pub overlap_bytes: usize,
}

impl Block<'_> {
    /// The overlap of each pair in one of the matrices.
    pub fn overlaps_of(&self, matrix: usize) -> impl Iterator<Item = u32> {
        let cells = self.overlaps.chunks(self.overlap_bytes.max(1)).skip(matrix);
        cells
            .step_by(self.numerators.len())
            .map(|bytes| bytes.iter().rfold(0, |high, &low| high << 8 | u32::from(low)))
    }
}

/// A recorded overlap, which is little-endian.
#[inline(always)]
pub fn overlap<const BYTES: usize>(bytes: &[u8; BYTES]) -> u32 {
    match bytes[..] {
        [byte] => byte.into(),
        [low, high] => u16::from_le_bytes([low, high]).into(),
        _ => u32::from_le_bytes(std::array::from_fn(|index| bytes[index])),
    }
}

#[inline(always)]
fn append<const BYTES: usize>(bytes: &mut Vec<u8>, overlaps: &[u32]) {
    let start = bytes.len();
    bytes.resize(start + BYTES * overlaps.len(), 0);
    for (cell, overlap) in bytes[start..].as_chunks_mut::<BYTES>().0.iter_mut().zip(overlaps) {
        *cell = match BYTES {
            2 => std::array::from_fn(|index| (*overlap as u16).to_le_bytes()[index]),
            _ => std::array::from_fn(|index| overlap.to_le_bytes()[index]),
        };
    }
}

impl Recording {
    /// Appends to `records` a block with the statistics of the `wanted` chains.
    pub fn record(
        self,
        margins: &Margins,
        chains: &mut dyn Chains,
        wanted: Range<usize>,
        records: &mut Records,
        isa: InstructionSet,
        watch: &mut Watch,
    ) -> Result<()> {
        let width = chains.width();
        let mut numerators = vec![0; width];
        let mut visit = |a: usize, overlaps: &[u32]| {
            isa.run(
                #[inline(always)]
                || {
                    match (self.overall, width) {
                        (None, _) => {}
                        (Some(overall), 1) => overall.add_terms::<1>(margins, a, overlaps, &mut numerators),
                        (Some(overall), _) => {
                            overall.add_terms::<LANES>(margins, a, overlaps, &mut numerators)
                        }
                    }
                    if wanted.len() == width {
                        self.append(&mut records.overlaps, overlaps);
                    } else {
                        for pair in overlaps.chunks(width) {
                            self.append(&mut records.overlaps, &pair[wanted.clone()]);
                        }
                    }
                },
            );
        };
        chains.measure(&mut visit, watch)?;
        records.numerators.extend(numerators[wanted].iter().map(|&numerator| numerator as f64));
        Ok(())
    }

    #[inline(always)]
    fn append(self, bytes: &mut Vec<u8>, overlaps: &[u32]) {
        match self.overlap_bytes {
            0 => {}
            1 => append::<1>(bytes, overlaps),
            2 => append::<2>(bytes, overlaps),
            _ => append::<4>(bytes, overlaps),
        }
    }

    /// The blocks of records that were made `width` at a time. Only the last may have fewer.
    pub fn blocks(self, records: &Records, width: usize) -> impl Iterator<Item = Block<'_>> {
        let per_matrix = records.overlaps.len() / records.numerators.len().max(1);
        records.numerators.chunks(width).enumerate().map(move |(index, numerators)| Block {
            numerators,
            overlaps: &records.overlaps[index * width * per_matrix..][..numerators.len() * per_matrix],
            overlap_bytes: self.overlap_bytes,
        })
    }
}
