//! A page of timestamps as evenly spaced stretches, found without decompressing it.
//!
//! Every node samples at the same times, so zstd stores a page as one node's times and long copies
//! of them. A copy of whole rows that lie in strides is those strides again, whatever its length.
//! Only the bytes that no long copy covers are ever written out.

use std::ops::Range;

use zstd::bulk::Decompressor;

use super::recipe::{BLOCK_BYTES, Recipe, SLACK, Sequence, Sequences};
use crate::archive::Stride;

const ROW_BYTES: usize = size_of::<i64>();
/// A page that zstd shrank less than this, or with more sequences, has too few long copies to gain.
const LEAST_SHRINKAGE: usize = 16;
const ROWS_PER_SEQUENCE: usize = 2;
/// A shorter copy is quicker byte by byte.
const LONG_COPY_BYTES: usize = 32 * ROW_BYTES;
/// The most bytes held before they become strides, so that irregular times show early.
const TAIL_BYTES: usize = 64 << 10;
/// Times with more strides than this allows are quicker row by row.
const SPARE_STRIDES: usize = 64;
const ROWS_PER_STRIDE: usize = 32;

/// Reads one page after another, keeping its buffers.
#[derive(Default)]
pub struct StrideReader {
    recipe: Recipe,
    page: Page,
    sequences: Vec<Sequence>,
}

impl StrideReader {
    /// Reads a zstd frame of `rows` plain 64-bit values. If this fails, it is for libzstd to read.
    pub fn read(&mut self, stored: &[u8], rows: usize, zstd: &mut Decompressor) -> bool {
        let size = rows * ROW_BYTES;
        if stored.len() > size / LEAST_SHRINKAGE {
            return false;
        }
        self.page.clear();
        let mut sequences_allowed = rows / ROWS_PER_SEQUENCE;
        let followed = self.recipe.follow(stored, size, zstd, |literals, sequences| {
            sequences_allowed = sequences_allowed.checked_sub(sequences.left())?;
            collect(sequences, &mut self.sequences);
            self.page.follow_block(literals, &self.sequences)
        });
        followed && self.page.seal().is_some()
    }

    /// Replaces `strides` with those of some rows of the page just read.
    pub fn slice(&self, mut rows: Range<usize>, strides: &mut Vec<Stride>) {
        strides.clear();
        while !rows.is_empty() {
            let stride = self.page.first_stride(rows.clone());
            rows.start += stride.rows;
            strides.push(stride);
        }
    }
}

#[inline(never)]
fn collect(sequences: &mut Sequences, list: &mut Vec<Sequence>) {
    let mut own = sequences.clone();
    list.resize(own.left(), Sequence::default());
    for sequence in list {
        *sequence = own.take_next_of_alike().unwrap_or_default();
    }
    *sequences = own;
}

/// A page so far: rows in strides, and after them a tail of bytes.
#[derive(Default)]
struct Page {
    /// Each with the row at which it starts.
    strides: Vec<(usize, Stride)>,
    rows: usize,
    tail: Vec<u8>,
}

impl Page {
    fn clear(&mut self) {
        self.strides.clear();
        self.tail.clear();
        self.rows = 0;
    }

    fn bytes(&self) -> usize {
        self.rows * ROW_BYTES + self.tail.len()
    }

    fn follow_block(&mut self, mut literals: &[u8], mut sequences: &[Sequence]) -> Option<usize> {
        // Checked first, so that a damaged block costs no more than a sound one.
        let taken: usize = sequences.iter().map(|sequence| sequence.literals as usize).sum();
        let copied: usize = sequences.iter().map(|sequence| sequence.length as usize).sum();
        let untaken = literals.len().checked_sub(taken + SLACK).filter(|_| copied <= BLOCK_BYTES)?;
        while let Some(&Sequence { literals: count, distance, length }) = sequences.split_off_first() {
            self.tail.extend(literals.split_off(..count as usize)?);
            self.copy(distance as usize, length as usize)?;
            self.patch_rows(&mut sequences, &mut literals);
            if self.tail.len() > TAIL_BYTES {
                self.seal()?;
            }
        }
        self.tail.extend(&literals[..untaken]);
        Some(self.bytes())
    }

