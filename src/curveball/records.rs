//! What is kept of each draw.
//!
//! The overlaps of all pairs are most of a test's memory. An overlap is at most the count of the pair's rarer
//! item, so it needs few bits, and consecutive pairs share a 32-bit word.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::chains::{Chains, Watch};
use super::deal::LANES;
use super::matrix::Margins;
use super::statistic::Statistic;
use crate::simd::InstructionSet;

/// Where a pair's overlap lies among the words of a matrix.
#[derive(Clone, Copy, Default)]
pub struct Field {
    word: u32,
    shift: u8,
    bits: u8,
}

impl Field {
    /// The field of each pair.
    fn all(margins: &Margins) -> impl Iterator<Item = Self> {
        margins.pairs().scan(Self::default(), |field, [a, b]| {
            *field = field.next(margins.column_sums[a], margins.column_sums[b]);
            Some(*field)
        })
    }

    /// The field after this one, for items with these counts.
    #[inline(always)]
    fn next(self, sum_a: u32, sum_b: u32) -> Self {
        let (shift, bits) = (self.shift + self.bits, (sum_a.min(sum_b) | 1).ilog2() as u8 + 1);
        let fits = shift + bits <= 32;
        Self { word: self.word + u32::from(!fits), shift: if fits { shift } else { 0 }, bits }
    }

    /// Where its words are in a block of `matrices`.
    #[inline(always)]
    fn span(self, matrices: usize) -> Range<usize> {
        self.word as usize * matrices..(self.word as usize + 1) * matrices
    }

    #[inline(always)]
    fn read(self, word: u32) -> u32 {
        word >> self.shift & u32::MAX >> (32 - self.bits)
    }
}

/// What to record of each matrix.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Recording {
    /// A statistic of the whole matrix.
    pub overall: Option<Statistic>,
    /// The words that hold its overlaps, or 0 if they are not wanted.
    pub words: usize,
}

/// The recorded statistics of consecutive matrices.
#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    /// The numerator of the overall statistic, for each matrix.
    pub numerators: Vec<f64>,
    /// By block of matrices, then by word, then by matrix.
    #[serde(serialize_with = "write_words", deserialize_with = "read_words")]
    pub overlaps: Vec<u32>,
}

// By itself serde would encode the words one by one.
fn write_words<S: Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).as_flattened())
}

fn read_words<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    Ok(<&[u8]>::deserialize(deserializer)?
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect())
}

/// The records of matrices that were drawn side by side.
pub struct Block<'a> {
    pub numerators: &'a [f64],
    overlaps: &'a [u32],
}

impl Block<'_> {
    /// One pair's overlap in each of the matrices.
    #[inline(always)]
    pub fn overlaps(&self, field: Field) -> impl Iterator<Item = u32> {
        self.overlaps[field.span(self.numerators.len())].iter().map(move |&word| field.read(word))
    }

    pub fn overlap(&self, field: Field, matrix: usize) -> u32 {
        field.read(self.overlaps[field.span(self.numerators.len())][matrix])
    }
}

impl Recording {
    pub fn with_overlaps(self, margins: &Margins) -> Self {
        Self { words: Field::all(margins).last().map_or(0, |field| field.word as usize + 1), ..self }
    }

    /// The field of each pair, if overlaps are recorded.
    pub fn fields(self, margins: &Margins) -> Vec<Field> {
        Field::all(margins).take_while(|_| self.words > 0).collect()
    }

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
        let (width, start) = (chains.width(), records.overlaps.len());
        records.overlaps.resize(start + self.words * wanted.len(), 0);
        let (block, mut numerators, mut last) =
            (&mut records.overlaps[start..], vec![0; width], Field::default());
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
                    if self.words > 0 {
                        last = pack(block, last, &margins.column_sums[a..], overlaps, width, wanted.clone());
                    }
                },
            );
        };
        chains.measure(&mut visit, watch)?;
        records.numerators.extend(numerators[wanted].iter().map(|&numerator| numerator as f64));
        Ok(())
    }

    /// The blocks of records that were made `width` at a time. Only the last may have fewer.
    pub fn blocks(self, records: &Records, width: usize) -> impl Iterator<Item = Block<'_>> {
        records.numerators.chunks(width).enumerate().map(move |(index, numerators)| Block {
            numerators,
            overlaps: &records.overlaps[index * width * self.words..][..numerators.len() * self.words],
        })
    }
}

/// Writes the overlaps of the first column of `sums` with each later one, after `field`. Returns the last field.
#[inline(always)]
fn pack(
    block: &mut [u32],
    mut field: Field,
    sums: &[u32],
    overlaps: &[u32],
    width: usize,
    wanted: Range<usize>,
) -> Field {
    for (drawn, &sum) in overlaps.chunks_exact(width).zip(&sums[1..]) {
        field = field.next(sums[0], sum);
        for (word, overlap) in block[field.span(wanted.len())].iter_mut().zip(&drawn[wanted.clone()]) {
            *word |= overlap << field.shift;
        }
    }
    field
}
