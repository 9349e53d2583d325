//! Who trades with whom. A pairing depends on the seed and the margins, never on a chain's state.

use std::ops::Range;

use super::random::{Stream, below};

pub type Pair = [u32; 2];

/// The pairs of the first rounds that are kept for the next chains: a mebibyte.
const MOST_KEPT_PAIRS: usize = 1 << 17;

/// Makes the pairings of a seed on demand, so that memory does not grow with their number.
pub struct Schedule<'a> {
    groups: &'a [Range<u32>],
    seed: i64,
    pairs: Vec<Pair>,
    unpaired: Vec<u32>,
    /// The global pairings from round 0 on, end to end.
    kept: Vec<Pair>,
    kept_rounds: u64,
}

impl<'a> Schedule<'a> {
    pub fn new(groups: &'a [Range<u32>], seed: i64) -> Self {
        Self { groups, seed, pairs: Vec::new(), unpaired: Vec::new(), kept: Vec::new(), kept_rounds: 0 }
    }

    /// A uniform pairing of all the rows of each group. In an odd group one row rests.
    pub fn global(&mut self, round: u64) -> &[Pair] {
        if round < self.kept_rounds {
            let count = self.kept.len() / self.kept_rounds as usize;
            return &self.kept[round as usize * count..][..count];
        }
        self.pair_all(round);
        if round == self.kept_rounds && self.kept.len() + self.pairs.len() <= MOST_KEPT_PAIRS {
            self.kept.reserve(MOST_KEPT_PAIRS - self.kept.len());
            self.kept.extend(&self.pairs);
            self.kept_rounds += 1;
        }
        &self.pairs
    }

    fn pair_all(&mut self, round: u64) {
        let mut rng = Stream::Round(round).scalar(self.seed);
        self.pairs.clear();
        for group in self.groups {
            self.unpaired.clear();
            self.unpaired.extend(group.clone());
            if group.len() % 2 == 1 {
                self.unpaired.swap_remove(below(&mut rng, group.len() as u32) as usize);
            }
            let rows = &mut self.unpaired[..];
            self.pairs.extend((0..rows.len() / 2).rev().map(|pair| {
                let last = 2 * pair + 1;
                let partner = below(&mut rng, last as u32) as usize;
                let pair = [rows[last], rows[partner]];
                rows[partner] = rows[last - 1];
                pair
            }));
        }
    }

    /// `count` pairs drawn independently: a row that can change, and another of its group.
    pub fn sequential(&mut self, round: u64, count: usize) -> &[Pair] {
        let mut rng = Stream::Round(round).scalar(self.seed);
        self.unpaired.clear();
        self.unpaired.extend(self.groups.iter().cloned().flatten());
        self.pairs.clear();
        for _ in 0..if self.unpaired.is_empty() { 0 } else { count } {
            let row = self.unpaired[below(&mut rng, self.unpaired.len() as u32) as usize];
            let group = &self.groups[self.groups.partition_point(|group| group.end <= row)];
            let other = group.start + below(&mut rng, group.len() as u32 - 1);
            self.pairs.push([row, other + u32::from(other >= row)]);
        }
        &self.pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_is_the_same_whether_it_was_kept_or_not() {
        let groups = [0..7, 9..40_000];
        let mut schedule = Schedule::new(&groups, 5);
        for round in [3, 1].into_iter().chain(0..9).chain(0..9) {
            assert_eq!(schedule.global(round), Schedule::new(&groups, 5).global(round));
        }
        assert_eq!(schedule.kept_rounds, 6, "the later rounds do not fit");
    }
}
