//! How time is cut into slots.

use serde::{Deserialize, Serialize};

use crate::divisor::Divisor;

/// Slots are numbered from the month's start in UTC, rounding down. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sampling {
    /// The time between a sensor's samples: from a millisecond to a day.
    pub cadence: i64,
    /// With a grid, a slot is this long and holds the mean of its samples. Without one it is
    /// `cadence` long and holds the first of them.
    pub grid: Option<i64>,
    /// Only the slots whose numbers are multiples of this are used.
    pub decimate: i64,
}

impl Sampling {
    pub(super) fn slot_length(self) -> i64 {
        self.grid.unwrap_or(self.cadence)
    }
}

/// A stretch of whole slots. Its *ticks* are the stretches of one `cadence` from its start on.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Since 1970.
    pub start: i64,
    pub length: i64,
    pub first_slot: i64,
    pub sampling: Sampling,
    pub ticks: usize,
    /// Whether a cell notes how late its sample came, which only matters if another falls in its tick.
    pub keeps_lateness: bool,
    cadence: Divisor,
    /// The power of ten in which the lateness within a tick fits 32 bits: 10 ns at a cadence of 20 s.
    lateness_unit: Divisor,
}

impl Window {
    pub fn new(month_start: i64, first_slot: i64, slots: i64, sampling: Sampling) -> Self {
        // Times reach to within a day of the ends of `i64`, and a window beyond.
        let start = i128::from(month_start) + i128::from(first_slot) * i128::from(sampling.slot_length());
        let (length, cadence) = (slots * sampling.slot_length(), sampling.cadence.unsigned_abs());
        Self {
            start: start.max(i64::MIN.into()) as i64,
            length,
            first_slot,
            sampling,
            ticks: length.unsigned_abs().div_ceil(cadence) as usize,
            keeps_lateness: true,
            cadence: Divisor::new(cadence),
            lateness_unit: Divisor::new(
                10_u64.pow((cadence >> 32).checked_ilog10().map_or(0, |log| log + 1)),
            ),
        }
    }

    /// The tick of a time within the window, and how late in that tick it is.
    #[inline(always)]
    pub fn place(&self, offset: i64) -> (usize, u32) {
        let (tick, rest) = self.cadence.divide(offset.cast_unsigned());
        (tick as usize, self.lateness_unit.divide(rest).0 as u32)
    }

    /// The lateness as a cell has it.
    #[inline(always)]
    pub fn kept(&self, lateness: u32) -> u32 {
        if self.keeps_lateness { lateness } else { 0 }
    }

    pub fn offset(&self, tick: usize, lateness: u32) -> i64 {
        (tick as u64 * self.cadence.value + u64::from(lateness) * self.lateness_unit.value).cast_signed()
    }

    /// Whether the slot at this place in the window is used.
    pub fn uses(&self, slot: i64) -> bool {
        (self.first_slot + slot) % self.sampling.decimate == 0
    }
}
