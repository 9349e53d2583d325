//! `scalar::choose` for 64 chains at once, in the widest vectors at hand.
//!
//! Each lane has the generator of its own draw, which steps only when the scalar code would ask it
//! for a number. So a lane deals exactly what `choose` deals.
#![allow(clippy::needless_range_loop, reason = "one number indexes several arrays")]

use fearless_simd::prelude::*;

use super::deal::LANES;
use super::lanes::Lanes;
use super::random::xoshiro_step;

/// The most items in which two rows may differ.
pub const MAX_POOL: usize = 256;
/// Attempts made in one turn, while the generators are in registers.
const ATTEMPTS: usize = 3;

/// For each bound, `random::below` rejects a product whose low half is less than this.
const FAIR_FROM: [u8; MAX_POOL + 1] = {
    let (mut table, mut bound) = ([0; MAX_POOL + 1], 1);
    while bound <= MAX_POOL {
        table[bound] = ((1 << 32) % bound as u64) as u8;
        bound += 1;
    }
    table
};

/// The four words of each lane's xoshiro256++ state.
pub type Generators = [Lanes<u64>; 4];

/// For each lane, sets a uniform choice of `(pool + surplus) / 2` among the first `pool` bits of `hands`.
#[inline(always)]
pub fn choose<S: Simd, const WORDS: usize>(
    simd: S,
    generators: &mut Generators,
    pools: &Lanes<u64>,
    surplus: u64,
    hands: &mut [Lanes<u64>],
) {
    if const { S::u64s::LEN == 8 } {
        choose_in::<S, WORDS, { LANES / 8 }>(simd, generators, pools, surplus, hands)
    } else if const { S::u64s::LEN == 4 } {
        choose_in::<S, WORDS, { LANES / 4 }>(simd, generators, pools, surplus, hands)
    } else {
        choose_in::<S, WORDS, { LANES / 2 }>(simd, generators, pools, surplus, hands)
    }
}

#[inline(always)]
fn choose_in<S: Simd, const WORDS: usize, const VECTORS: usize>(
    simd: S,
    generators: &mut Generators,
    pools: &Lanes<u64>,
    surplus: u64,
    hands: &mut [Lanes<u64>],
) {
    assert_eq!(VECTORS * S::u64s::LEN, LANES);
    let mut fair_from = Lanes([0; LANES]);
    for lane in 0..LANES {
        fair_from.0[lane] = FAIR_FROM[(pools.0[lane] as usize).min(MAX_POOL)].into();
    }
    let mut all = [Hands::<S, WORDS>::empty(simd); VECTORS];
    for vector in 0..VECTORS {
        for word in 0..4 {
            all[vector].generator[word] = load(simd, &generators[word], vector);
        }
        all[vector].fair_from = load(simd, &fair_from, vector);
        all[vector].start(load(simd, pools, vector), surplus);
    }
    // No one can predict when a lane finishes, so unfinished vectors queue for a turn instead of branching.
    let mut queue: [usize; VECTORS] = std::array::from_fn(|vector| vector);
    let mut waiting = VECTORS;
    while waiting > 0 {
        for place in 0..std::mem::take(&mut waiting) {
            let vector = queue[place % VECTORS] % VECTORS;
            let mut turn = all[vector];
            for _ in 0..ATTEMPTS {
                turn.attempt();
            }
            let kept = &mut all[vector];
            (kept.generator, kept.flippable, kept.flips) = (turn.generator, turn.flippable, turn.flips);
            queue[waiting % VECTORS] = vector;
            waiting += usize::from(is_zero::<S>(turn.flips).any_false());
        }
    }
    for vector in 0..VECTORS {
        for word in 0..4 {
            store::<S>(all[vector].generator[word], &mut generators[word], vector);
        }
        for word in 0..WORDS {
            store::<S>(all[vector].flippable[word] ^ all[vector].inverted, &mut hands[word], vector);
        }
    }
}

/// The lanes of one vector on their way to a hand.
#[derive(Clone, Copy)]
struct Hands<S: Simd, const WORDS: usize> {
    generator: [S::u64s; 4],
    pool: S::u64s,
    fair_from: S::u64s,
    /// The hand if it holds too many items, and its complement if it holds too few.
    flippable: [S::u64s; WORDS],
    /// All ones where `flippable` is the complement.
    inverted: S::u64s,
    flips: S::u64s,
}

