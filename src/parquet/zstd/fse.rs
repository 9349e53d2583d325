//! The finite state entropy (FSE) tables that code the three symbols of a sequence (RFC 8878, section 4.1).

const MOST_STATES: usize = 512;
const MOST_SYMBOLS: usize = 53;
/// The probability of a symbol too rare for one state, which gets one all the same.
const LESS_THAN_ONE: i16 = -1;

/// Literals lengths, offset values or match lengths. Each symbol stands for a range from its baseline
/// on, and extra bits say where in it (section 3.1.1.3.2.1.1).
pub struct Alphabet {
    /// That of the first symbol. The ranges follow each other.
    baseline: u32,
    extra_bits: &'static [u8],
    max_accuracy_log: u32,
    /// The distribution of the predefined mode, as (probability, symbols in a row that have it).
    predefined_distribution: &'static [(i16, usize)],
    predefined_accuracy_log: u32,
}

impl Alphabet {
    /// A state for each symbol, that leads nowhere yet.
    fn symbols(&self) -> impl Iterator<Item = State> {
        self.extra_bits.iter().scan(self.baseline, |next, &extra_bits| {
            let baseline = std::mem::replace(next, next.wrapping_add(1 << extra_bits));
            Some(State::of_symbol(baseline, extra_bits))
        })
    }
}

#[rustfmt::skip]
pub const LITERALS_LENGTHS: Alphabet = Alphabet {
    baseline: 0,
    extra_bits: &[
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
    ],
    max_accuracy_log: 9,
    predefined_distribution: &[(4, 1), (3, 1), (2, 11), (1, 3), (2, 9), (3, 1), (2, 1), (1, 5), (LESS_THAN_ONE, 4)],
    predefined_accuracy_log: 6,
};

#[rustfmt::skip]
pub const OFFSETS: Alphabet = Alphabet {
    baseline: 1,
    extra_bits: &[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
    ],
    max_accuracy_log: 8,
    predefined_distribution: &[(1, 6), (2, 3), (1, 15), (LESS_THAN_ONE, 5)],
    predefined_accuracy_log: 5,
};

#[rustfmt::skip]
pub const MATCH_LENGTHS: Alphabet = Alphabet {
    baseline: 3,
    extra_bits: &[
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
    ],
    max_accuracy_log: 9,
    predefined_distribution: &[(1, 1), (4, 1), (3, 1), (2, 6), (1, 37), (LESS_THAN_ONE, 7)],
    predefined_accuracy_log: 6,
};

/// A row of a decoding table. The value is its symbol's `baseline` plus `extra_bits` of input, and
/// `number_of_bits` more, added to a baseline of their own, are the next state.
///
/// It fits a register. From the lowest bit: `number_of_bits` (8), their sum with `extra_bits` (8),
/// `extra_bits` (7), the next state's baseline (9) and `baseline` (32).
#[derive(Clone, Copy, Default)]
pub struct State(u64);

impl State {
    fn of_symbol(baseline: u32, extra_bits: u8) -> Self {
        Self(u64::from(baseline) << 32 | u64::from(extra_bits) << 16 | u64::from(extra_bits) << 8)
    }

    fn leading_to(self, next_baseline: u32, number_of_bits: u32) -> Self {
        Self(self.0 + u64::from(next_baseline << 23 | number_of_bits << 8 | number_of_bits))
    }

    #[inline(always)]
    pub fn baseline(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn extra_bits(self) -> u32 {
        (self.0 >> 16) as u32 % 64
    }

    /// Takes its extra bits from the lowest of `bits`.
    #[inline(always)]
    pub fn value(self, bits: &mut u64) -> u32 {
        self.baseline() + take_lowest(bits, self.extra_bits())
    }

    /// Takes the next state from the lowest of `bits`.
    #[inline(always)]
    pub fn next(self, table: &Table, bits: &mut u64) -> Self {
        table.states[(self.0 as u32 >> 23 | take_lowest(bits, self.0 as u32 % 64)) as usize % MOST_STATES]
    }
}

/// The input that a sequence's three states take.
pub struct Bits {
    pub next: u32,
    /// The extra bits too.
    pub all: u32,
}

impl Bits {
    #[inline(always)]
    pub fn of([a, b, c]: [State; 3]) -> Self {
        let sum = a.0.wrapping_add(b.0).wrapping_add(c.0) as u32;
        Self { next: sum & 0xff, all: sum >> 8 & 0xff }
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64, count: u32) -> u32 {
    let lowest = *bits & !(u64::MAX << count);
    *bits >>= count;
    lowest as u32
}

#[derive(Clone)]
pub struct Table {
    states: [State; MOST_STATES],
    accuracy_log: u32,
}

impl Table {
    /// For `Predefined_Mode`.
    pub fn predefined(alphabet: &Alphabet) -> Self {
        let probabilities = alphabet
            .predefined_distribution
            .iter()
            .flat_map(|&(probability, symbols)| vec![probability; symbols]);
        let mut table = Self { states: [State::default(); MOST_STATES], accuracy_log: 0 };
        table.build(alphabet, &probabilities.collect::<Vec<_>>(), alphabet.predefined_accuracy_log);
        table
    }

