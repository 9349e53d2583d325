//! The days of up to 64 cores, kept in order as counts arrive in any.

use serde::{Deserialize, Serialize};

/// What a day's counts come to.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tally {
    /// Days since 1970-01-01.
    pub day: i32,
    pub fewest_samples: u32,
    pub most_samples: u32,
    pub complete: bool,
}

impl Tally {
    #[inline]
    pub(super) fn absorb(&mut self, other: Self) {
        self.fewest_samples = self.fewest_samples.min(other.fewest_samples);
        self.most_samples = self.most_samples.max(other.most_samples);
        self.complete &= other.complete;
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Band {
    /// Ascending, each with a bit for every core that reports.
    days: Vec<(u64, Tally)>,
    /// The last count's day and its index. The next count is seldom far from it.
    last: (i32, u32),
}

impl Band {
    pub fn days(&self) -> &[(u64, Tally)] {
        &self.days
    }

    pub fn make_room_for(&mut self, other: &Self) {
        self.days.reserve_exact(other.days.len());
    }

    /// Returns those of `cores` that the day had already.
    #[inline]
    pub fn add(&mut self, cores: u64, tally: Tally) -> u64 {
        // Where the day is if none is missing between it and the last one, which needs no search.
        let guess = (self.last.1 as usize).wrapping_add_signed(tally.day as isize - self.last.0 as isize);
        let index = match self.days.get(guess) {
            Some((_, known)) if known.day == tally.day => guess,
            _ => self.find_or_insert(tally.day),
        };
        self.last = (tally.day, index as u32);
        let (known_cores, known) = &mut self.days[index];
        known.absorb(tally);
        let repeated = *known_cores & cores;
        *known_cores |= cores;
        repeated
    }

    fn find_or_insert(&mut self, day: i32) -> usize {
        // Days are distinct, so it lies no more places from the last one than it does days.
        let (last, reach) = (self.last.1 as usize, day.abs_diff(self.last.0) as usize);
        let start = last.saturating_sub(reach);
        let near = &self.days[start..self.days.len().min(last + reach)];
        let index = start + near.partition_point(|(_, known)| known.day < day);
        if self.days.get(index).is_none_or(|(_, known)| known.day != day) {
            // A fleet of a million sockets with a day each should not pay for four.
            if self.days.is_empty() {
                self.days.reserve_exact(1);
            }
            let silent = Tally { day, fewest_samples: u32::MAX, most_samples: 0, complete: true };
            self.days.insert(index, (0, silent));
        }
        index
    }
}
