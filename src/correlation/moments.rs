//! Sums and cross-products of several series, and the residual correlations that follow from them.

use std::ops::Range;

use super::dots::{VECTOR, dots, narrow_dots, sum};
use super::fixed::{Cell, FRACTION_BITS, Fixed, Reading};
use super::repeats::{Repeats, code};
use crate::simd::InstructionSet;

/// A residual whose variance is below this, in squared degrees, does not vary. It is far under
/// any sensor's resolution and above the rounding of 32-bit floats.
const LEAST_VARIANCE: f64 = 1e-10;
/// Nor does one whose variance is lost in the rounding of the cores' own.
const LEAST_SHARE_OF_VARIANCE: f64 = 1e-12;
/// Few enough rows for the first-level cache, and for their sums not to overflow.
const BYTE_ROWS: usize = 768;
const FIXED_ROWS: usize = 128;
/// Values are multiplied in limbs of this many bits, which limits them to two million degrees.
const LIMB_BITS: u32 = 27;
const TOO_LARGE: u64 = 1 << (2 * LIMB_BITS - 1);

/// Why a socket has no correlations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    OneCore,
    UnderSampled,
    Frozen,
    Stuck,
    TooLarge,
}

impl Unfit {
    pub fn status(self) -> &'static str {
        match self {
            Self::OneCore => "one core: there is no pair to correlate",
            Self::UnderSampled => "under-sampled: fewer slots than min_rows",
            Self::Frozen => "frozen: a core's residual does not vary",
            Self::Stuck => {
                "frozen: a sensor, or the whole socket, is stuck at one reading for much of the time"
            }
            Self::TooLarge => "not finite: a reading is beyond two million degrees",
        }
    }
}

/// Exact moments about zero, in [`Fixed`] units. They add up in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    rows: u64,
    /// Σ x_a
    sums: Vec<i128>,
    /// Σ x_a·x_b, for each `a` and then each `b <= a`. They wrap if a value is too large.
    products: Vec<i128>,
    /// The OR of the magnitudes above a byte's, which bounds them.
    magnitudes: u64,
    repeats: Repeats,
}

fn triangle(series: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..series).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

/// Where [`triangle`] has `(a, b)`.
fn place(a: usize, b: usize) -> usize {
    a * (a + 1) / 2 + b
}

/// Copies stretches of the columns end to end into blocks, and hands each block to `take`. Blocks are
/// padded with zeros to an even number of columns and to their full length.
#[inline(always)]
fn in_blocks<C: Copy, B: Copy + Default, const ROWS: usize>(
    columns: &[&[C]],
    stretches: &[Range<usize>],
    convert: impl Fn(C) -> B,
    mut take: impl FnMut(&[[B; ROWS]], usize),
) {
    let (mut block, mut filled) = (vec![[B::default(); ROWS]; columns.len().next_multiple_of(2)], 0);
    for Range { mut start, end } in stretches.iter().cloned() {
        while start < end {
            let rows = (end - start).min(ROWS - filled);
            for (own, column) in block.iter_mut().zip(columns) {
                for (own, &cell) in own[filled..].iter_mut().zip(&column[start..][..rows]) {
                    *own = convert(cell);
                }
            }
            (start, filled) = (start + rows, filled + rows);
            if filled == ROWS {
                take(&block, std::mem::take(&mut filled));
            }
        }
    }
    if filled > 0 {
        block.iter_mut().for_each(|own| own[filled..].fill(B::default()));
        take(&block, filled);
    }
}

