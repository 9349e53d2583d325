//! Random streams. Each is named by the seed, a purpose and a number, never by a thread.

use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::simd::InstructionSet;

/// The name of a stream.
#[derive(Clone, Copy)]
pub enum Stream {
    /// The pairing of one round.
    Round(u64),
    /// The deals that lead from the data to the hidden matrix.
    Backward,
    /// The deals of the chains that start with this chain or draw.
    Forward(u64),
}

impl Stream {
    /// A source of unrelated states for the fast generators.
    fn keys(self, seed: i64) -> ChaCha8Rng {
        let (purpose, number) = match self {
            Self::Round(round) => (0, round),
            Self::Backward => (1, 0),
            Self::Forward(chain) => (2, chain),
        };
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&number.to_le_bytes());
        key[16] = purpose;
        ChaCha8Rng::from_seed(key)
    }

    pub fn scalar(self, seed: i64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::from_rng(&mut self.keys(seed))
    }

    /// The words with which [`Self::scalar`] starts.
    pub fn state(self, seed: i64) -> [u64; 4] {
        let mut keys = self.keys(seed);
        std::array::from_fn(|_| keys.next_u64())
    }

    pub fn vector(self, seed: i64, isa: InstructionSet) -> VectorRng {
        let mut keys = self.keys(seed);
        let mut state = [[0; GENERATORS]; 4];
        for generator in 0..GENERATORS {
            state.iter_mut().for_each(|word| word[generator] = keys.next_u64());
        }
        VectorRng { output: [[0; GENERATORS]; STEPS], state, used: STEPS, level: isa.level() }
    }
}

/// An exactly uniform number below `bound` (Lemire 2019). `rand`'s ranges allow a slight bias.
#[inline(always)]
pub fn below(rng: &mut Xoshiro256PlusPlus, bound: u32) -> u32 {
    loop {
        let product = u64::from(rng.next_u32()) * u64::from(bound);
        if product as u32 >= bound || product as u32 >= bound.wrapping_neg() % bound {
            return (product >> 32) as u32;
        }
    }
}

/// One step of xoshiro256++ on vectors of any width: the output, and the next state.
macro_rules! xoshiro_step {
    ($state:expr) => {{
        let [s0, s1, s2, s3] = $state;
        let (sum, s2, s3) = (s0 + s3, s2 ^ s0, s3 ^ s1);
        (((sum << 23) | (sum >> 41)) + s0, [s0 ^ s3, s1 ^ s2, s2 ^ (s1 << 17), (s3 << 45) | (s3 >> 19)])
    }};
}
pub(super) use xoshiro_step;

const GENERATORS: usize = 8;
/// Steps taken at a time, so that the state stays in registers. Their output fits the first-level cache.
const STEPS: usize = 64;

/// Eight xoshiro256++ generators side by side, laid out so that they step as vectors.
#[repr(C, align(64))]
pub struct VectorRng {
    output: [[u64; GENERATORS]; STEPS],
    state: [[u64; GENERATORS]; 4],
    /// The steps whose output has been handed out.
    used: usize,
    level: Level,
}

impl VectorRng {
    /// The next `N` times 64 random numbers, little-endian.
    #[inline(always)]
    pub fn next<const N: usize>(&mut self) -> &[[u16; 64]] {
        if self.used + 2 * N > STEPS {
            self.refill();
        }
        self.used += 2 * N;
        bytemuck::cast_slice(self.output[self.used - 2 * N..self.used].as_flattened())
    }

    #[inline(never)]
    fn refill(&mut self) {
        dispatch!(self.level, simd => self.step(simd));
        self.used = 0;
    }

    /// Written in vector types, since the compiler would keep plain arrays in scalar registers.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S) {
        let load = |word: usize| u64x8::from_slice(simd, &self.state[word]);
        let mut state = [load(0), load(1), load(2), load(3)];
        for output in &mut self.output {
            let (numbers, stepped) = xoshiro_step!(state);
            (*output, state) = (numbers.into(), stepped);
            output.iter_mut().for_each(|word| *word = word.to_le());
        }
        self.state = [state[0].into(), state[1].into(), state[2].into(), state[3].into()];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_generator_is_the_library_one() {
        let (mut vector, mut scalar) =
            (Stream::Forward(7).vector(1, InstructionSet::best()), Stream::Forward(7).scalar(1));
        for _ in 0..100 {
            for step in vector.next::<1>()[0].chunks(4 * GENERATORS) {
                assert_eq!(bytemuck::cast_slice::<_, u8>(&step[..4]), scalar.next_u64().to_le_bytes());
            }
        }
    }
}
