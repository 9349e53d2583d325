//! The sequences section of a block.

use std::sync::LazyLock;

use super::Sequence;
use super::table::{Alphabet, LENGTHS, LITERALS, OFFSETS, State, Table};

/// In the order in which a block describes their tables.
const ALPHABETS: [&Alphabet; 3] = [&LITERALS, &OFFSETS, &LENGTHS];
static DEFAULT_TABLES: LazyLock<[Table; 3]> = LazyLock::new(|| ALPHABETS.map(Table::default_of));
const FIRST_DISTANCES: [u32; 3] = [1, 4, 8];

#[derive(Clone, Copy)]
enum InForce {
    Default,
    Own,
}

/// What a frame's blocks hand on to each other.
pub struct SequenceReader {
    own_tables: [Table; 3],
    in_force: [Option<InForce>; 3],
    /// The last three, which a sequence can name in few bits.
    distances: [u32; 3],
}

impl Default for SequenceReader {
    fn default() -> Self {
        Self { own_tables: DEFAULT_TABLES.clone(), in_force: [None; 3], distances: FIRST_DISTANCES }
    }
}

impl SequenceReader {
    pub fn start_frame(&mut self) {
        (self.in_force, self.distances) = ([None; 3], FIRST_DISTANCES);
    }

    /// Appends the section's sequences, if it has at most `most`.
    pub fn read(&mut self, mut section: &[u8], most: usize, sequences: &mut Vec<Sequence>) -> Option<()> {
        let mut byte = || section.split_off_first().map(|&byte| usize::from(byte));
        let count = match byte()? {
            short @ ..0x80 => short,
            0xff => 0x7f00 + byte()? + (byte()? << 8),
            high => ((high - 0x80) << 8) + byte()?,
        };
        if count == 0 || count > most {
            return (count == 0 && section.is_empty()).then_some(());
        }
        self.read_tables(&mut section)?;
        let table = |index: usize| match self.in_force[index]? {
            InForce::Default => Some(&DEFAULT_TABLES[index]),
            InForce::Own => Some(&self.own_tables[index]),
        };
        let known = sequences.len();
        sequences.resize(known + count, Sequence { literals: 0, distance: 0, length: 0 });
        let tables = [table(0)?, table(1)?, table(2)?];
        self.distances = decode(section, tables, self.distances, &mut sequences[known..])?;
        Some(())
    }

    fn read_tables(&mut self, section: &mut &[u8]) -> Option<()> {
        let modes = *section.split_off_first().filter(|&modes| modes & 3 == 0)?;
        for (index, (table, alphabet)) in self.own_tables.iter_mut().zip(ALPHABETS).enumerate() {
            self.in_force[index] = Some(match modes >> (6 - 2 * index) & 3 {
                0 => InForce::Default,
                1 => table.read_constant(alphabet, section).map(|()| InForce::Own)?,
                2 => table.read_shares(alphabet, section).map(|()| InForce::Own)?,
                _ => self.in_force[index]?,
            });
        }
        Some(())
    }
}

/// Fills `sequences` from exactly these bytes, and gives the last three distances.
#[inline(never)]
fn decode(
    bytes: &[u8],
    tables: [&Table; 3],
    mut distances: [u32; 3],
    sequences: &mut [Sequence],
) -> Option<[u32; 3]> {
    let mut bits = Backward::new(bytes)?;
    let mut first = |table: &Table| bits.take(table.state_bits);
    let firsts = [first(tables[0]), first(tables[1]), first(tables[2])];
    let tables = tables.map(Table::states);
    let [mut literals, mut offset, mut length] =
        [0, 1, 2].map(|index| &tables[index][firsts[index] as usize]);
    let mut has_ended = false;
    for sequence in sequences {
        // Nearly always a few literals and then a short copy at the last distance.
        if offset.extra_bits | length.extra_bits | literals.extra_bits == 0 && literals.least > 0 {
            *sequence = Sequence { literals: literals.least, distance: distances[0], length: length.least };
        } else {
            let mut number = |state: &State| state.least + bits.take(state.extra_bits.into());
            let (offset, length, literals) = (number(offset), number(length), number(literals));
            distances = next_distances(distances, offset, literals)?;
            *sequence = Sequence { literals, distance: distances[0], length };
        }
        // The last sequence has no next states, so what is read for them does not count.
        has_ended = bits.unread == 0;
        let [literal_bits, length_bits, offset_bits] =
            [literals, length, offset].map(|state| state.next_bits);
        let all = bits.take_unmasked((literal_bits + length_bits + offset_bits).into());
        literals = literals.next(tables[0], all >> offset_bits >> length_bits);
        length = length.next(tables[2], all >> offset_bits);
        offset = offset.next(tables[1], all);
    }
    has_ended.then_some(distances)
}

/// The last three distances after a sequence. Offsets up to 3 name one of them.
#[inline(always)]
fn next_distances([last, second, third]: [u32; 3], offset: u32, literals: u32) -> Option<[u32; 3]> {
    // Without literals between them, a copy at the last distance would have been part of the last copy.
    Some(match (offset, literals) {
        (4.., _) => [offset - 3, last, second],
        (1, 1..) => [last, second, third],
        (1, 0) | (2, 1..) => [second, last, third],
        (2, 0) | (3, 1..) => [third, last, second],
        _ => [Some(last - 1).filter(|&distance| distance > 0)?, last, second],
    })
}

/// Bits from the highest of the last byte back, and zeros after the first.
struct Backward<'a> {
    bytes: &'a [u8],
    /// Negative once more have been taken than there are.
    unread: isize,
    /// The bits from `window_start` on, which reach up to `unread`.
    window: u64,
    window_start: isize,
}

impl<'a> Backward<'a> {
    /// Starts after the highest bit that is set, which marks the end.
    fn new(bytes: &'a [u8]) -> Option<Self> {
        let unread = (bytes.len().checked_sub(1)? * 8) as isize + bytes.last()?.checked_ilog2()? as isize;
        Some(Self { bytes, unread, window: 0, window_start: isize::MAX })
    }

    /// Up to 31 bits.
    #[inline(always)]
    fn take(&mut self, bits: u32) -> u32 {
        self.take_unmasked(bits) & ((1 << bits) - 1)
    }

    /// The same, with earlier bits left above them.
    #[inline(always)]
    fn take_unmasked(&mut self, bits: u32) -> u32 {
        self.unread -= bits as isize;
        if self.unread < self.window_start {
            (self.window_start, self.window) = window(self.bytes, self.unread + bits as isize);
        }
        (self.window >> (self.unread - self.window_start)) as u32
    }
}

/// The eight bytes that end with the one that holds bit `end`, and the bit at which they start.
#[cold]
fn window(bytes: &[u8], end: isize) -> (isize, u64) {
    let start = end.div_euclid(8) - 7;
    let byte = |index| bytes.get(start.wrapping_add_unsigned(index) as usize).copied().unwrap_or(0);
    let whole = bytes.get(start as usize..).and_then(<[u8]>::first_chunk).copied();
    (start * 8, u64::from_le_bytes(whole.unwrap_or_else(|| std::array::from_fn(byte))))
}
