//! Sequence execution (RFC 8878, section 3.1.1.4) into an output that keeps only each row's low bytes.
//!
//! An offset of whole rows copies low bytes to low bytes and high ones to high ones. Such a match is
//! therefore the same match in the output, and only literals can bring a high byte that does not fit.

use fearless_simd::{prelude::*, u8x16};

use super::SPARE_LITERALS;
use super::sequences::{Sequence, Sequences};

/// The size of the one copy that serves nearly every match.
const BYTES_COPY: usize = 16;
const TIMES_COPY: usize = 128;
/// The room that such a copy needs after the last row.
pub const SPARE_BYTES: usize = TIMES_COPY + size_of::<u32>();

/// For each offset of 1 to 16 rows, the lanes that repeat so many bytes over a vector.
static REPEATS: [[u8; BYTES_COPY]; BYTES_COPY] = {
    let (mut repeats, mut cell) = ([[0; BYTES_COPY]; BYTES_COPY], 0);
    while cell < BYTES_COPY * BYTES_COPY {
        repeats[cell / BYTES_COPY][cell % BYTES_COPY] = (cell % BYTES_COPY % (cell / BYTES_COPY + 1)) as u8;
        cell += 1;
    }
    repeats
};

/// Of each `ROW` bytes the first `KEPT` are stored, and the others must be those of `template`.
pub struct Output<'a, const ROW: usize, const KEPT: usize> {
    kept: &'a mut [u8],
    template: [u8; 8],
    /// How far libzstd would have come.
    position: usize,
}

impl Output<'_, 4, 1> {
    /// Executes a block's sequences, and gives the position after it.
    #[inline(always)]
    pub fn execute_bytes<S: Simd>(
        &mut self,
        simd: S,
        literals: &[u8],
        sequences: &mut Sequences,
    ) -> Option<usize> {
        let (mut own, mut taken, mut position) = (sequences.clone(), 0, self.position);
        let mut kept = &mut *self.kept;
        while let Some(sequence) = own.decode_next() {
            let [count, length, offset] = sequence.sizes();
            let whole_rows = (position | offset | (count + length)).is_multiple_of(4);
            if count <= 1 && length <= 4 * BYTES_COPY && whole_rows && offset <= position {
                let kept = kept.get_mut(..position / 4 + count + BYTES_COPY)?;
                // The copy overwrites a literal that is not due.
                kept[position / 4] = *literals.get(taken)?;
                let rows_between = offset.wrapping_sub(1) / 4;
                let source =
                    kept.get(..(kept.len() - 1).checked_sub(rows_between)?)?.last_chunk::<BYTES_COPY>()?;
                let lanes = u8x16::from_slice(simd, &REPEATS[rows_between.min(BYTES_COPY - 1)]);
                *kept.last_chunk_mut()? = u8x16::from_slice(simd, source).swizzle_dyn(lanes).into();
            } else {
                self.execute_any(position, literals.get(taken..taken + count)?, length, offset)?;
                kept = self.kept;
            }
            (position, taken) = (position + count + length, taken + count);
        }
        *sequences = own;
        self.finish_block(position, literals, taken)
    }
}

impl Output<'_, 8, 4> {
    /// Executes a block's sequences, and gives the position after it.
    #[inline(always)]
    pub fn execute_times(&mut self, literals: &[u8], sequences: &mut Sequences) -> Option<usize> {
        // The last row with its low bytes changed, which is how zstd stores the first node's times.
        let is_patch = |sequence: &Sequence| {
            sequence.offset == 8
                && sequence.literals_length + sequence.match_length == 8
                && sequence.literals_length <= 4
        };
        let (mut own, mut taken, mut position) = (sequences.clone(), 0, self.position);
        let (mut kept, mut next) = (&mut *self.kept, own.decode_next());
        while let Some(sequence) = next {
            let (row, lane) = (position / 8 * 4, position % 8);
            if is_patch(&sequence) && lane == 0 {
                // Keeping the row in a register saves a stall on each.
                let mut time = u32::from_le_bytes(*kept.get(..row)?.last_chunk()?);
                while let Some(patch) = next.filter(is_patch) {
                    let unchanged = (u64::MAX << (8 * patch.literals_length)) as u32;
                    time = time & unchanged
                        | u32::from_le_bytes(*literals.get(taken..)?.first_chunk()?) & !unchanged;
                    *kept.get_mut(position / 2..)?.first_chunk_mut()? = time.to_le_bytes();
                    (position, taken) = (position + 8, taken + patch.literals_length as usize);
                    next = own.decode_next_of_alike();
                }
                continue;
            }
            next = own.decode_next();
            let [count, length, offset] = sequence.sizes();
            let is_short = length <= offset.min(2 * TIMES_COPY - 8);
            if offset.is_multiple_of(8) & (lane + count <= 4) & is_short & (offset <= position) {
                let kept = kept.get_mut(..row + lane + count + TIMES_COPY)?;
                *kept[row + lane..].first_chunk_mut::<4>()? = *literals.get(taken..)?.first_chunk()?;
                let source: [u8; TIMES_COPY] =
                    *kept.get(..kept.len().checked_sub(offset / 2)?)?.last_chunk()?;
                *kept.last_chunk_mut()? = source;
            } else {
                self.execute_any(position, literals.get(taken..taken + count)?, length, offset)?;
                kept = self.kept;
            }
            (position, taken) = (position + count + length, taken + count);
        }
        *sequences = own;
        self.finish_block(position, literals, taken)
    }
}

