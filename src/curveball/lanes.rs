//! Sixty-four chains at once, for short rows over at most 64 items.
//!
//! A row is a bit mask, and the 64 versions of it lie side by side. Every loop over lanes is free
//! of branches, so it compiles to vector instructions of whatever width is at hand.
#![allow(clippy::needless_range_loop, reason = "one lane number indexes several arrays")]

use anyhow::{Result, ensure};

use super::chains::{Chains, MARGINS_CHANGED, OverlapVisitor, Watch, upcoming};
use super::deal::{LANES, MAX_POOL, Mask, deal};
use super::matrix::{Bits, Margins};
use super::random::{Stream, VectorRng};
use super::schedule::Pair;
use crate::simd::{InstructionSet, prefetch};

/// The bytes of the narrowest mask that holds a row, if lanes can run these margins at all.
pub fn mask_bytes(margins: &Margins) -> Option<usize> {
    let fits = |bytes: &usize| margins.largest_pool() <= MAX_POOL && margins.items.len() <= 8 * bytes;
    [2, 4, 8].into_iter().find(fits)
}

/// One value in each of the 64 chains.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes<M>(pub [M; LANES]);

/// For each lane, the number of cells in which `words` differ from `other`.
pub fn distances<M: Mask>(isa: InstructionSet, words: &[Lanes<M>], other: &Bits) -> Vec<u64> {
    let mut distances = [0u32; LANES];
    isa.run(
        #[inline(always)]
        || {
            for (Lanes(word), &other) in words.iter().zip(&other.words) {
                for lane in 0..LANES {
                    distances[lane] += u32::from((word[lane] ^ M::narrow(other)).ones());
                }
            }
        },
    );
    distances.map(u64::from).to_vec()
}

pub struct LaneChains<'a, M> {
    margins: &'a Margins,
    isa: InstructionSet,
    rows: Vec<Lanes<M>>,
    rng: VectorRng,
}

impl<'a, M: Mask> LaneChains<'a, M> {
    pub fn new(margins: &'a Margins, isa: InstructionSet) -> Self {
        Self { margins, isa, rows: Vec::new(), rng: Stream::Backward.vector(0, isa) }
    }

    #[inline(always)]
    fn trade_pairs(&mut self, pairs: &[Pair]) {
        let items = self.margins.items.len() as u32;
        for (index, pair) in pairs.iter().enumerate() {
            for row in upcoming(pairs, index) {
                prefetch(&self.rows[row]);
                prefetch(&self.margins.row_sums[row]);
            }
            let pair = pair.map(|row| row as usize);
            let [size_a, size_b] = pair.map(|row| self.margins.row_sums[row]);
            let Ok([Lanes(a), Lanes(b)]) = self.rows.get_disjoint_mut(pair) else { continue };
            let surplus = size_a.wrapping_sub(size_b) as u16;
            // The sizes bound how many items the rows can differ in, and so the steps to unroll.
            match (size_a + size_b).min(2 * items - size_a - size_b) {
                ..=5 => deal::<M, 5, 1>(a, b, surplus, &mut self.rng),
                6..=8 => deal::<M, 8, 2>(a, b, surplus, &mut self.rng),
                9..=12 => deal::<M, 12, 4>(a, b, surplus, &mut self.rng),
                _ => deal::<M, MAX_POOL, 6>(a, b, surplus, &mut self.rng),
            }
        }
    }

    /// For columns `a <= b`, at `a * items + b`, the rows with both. `None` if a row sum is wrong.
    #[inline(always)]
    fn count_overlaps(&self) -> Option<Vec<[u32; LANES]>> {
        let items = self.margins.items.len();
        let mut counts = vec![[0u32; LANES]; items * items];
        let mut columns = vec![[0u16; LANES]; items];
        let mut wrong = [0u16; LANES];
        for (rows, sizes) in self.rows.chunks(16).zip(self.margins.row_sums.chunks(16)) {
            for (Lanes(row), &size) in rows.iter().zip(sizes) {
                for lane in 0..LANES {
                    wrong[lane] |= row[lane].ones() ^ size as u16;
                }
            }
            // Transposed, one AND and one bit count serve sixteen rows.
            for (item, column) in columns.iter_mut().enumerate() {
                let mut bits = [0; LANES];
                for Lanes(row) in rows {
                    for lane in 0..LANES {
                        bits[lane] = bits[lane] << 1 | (row[lane] >> item).widen() as u16 & 1;
                    }
                }
                *column = bits;
            }
            for a in 0..items {
                for b in a..items {
                    let (count, a, b) = (&mut counts[a * items + b], columns[a], columns[b]);
                    for lane in 0..LANES {
                        count[lane] += u32::from((a[lane] & b[lane]).ones());
                    }
                }
            }
        }
        (wrong == [0; LANES]).then_some(counts)
    }
}

impl<M: Mask> Chains for LaneChains<'_, M> {
    fn restart(&mut self, start: &Bits, first: u64, seed: i64) {
        self.rows.clear();
        self.rows.extend(start.words.iter().map(|&row| Lanes([M::narrow(row); LANES])));
        self.rng = Stream::Forward(first).vector(seed, self.isa);
    }

    fn trade(&mut self, pairs: &[Pair], watch: &mut Watch) -> Result<()> {
        for pairs in pairs.chunks(Watch::PAIRS) {
            self.isa.run(
                #[inline(always)]
                || self.trade_pairs(pairs),
            );
            watch.spend(pairs.len() * LANES)?;
        }
        Ok(())
    }

    fn distances(&self, other: &Bits) -> Vec<u64> {
        distances(self.isa, &self.rows, other)
    }

    fn measure(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()> {
        let counts = self.isa.run(
            #[inline(always)]
            || self.count_overlaps(),
        );
        let Some(counts) = counts else { anyhow::bail!(MARGINS_CHANGED) };
        let items = self.margins.items.len();
        for (a, &sum) in self.margins.column_sums.iter().enumerate() {
            ensure!(counts[a * items + a] == [sum; LANES], MARGINS_CHANGED);
            visit(a, counts[a * items..][a + 1..items].as_flattened());
        }
        watch.spend((self.rows.len() + items * items) * LANES)
    }

    fn matrix(&self, chain: usize) -> Bits {
        Bits { words: self.rows.iter().map(|row| row.0[chain].widen()).collect(), stride: 1 }
    }
}
