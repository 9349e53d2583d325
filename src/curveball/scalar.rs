//! One chain at a time, for any number of items.

use anyhow::{Result, ensure};
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::chains::{Chains, MARGINS_CHANGED, OverlapVisitor, Watch, upcoming};
use super::matrix::{Bits, Margins, ones};
use super::random::{Stream, below};
use super::schedule::Pair;
use crate::simd::{InstructionSet, prefetch};

pub struct ScalarChain<'a> {
    margins: &'a Margins,
    isa: InstructionSet,
    pub rows: Bits,
    pub rng: Xoshiro256PlusPlus,
    /// Which items of the pool go to the first row, one bit each.
    hand: Vec<u64>,
    /// The transpose of `rows`, made for each measurement: for each band of 64 rows, a word per item.
    bands: Vec<u64>,
}

impl<'a> ScalarChain<'a> {
    pub fn new(margins: &'a Margins, isa: InstructionSet) -> Self {
        let (rows, items) = (margins.row_sums.len(), margins.items.len());
        let (bands, rows) = (vec![0; rows.div_ceil(64) * items], Bits::zeros(rows, items));
        let hand = vec![0; rows.stride + 2];
        Self { margins, isa, rows, rng: Stream::Backward.scalar(0), hand, bands }
    }

    #[inline(always)]
    fn trade_pairs(&mut self, pairs: &[Pair]) {
        let stride = self.rows.stride;
        let mut rng = self.rng.clone();
        for (index, pair) in pairs.iter().enumerate() {
            for row in upcoming(pairs, index) {
                prefetch(&self.rows.words[row * stride]);
                prefetch(&self.margins.row_sums[row]);
            }
            let [size_a, size_b] = pair.map(|row| self.margins.row_sums[row as usize]);
            let spans = pair.map(|row| row as usize * stride..(row as usize + 1) * stride);
            let Ok([a, b]) = self.rows.words.get_disjoint_mut(spans) else { continue };
            let pool: u32 = a.iter().zip(&*b).map(|(a, b)| (a ^ b).count_ones()).sum();
            let owed = (pool + size_a - size_b) / 2;
            if owed == 0 || owed == pool {
                continue;
            }
            choose(&mut self.hand, pool, owed, &mut rng);
            let mut dealt = 0;
            for (a, b) in a.iter_mut().zip(b) {
                let differing = *a ^ *b;
                let window = u128::from(self.hand[dealt / 64 + 1]) << 64 | u128::from(self.hand[dealt / 64]);
                *a = *a & *b | self.isa.deposit((window >> (dealt % 64)) as u64, differing);
                *b = *a ^ differing;
                dealt += differing.count_ones() as usize;
            }
        }
        self.rng = rng;
    }

    #[inline(always)]
    fn visit_overlaps(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()> {
        let Margins { row_sums, column_sums, .. } = self.margins;
        let items = column_sums.len();
        self.bands.fill(0);
        for (row, &sum) in row_sums.iter().enumerate() {
            ensure!(count_ones(self.rows.row(row).iter().copied()) == sum, MARGINS_CHANGED);
            let band = &mut self.bands[row / 64 * items..][..items];
            self.rows.ones(row).for_each(|column| band[column] |= 1 << (row % 64));
        }
        // Either intersect a column with each later one, or walk the rows that have it.
        let total: usize = row_sums.iter().map(|&sum| sum as usize).sum();
        let walk_cost = self.rows.stride + 4 * total / row_sums.len().max(1);
        let (mut wide, mut overlaps) = (vec![0; items], vec![0; items]);
        for (a, &sum) in column_sums.iter().enumerate() {
            let bands = self.bands.chunks_exact(items);
            let column = bands.clone().map(|band| band[a]);
            ensure!(count_ones(column.clone()) == sum, MARGINS_CHANGED);
            let costs = (sum as usize * walk_cost, (items - a) * bands.len() / 2);
            if costs.0 < costs.1 {
                overlaps.fill(0);
                ones(column).flat_map(|row| self.rows.ones(row)).for_each(|b| overlaps[b] += 1);
            } else {
                // Counts as wide as the words need no shuffling between the lanes of a vector.
                wide[a..].fill(0);
                for (band, own) in bands.zip(column) {
                    for (count, other) in wide[a..].iter_mut().zip(&band[a..]) {
                        *count += u64::from((own & other).count_ones());
                    }
                }
                for (overlap, &count) in overlaps[a..].iter_mut().zip(&wide[a..]) {
                    *overlap = count as u32;
                }
            }
            visit(a, &overlaps[a + 1..]);
            watch.spend(items + costs.0.min(costs.1))?;
        }
        Ok(())
    }
}

#[inline(always)]
fn count_ones(words: impl Iterator<Item = u64>) -> u32 {
    words.map(u64::count_ones).sum()
}

/// Sets a uniform choice of `owed` among the first `pool` bits of `hand`.
///
/// Starts from no bits, fair coins or all bits, whichever is nearest, and flips bits at random until
/// the count is right. No step favours a position, so every subset of that size is equally likely.
#[inline(always)]
pub fn choose(hand: &mut [u64], pool: u32, owed: u32, rng: &mut Xoshiro256PlusPlus) {
    let mut held = 0;
    for (index, word) in hand[..pool.div_ceil(64) as usize].iter_mut().enumerate() {
        let start = match 4 * owed {
            few if few < pool => 0,
            many if many > 3 * pool => u64::MAX,
            _ => rng.next_u64(),
        };
        *word = start & u64::MAX >> (64 * (index as u32 + 1)).saturating_sub(pool);
        held += word.count_ones();
    }
    let unwanted = if held > owed { 0 } else { u64::MAX };
    let mut flips = held.abs_diff(owed);
    while flips > 0 {
        let position = below(rng, pool) as usize;
        let word = &mut hand[position / 64];
        let flip = (*word ^ unwanted) & 1 << (position % 64);
        *word ^= flip;
        flips -= u32::from(flip != 0);
    }
}

impl Chains for ScalarChain<'_> {
    fn width(&self) -> usize {
        1
    }

    fn restart(&mut self, start: &Bits, first: u64, seed: i64) {
        self.rows.words.copy_from_slice(&start.words);
        self.rng = Stream::Forward(first).scalar(seed);
    }

    fn trade(&mut self, pairs: &[Pair], watch: &mut Watch) -> Result<()> {
        for pairs in pairs.chunks(Watch::PAIRS) {
            self.isa.run(
                #[inline(always)]
                || self.trade_pairs(pairs),
            );
            watch.spend(pairs.len() * (30 + 5 * self.rows.stride))?;
        }
        Ok(())
    }

    fn distances(&self, other: &Bits) -> Vec<u64> {
        vec![self.rows.words.iter().zip(&other.words).map(|(a, b)| u64::from((a ^ b).count_ones())).sum()]
    }

    fn measure(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()> {
        self.isa.run(
            #[inline(always)]
            || self.visit_overlaps(visit, watch),
        )
    }

    fn matrix(&self, _: usize) -> Bits {
        self.rows.clone()
    }
}
