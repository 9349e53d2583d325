//! Sixty-four chains at once, for matrices of up to 16 items.
//!
//! A row is a 16-bit mask, and the 64 versions of it lie side by side. Every loop over lanes is
//! free of branches, so it compiles to vector instructions of whatever width is at hand.
#![allow(clippy::needless_range_loop, reason = "one lane number indexes several arrays")]

use anyhow::{Result, ensure};

use super::chains::{Chains, MARGINS_CHANGED, OverlapVisitor, Watch};
use super::matrix::{Bits, Margins};
use super::random::{Stream, VectorRng};
use super::schedule::Pair;
use crate::simd::InstructionSet;

pub const LANES: usize = 64;
const ITEMS: usize = u16::BITS as usize;

/// One random 16-bit number serves the steps of a deal at which 2–5, 6–8, 9–10, … items remain.
/// These are the number that each step uses, and the product of the ranges that each number serves.
const NUMBER_OF_STEP: [usize; ITEMS + 1] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5];
const OUTCOMES: [u16; 6] = [2 * 3 * 4 * 5, 6 * 7 * 8, 9 * 10, 11 * 12, 13 * 14, 15 * 16];

pub fn fit(items: usize) -> bool {
    items <= ITEMS
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([u16; LANES]);

pub struct LaneChains<'a> {
    margins: &'a Margins,
    isa: InstructionSet,
    rows: Vec<Lanes>,
    rng: VectorRng,
}

impl<'a> LaneChains<'a> {
    pub fn new(margins: &'a Margins, isa: InstructionSet) -> Self {
        Self { margins, isa, rows: Vec::new(), rng: Stream::Backward.vector(0) }
    }

    #[inline(always)]
    fn trade_pairs(&mut self, pairs: &[Pair]) {
        let items = self.margins.items.len() as u32;
        for pair in pairs {
            let pair = pair.map(|row| row as usize);
            let [size_a, size_b] = pair.map(|row| self.margins.row_sums[row]);
            let Ok([Lanes(a), Lanes(b)]) = self.rows.get_disjoint_mut(pair) else { continue };
            let surplus = size_a.wrapping_sub(size_b) as u16;
            // The sizes bound how many items the rows can differ in, and so the steps to unroll.
            match (size_a + size_b).min(2 * items - size_a - size_b) {
                ..=3 => deal::<3>(a, b, surplus, &mut self.rng),
                4..=5 => deal::<5>(a, b, surplus, &mut self.rng),
                6..=8 => deal::<8>(a, b, surplus, &mut self.rng),
                9..=12 => deal::<12>(a, b, surplus, &mut self.rng),
                _ => deal::<16>(a, b, surplus, &mut self.rng),
            }
        }
    }

    /// For columns `a <= b`, at `a * ITEMS + b`, the rows with both. `None` if a row sum is wrong.
    #[inline(always)]
    fn count_overlaps(&self) -> Option<Vec<[u32; LANES]>> {
        let items = self.margins.items.len();
        let mut counts = vec![[0u32; LANES]; ITEMS * ITEMS];
        let mut wrong = [0u16; LANES];
        for (rows, sizes) in self.rows.chunks(16).zip(self.margins.row_sums.chunks(16)) {
            for (Lanes(row), &size) in rows.iter().zip(sizes) {
                for lane in 0..LANES {
                    wrong[lane] |= row[lane].count_ones() as u16 ^ size as u16;
                }
            }
            // Transposed, one AND and one bit count serve sixteen rows.
            let mut columns = [[0u16; LANES]; ITEMS];
            for (item, column) in columns[..items].iter_mut().enumerate() {
                for Lanes(row) in rows {
                    for lane in 0..LANES {
                        column[lane] = column[lane] << 1 | (row[lane] >> item) & 1;
                    }
                }
            }
            for a in 0..items {
                for b in a..items {
                    let count = &mut counts[a * ITEMS + b];
                    for lane in 0..LANES {
                        count[lane] += (columns[a][lane] & columns[b][lane]).count_ones();
                    }
                }
            }
        }
        (wrong == [0; LANES]).then_some(counts)
    }
}

