//! Sixty-four chains of `scalar.rs` in lockstep, for matrices of moderate size whose rows are too
//! long for `lanes.rs`. Each lane gives the very draw that the scalar engine gives.
#![allow(clippy::needless_range_loop, reason = "one lane number indexes several arrays")]

use anyhow::{Result, ensure};
use fearless_simd::{dispatch, prelude::*, u8x64};

use super::chains::{Chains, MARGINS_CHANGED, OverlapVisitor, Watch};
use super::deal::LANES;
use super::hands::{Generators, MAX_POOL, choose};
use super::lanes::Lanes;
use super::matrix::{Bits, Margins};
use super::random::Stream;
use super::schedule::Pair;
use crate::simd::InstructionSet;

/// Wider matrices are mostly sparse, and the scalar engine counts those faster.
const MAX_ITEMS: usize = 512;
/// With 64 versions of each, these words take 8 MiB.
const MAX_WORDS: usize = 1 << 14;

/// The bytes that the chains need for a matrix of this shape, unless it is too large for them.
pub fn bytes(rows: usize, items: usize) -> Option<usize> {
    let words = rows * items.div_ceil(64);
    (items <= MAX_ITEMS && words <= MAX_WORDS).then(|| 2 * words * size_of::<Lanes<u64>>())
}

pub fn fits(margins: &Margins) -> bool {
    bytes(margins.row_sums.len(), margins.items.len()).is_some() && margins.largest_pool() <= MAX_POOL
}

pub struct LockstepChains<'a> {
    margins: &'a Margins,
    isa: InstructionSet,
    /// The words of each row in turn.
    rows: Vec<Lanes<u64>>,
    stride: usize,
    generators: Generators,
    /// Which items of the pool go to the first row, one bit each.
    hands: [Lanes<u64>; MAX_POOL / 64],
    /// The transpose of `rows`, made for each measurement: for each item, a byte per band of 8 rows.
    columns: Vec<Lanes<u8>>,
}

impl<'a> LockstepChains<'a> {
    pub fn new(margins: &'a Margins, isa: InstructionSet) -> Self {
        let zeros = [Lanes([0; LANES]); 4];
        let columns = vec![Lanes([0; LANES]); margins.items.len() * margins.row_sums.len().div_ceil(8)];
        Self { margins, isa, rows: Vec::new(), stride: 1, generators: zeros, hands: zeros, columns }
    }

    #[inline(always)]
    fn trade_pairs<S: Simd>(&mut self, simd: S, pairs: &[Pair]) {
        let Self { isa, stride, generators, hands, .. } = self;
        for pair in pairs {
            let [size_a, size_b] = pair.map(|row| u64::from(self.margins.row_sums[row as usize]));
            let spans = pair.map(|row| row as usize * *stride..(row as usize + 1) * *stride);
            let Ok([a, b]) = self.rows.get_disjoint_mut(spans) else { continue };
            let mut pools = Lanes([0; LANES]);
            for (Lanes(a), Lanes(b)) in a.iter().zip(&*b) {
                for lane in 0..LANES {
                    pools.0[lane] += u64::from((a[lane] ^ b[lane]).count_ones());
                }
            }
            let surplus = size_a.wrapping_sub(size_b);
            macro_rules! with_words {
                ($words:literal) => {{
                    choose::<S, $words>(simd, generators, &pools, surplus, hands);
                    hand_out(*isa, &mut hands[..$words], a, b)
                }};
            }
            match if *stride == 1 { 0 } else { pools.0.iter().fold(0, |bits, pool| bits | pool) } {
                ..64 => with_words!(1),
                64..128 => with_words!(2),
                _ => with_words!(4),
            }
        }
    }

    /// Fills `columns`, and says whether every row sum is right.
    #[inline(always)]
    fn transpose(&mut self) -> bool {
        let (items, bands) = (self.margins.items.len(), self.margins.row_sums.len().div_ceil(8));
        let mut wrong = 0;
        for (row, &sum) in self.rows.chunks(self.stride).zip(&self.margins.row_sums) {
            let mut sums = [0; LANES];
            for Lanes(word) in row {
                for lane in 0..LANES {
                    sums[lane] += u64::from(word[lane].count_ones());
                }
            }
            wrong = sums.iter().fold(wrong, |wrong, found| wrong | found ^ u64::from(sum));
        }
        for (band, rows) in self.rows.chunks(8 * self.stride).enumerate() {
            for first in (0..items).step_by(8) {
                let mut bytes = [[0u8; LANES]; 8];
                for (bytes, row) in bytes.iter_mut().zip(rows.chunks(self.stride)) {
                    let Lanes(word) = &row[first / 64];
                    for lane in 0..LANES {
                        bytes[lane] = (word[lane] >> (first % 64)) as u8;
                    }
                }
                for item in first..items.min(first + 8) {
                    let (mut column, bit) = ([0; LANES], 1 << (item % 8));
                    for bytes in &bytes {
                        for lane in 0..LANES {
                            column[lane] = column[lane] << 1 | u8::from(bytes[lane] & bit != 0);
                        }
                    }
                    self.columns[item * bands + band] = Lanes(column);
                }
            }
        }
        wrong == 0
    }

