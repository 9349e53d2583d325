//! The finite-state entropy tables that code the three numbers of a sequence.

const MOST_STATES: usize = 512;
const MOST_CODES: usize = 53;
/// In place of a share of the states: a code too rare for even one, which gets one all the same.
const RARE: i16 = -1;

/// One of the three numbers. Each code stands for a range, and extra bits say where in it.
pub struct Alphabet {
    /// The ranges follow each other from this number on.
    least: u32,
    extra_bits: &'static [u8],
    most_state_bits: u32,
    /// The shares of the codes in a block that states none, as (share, codes in a row that have it).
    default_shares: &'static [(i16, usize)],
    default_state_bits: u32,
}

impl Alphabet {
    /// A state for each code, that leads nowhere yet.
    fn codes(&self) -> impl Iterator<Item = State> {
        self.extra_bits.iter().scan(self.least, |next, &extra_bits| {
            let least = std::mem::replace(next, next.wrapping_add(1 << extra_bits));
            Some(State::of_code(least, extra_bits))
        })
    }
}

#[rustfmt::skip]
pub const LITERALS: Alphabet = Alphabet {
    least: 0,
    extra_bits: &[
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
    ],
    most_state_bits: 9,
    default_shares: &[(4, 1), (3, 1), (2, 11), (1, 3), (2, 9), (3, 1), (2, 1), (1, 5), (RARE, 4)],
    default_state_bits: 6,
};

#[rustfmt::skip]
pub const OFFSETS: Alphabet = Alphabet {
    least: 1,
    extra_bits: &[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
    ],
    most_state_bits: 8,
    default_shares: &[(1, 6), (2, 3), (1, 15), (RARE, 5)],
    default_state_bits: 5,
};

#[rustfmt::skip]
pub const LENGTHS: Alphabet = Alphabet {
    least: 3,
    extra_bits: &[
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
    ],
    most_state_bits: 9,
    default_shares: &[(1, 1), (4, 1), (3, 1), (2, 6), (1, 37), (RARE, 7)],
    default_state_bits: 6,
};

/// The number is `least` plus `extra_bits` of input, and `next_bits` more choose the next state.
///
/// It fits a register. From the lowest bit: `next_bits` (8), their sum with `extra_bits` (8),
/// `extra_bits` (7), the first of the next states (9) and `least` (32).
#[derive(Clone, Copy, Default)]
pub struct State(u64);

impl State {
    fn of_code(least: u32, extra_bits: u8) -> Self {
        Self(u64::from(least) << 32 | u64::from(extra_bits) << 16 | u64::from(extra_bits) << 8)
    }

    fn leading_to(self, first_next: u32, next_bits: u32) -> Self {
        Self(self.0 + u64::from(first_next << 23 | next_bits << 8 | next_bits))
    }

    #[inline(always)]
    pub fn least(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn extra_bits(self) -> u32 {
        (self.0 >> 16) as u32 % 64
    }

    /// Takes its extra bits from the lowest of `bits`.
    #[inline(always)]
    pub fn number(self, bits: &mut u64) -> u32 {
        self.least() + take_lowest(bits, self.extra_bits())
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
    state_bits: u32,
}

impl Table {
    /// The table that a block gets by asking for none.
    pub fn default_of(alphabet: &Alphabet) -> Self {
        let shares = alphabet.default_shares.iter().flat_map(|&(share, codes)| vec![share; codes]);
        let mut table = Self { states: [State::default(); MOST_STATES], state_bits: 0 };
        table.build(alphabet, &shares.collect::<Vec<_>>(), alphabet.default_state_bits);
        table
    }

    pub fn first_state(&self, take: impl FnOnce(u32) -> u64) -> State {
        self.states[take(self.state_bits) as usize % (1 << self.state_bits)]
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.state_bits = other.state_bits;
        self.states[..1 << self.state_bits].copy_from_slice(&other.states[..1 << self.state_bits]);
    }

    /// Becomes the table of the one code at the front of `bytes`.
    pub fn read_constant(&mut self, alphabet: &Alphabet, bytes: &mut &[u8]) -> Option<()> {
        let code = usize::from(*bytes.split_off_first()?);
        (self.states[0], self.state_bits) = (alphabet.codes().nth(code)?, 0);
        Some(())
    }

    /// Becomes the table whose shares are at the front of `bytes`.
    pub fn read_shares(&mut self, alphabet: &Alphabet, bytes: &mut &[u8]) -> Option<()> {
        let mut bits = Forward { bytes, position: 0 };
        let state_bits = Some(bits.take(4) + 5).filter(|&bits| bits <= alphabet.most_state_bits)?;
        let mut shares = [0; MOST_CODES];
        let shares = &mut shares[..alphabet.extra_bits.len()];
        let (mut code, mut unshared) = (0, 1 << state_bits);
        while unshared > 0 {
            let share = bits.take_below(unshared + 2) as i16 - 1;
            *shares.get_mut(code)? = share;
            unshared -= u32::from(share.unsigned_abs());
            code += 1;
            // An unused code says how many more follow it, up to three at a time.
            let mut unused = if share == 0 { 3 } else { 0 };
            while unused == 3 {
                unused = bits.take(2) as usize;
                code += unused;
            }
        }
        *bytes = bytes.get(bits.position.div_ceil(8)..)?;
        self.build(alphabet, &shares[..code], state_bits);
        Some(())
    }

    /// The shares must add up to the number of states.
    fn build(&mut self, alphabet: &Alphabet, shares: &[i16], state_bits: u32) {
        let count = 1 << state_bits;
        // Rare codes take the last states, and the others are scattered over the rest.
        let (mut codes, mut common) = ([0; MOST_STATES], count);
        for (code, _) in (0_u8..).zip(shares).filter(|&(_, &share)| share == RARE) {
            common -= 1;
            codes[common] = code;
        }
        let hop = count / 2 + count / 8 + 3;
        let mut places = (0..count).map(|hops| (hops * hop) & (count - 1)).filter(|&place| place < common);
        for (code, &share) in (0..).zip(shares) {
            places.by_ref().take(share.max(0) as usize).for_each(|place| codes[place] = code);
        }

        let mut ranked = [(State::default(), 0); MOST_CODES];
        for ((ranked, code), share) in ranked.iter_mut().zip(alphabet.codes()).zip(shares) {
            *ranked = (code, u32::from(share.unsigned_abs()));
        }
        for (state, &code) in self.states.iter_mut().zip(&codes[..count]) {
            // A code's states divide all the states among them, the earlier ones taking more.
            let (code, rank) = &mut ranked[usize::from(code)];
            let next_bits = state_bits - rank.ilog2();
            *state = code.leading_to((*rank << next_bits) - count as u32, next_bits);
            *rank += 1;
        }
        self.state_bits = state_bits;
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