impl Moments {
    pub fn new(series: usize) -> Self {
        let (sums, products) = (vec![0; series], vec![0; place(series, 0)]);
        Self { rows: 0, sums, products, magnitudes: 0, repeats: Repeats::new(series) }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn bytes(&self) -> usize {
        (self.products.len() + 3 * self.sums.len()) * size_of::<i128>() + size_of::<Self>()
    }

    /// Adds some stretches of series of whole degrees.
    pub(super) fn add_bytes(&mut self, columns: &[&[i8]], stretches: &[Range<usize>], isa: InstructionSet) {
        isa.run(
            #[inline(always)]
            || in_blocks(columns, stretches, i16::from, |block, rows| self.add_byte_block(block, rows, isa)),
        )
    }

    /// Adds some stretches of any series.
    pub(super) fn add_cells<C: Cell>(
        &mut self,
        columns: &[&[C]],
        stretches: &[Range<usize>],
        isa: InstructionSet,
    ) {
        isa.run(
            #[inline(always)]
            || {
                in_blocks(columns, stretches, C::fixed, |block: &[[Fixed; FIXED_ROWS]], rows| {
                    self.add_fixed_block(block, rows, isa)
                })
            },
        )
    }

    /// Adds the rows whose bits are set in `chosen`.
    pub(super) fn add_rows(&mut self, series: &[&[f64; 64]], chosen: u64, isa: InstructionSet) {
        let mut block = vec![[0; 64]; series.len().next_multiple_of(2)];
        let count = chosen.count_ones() as usize;
        // The chosen rows from `count` on fill the gaps before it, since order does not matter.
        let gaps = (0..count).filter(|row| chosen >> row & 1 == 0);
        let moves: Vec<_> = gaps.zip((count..64).filter(|row| chosen >> row & 1 == 1)).collect();
        isa.run(
            #[inline(always)]
            || {
                for (own, values) in block.iter_mut().zip(series) {
                    own.iter_mut().zip(*values).for_each(|(own, value)| *own = value.fixed());
                    moves.iter().for_each(|&(gap, row)| own[gap] = own[row]);
                    own[count..].fill(0);
                }
            },
        );
        self.add_fixed_block(&block, count, isa);
    }

    fn add_byte_block(&mut self, block: &[[i16; BYTE_ROWS]], rows: usize, isa: InstructionSet) {
        self.rows += rows as u64;
        self.repeats.add(block, rows, isa);
        let vectors = |index: usize| &block[index].as_chunks().0[..rows.div_ceil(VECTOR)];
        for (index, total) in self.sums.iter_mut().enumerate() {
            *total += i128::from(sum(vectors(index), isa)) << FRACTION_BITS;
        }
        self.add_products(1 << (2 * FRACTION_BITS), |a, b| {
            dots([vectors(a), vectors(a + 1)], [vectors(b), vectors(b + 1)], isa).map(i64::from)
        });
    }

    fn add_fixed_block<const ROWS: usize>(
        &mut self,
        block: &[[Fixed; ROWS]],
        rows: usize,
        isa: InstructionSet,
    ) {
        self.rows += rows as u64;
        isa.run(
            #[inline(always)]
            || {
                let mut bits = 0;
                let mut codes = vec![[0; ROWS]; block.len()];
                for ((own, codes), total) in block.iter().zip(&mut codes).zip(&mut self.sums) {
                    // The halves add up without a carry, and so in vectors.
                    let (mut high, mut low) = (0, 0);
                    for (&value, own_code) in own.iter().zip(codes) {
                        (high, low) = (high + (value >> 32), low + i64::from(value as u32));
                        (bits, *own_code) = (bits | value.unsigned_abs(), code(value));
                    }
                    *total += (i128::from(high) << 32) + i128::from(low);
                }
                self.repeats.add(&codes, rows, isa);
                self.magnitudes |= bits >> (FRACTION_BITS + 7) << (FRACTION_BITS + 7);

                // 32-bit floats have so few significant bits that one limb holds them. Other values take
                // two, and by Karatsuba's identity three products.
                let zeros = bits.trailing_zeros() % u64::BITS;
                let (high, low) = (|value| value >> LIMB_BITS, |value| value & ((1 << LIMB_BITS) - 1));
                if bits >> zeros < 1 << LIMB_BITS {
                    self.add_limb(block, |value| value >> zeros, 1 << (2 * zeros), isa);
                } else {
                    self.add_limb(block, high, (1 << (2 * LIMB_BITS)) - (1 << LIMB_BITS), isa);
                    self.add_limb(block, |value| high(value) + low(value), 1 << LIMB_BITS, isa);
                    self.add_limb(block, low, 1 - (1 << LIMB_BITS), isa);
                }
            },
        )
    }

    /// Adds `weight` times the products of one limb of each value.
    #[inline(always)]
    fn add_limb<const ROWS: usize>(
        &mut self,
        block: &[[Fixed; ROWS]],
        limb: impl Fn(Fixed) -> i64,
        weight: i128,
        isa: InstructionSet,
    ) {
        const { assert!(ROWS <= FIXED_ROWS) };
        let mut limbs = vec![[0; ROWS]; block.len()];
        for (own, &value) in limbs.as_flattened_mut().iter_mut().zip(block.as_flattened()) {
            *own = limb(value) as i32;
        }
        self.add_products(weight, |a, b| {
            narrow_dots([&limbs[a], &limbs[a + 1]], [&limbs[b], &limbs[b + 1]], isa)
        });
    }

    /// Adds `weight` times what `dots` gives: the products of two series from `a` on with two from `b` on.
    #[inline(always)]
    fn add_products(&mut self, weight: i128, dots: impl Fn(usize, usize) -> [i64; 4]) {
        let series = self.sums.len();
        for a in (0..series).step_by(2) {
            for b in (0..=a).step_by(2) {
                for ((a, b), dot) in
                    [(a, b), (a, b + 1), (a + 1, b), (a + 1, b + 1)].into_iter().zip(dots(a, b))
                {
                    if let Some(product) = self.products.get_mut(place(a, b)).filter(|_| b <= a) {
                        *product = product.wrapping_add(weight.wrapping_mul(dot.into()));
                    }
                }
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let theirs = other.sums.iter().chain(&other.products);
        for (ours, theirs) in self.sums.iter_mut().chain(&mut self.products).zip(theirs) {
            *ours = ours.wrapping_add(*theirs);
        }
        self.rows += other.rows;
        self.magnitudes |= other.magnitudes;
        self.repeats.merge(&other.repeats);
    }

    /// In squared degrees. Moving to the rounded means first is exact, so no offset costs precision.
    fn covariance(&self, a: usize, b: usize) -> f64 {
        let rows = i128::from(self.rows);
        let [(mean_a, rest_a), (mean_b, rest_b)] =
            [a, b].map(|index| (self.sums[index] / rows, self.sums[index] % rows));
        let centred = self.products[place(a, b)] - mean_a * self.sums[b] - mean_b * rest_a;
        let rows = rows as f64;
        libm::ldexp((centred as f64 - rest_a as f64 * rest_b as f64 / rows) / rows, -2 * FRACTION_BITS as i32)
    }

    /// Pearson's r between the series less their mean in each row, for each `a` and then each `b > a`.
    pub fn residual_correlations(&self, min_rows: u64) -> Result<Vec<f64>, Unfit> {
        let series = self.sums.len();
        let bound = u128::from(self.magnitudes + 1).next_power_of_two();
        if self.rows < min_rows.max(2) {
            return Err(Unfit::UnderSampled);
        } else if series < 2 {
            return Err(Unfit::OneCore);
        } else if self.magnitudes >= TOO_LARGE || (4 * bound * bound).checked_mul(self.rows.into()).is_none()
        {
            return Err(Unfit::TooLarge);
        }
        let covariances: Vec<f64> = triangle(series).map(|(a, b)| self.covariance(a, b)).collect();
        let plain = |a: usize, b: usize| covariances[place(a.max(b), a.min(b))];
        let mean = |term: &dyn Fn(usize) -> f64| (0..series).map(term).sum::<f64>() / series as f64;
        let with_mean: Vec<f64> = (0..series).map(|a| mean(&|b| plain(a, b))).collect();
        let of_mean = mean(&|a| with_mean[a]);
        let residual = |a: usize, b: usize| plain(a, b) - with_mean[a] - with_mean[b] + of_mean;

        let variances: Vec<f64> = (0..series).map(|a| residual(a, a)).collect();
        let least = LEAST_VARIANCE.max(LEAST_SHARE_OF_VARIANCE * mean(&|a| plain(a, a)));
        if variances.iter().any(|&variance| variance < least) {
            return Err(Unfit::Frozen);
        } else if (0..series).any(|a| plain(a, a) < LEAST_VARIANCE) || self.repeats.show_sticking(&variances)
        {
            return Err(Unfit::Stuck);
        }
        let sd: Vec<f64> = variances.into_iter().map(f64::sqrt).collect();
        let pairs = (0..series).flat_map(|a| (a + 1..series).map(move |b| (a, b)));
        Ok(pairs.map(|(a, b)| (residual(a, b) / (sd[a] * sd[b])).clamp(-1.0, 1.0)).collect())
    }
}
