//! One trade in each of 64 lanes, without a branch.
#![allow(clippy::needless_range_loop, reason = "one lane number indexes several arrays")]

use std::ops::{BitAnd, BitOr, BitXor, Shr};

use super::random::VectorRng;

pub const LANES: usize = 64;
/// The most items in which two rows may differ.
pub const MAX_POOL: usize = 16;

/// One random 16-bit number serves the steps of a deal at which 2–5, 6–8, 9–10, … items remain.
/// These are the number that each step uses, and the product of the ranges that each number serves.
const NUMBER_OF_STEP: [usize; MAX_POOL + 1] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5];
const OUTCOMES: [u16; 6] = [2 * 3 * 4 * 5, 6 * 7 * 8, 9 * 10, 11 * 12, 13 * 14, 15 * 16];

/// An unsigned integer that holds a row, a bit for each item.
pub trait Mask:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shr<usize, Output = Self>
    + 'static
{
    fn narrow(row: u64) -> Self;
    fn widen(self) -> u64;
    fn ones(self) -> u16;
}

macro_rules! masks {
    ($($integer:ty),*) => {$(
        impl Mask for $integer {
            #[inline(always)]
            fn narrow(row: u64) -> Self {
                row as Self
            }

            #[inline(always)]
            fn widen(self) -> u64 {
                self.into()
            }

            #[inline(always)]
            fn ones(self) -> u16 {
                self.count_ones() as u16
            }
        }
    )*};
}

masks!(u16, u32, u64);

/// Whether the numbers' leading digits, in any mixed radix of product `outcomes`, are exactly uniform.
/// This is Lemire's rejection test, which Brackett-Rozinsky and Lemire extend to several ranges.
#[inline(always)]
fn are_fair(numbers: &[u16; LANES], outcomes: u16) -> bool {
    let mut fair = true;
    for lane in 0..LANES {
        fair &= u16::from_le(numbers[lane]).wrapping_mul(outcomes) >= outcomes.wrapping_neg() % outcomes;
    }
    fair
}

/// Trades between rows that differ in at most `POOL` items, which takes `NUMBERS` random numbers.
/// `surplus` is the size of `a` less that of `b`.
#[inline(always)]
pub fn deal<M: Mask, const POOL: usize, const NUMBERS: usize>(
    a: &mut [M; LANES],
    b: &mut [M; LANES],
    surplus: u16,
    rng: &mut VectorRng,
) {
    const { assert!(NUMBERS == NUMBER_OF_STEP[POOL] + 1) };
    // One rejected lane redraws all. That leaves them independent, and is rare.
    loop {
        let numbers = rng.next::<NUMBERS>();
        let mut fair = true;
        macro_rules! check {
            ($($number:literal)*) => { $(if $number < NUMBERS { fair &= are_fair(&numbers[$number], OUTCOMES[$number]); })* };
        }
        check!(0 1 2 3 4 5);
        if fair {
            // Two rows differ in an even number of items if their sizes do.
            return match surplus % 2 {
                0 => deal_with::<M, POOL, 2>(a, b, surplus, numbers),
                _ => deal_with::<M, POOL, 1>(a, b, surplus, numbers),
            };
        }
    }
}

/// Each step of a deal waits for the one before it, so two lanes take turns at them.
#[inline(always)]
fn deal_with<M: Mask, const POOL: usize, const GRAIN: i16>(
    a: &mut [M; LANES],
    b: &mut [M; LANES],
    surplus: u16,
    numbers: &[[u16; LANES]],
) {
    let numbers = &numbers[..=NUMBER_OF_STEP[POOL]];
    for low in 0..LANES / 2 {
        let high = low + LANES / 2;
        let mut first = Hand::<M, GRAIN>::new(a[low] ^ b[low], surplus);
        let mut second = Hand::<M, GRAIN>::new(a[high] ^ b[high], surplus);
        // The compiler unrolls only short loops, and vectorises the lanes only around straight code.
        macro_rules! count_down {
            ($($left:literal)*) => {$(if $left <= POOL {
                if $left == POOL || NUMBER_OF_STEP[$left] != NUMBER_OF_STEP[POOL.min($left + 1)] {
                    first.number = u16::from_le(numbers[NUMBER_OF_STEP[$left]][low]);
                    second.number = u16::from_le(numbers[NUMBER_OF_STEP[$left]][high]);
                }
                first.step($left);
                second.step($left);
            })*};
        }
        count_down!(16 15 14 13 12 11 10 9 8 7 6 5 4 3 2);
        (a[low], b[low]) = first.rows(a[low] & b[low]);
        (a[high], b[high]) = second.rows(a[high] & b[high]);
    }
}

/// One lane's deal, by selection sampling: with `left` items in the pool and `owed` of them due to
/// row `a`, the next one goes to `a` with probability `owed / left`. A lane with a smaller pool joins
/// the countdown late, so `left` is the same constant in all lanes. Pool sizes are multiples of
/// `GRAIN`, so lanes join only at such steps.
struct Hand<M, const GRAIN: i16> {
    differing: M,
    size: i16,
    due: i16,
    pool: M,
    /// The pool and what `a` has taken from it.
    kept: M,
    owed: i16,
    /// What remains of the random number in use.
    number: u16,
}

impl<M: Mask, const GRAIN: i16> Hand<M, GRAIN> {
    #[inline(always)]
    fn new(differing: M, surplus: u16) -> Self {
        let size = differing.ones() as i16;
        let due = size.wrapping_add_unsigned(surplus) >> 1;
        Self { differing, size, due, pool: differing, kept: differing, owed: due, number: 0 }
    }

    #[inline(always)]
    fn step(&mut self, left: i16) {
        let digit = ((u32::from(self.number) * left as u32) >> 16) as i16;
        self.number = self.number.wrapping_mul(left as u16);
        // An empty pool loses nothing by joining.
        let joined = if left <= GRAIN { -1 } else { less((left - 1) / GRAIN * GRAIN, self.size) };
        let taken = less(digit, self.owed);
        let all_but_next = M::narrow(self.pool.widen().wrapping_add_signed(joined.into()));
        self.kept = self.kept & (all_but_next | M::narrow(taken as u64));
        (self.pool, self.owed) = (self.pool & all_but_next, self.owed + taken);
        // A lane that has yet to join has been given nothing.
        if (left - 1) % GRAIN == 0 {
            self.owed = self.owed & joined | self.due & !joined;
        }
    }

    /// Rows `a` and `b` once the last item is dealt, given the items that they share.
    #[inline(always)]
    fn rows(self, shared: M) -> (M, M) {
        let a = shared | self.kept ^ self.pool & M::narrow(less(self.owed, 1) as u64);
        (a, a ^ self.differing)
    }
}

/// All ones if `a < b`, for small numbers. With a `bool`, AVX-512 spends a blend on every use.
#[inline(always)]
fn less(a: i16, b: i16) -> i16 {
    a.wrapping_sub(b) >> 15
}
