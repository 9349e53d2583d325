//! Parquet's hybrid of run-length and bit-packed codes, read without expanding the runs.

use super::{corrupt, take_varint};
use crate::archive::Problem;

/// Consecutive rows that share an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub id: u32,
    pub rows: u32,
}

/// A position in a stream of codes. It borrows nothing, so each call is given the same bytes again.
#[derive(Clone, Debug, Default)]
pub struct Hybrid {
    width: usize,
    /// Where the next run's header is.
    next: usize,
    /// The codes left in the current run.
    left: usize,
    current: Current,
}

#[derive(Clone, Copy, Debug)]
enum Current {
    Repeated(u32),
    Packed { bit: usize },
}

impl Default for Current {
    fn default() -> Self {
        Self::Repeated(0)
    }
}

impl Hybrid {
    /// The start of a stream of codes of `width` bits.
    pub fn new(width: u8) -> Result<Self, Problem> {
        if width > 32 {
            return Err(corrupt("codes wider than 32 bits"));
        }
        Ok(Self { width: width.into(), ..Self::default() })
    }

    /// Replaces `runs` with the next `count` codes, equal neighbours joined.
    pub fn read_runs(&mut self, bytes: &[u8], count: u32, runs: &mut Vec<Run>) -> Result<(), Problem> {
        runs.clear();
        let width = self.width;
        let mut push = |id, rows| match runs.last_mut() {
            Some(last) if last.id == id => last.rows += rows,
            _ => runs.push(Run { id, rows }),
        };
        self.read(bytes, count as usize, |current, rows| match current {
            Current::Repeated(id) => push(id, rows as u32),
            Current::Packed { bit } => unpack(bytes, bit, width, rows).for_each(|id| push(id, 1)),
        })
    }

    /// Replaces `codes` with the next `count` codes.
    pub fn read_each(&mut self, bytes: &[u8], count: usize, codes: &mut Vec<u32>) -> Result<(), Problem> {
        codes.clear();
        let width = self.width;
        self.read(bytes, count, |current, rows| match current {
            Current::Repeated(code) => codes.resize(codes.len() + rows, code),
            Current::Packed { bit } => unpack_into(codes, bytes, bit, width, rows),
        })
    }

    /// Whether the next `count` codes all equal `code`.
    pub fn all_equal(&mut self, bytes: &[u8], count: usize, code: u32) -> Result<bool, Problem> {
        let (width, mut equal) = (self.width, true);
        self.read(bytes, count, |current, rows| match current {
            Current::Repeated(other) => equal &= other == code,
            Current::Packed { bit } => equal &= unpack(bytes, bit, width, rows).all(|other| other == code),
        })?;
        Ok(equal)
    }

    fn read(
        &mut self,
        bytes: &[u8],
        mut count: usize,
        mut visit: impl FnMut(Current, usize),
    ) -> Result<(), Problem> {
        while count > 0 {
            while self.left == 0 {
                self.next_run(bytes).ok_or_else(|| corrupt("fewer codes than rows"))?;
            }
            let rows = count.min(self.left);
            visit(self.current, rows);
            if let Current::Packed { bit } = &mut self.current {
                *bit += rows * self.width;
            }
            self.left -= rows;
            count -= rows;
        }
        Ok(())
    }

    fn next_run(&mut self, bytes: &[u8]) -> Option<()> {
        let mut rest = bytes.get(self.next..)?;
        let header = take_varint(&mut rest)?;
        let length = usize::try_from(u32::try_from(header >> 1).ok()?).ok()?;
        let start = bytes.len() - rest.len();
        if header & 1 == 0 {
            let code = rest.get(..self.width.div_ceil(8))?;
            self.current =
                Current::Repeated(code.iter().rev().fold(0, |code, &byte| code << 8 | u32::from(byte)));
            (self.left, self.next) = (length, start + code.len());
        } else if self.width == 0 {
            (self.current, self.left, self.next) = (Current::Repeated(0), length.checked_mul(8)?, start);
        } else {
            // Some writers leave the padding off the last group of eight.
            let stored = length.checked_mul(self.width)?.min(rest.len());
            self.current = Current::Packed { bit: start * 8 };
            (self.left, self.next) = (stored * 8 / self.width, start + stored);
        }
        Some(())
    }
}

/// Appends what [`unpack`] gives, eight codes at a time where that is quicker.
fn unpack_into(codes: &mut Vec<u32>, bytes: &[u8], first: usize, width: usize, count: usize) {
    let head = (0..count).take_while(|index| !(first + index * width).is_multiple_of(8)).count();
    codes.extend(unpack(bytes, first, width, head));
    let (rest, groups) = (&bytes[(first + head * width) / 8..], (count - head) / 8);
    macro_rules! by_width {
        ($($width:literal)*) => {
            match width {
                $($width => unpack_groups::<$width>(codes, rest, groups),)*
                _ => 0,
            }
        };
    }
    let done = head + 8 * by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18);
    codes.extend(unpack(bytes, first + done * width, width, count - done));
}

/// Appends up to `most` groups of eight codes, and says how many. A known width makes every shift a constant.
fn unpack_groups<const WIDTH: usize>(codes: &mut Vec<u32>, bytes: &[u8], most: usize) -> usize {
    let windows = bytes.windows(WIDTH + size_of::<u32>()).step_by(WIDTH).take(most);
    let (filled, groups) = (codes.len(), windows.len());
    codes.resize(filled + 8 * groups, 0);
    for (group, window) in codes[filled..].as_chunks_mut::<8>().0.iter_mut().zip(windows) {
        for (index, code) in group.iter_mut().enumerate() {
            let word = window[index * WIDTH / 8..].first_chunk().copied().map_or(0, u32::from_le_bytes);
            *code = word >> (index * WIDTH % 8) & ((1 << WIDTH) - 1);
        }
    }
    groups
}

/// `count` codes from bit `first` on, which the caller knows to lie within `bytes`.
fn unpack(bytes: &[u8], first: usize, width: usize, count: usize) -> impl Iterator<Item = u32> {
    let mask = (1_u64 << width) - 1;
    (0..count).map(move |index| {
        let bit = first + index * width;
        let rest = &bytes[bit / 8..];
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        (word >> (bit % 8) & mask) as u32
    })
}