    pub fn first_state(&self, take: impl FnOnce(u32) -> u64) -> State {
        self.states[take(self.accuracy_log) as usize % (1 << self.accuracy_log)]
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.accuracy_log = other.accuracy_log;
        self.states[..1 << self.accuracy_log].copy_from_slice(&other.states[..1 << self.accuracy_log]);
    }

    /// For `RLE_Mode`: becomes the table of the one symbol at the front of `bytes`.
    pub fn read_rle(&mut self, alphabet: &Alphabet, bytes: &mut &[u8]) -> Option<()> {
        let symbol = usize::from(*bytes.split_off_first()?);
        (self.states[0], self.accuracy_log) = (alphabet.symbols().nth(symbol)?, 0);
        Some(())
    }

    /// For `FSE_Compressed_Mode`: becomes the table whose description is at the front of `bytes`.
    pub fn read_description(&mut self, alphabet: &Alphabet, bytes: &mut &[u8]) -> Option<()> {
        let mut bits = Forward { bytes, position: 0 };
        let accuracy_log = Some(bits.take(4) + 5).filter(|&bits| bits <= alphabet.max_accuracy_log)?;
        let mut probabilities = [0; MOST_SYMBOLS];
        let probabilities = &mut probabilities[..alphabet.extra_bits.len()];
        let (mut symbol, mut remaining) = (0, 1 << accuracy_log);
        while remaining > 0 {
            let probability = bits.take_below(remaining + 2) as i16 - 1;
            *probabilities.get_mut(symbol)? = probability;
            remaining -= u32::from(probability.unsigned_abs());
            symbol += 1;
            // An unused symbol says how many more follow it, up to three at a time.
            let mut unused = if probability == 0 { 3 } else { 0 };
            while unused == 3 {
                unused = bits.take(2) as usize;
                symbol += unused;
            }
        }
        *bytes = bytes.get(bits.position.div_ceil(8)..)?;
        self.build(alphabet, &probabilities[..symbol], accuracy_log);
        Some(())
    }

    /// The probabilities must add up to the number of states.
    fn build(&mut self, alphabet: &Alphabet, probabilities: &[i16], accuracy_log: u32) {
        let count = 1 << accuracy_log;
        // Each symbol as often as its probability. Whole words may overshoot, which spares most a loop.
        let (mut in_order, mut common) = ([0; MOST_STATES + 8], 0);
        for (symbol, &probability) in (0_u8..).zip(probabilities) {
            let end = common + probability.max(0) as usize;
            in_order[common..][..8].fill(symbol);
            (common + 8..end).step_by(8).for_each(|start| in_order[start..][..8].fill(symbol));
            common = end;
        }
        // Those are scattered over the first states, and symbols of less than 1 take the last.
        let (mut symbols, mut position, mut taken) = ([0; MOST_STATES], 0, 0);
        for _ in 0..count {
            symbols[position % MOST_STATES] = in_order[taken % MOST_STATES];
            taken += usize::from(position < common);
            position = (position + count / 2 + count / 8 + 3) & (count - 1);
        }
        let rare = (0_u8..).zip(probabilities).filter(|&(_, &probability)| probability == LESS_THAN_ONE);
        symbols[common..count].iter_mut().rev().zip(rare).for_each(|(state, (symbol, _))| *state = symbol);

        let mut ranked = [(State::default(), 0); MOST_SYMBOLS];
        for ((ranked, symbol), probability) in ranked.iter_mut().zip(alphabet.symbols()).zip(probabilities) {
            *ranked = (symbol, u32::from(probability.unsigned_abs()));
        }
        for (state, &symbol) in self.states.iter_mut().zip(&symbols[..count]) {
            // A symbol's states divide all the states among them, the earlier ones taking more.
            let (symbol, rank) = &mut ranked[usize::from(symbol)];
            let number_of_bits = accuracy_log - rank.ilog2();
            *state = symbol.leading_to((*rank << number_of_bits) - count as u32, number_of_bits);
            *rank += 1;
        }
        self.accuracy_log = accuracy_log;
    }
}

/// Bits from the lowest of the first byte on, and zeros after the last.
struct Forward<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Forward<'_> {
    fn take(&mut self, bits: u32) -> u32 {
        let byte = |index| u32::from(self.bytes.get(self.position / 8 + index).copied().unwrap_or(0));
        let value = (byte(0) | byte(1) << 8 | byte(2) << 16) >> (self.position % 8) & ((1 << bits) - 1);
        self.position += bits as usize;
        value
    }

    /// A number below `limit`. The smallest ones take a bit less than the others.
    fn take_below(&mut self, limit: u32) -> u32 {
        let bits = (limit - 1).ilog2();
        let (low, short) = (self.take(bits), (2 << bits) - limit);
        if low < short || self.take(1) == 0 { low } else { low + (1 << bits) - short }
    }
}
