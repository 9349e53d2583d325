//! A set of core positions.

use serde::{Deserialize, Serialize};

use crate::MAX_CORES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CoreSet([u64; CoreSet::WORDS]);

impl CoreSet {
    pub(super) const WORDS: usize = MAX_CORES as usize / 64;

    /// The set whose positions from `64 * index` on are `bits`.
    pub(super) fn from_word(index: usize, bits: u64) -> Self {
        Self(std::array::from_fn(|word| if word == index { bits } else { 0 }))
    }

    /// Positions 0 to 63, then 64 to 127, and so on.
    pub(super) fn words(self) -> [u64; Self::WORDS] {
        self.0
    }

    /// The positions below `count`.
    pub fn first(count: u16) -> Self {
        Self(std::array::from_fn(|word| match usize::from(count).saturating_sub(word * 64) {
            bits @ 0..64 => (1 << bits) - 1,
            _ => u64::MAX,
        }))
    }

    pub fn insert(&mut self, core: u8) {
        self.0[usize::from(core / 64)] |= 1 << (core % 64);
    }

    #[inline]
    pub fn contains(self, core: u8) -> bool {
        self.0[usize::from(core / 64)] >> (core % 64) & 1 == 1
    }

    pub fn count(self) -> u16 {
        self.0.iter().map(|word| word.count_ones() as u16).sum()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn is_within(self, other: Self) -> bool {
        self.without(other).is_empty()
    }

    /// One past the highest position, or 0.
    pub fn end(self) -> u16 {
        let last = self.0.iter().rposition(|word| *word != 0);
        last.map_or(0, |word| (word * 64 + 64) as u16 - self.0[word].leading_zeros() as u16)
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// Ascending.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().enumerate().flat_map(|(word, mut bits)| {
            std::iter::from_fn(move || {
                let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some((word * 64 + bit) as u8)
            })
        })
    }
}

impl FromIterator<u8> for CoreSet {
    fn from_iter<I: IntoIterator<Item = u8>>(cores: I) -> Self {
        let mut set = Self::default();
        for core in cores {
            set.insert(core);
        }
        set
    }
}
