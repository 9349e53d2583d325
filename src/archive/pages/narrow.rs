//! A page of 32-bit integers from 0 to 255, decompressed straight to a byte each.
//!
//! zstd stores whole degrees as copies of a few values, each of a length and a distance that cannot be
//! foreseen. libzstd branches on both. At a byte a value, nearly every copy is one vector instead.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x16};
use zstd::bulk::Decompressor;

use super::recipe::{Recipe, SLACK, Sequence, Sequences};
use crate::simd::InstructionSet;

const ROW_BYTES: usize = size_of::<i32>();
const VECTOR: usize = 16;

/// For each distance from 1, the lanes that repeat so many values over a vector.
static REPEATS: [[u8; VECTOR]; VECTOR] = {
    let (mut repeats, mut cell) = ([[0; VECTOR]; VECTOR], 0);
    while cell < VECTOR * VECTOR {
        repeats[cell / VECTOR][cell % VECTOR] = (cell % VECTOR % (cell / VECTOR + 1)) as u8;
        cell += 1;
    }
    repeats
};

/// Reads one page after another, keeping its buffers.
pub struct NarrowReader {
    level: Level,
    recipe: Recipe,
    /// With room after the page's rows for a vector.
    values: Vec<u8>,
}

impl NarrowReader {
    /// `None` without AVX2: SSE2 has no byte shuffle, so libzstd is quicker.
    pub fn new(isa: InstructionSet) -> Option<Self> {
        Some(Self { level: isa.avx2_level()?, recipe: Recipe::default(), values: Vec::new() })
    }

    /// Reads a zstd frame of `rows` plain 32-bit values. If this fails, it is for libzstd to read.
    pub fn read(&mut self, stored: &[u8], rows: usize, zstd: &mut Decompressor) -> bool {
        self.values.resize(self.values.len().max(rows + VECTOR), 0);
        let mut page = Page { values: &mut self.values, bytes: 0 };
        self.recipe.follow(
            stored,
            rows * ROW_BYTES,
            zstd,
            |literals, sequences| dispatch!(self.level, simd => page.follow_block(simd, literals, sequences)),
        )
    }

    /// The values of the page just read, and more that mean nothing.
    pub fn values(&self) -> &[u8] {
        &self.values
    }
}

/// A page so far. Only the lowest byte of each value is kept, and the others must be 0.
struct Page<'a> {
    values: &'a mut [u8],
    /// How far libzstd would have come.
    bytes: usize,
}

impl Page<'_> {
    #[inline(always)]
    fn follow_block<S: Simd>(
        &mut self,
        simd: S,
        literals: &[u8],
        sequences: &mut Sequences,
    ) -> Option<usize> {
        let (mut own, mut taken) = (sequences.clone(), 0);
        let (values, mut bytes) = (&mut *self.values, self.bytes);
        while let Some(Sequence { literals: count, distance, length }) = own.take_next() {
            let (count, distance, length) = (count as usize, distance as usize, length as usize);
            let whole_rows = (bytes | distance | (count + length)).is_multiple_of(ROW_BYTES);
            if count <= 1 && length <= VECTOR * ROW_BYTES && whole_rows && distance <= bytes {
                let row = bytes / ROW_BYTES;
                let values = values.get_mut(..row + count + VECTOR)?;
                // The copy overwrites a literal that is not due.
                values[row] = *literals.get(taken)?;
                copy_last_vector(simd, values, distance)?;
            } else {
                follow_any(values, bytes, literals.get(taken..taken + count)?, distance, length)?;
            }
            (bytes, taken) = (bytes + count + length, taken + count);
        }
        let rest = literals.get(taken..literals.len() - SLACK)?;
        write_literals(values, bytes, rest)?;
        (self.bytes, *sequences) = (bytes + rest.len(), own);
        Some(self.bytes)
    }
}

/// Fills the last vector of `values` with a copy from `distance` bytes of whole rows before it.
#[inline(always)]
fn copy_last_vector<S: Simd>(simd: S, values: &mut [u8], distance: usize) -> Option<()> {
    let rows_between = distance.wrapping_sub(1) / ROW_BYTES;
    let source = values.get(..(values.len() - 1).checked_sub(rows_between)?)?.last_chunk::<VECTOR>()?;
    let lanes = u8x16::from_slice(simd, &REPEATS[rows_between.min(VECTOR - 1)]);
    *values.last_chunk_mut()? = u8x16::from_slice(simd, source).swizzle_dyn(lanes).into();
    Some(())
}

/// The rows whose lowest bytes are among `length` bytes from `start`.
fn rows_of(start: usize, length: usize) -> Range<usize> {
    start.div_ceil(ROW_BYTES)..(start + length).div_ceil(ROW_BYTES)
}