    #[inline(always)]
    fn visit_overlaps<S: Simd>(
        &mut self,
        simd: S,
        visit: &mut OverlapVisitor,
        watch: &mut Watch,
    ) -> Result<()> {
        ensure!(self.transpose(), MARGINS_CHANGED);
        let (items, bands) = (self.margins.items.len(), self.margins.row_sums.len().div_ceil(8));
        let mut overlaps = vec![[0u32; LANES]; items];
        for (a, &sum) in self.margins.column_sums.iter().enumerate() {
            let columns = &self.columns[a * bands..];
            // A byte can count the rows of 31 bands.
            for first in (0..bands).step_by(31) {
                let own = &columns[first..bands.min(first + 31)];
                for (overlap, other) in overlaps[a..].iter_mut().zip(columns.chunks_exact(bands)) {
                    let mut counts = u8x64::splat(simd, 0);
                    for (Lanes(own), Lanes(other)) in own.iter().zip(&other[first..]) {
                        counts +=
                            (u8x64::from_slice(simd, own) & u8x64::from_slice(simd, other)).count_ones();
                    }
                    if first == 0 {
                        (0..LANES).for_each(|lane| overlap[lane] = counts[lane].into());
                    } else {
                        (0..LANES).for_each(|lane| overlap[lane] += u32::from(counts[lane]));
                    }
                }
            }
            ensure!(overlaps[a] == [sum; LANES], MARGINS_CHANGED);
            visit(a, overlaps[a + 1..].as_flattened());
            watch.spend(columns.len() * 4)?;
        }
        Ok(())
    }
}

/// Gives row `a` the differing items that the hands name, and row `b` the others.
#[inline(always)]
fn hand_out(isa: InstructionSet, hands: &mut [Lanes<u64>], a: &mut [Lanes<u64>], b: &mut [Lanes<u64>]) {
    let last = a.len() - 1;
    for (word, (Lanes(a), Lanes(b))) in a.iter_mut().zip(b).enumerate() {
        for lane in 0..LANES {
            let differing = a[lane] ^ b[lane];
            a[lane] = a[lane] & b[lane] | isa.deposit(hands[0].0[lane], differing);
            b[lane] = a[lane] ^ differing;
        }
        // Drop the bits that this word has used.
        for lane in 0..if word < last { LANES } else { 0 } {
            let used = (a[lane] ^ b[lane]).count_ones();
            for index in 0..hands.len() {
                let carried = hands.get(index + 1).map_or(0, |next| next.0[lane].unbounded_shl(64 - used));
                hands[index].0[lane] = hands[index].0[lane].unbounded_shr(used) | carried;
            }
        }
    }
}

impl Chains for LockstepChains<'_> {
    fn restart(&mut self, start: &Bits, first: u64, seed: i64) {
        self.stride = start.stride;
        self.rows.clear();
        self.rows.extend(start.words.iter().map(|&word| Lanes([word; LANES])));
        for lane in 0..LANES {
            let state = Stream::Forward(first + lane as u64).state(seed);
            self.generators.iter_mut().zip(state).for_each(|(words, word)| words.0[lane] = word);
        }
    }

    fn trade(&mut self, pairs: &[Pair], watch: &mut Watch) -> Result<()> {
        for pairs in pairs.chunks(Watch::PAIRS) {
            dispatch!(self.isa.level(), simd => self.trade_pairs(simd, pairs));
            watch.spend(pairs.len() * LANES * (8 + 3 * self.stride))?;
        }
        Ok(())
    }

    fn distances(&self, other: &Bits) -> Vec<u64> {
        super::lanes::distances(self.isa, &self.rows, other)
    }

    fn measure(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()> {
        dispatch!(self.isa.level(), simd => self.visit_overlaps(simd, visit, watch))
    }

    fn matrix(&self, chain: usize) -> Bits {
        Bits { words: self.rows.iter().map(|word| word.0[chain]).collect(), stride: self.stride }
    }
}