impl<S: Simd, const WORDS: usize> Hands<S, WORDS> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        let zero = S::u64s::splat(simd, 0);
        Self {
            generator: [zero; 4],
            pool: zero,
            fair_from: zero,
            flippable: [zero; WORDS],
            inverted: zero,
            flips: zero,
        }
    }

    /// The next random number, which only the lanes that are not `resting` use up.
    #[inline(always)]
    fn next(&mut self, resting: S::mask64s) -> S::u64s {
        let (number, stepped) = xoshiro_step!(self.generator);
        for word in 0..4 {
            self.generator[word] = resting.select(self.generator[word], stepped[word]);
        }
        number
    }

    /// Starts from no bits, fair coins or all bits. A lane with no choice needs no coin and no flip.
    #[inline(always)]
    fn start(&mut self, pool: S::u64s, surplus: u64) {
        let (zero, ones) = (S::u64s::splat(pool.token(), 0), S::u64s::splat(pool.token(), u64::MAX));
        let owed = (pool + surplus) >> 1;
        let (few, many) = (less::<S>(owed << 2, pool), less::<S>(pool + pool + pool, owed << 2));
        let mut held = zero;
        for word in 0..WORDS {
            let (first, last) = (zero + 64 * word as u64, zero + (64 * word as u64 + 63));
            let resting = few | many | !less::<S>(first, pool);
            let start = resting.select(many.select(ones, zero), self.next(resting));
            let beyond =
                less::<S>(last, pool).select(zero, less::<S>(pool, first).select(ones, ones << (pool & 63)));
            self.flippable[word] = start & !beyond;
            held += self.flippable[word].count_ones();
        }
        self.inverted = less::<S>(held, owed).select(ones, zero);
        for word in 0..WORDS {
            self.flippable[word] ^= self.inverted;
        }
        self.flips = ((held - owed) ^ self.inverted) - self.inverted;
        self.pool = pool;
    }

    /// Each unfinished lane picks a random position, and flips it if that brings its count nearer.
    #[inline(always)]
    fn attempt(&mut self) {
        let (zero, finished) = (S::u64s::splat(self.flips.token(), 0), is_zero::<S>(self.flips));
        let low_half = u64::from(u32::MAX);
        let product = (self.next(finished) >> 32) * (self.pool & low_half);
        let trying = (finished | less::<S>(product & low_half, self.fair_from)).select(zero, zero + 1);
        let position = product >> 32;
        let bit = if WORDS == 1 { position } else { position & 63 };
        for word in 0..WORDS {
            let is_here = (position >> 6).simd_eq(zero + word as u64);
            let flip = (self.flippable[word] >> bit)
                & if WORDS == 1 { trying } else { is_here.select(trying, zero) };
            self.flippable[word] ^= flip << bit;
            self.flips -= flip;
        }
    }
}

#[inline(always)]
fn is_zero<S: Simd>(numbers: S::u64s) -> S::mask64s {
    numbers.simd_eq(S::u64s::splat(numbers.token(), 0))
}

/// For small numbers. AVX2 compares only signed ones in one instruction.
#[inline(always)]
fn less<S: Simd>(a: S::u64s, b: S::u64s) -> S::mask64s {
    a.cast_signed().simd_lt(b.cast_signed())
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes<u64>, vector: usize) -> S::u64s {
    S::u64s::from_slice(simd, &lanes.0[S::u64s::LEN * vector..][..S::u64s::LEN])
}

#[inline(always)]
fn store<S: Simd>(values: S::u64s, lanes: &mut Lanes<u64>, vector: usize) {
    values.store_slice(&mut lanes.0[S::u64s::LEN * vector..][..S::u64s::LEN]);
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::simd::InstructionSet;

    /// Chance brings a rejection about once in a hundred million numbers. These states start with one.
    #[test]
    fn a_rejected_number_is_skipped_as_the_scalar_code_skips_it() {
        let state = |lane: usize| [0, 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(lane as u64 + 1), 1 << lane, 0];
        for isa in InstructionSet::available() {
            let mut generators =
                [0, 1, 2, 3].map(|word| Lanes(std::array::from_fn(|lane| state(lane)[word])));
            let mut hands = [Lanes([0; LANES])];
            let (pools, surplus) = (Lanes([23; LANES]), 3_u64.wrapping_sub(20));
            dispatch!(isa.level(), simd => choose::<_, 1>(simd, &mut generators, &pools, surplus, &mut hands));
            for lane in 0..LANES {
                let mut rng = Xoshiro256PlusPlus::from_seed(bytemuck::cast(state(lane).map(u64::to_le)));
                let mut expected = [0];
                crate::curveball::scalar::choose(&mut expected, 23, 3, &mut rng);
                assert_eq!([hands[0].0[lane]], expected, "{isa:?}, lane {lane}");
            }
        }
    }
}