impl<'a, const ROW: usize, const KEPT: usize> Output<'a, ROW, KEPT> {
    pub fn new(kept: &'a mut [u8], template: i64) -> Self {
        Self { kept, template: template.to_le_bytes(), position: 0 }
    }

    /// How many of the bytes before `position` are kept.
    fn kept_before(position: usize) -> usize {
        position / ROW * KEPT + (position % ROW).min(KEPT)
    }

    fn finish_block(&mut self, position: usize, literals: &[u8], taken: usize) -> Option<usize> {
        let rest = literals.get(taken..literals.len() - SPARE_LITERALS)?;
        self.write_literals(position, rest)?;
        self.position = position + rest.len();
        Some(self.position)
    }

    #[cold]
    fn execute_any(&mut self, position: usize, literals: &[u8], length: usize, offset: usize) -> Option<()> {
        self.write_literals(position, literals)?;
        let (start, end) = (position + literals.len(), position + literals.len() + length);
        (1..=start).contains(&offset).then_some(())?;
        // What repeats every `offset` bytes soon repeats every so many whole rows too.
        let whole_rows = offset * (ROW >> offset.trailing_zeros().min(ROW.ilog2()));
        let aligned = end.min(start + whole_rows - offset);
        (start..aligned).try_for_each(|position| self.write(position, self.read(position - offset)?))?;
        let (mut done, end) = (Self::kept_before(aligned), Self::kept_before(end));
        let (source, kept) = (done.saturating_sub(whole_rows / ROW * KEPT), self.kept.get_mut(..end)?);
        // A match longer than its offset repeats itself, so each pass can take twice as much.
        while done < end {
            let count = (done - source).min(end - done);
            kept.copy_within(source..source + count, done);
            done += count;
        }
        Some(())
    }

    fn write_literals(&mut self, position: usize, literals: &[u8]) -> Option<()> {
        let (head, rest) = literals.split_at(literals.len().min(position.wrapping_neg() % ROW));
        let (rows, tail) = rest.as_chunks::<ROW>();
        let kept =
            self.kept.get_mut(Self::kept_before(position + head.len())..)?.get_mut(..rows.len() * KEPT)?;
        let mut fits = true;
        for (kept, row) in kept.as_chunks_mut::<KEPT>().0.iter_mut().zip(rows) {
            kept.copy_from_slice(&row[..KEPT]);
            fits &= row[KEPT..] == self.template[KEPT..ROW];
        }
        let mut loose = (position..).zip(head).chain((position + literals.len() - tail.len()..).zip(tail));
        loose.try_for_each(|(position, &byte)| self.write(position, byte)).filter(|()| fits)
    }

    fn read(&self, position: usize) -> Option<u8> {
        let is_kept = position % ROW < KEPT;
        if is_kept {
            self.kept.get(Self::kept_before(position)).copied()
        } else {
            Some(self.template[position % ROW])
        }
    }

    fn write(&mut self, position: usize, byte: u8) -> Option<()> {
        // A high byte must lie within the page too, or a damaged length could keep this busy.
        let cell = self.kept.get_mut(Self::kept_before(position))?;
        if position % ROW < KEPT {
            *cell = byte;
        }
        (position % ROW < KEPT || byte == self.template[position % ROW]).then_some(())
    }
}