    /// Takes the sequences that repeat the last eight bytes with the lowest few changed, which is how
    /// zstd stores the first node's times. Keeping those bytes in a register saves a stall a row.
    #[inline(never)]
    fn patch_rows(&mut self, sequences: &mut &[Sequence], literals: &mut &[u8]) {
        let Some(mut word) = self.tail.last_chunk().copied().map(u64::from_le_bytes) else { return };
        let is_patch =
            |sequence: &&Sequence| (sequence.distance, sequence.literals + sequence.length) == (8, 8);
        let count = sequences.iter().take(TAIL_BYTES / ROW_BYTES).take_while(is_patch).count();
        let (start, mut rest) = (self.tail.len(), *literals);
        self.tail.resize(start + count * ROW_BYTES, 0);
        for (row, patch) in self.tail[start..].as_chunks_mut().0.iter_mut().zip(*sequences) {
            let kept = u64::MAX << (8 * patch.literals);
            word = word & kept | rest.first_chunk().copied().map_or(0, u64::from_le_bytes) & !kept;
            (*row, rest) = (word.to_le_bytes(), &rest[patch.literals as usize..]);
        }
        (*sequences, *literals) = (&sequences[count..], rest);
    }

    fn copy(&mut self, distance: usize, length: usize) -> Option<()> {
        if distance == 0 {
            return None;
        } else if length < LONG_COPY_BYTES || !distance.is_multiple_of(ROW_BYTES) {
            return self.copy_bytes(distance, length);
        }
        let head = self.tail.len().wrapping_neg() % ROW_BYTES;
        self.copy_bytes(distance, head)?;
        self.seal()?;
        let start = self.rows.checked_sub(distance / ROW_BYTES)?;
        // The source may run on into the rows that this very copy adds.
        let mut source = start..start + (length - head) / ROW_BYTES;
        while !source.is_empty() {
            let stride = self.first_stride(source.clone());
            source.start += stride.rows;
            self.push(stride)?;
        }
        self.copy_bytes(distance, (length - head) % ROW_BYTES)
    }

    fn copy_bytes(&mut self, distance: usize, length: usize) -> Option<()> {
        let (sealed, end) = (self.rows * ROW_BYTES, self.tail.len() + length);
        let mut source = self.bytes().checked_sub(distance)?;
        while source < sealed && self.tail.len() < end {
            let stride = self.first_stride(source / ROW_BYTES..self.rows);
            for time in stride.times().take((end - self.tail.len()).div_ceil(ROW_BYTES) + 1) {
                let skipped = source % ROW_BYTES;
                let taken = (ROW_BYTES - skipped).min(end - self.tail.len());
                self.tail.extend(&time.to_le_bytes()[skipped..][..taken]);
                source += taken;
            }
        }
        // A copy longer than its distance repeats itself, so each pass can take twice as much.
        while self.tail.len() < end {
            let (start, wanted) = (source - sealed, end - self.tail.len());
            self.tail.extend_from_within(start..self.tail.len().min(start + wanted));
        }
        Some(())
    }

    /// Moves the tail's whole rows into the strides.
    fn seal(&mut self) -> Option<()> {
        let mut tail = std::mem::take(&mut self.tail);
        let mut words = tail.as_chunks::<ROW_BYTES>().0;
        while let [first, rest @ ..] = words {
            let mut stride = Stride::single(i64::from_le_bytes(*first));
            let step = rest.first().and_then(|&next| i64::from_le_bytes(next).checked_sub(stride.first));
            if let Some(step @ 1..) = step {
                let keeps_step = |&pair: &&[[u8; ROW_BYTES]]| {
                    i64::from_le_bytes(pair[1]).checked_sub(i64::from_le_bytes(pair[0])) == Some(step)
                };
                (stride.step, stride.rows) = (step, 1 + words.windows(2).take_while(keeps_step).count());
            }
            words = &words[stride.rows..];
            self.push(stride)?;
        }
        tail.drain(..tail.len() / ROW_BYTES * ROW_BYTES);
        self.tail = tail;
        Some(())
    }

