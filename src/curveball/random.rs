//! Random streams. Each is named by the seed, a purpose and a number, never by a thread.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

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

    pub fn vector(self, seed: i64) -> VectorRng {
        let mut keys = self.keys(seed);
        let mut state = [[0; GENERATORS]; 4];
        for generator in 0..GENERATORS {
            state.iter_mut().for_each(|word| word[generator] = keys.next_u64());
        }
        VectorRng(state)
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

const GENERATORS: usize = 16;

/// Sixteen xoshiro256++ generators side by side, laid out so that they step as vectors.
#[repr(align(64))]
pub struct VectorRng([[u64; GENERATORS]; 4]);

impl VectorRng {
    /// The next output of each generator, cut in four.
    #[inline(always)]
    pub fn next(&mut self) -> [u16; 4 * GENERATORS] {
        let [s0, s1, s2, s3] = &mut self.0;
        let mut output = [0u64; GENERATORS];
        for i in 0..GENERATORS {
            output[i] = s0[i].wrapping_add(s3[i]).rotate_left(23).wrapping_add(s0[i]).to_le();
            let shifted = s1[i] << 17;
            s2[i] ^= s0[i];
            s3[i] ^= s1[i];
            s1[i] ^= s2[i];
            s0[i] ^= s3[i];
            s2[i] ^= shifted;
            s3[i] = s3[i].rotate_left(45);
        }
        let mut quarters: [u16; 4 * GENERATORS] = bytemuck::cast(output);
        quarters.iter_mut().for_each(|quarter| *quarter = u16::from_le(*quarter));
        quarters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_generator_is_the_library_one() {
        let (mut vector, mut scalar) = (Stream::Forward(7).vector(1), Stream::Forward(7).scalar(1));
        for _ in 0..100 {
            let word = scalar.next_u64();
            assert_eq!(vector.next()[..4], [0, 16, 32, 48].map(|shift| (word >> shift) as u16));
        }
    }
}