/// Numbers whose leading digits, in any mixed radix of product `outcomes`, are exactly uniform.
///
/// This is Lemire's rejection, extended to several ranges by Brackett-Rozinsky and Lemire (2024).
/// One rejected lane redraws all, which leaves them independent and happens once in some fifty calls.
#[inline(always)]
fn uniform_digits(rng: &mut VectorRng, outcomes: u16) -> [u16; LANES] {
    loop {
        let numbers = rng.next();
        let mut rejected = false;
        for lane in 0..LANES {
            rejected |= numbers[lane].wrapping_mul(outcomes) < outcomes.wrapping_neg() % outcomes;
        }
        if !rejected {
            return numbers;
        }
    }
}

/// One trade in every lane, between rows that differ in at most `POOL` items.
///
/// Selection sampling: with `left` items in the pool and `owed` of them due to row `a`, the next one
/// goes to `a` with probability `owed / left`. A lane with a smaller pool joins the countdown late,
/// so `left` is the same constant in all lanes. `surplus` is the size of `a` less that of `b`.
#[inline(always)]
fn deal<const POOL: usize>(a: &mut [u16; LANES], b: &mut [u16; LANES], surplus: u16, rng: &mut VectorRng) {
    let mut numbers = [[0; LANES]; OUTCOMES.len()];
    for number in 0..NUMBER_OF_STEP[POOL] + 1 {
        numbers[number] = uniform_digits(rng, OUTCOMES[number]);
    }
    let mask = |condition: bool| u16::from(condition).wrapping_neg();
    for lane in 0..LANES {
        let differing = a[lane] ^ b[lane];
        let size = differing.count_ones() as i16;
        let mut owed = size.wrapping_add_unsigned(surplus) >> 1;
        let (mut pool, mut row) = (differing, a[lane] & b[lane]);
        let mut number = 0;
        for step in 0..POOL - 1 {
            let left = POOL - step;
            if step == 0 || NUMBER_OF_STEP[left] != NUMBER_OF_STEP[left + 1] {
                number = numbers[NUMBER_OF_STEP[left]][lane];
            }
            let digit = ((u32::from(number) * left as u32) >> 16) as i16;
            number = number.wrapping_mul(left as u16);
            let joined = mask(size >= left as i16);
            let taken = mask(digit < owed) & joined;
            let rest = pool & pool.wrapping_add(joined);
            row |= (pool ^ rest) & taken;
            owed = owed.wrapping_add_unsigned(taken);
            pool = rest;
        }
        row |= pool & mask(owed > 0);
        (a[lane], b[lane]) = (row, row ^ differing);
    }
}

impl Chains for LaneChains<'_> {
    fn width(&self) -> usize {
        LANES
    }

    fn restart(&mut self, start: &Bits, stream: Stream, seed: i64) {
        self.rows.clear();
        self.rows.extend(start.words.iter().map(|&row| Lanes([row as u16; LANES])));
        self.rng = stream.vector(seed);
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
        let mut distances = [0u32; LANES];
        self.isa.run(
            #[inline(always)]
            || {
                for (Lanes(row), &other) in self.rows.iter().zip(&other.words) {
                    for lane in 0..LANES {
                        distances[lane] += (row[lane] ^ other as u16).count_ones();
                    }
                }
            },
        );
        distances.map(u64::from).to_vec()
    }

    fn measure(&mut self, visit: &mut OverlapVisitor, watch: &mut Watch) -> Result<()> {
        let counts = self.isa.run(
            #[inline(always)]
            || self.count_overlaps(),
        );
        let Some(counts) = counts else { anyhow::bail!(MARGINS_CHANGED) };
        let items = self.margins.items.len();
        for lane in 0..LANES {
            for (a, &sum) in self.margins.column_sums.iter().enumerate() {
                let overlaps: [u32; ITEMS] = std::array::from_fn(|b| counts[a * ITEMS + b][lane]);
                ensure!(overlaps[a] == sum, MARGINS_CHANGED);
                visit(lane, a, &overlaps[a + 1..items]);
            }
        }
        watch.spend((self.rows.len() + ITEMS * ITEMS) * LANES)
    }

    #[cfg(test)]
    fn states(&self) -> Vec<Vec<u64>> {
        (0..LANES).map(|lane| self.rows.iter().map(|row| row.0[lane].into()).collect()).collect()
    }
}
