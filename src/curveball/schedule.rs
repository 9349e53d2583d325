//! Who trades with whom. A pairing depends on the seed and the margins, never on a chain's state.

use std::ops::Range;

use super::random::{Stream, below};

pub type Pair = [u32; 2];

/// Makes the pairings of a seed on demand, so that memory does not grow with their number.
pub struct Schedule<'a> {
    groups: &'a [Range<u32>],
    seed: i64,
    pairs: Vec<Pair>,
    unpaired: Vec<u32>,
}

impl<'a> Schedule<'a> {
    pub fn new(groups: &'a [Range<u32>], seed: i64) -> Self {
        Self { groups, seed, pairs: Vec::new(), unpaired: Vec::new() }
    }

    /// A uniform pairing of all the rows of each group. In an odd group one row rests.
    pub fn global(&mut self, round: u64) -> &[Pair] {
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
        &self.pairs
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
