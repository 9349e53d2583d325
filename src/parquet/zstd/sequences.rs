//! The sequences section of a block (RFC 8878, section 3.1.1.3.2).

use std::hint::{cold_path, select_unpredictable as select};
use std::sync::LazyLock;

use super::bitstream::{Bitstream, MOST_BITS};
use super::fse::{Alphabet, Bits, LITERALS_LENGTHS, MATCH_LENGTHS, OFFSETS, State, Table};

/// In the order in which a block describes their tables.
const ALPHABETS: [&Alphabet; 3] = [&LITERALS_LENGTHS, &OFFSETS, &MATCH_LENGTHS];
static PREDEFINED_TABLES: LazyLock<[Table; 3]> = LazyLock::new(|| ALPHABETS.map(Table::predefined));
const FIRST_REPEAT_OFFSETS: [u32; 3] = [1, 4, 8];

/// Take the next literals as they are, then copy a match from `offset` bytes back.
/// In a damaged frame the offset may be 0, or reach back past the start.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub literals_length: u32,
    pub match_length: u32,
    pub offset: u32,
}

impl Sequence {
    #[inline(always)]
    pub fn sizes(self) -> [usize; 3] {
        [self.literals_length, self.match_length, self.offset].map(|size| size as usize)
    }
}

/// What a frame's blocks hand on to each other.
pub struct SequenceDecoder {
    input: Box<Input>,
    /// Whether this frame has chosen each table.
    chosen: [bool; 3],
    repeat_offsets: [u32; 3],
}

/// Side by side, so that one register reaches them all.
struct Input {
    tables: [Table; 3],
    bitstream: Bitstream,
}

impl Default for SequenceDecoder {
    fn default() -> Self {
        let input = Box::new(Input { tables: PREDEFINED_TABLES.clone(), bitstream: Bitstream::default() });
        Self { input, chosen: [false; 3], repeat_offsets: FIRST_REPEAT_OFFSETS }
    }
}

impl SequenceDecoder {
    pub fn start_frame(&mut self) {
        (self.chosen, self.repeat_offsets) = ([false; 3], FIRST_REPEAT_OFFSETS);
    }

    /// What `take_all` makes of a block's sequences, provided that they fill their section exactly.
    pub fn decode<T>(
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
            let Input { tables, bitstream } = &mut *self.input;
            unread = bitstream.load(section)?;
            states =
                tables.each_ref().map(|table| table.first_state(|bits| bitstream.take(&mut unread, bits)));
        } else if !section.is_empty() {
            return None;
        }
        let mut sequences =
            Sequences { input: &self.input, left, unread, states, repeat_offsets: self.repeat_offsets };
        let taken = take_all(&mut sequences)?;
        self.repeat_offsets = sequences.repeat_offsets;
        (sequences.left == 0 && sequences.unread == 0).then_some(taken)
    }

    fn read_tables(&mut self, section: &mut &[u8]) -> Option<()> {
        let modes = *section.split_off_first().filter(|&modes| modes & 3 == 0)?;
        for (index, (table, alphabet)) in self.input.tables.iter_mut().zip(ALPHABETS).enumerate() {
            match modes >> (6 - 2 * index) & 3 {
                0 => table.copy_from(&PREDEFINED_TABLES[index]),
                1 => table.read_rle(alphabet, section)?,
                2 => table.read_description(alphabet, section)?,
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
    /// The three most recent, which a sequence can name in few bits.
    repeat_offsets: [u32; 3],
}

impl Sequences<'_> {
    /// Has no branch that depends on the values, which are as good as random.
    #[inline(always)]
    pub fn decode_next(&mut self) -> Option<Sequence> {
        let ([literals, offset, length], bits) = (self.states, Bits::of(self.states));
        let (literals, length, offset) = if self.left > 1 && bits.all <= MOST_BITS {
            let mut bits = self.update_states(bits.all);
            (literals.value(&mut bits), length.value(&mut bits), offset.value(&mut bits))
        } else if self.left > 0 {
            cold_path();
            let mut value = |state: State| state.value(&mut self.take_bits(state.extra_bits()));
            let (offset, length, literals) = (value(offset), value(length), value(literals));
            // The last sequence has no next states.
            if self.left > 1 {
                self.update_states(bits.next);
            }
            (literals, length, offset)
        } else {
            return None;
        };
        self.left -= 1;
        self.repeat_offsets = next_repeat_offsets(self.repeat_offsets, offset, literals);
        Some(Sequence { literals_length: literals, match_length: length, offset: self.repeat_offsets[0] })
    }

    /// The same, but quicker if nearly every sequence is a few literals and a short match at
    /// the most recent offset, and slower otherwise.
    #[inline(always)]
    pub fn decode_next_of_alike(&mut self) -> Option<Sequence> {
        let ([literals, _, length], bits) = (self.states, Bits::of(self.states));
        if self.left < 2 || bits.all != bits.next || literals.baseline() == 0 {
            return self.decode_next();
        }
        self.left -= 1;
        self.update_states(bits.next);
        Some(Sequence {
            literals_length: literals.baseline(),
            match_length: length.baseline(),
            offset: self.repeat_offsets[0],
        })
    }

    #[inline(always)]
    fn take_bits(&mut self, count: u32) -> u64 {
        self.input.bitstream.take(&mut self.unread, count)
    }

    /// Takes `count` bits, of which the lowest choose the next states, and gives the others.
    #[inline(always)]
    fn update_states(&mut self, count: u32) -> u64 {
        let ([literals, offset, length], tables, mut bits) =
            (self.states, &self.input.tables, self.take_bits(count));
        let (offset, length) = (offset.next(&tables[1], &mut bits), length.next(&tables[2], &mut bits));
        self.states = [literals.next(&tables[0], &mut bits), offset, length];
        bits
    }
}

/// The repeat offsets after a sequence (section 3.1.1.5). Offset values up to 3 name one of them.
#[inline(always)]
fn next_repeat_offsets([last, second, third]: [u32; 3], offset_value: u32, literals: u32) -> [u32; 3] {
    // Without literals between them, a match at the last offset would have been part of the last match.
    // So the names move up by one, and the highest then means a byte nearer than the last.
    let rank = u64::from(offset_value) + u64::from(literals == 0);
    let new = select(offset_value > 3, offset_value.wrapping_sub(3), last.wrapping_sub(1));
    let first = select(rank > 2, select(rank > 3, new, third), select(rank > 1, second, last));
    [first, select(rank > 1, last, second), select(rank > 2, second, third)]
}
