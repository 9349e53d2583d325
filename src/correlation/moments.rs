//! Sums and cross-products of several series, and the residual correlations that follow from them.

use std::ops::Range;

use super::dots::{VECTOR, dots, subtract, sum};
use crate::simd::InstructionSet;

/// A residual whose variance is below this, in squared degrees, does not vary. It is far under
/// any sensor's resolution and above the rounding of 32-bit floats.
const LEAST_VARIANCE: f64 = 1e-10;
/// Nor does one whose variance is lost in the rounding of the sums.
const LEAST_SHARE_OF_SQUARES: f64 = 1e-12;
/// Few enough rows of whole degrees for the first-level cache, and for their sums not to overflow.
const BLOCK_ROWS: usize = 768;

/// Why a socket has no correlations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    OneCore,
    UnderSampled,
    Frozen,
    NotFinite,
}

impl Unfit {
    pub fn status(self) -> &'static str {
        match self {
            Self::OneCore => "one core: there is no pair to correlate",
            Self::UnderSampled => "under-sampled: fewer slots than min_rows",
            Self::Frozen => "frozen: a core's residual does not vary",
            Self::NotFinite => "not finite: a reading is infinite or too large",
        }
    }
}

/// Moments about the first row. Floats then keep their precision whatever their offset, and whole
/// degrees give whole numbers, which add up exactly in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    rows: u64,
    pivot: Vec<f64>,
    /// Σ (x_a − pivot_a)
    sums: Vec<f64>,
    /// Σ (x_a − pivot_a)(x_b − pivot_b), for each `a` and then each `b <= a`.
    products: Vec<f64>,
}

fn triangle(series: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..series).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

/// Where [`triangle`] has `(a, b)`.
fn place(a: usize, b: usize) -> usize {
    a * (a + 1) / 2 + b
}

impl Moments {
    pub fn new(series: usize) -> Self {
        let zeros = vec![0.0; series];
        Self { rows: 0, pivot: zeros.clone(), sums: zeros, products: vec![0.0; place(series, 0)] }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Adds one value of each series.
    pub fn push(&mut self, row: &[f64]) {
        if self.rows == 0 {
            self.pivot.copy_from_slice(row);
        }
        self.rows += 1;
        let mut start = 0;
        for (a, sum) in self.sums.iter_mut().enumerate() {
            let offset = row[a] - self.pivot[a];
            *sum += offset;
            for (product, (value, pivot)) in
                self.products[start..=start + a].iter_mut().zip(row.iter().zip(&self.pivot))
            {
                *product += offset * (value - pivot);
            }
            start += a + 1;
        }
    }

    /// The moments of some stretches, none of them empty, of series of whole degrees.
    pub(super) fn of_bytes(series: &[&[i8]], stretches: &[Range<usize>], isa: InstructionSet) -> Self {
        let mut moments = Self::new(series.len());
        let Some(first) = stretches.first().map(|stretch| stretch.start) else { return moments };
        moments.pivot = series.iter().map(|values| values[first].into()).collect();
        // Padded with zeros, in both directions, to what `dots` takes.
        let (mut block, mut filled) = (vec![[0i16; BLOCK_ROWS]; series.len().next_multiple_of(2)], 0);
        for Range { mut start, end } in stretches.iter().cloned() {
            while start < end {
                let rows = (end - start).min(BLOCK_ROWS - filled);
                isa.run(
                    #[inline(always)]
                    || {
                        for (offsets, values) in block.iter_mut().zip(series) {
                            subtract(&mut offsets[filled..], &values[start..][..rows], values[first]);
                        }
                    },
                );
                (start, filled) = (start + rows, filled + rows);
                if filled == BLOCK_ROWS {
                    moments.add_block(&block, std::mem::take(&mut filled), isa);
                }
            }
        }
        block.iter_mut().for_each(|offsets| offsets[filled..].fill(0));
        moments.add_block(&block, filled, isa);
        moments
    }

    fn add_block(&mut self, block: &[[i16; BLOCK_ROWS]], rows: usize, isa: InstructionSet) {
        self.rows += rows as u64;
        let vectors = |index: usize| &block[index].as_chunks().0[..rows.div_ceil(VECTOR)];
        for (index, total) in self.sums.iter_mut().enumerate() {
            *total += f64::from(sum(vectors(index), isa));
        }
        for (a, b) in triangle(block.len() / 2).map(|(a, b)| (2 * a, 2 * b)) {
            let dots = dots([vectors(a), vectors(a + 1)], [vectors(b), vectors(b + 1)], isa);
            for ((a, b), dot) in [(a, b), (a, b + 1), (a + 1, b), (a + 1, b + 1)].into_iter().zip(dots) {
                if b <= a && a < self.sums.len() {
                    self.products[place(a, b)] += f64::from(dot);
                }
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if self.rows == 0 {
            self.pivot.clone_from(&other.pivot);
        }
        let rows = other.rows as f64;
        let shift: Vec<f64> =
            other.pivot.iter().zip(&self.pivot).map(|(theirs, ours)| theirs - ours).collect();
        for ((ours, theirs), (a, b)) in
            self.products.iter_mut().zip(&other.products).zip(triangle(shift.len()))
        {
            *ours +=
                theirs + shift[a] * other.sums[b] + shift[b] * other.sums[a] + rows * shift[a] * shift[b];
        }
        for (a, sum) in self.sums.iter_mut().enumerate() {
            *sum += other.sums[a] + rows * shift[a];
        }
        self.rows += other.rows;
    }

    /// Pearson's r between the series less their mean in each row, for each `a` and then each `b > a`.
    pub fn residual_correlations(&self, min_rows: u64) -> Result<Vec<f64>, Unfit> {
        let (series, rows) = (self.sums.len(), self.rows as f64);
        if self.rows < min_rows.max(2) {
            return Err(Unfit::UnderSampled);
        } else if series < 2 {
            return Err(Unfit::OneCore);
        }
        let mean = |term: &dyn Fn(usize) -> f64| (0..series).map(term).sum::<f64>() / series as f64;
        let product = |a: usize, b: usize| self.products[place(a.max(b), a.min(b))];
        let plain = |a, b| (product(a, b) - self.sums[a] * self.sums[b] / rows) / rows;
        let with_mean: Vec<f64> = (0..series).map(|a| mean(&|b| plain(a, b))).collect();
        let of_mean = mean(&|a| with_mean[a]);
        let residual = |a: usize, b: usize| plain(a, b) - with_mean[a] - with_mean[b] + of_mean;

        let least = LEAST_VARIANCE.max(LEAST_SHARE_OF_SQUARES * mean(&|a| product(a, a)) / rows);
        if !(0..series).all(|a| residual(a, a).is_finite()) {
            return Err(Unfit::NotFinite);
        } else if (0..series).any(|a| residual(a, a) < least) {
            return Err(Unfit::Frozen);
        }
        let sd: Vec<f64> = (0..series).map(|a| residual(a, a).sqrt()).collect();
        let pairs = (0..series).flat_map(|a| (a + 1..series).map(move |b| (a, b)));
        Ok(pairs.map(|(a, b)| (residual(a, b) / (sd[a] * sd[b])).clamp(-1.0, 1.0)).collect())
    }
}
