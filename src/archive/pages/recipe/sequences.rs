//! The sequences section of a block.

use std::hint::{cold_path, select_unpredictable as select};
use std::sync::LazyLock;

use super::Sequence;
use super::bits::{MOST_BITS, Stream};
use super::table::{Alphabet, Bits, LENGTHS, LITERALS, OFFSETS, State, Table};

/// In the order in which a block describes their tables.
const ALPHABETS: [&Alphabet; 3] = [&LITERALS, &OFFSETS, &LENGTHS];
static DEFAULT_TABLES: LazyLock<[Table; 3]> = LazyLock::new(|| ALPHABETS.map(Table::default_of));
const FIRST_DISTANCES: [u32; 3] = [1, 4, 8];

/// What a frame's blocks hand on to each other.
pub struct SequenceReader {
    input: Box<Input>,
    /// Whether this frame has chosen each table.
    chosen: [bool; 3],
    distances: [u32; 3],
}

/// Side by side, so that one register reaches them all.
struct Input {
    tables: [Table; 3],
    stream: Stream,
}

impl Default for SequenceReader {
    fn default() -> Self {
        let input = Box::new(Input { tables: DEFAULT_TABLES.clone(), stream: Stream::default() });
        Self { input, chosen: [false; 3], distances: FIRST_DISTANCES }
    }
}

impl SequenceReader {
    pub fn start_frame(&mut self) {
        (self.chosen, self.distances) = ([false; 3], FIRST_DISTANCES);
    }

    /// What `take_all` makes of a block's sequences, provided that they fill their section exactly.
    pub fn read<T>(
        &mut self,
        section: Option<&[u8]>,
        take_all: impl FnOnce(&mut Sequences) -> Option<T>,
    ) -> Option<T> {
        let mut section = section.unwrap_or(&[0]);
        let mut byte = || section.split_off_first().map(|&byte| usize::from(byte));
        let left = match byte()? {
            short @ ..0x80 => short,
            0xff => 0x7f00 + byte()? + (byte()? << 8),
            high => ((high - 0x80) << 8) + byte()?,
        };
        let (mut unread, mut states) = (0, [State::default(); 3]);
        if left > 0 {
            self.read_tables(&mut section)?;
            let Input { tables, stream } = &mut *self.input;
            unread = stream.load(section)?;
            states = tables.each_ref().map(|table| table.first_state(|bits| stream.take(&mut unread, bits)));
        } else if !section.is_empty() {
            return None;
        }
        let mut sequences = Sequences { input: &self.input, left, unread, states, distances: self.distances };
        let taken = take_all(&mut sequences)?;
        self.distances = sequences.distances;
        (sequences.left == 0 && sequences.unread == 0).then_some(taken)
    }

    fn read_tables(&mut self, section: &mut &[u8]) -> Option<()> {
        let modes = *section.split_off_first().filter(|&modes| modes & 3 == 0)?;
        for (index, (table, alphabet)) in self.input.tables.iter_mut().zip(ALPHABETS).enumerate() {
            match modes >> (6 - 2 * index) & 3 {
                0 => table.copy_from(&DEFAULT_TABLES[index]),
                1 => table.read_constant(alphabet, section)?,
                2 => table.read_shares(alphabet, section)?,
                _ => self.chosen[index].then_some(())?,
            }
            self.chosen[index] = true;
        }
        Some(())
    }
}

/// The sequences that a block has left. A loop is quickest on a copy, which stays in registers.
#[derive(Clone)]
pub struct Sequences<'a> {
    input: &'a Input,
    left: usize,
    /// In bits.
    unread: isize,
    states: [State; 3],
    /// The last three, which a sequence can name in few bits.
    distances: [u32; 3],
}

impl Sequences<'_> {
    pub fn left(&self) -> usize {
        self.left
    }

    /// Has no branch that depends on the numbers, which are as good as random.
    #[inline(always)]
    pub fn take_next(&mut self) -> Option<Sequence> {
        let ([literals, offset, length], bits) = (self.states, Bits::of(self.states));
        let (literals, length, offset) = if self.left > 1 && bits.all <= MOST_BITS {
            let mut bits = self.move_on(bits.all);
            (literals.number(&mut bits), length.number(&mut bits), offset.number(&mut bits))
        } else if self.left > 0 {
            cold_path();
            let mut number = |state: State| state.number(&mut self.take_bits(state.extra_bits()));
            let (offset, length, literals) = (number(offset), number(length), number(literals));
            // The last sequence has no next states.
            if self.left > 1 {
                self.move_on(bits.next);
            }
            (literals, length, offset)
        } else {
            return None;
        };
        self.left -= 1;
        self.distances = next_distances(self.distances, offset, literals);
        Some(Sequence { literals, distance: self.distances[0], length })
    }

    /// The same, but quicker if nearly every sequence is a few literals and a short copy at
    /// the last distance, and slower otherwise.
    #[inline(always)]
    pub fn take_next_of_alike(&mut self) -> Option<Sequence> {
        let ([literals, _, length], bits) = (self.states, Bits::of(self.states));
        if self.left < 2 || bits.all != bits.next || literals.least() == 0 {
            return self.take_next();
        }
        self.left -= 1;
        self.move_on(bits.next);
        Some(Sequence { literals: literals.least(), distance: self.distances[0], length: length.least() })
    }

    #[inline(always)]
    fn take_bits(&mut self, count: u32) -> u64 {
        self.input.stream.take(&mut self.unread, count)
    }

    /// Takes `count` bits, of which the lowest choose the next states, and gives the others.
    #[inline(always)]
    fn move_on(&mut self, count: u32) -> u64 {
        let ([literals, offset, length], tables, mut bits) =
            (self.states, &self.input.tables, self.take_bits(count));
        let (offset, length) = (offset.next(&tables[1], &mut bits), length.next(&tables[2], &mut bits));
        self.states = [literals.next(&tables[0], &mut bits), offset, length];
        bits
    }
}

/// The last three distances after a sequence. Offsets up to 3 name one of them.
#[inline(always)]
fn next_distances([last, second, third]: [u32; 3], offset: u32, literals: u32) -> [u32; 3] {
    // Without literals between them, a copy at the last distance would have been part of the last copy.
    // So the names move up by one, and the highest then means a byte nearer than the last.
    let rank = u64::from(offset) + u64::from(literals == 0);
    let new = select(offset > 3, offset.wrapping_sub(3), last.wrapping_sub(1));
    let first = select(rank > 2, select(rank > 3, new, third), select(rank > 1, second, last));
    [first, select(rank > 1, last, second), select(rank > 2, second, third)]
}