#[cold]
fn follow_any(values: &mut [u8], at: usize, literals: &[u8], distance: usize, length: usize) -> Option<()> {
    write_literals(values, at, literals)?;
    let at = at + literals.len();
    let (source, target) =
        (rows_of(at.checked_sub(distance).filter(|_| distance > 0)?, length), rows_of(at, length));
    let values = values.get_mut(..target.end)?;
    if !distance.is_multiple_of(ROW_BYTES) {
        // Lowest bytes and higher ones change places, so all must be 0.
        values[target].fill(0);
        return values[source].iter().all(|&value| value == 0).then_some(());
    }
    // A copy longer than its distance repeats itself, so each pass can take twice as much.
    let mut done = target.start;
    while done < target.end {
        let rows = (done - source.start).min(target.end - done);
        values.copy_within(source.start..source.start + rows, done);
        done += rows;
    }
    Some(())
}

fn write_literals(values: &mut [u8], at: usize, literals: &[u8]) -> Option<()> {
    let values = values.get_mut(rows_of(at, literals.len()))?;
    let (head, rows) = literals.split_at(literals.len().min(at.wrapping_neg() % ROW_BYTES));
    let (whole, tail) = rows.as_chunks::<ROW_BYTES>();
    let mut higher = 0;
    for (value, &row) in values.iter_mut().zip(whole) {
        let row = u32::from_le_bytes(row);
        (*value, higher) = (row as u8, higher | row >> 8);
    }
    let mut tail = tail.iter();
    if let Some(&lowest) = tail.next() {
        values[whole.len()] = lowest;
    }
    (higher == 0 && head.iter().chain(tail).all(|&byte| byte == 0)).then_some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::archive::testing;

    fn compress(values: &[i32], level: i32) -> Vec<u8> {
        zstd::bulk::compress(&Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())), level)
            .unwrap()
    }

    /// On the portable path too, which a processor without AVX2 would otherwise leave untested.
    fn read(stored: &[u8], rows: usize) -> Option<Vec<i32>> {
        let level = InstructionSet::best().avx2_level().unwrap_or(Level::baseline());
        let mut reader = NarrowReader { level, recipe: Recipe::default(), values: vec![0xee; 99] };
        let suits = reader.read(stored, rows, &mut Decompressor::default());
        suits.then(|| reader.values()[..rows].iter().map(|&value| value.into()).collect())
    }

    /// Stretches that stand still, wander or jump, at 0 too. Some outlast a block.
    fn readings() -> impl Strategy<Value = Vec<i32>> {
        let length = select(vec![1, 7, 300, 5000, 40_000]);
        let stretch =
            (any::<u64>(), select(vec![0, 1, 40, 250]), select(vec![1, 2, 6, 256]), 1..40_u64, length);
        prop::collection::vec(stretch, 1..5).prop_map(|stretches| {
            let mut values = vec![40; 50];
            for (mut state, least, kinds, longest, length) in stretches {
                let end = values.len() + length;
                while values.len() < end {
                    let value = (least + testing::below(&mut state, kinds)) % 256;
                    values.extend(vec![value as i32; 1 + testing::below(&mut state, longest)]);
                }
            }
            values
        })
    }

    proptest! {
        #![proptest_config(testing::config(300))]

        #[test]
        fn bytes_come_back_at_any_level(values in readings(), level in select(vec![-5, 1, 3, 9, 16])) {
            let stored = compress(&values, level);
            prop_assert!(read(&stored, values.len() + 1).or(read(&stored, values.len() - 1)).is_none());
            prop_assert!(read(&stored, values.len()) == Some(values));
        }

        #[test]
        fn one_wider_value_leaves_the_page_to_libzstd(
            mut values in readings(),
            at: prop::sample::Index,
            wide in select(vec![-1, 256, 40 << 8, 40 << 16, 40 << 24, 40 | 40 << 16]),
            level in select(vec![1, 9, 16]),
        ) {
            *at.get_mut(&mut values) = wide;
            prop_assert!(read(&compress(&values, level), values.len()).is_none());
        }
    }

    #[test]
    fn a_copy_may_not_start_in_the_higher_bytes_of_a_row_before_the_first() {
        // Eight rows in one block: so many literals, and then a copy from four bytes back.
        let frame = |literals: &[u8]| {
            let count = literals.len() as u8;
            let header = [0x28, 0xb5, 0x2f, 0xfd, 0x20, 32, (7 + count) << 3 | 5, 0, 0, count << 3];
            [&header, literals, &[1, 0x54, count, 2, 29 - count, 0b111]].concat()
        };
        assert_eq!(read(&frame(&[40, 0, 0, 0, 41]), 8), Some(vec![40, 41, 41, 41, 41, 41, 41, 41]));
        assert!(zstd::bulk::decompress(&frame(&[40]), 32).is_err());
        assert_eq!(read(&frame(&[40]), 8), None);
    }

    #[test]
    fn no_damage_is_read_that_libzstd_would_refuse_or_read_otherwise() {
        let mut state = 1;
        let values =
            Vec::from_iter((0..2000).map(|row| (row / 300 * 7 * (1 + testing::below(&mut state, 3))) as i32));
        testing::assert_no_damage_is_misread(&compress(&values, 9), |stored| {
            Some(read(stored, values.len())?.into_iter().flat_map(i32::to_le_bytes).collect())
        });
    }
}
