//! How time is cut into slots.

/// Slots are numbered from the month's start in UTC, rounding down. Times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The time between a sensor's samples: positive, and at most a day.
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

/// A stretch of whole slots.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Since 1970.
    pub start: i64,
    pub length: i64,
    pub first_slot: i64,
    pub sampling: Sampling,
}

impl Window {
    /// The number of times, `cadence` apart from the start on, that lie in the window.
    pub fn ticks(self) -> usize {
        (self.length as u64).div_ceil(self.sampling.cadence as u64) as usize
    }
}