    /// Fails once there are too many strides.
    fn push(&mut self, stride: Stride) -> Option<()> {
        if let Some((_, last)) = self.strides.last_mut()
            && let Some(joined) = last.joined(stride)
        {
            *last = joined;
        } else {
            self.strides.push((self.rows, stride));
        }
        self.rows += stride.rows;
        (self.strides.len() <= SPARE_STRIDES + self.rows / ROWS_PER_STRIDE).then_some(())
    }

    /// As many of `rows` as lie in one stride with the first of them.
    fn first_stride(&self, rows: Range<usize>) -> Stride {
        let index = self.strides.partition_point(|&(start, _)| start <= rows.start) - 1;
        let (start, stride) = self.strides[index];
        stride.slice(rows.start - start..stride.rows.min(rows.end - start))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::archive::testing;

    /// The strides of `times`, asked for in pieces, if the page suits.
    fn read(times: &[i64], level: i32, piece: usize) -> Option<Vec<Stride>> {
        let bytes: Vec<u8> = times.iter().flat_map(|time| time.to_le_bytes()).collect();
        let (stored, mut reader) = (zstd::bulk::compress(&bytes, level).unwrap(), StrideReader::default());
        reader.read(&stored, times.len(), &mut Decompressor::default()).then(|| {
            let pieces = (0..times.len()).step_by(piece).flat_map(|start| {
                let mut strides = Vec::new();
                reader.slice(start..times.len().min(start + piece), &mut strides);
                strides
            });
            pieces.collect()
        })
    }

    proptest! {
        #![proptest_config(testing::config(150))]

        #[test]
        fn a_fleets_times_come_back_as_ascending_strides(
            first in select(vec![1_660_082_400_000, -7_000_000, i64::MAX - 9_000_000, i64::MIN]),
            step in select(vec![1, 256, 20_000, 20_000_000_000, 1 << 53]),
            runs in prop::collection::vec((0_i64..400, 400_i64..1000, 0_i64..1000, 0_i64..3), 60..90),
            level in select(vec![-1, 1, 3, 9, 16]),
            piece in select(vec![1, 777, 1 << 20]),
        ) {
            let slots = runs.into_iter().flat_map(|(start, end, gap, length)| {
                (start..end).filter(move |slot| !(gap..gap + length).contains(slot))
            });
            let times: Vec<i64> = slots.map(|slot| first.wrapping_add(slot * step)).collect();
            let strides = read(&times, level, piece);
            prop_assert!(strides.is_some() || level < 9, "the archive's level must take the short cut");
            if let Some(strides) = strides {
                prop_assert!(strides.iter().all(|stride| stride.times().is_sorted_by(|a, b| a < b)));
                prop_assert!(strides.iter().flat_map(|stride| stride.times()).eq(times));
            }
        }
    }

    #[test]
    fn a_run_is_one_stride_however_zstd_cut_it() {
        let day = Stride { first: 1_660_082_400_000, step: 20_000, rows: 4320 };
        let times: Vec<i64> = (0..60).flat_map(|_| day.times()).collect();
        assert_eq!(read(&times, 9, times.len()), Some(vec![day; 60]));
    }

    #[test]
    fn times_that_stand_still_or_jitter_are_left_to_libzstd() {
        assert_eq!(read(&Vec::from_iter((0..100_000).map(|row| row / 200 * 20_000)), 9, 1), None);
        let jittery = (0..100_000).map(|row| row % 4000).map(|slot| slot * 20_000 + slot * slot % 3 * 1000);
        assert_eq!(read(&Vec::from_iter(jittery), 9, 1), None);
    }
}
