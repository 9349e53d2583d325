//! Finds sensors and sockets that are stuck at one reading, whose correlations would be false.
//!
//! Rows come in any order, so runs cannot be seen. What can is how often the commonest reading occurs.
//! Readings are counted by their remainder, which parts neighbouring values, and whole rows by a hash.

use super::fixed::{FRACTION_BITS, Fixed};
use crate::simd::InstructionSet;

/// A prime, so that tenths, halves and thousandths of a degree spread as whole degrees do.
const REMAINDERS: usize = 7;
const ROW_HASH_BITS: u32 = 6;

/// Below this, chance alone makes readings common.
const FEWEST_ROWS: u64 = 64;
/// A sensor that gives one reading in this share of the slots is stuck, whatever the others do.
const STUCK_SHARE: f64 = 0.95;
/// So is a sensor whose share exceeds its socket's median by this much, if its residual also varies far
/// more, since it then fails to follow the socket. So is a socket that repeats one whole row this much
/// more often than its sensors' own shares explain.
const EXCESS_SHARE: f64 = 0.25;
const EXCESS_VARIANCE: f64 = 2.0;

/// Sixteen bits that tell nearby values apart. Whole degrees are their own code.
#[inline(always)]
pub fn code(value: Fixed) -> i16 {
    // 2³² leaves 4 when divided by 7, which 2 undoes: the code then has the remainders of the value.
    ((value >> FRACTION_BITS) as u32).wrapping_add(2 * (value as u32 % (143 * REMAINDERS as u32))) as i16
}

#[derive(Clone, Debug, PartialEq)]
pub struct Repeats {
    by_sensor: Vec<[u32; REMAINDERS]>,
    by_row: Box<[u32; 1 << ROW_HASH_BITS]>,
}

impl Repeats {
    pub fn new(series: usize) -> Self {
        Self { by_sensor: vec![[0; _]; series], by_row: Box::new([0; _]) }
    }

    /// Adds the first `rows` of each series' [`code`]s.
    pub fn add<const ROWS: usize>(&mut self, codes: &[[i16; ROWS]], rows: usize, isa: InstructionSet) {
        isa.run(
            #[inline(always)]
            || {
                let mut hashes = [0_u16; ROWS];
                for ((codes, counts), index) in codes.iter().zip(&mut self.by_sensor).zip(1_u32..) {
                    let weight = (index.pow(3).wrapping_mul(0x9e37_79b1) >> 16) as u16 | 1;
                    let mut own = [0_u16; REMAINDERS];
                    for (&code, hash) in codes[..rows].iter().zip(&mut hashes) {
                        let code = code.cast_unsigned();
                        *hash = hash.wrapping_add(code.wrapping_mul(weight));
                        for (count, remainder) in own.iter_mut().zip(0..) {
                            *count += u16::from(code % REMAINDERS as u16 == remainder);
                        }
                    }
                    counts.iter_mut().zip(own).for_each(|(count, own)| *count += u32::from(own));
                }
                hashes[..rows]
                    .iter()
                    .for_each(|hash| self.by_row[usize::from(hash >> (16 - ROW_HASH_BITS))] += 1);
            },
        )
    }

    pub fn merge(&mut self, other: &Self) {
        let ours = self.by_sensor.as_flattened_mut().iter_mut().chain(&mut *self.by_row);
        ours.zip(other.by_sensor.as_flattened().iter().chain(&*other.by_row))
            .for_each(|(ours, theirs)| *ours += theirs);
    }

    /// `variances` are those of the residuals. No series is constant.
    pub fn show_sticking(&self, variances: &[f64]) -> bool {
        let rows: u64 = self.by_row.iter().copied().map(u64::from).sum();
        if rows < FEWEST_ROWS {
            return false;
        }
        let share = |counts: &[u32]| f64::from(counts.iter().copied().max().unwrap_or(0)) / rows as f64;
        let shares: Vec<f64> = self.by_sensor.iter().map(|counts| share(counts)).collect();
        let (usual_share, usual_variance) = (median(&shares), median(variances));
        // A series that varies within one remainder moves in steps of seven.
        let mut sensors = shares.iter().zip(variances).filter(|(share, _)| **share < 1.0);
        let is_stuck = |(&share, &variance): (&f64, &f64)| {
            share >= STUCK_SHARE
                || (share >= usual_share + EXCESS_SHARE && variance >= EXCESS_VARIANCE * usual_variance)
        };
        sensors.any(is_stuck) || share(&*self.by_row) >= shares.iter().product::<f64>() + EXCESS_SHARE
    }
}

/// The lower one, of an even number.
fn median(values: &[f64]) -> f64 {
    *values.to_vec().select_nth_unstable_by((values.len() - 1) / 2, f64::total_cmp).1
}
