//! `scalar::choose` for 64 chains at once, four to a vector.
//!
//! Each lane has the generator of its own draw, which steps only when the scalar code would ask it
//! for a number. So a lane deals exactly what `choose` deals.
#![allow(clippy::needless_range_loop, reason = "one number indexes several arrays")]

use fearless_simd::{mask64x4, prelude::*, u64x4};

use super::deal::LANES;
use super::lanes::Lanes;
use super::random::xoshiro_step;

/// The most items in which two rows may differ.
pub const MAX_POOL: usize = 256;
const VECTORS: usize = LANES / 4;
/// Attempts made in one turn, while the generators are in registers.
const ATTEMPTS: usize = 3;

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
    let mut all = [Hands::<S, WORDS>::empty(simd); VECTORS];
    for vector in 0..VECTORS {
        for word in 0..4 {
            all[vector].generator[word] = load(simd, &generators[word], vector);
        }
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
            waiting += usize::from(is_zero(turn.flips).any_false());
        }
    }
    for vector in 0..VECTORS {
        for word in 0..4 {
            store(all[vector].generator[word], &mut generators[word], vector);
        }
        for word in 0..WORDS {
            store(all[vector].flippable[word] ^ all[vector].inverted, &mut hands[word], vector);
        }
    }
}

/// Four lanes on their way to a hand.
#[derive(Clone, Copy)]
struct Hands<S: Simd, const WORDS: usize> {
    generator: [u64x4<S>; 4],
    /// The size of the pool, or 1 for an empty one.
    bound: u64x4<S>,
    /// The hand if it holds too many items, and its complement if it holds too few.
    flippable: [u64x4<S>; WORDS],
    /// All ones where `flippable` is the complement.
    inverted: u64x4<S>,
    flips: u64x4<S>,
}

impl<S: Simd, const WORDS: usize> Hands<S, WORDS> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        let zero = u64x4::splat(simd, 0);
        Self { generator: [zero; 4], bound: zero, flippable: [zero; WORDS], inverted: zero, flips: zero }
    }

    /// The next random number, which only the lanes that are not `resting` use up.
    #[inline(always)]
    fn next(&mut self, resting: mask64x4<S>) -> u64x4<S> {
        let (number, stepped) = xoshiro_step!(self.generator);
        for word in 0..4 {
            self.generator[word] = resting.select(self.generator[word], stepped[word]);
        }
        number
    }

    /// Starts from no bits, fair coins or all bits. A lane with no choice needs no coin and no flip.
    #[inline(always)]
    fn start(&mut self, pool: u64x4<S>, surplus: u64) {
        let (zero, ones) = (u64x4::splat(pool.simd, 0), u64x4::splat(pool.simd, u64::MAX));
        let owed = (pool + surplus) >> 1;
        let (few, many) = (less(owed << 2, pool), less(pool + pool + pool, owed << 2));
        let mut held = zero;
        for word in 0..WORDS {
            let (first, last) = (zero + 64 * word as u64, zero + (64 * word as u64 + 63));
            let resting = few | many | !less(first, pool);
            let start = resting.select(many.select(ones, zero), self.next(resting));
            let beyond = less(last, pool).select(zero, less(pool, first).select(ones, ones << (pool & 63)));
            self.flippable[word] = start & !beyond;
            held += self.flippable[word].count_ones();
        }
        self.inverted = less(held, owed).select(ones, zero);
        for word in 0..WORDS {
            self.flippable[word] ^= self.inverted;
        }
        self.flips = ((held - owed) ^ self.inverted) - self.inverted;
        self.bound = is_zero(pool).select(zero + 1, pool);
    }

    /// Each unfinished lane picks a random position, and flips it if that brings its count nearer.
    #[inline(always)]
    fn attempt(&mut self) {
        let (zero, finished) = (u64x4::splat(self.flips.simd, 0), is_zero(self.flips));
        let product = (self.next(finished) >> 32) * (self.bound & u64::from(u32::MAX));
        let mut trying = finished.select(zero, zero + 1);
        // `below` can reject a number only if the low half of the product is under the bound.
        if is_zero(product & (u64::from(u32::MAX) - (MAX_POOL as u64 - 1))).any_true() {
            std::hint::cold_path();
            for lane in 0..4 {
                let bound = self.bound[lane] as u32;
                trying[lane] &= u64::from(product[lane] as u32 >= bound.wrapping_neg() % bound);
            }
        }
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
fn is_zero<S: Simd>(numbers: u64x4<S>) -> mask64x4<S> {
    numbers.simd_eq(u64x4::splat(numbers.simd, 0))
}

/// For small numbers. AVX2 compares only signed ones in one instruction.
#[inline(always)]
fn less<S: Simd>(a: u64x4<S>, b: u64x4<S>) -> mask64x4<S> {
    a.bitcast::<fearless_simd::i64x4<S>>().simd_lt(b.bitcast::<fearless_simd::i64x4<S>>())
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes<u64>, vector: usize) -> u64x4<S> {
    u64x4::from_slice(simd, &lanes.0[4 * vector..][..4])
}

#[inline(always)]
fn store<S: Simd>(values: u64x4<S>, lanes: &mut Lanes<u64>, vector: usize) {
    values.store_slice(&mut lanes.0[4 * vector..][..4]);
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
