//! One socket's counts, folded into a few words a day.

use anyhow::{Result, bail};
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::CoreSet;

/// One core's samples on one day.
#[derive(Clone, Copy)]
pub struct Count {
    pub core: u8,
    /// Days since 1970-01-01.
    pub day: i32,
    pub samples: u32,
    /// Whether the samples exceed the clean-day threshold.
    pub full: bool,
    /// Whether the month passed the completeness gate.
    pub complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Day {
    pub day: i32,
    pub reporting: CoreSet,
    pub full_cores: u16,
    pub fewest_samples: u32,
    pub most_samples: u32,
    pub complete: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Ascending.
    days: Vec<Day>,
    /// Positions that the source says it never records.
    pub unobserved: CoreSet,
    /// The earliest day and core that came twice.
    repeated: Option<(i32, u8)>,
    #[serde(skip)]
    cursor: Cursor,
}

/// Where the last count went. The next one is seldom far from it.
#[derive(Default)]
struct Cursor {
    day: i32,
    index: usize,
}

impl History {
    #[inline]
    pub fn add(&mut self, count: Count) {
        // A row that counts nothing is a silent core, just as no row is.
        if count.samples == 0 {
            return;
        }
        let day = self.day_mut(count.day);
        day.full_cores = day.full_cores.saturating_add(count.full.into());
        day.fewest_samples = day.fewest_samples.min(count.samples);
        day.most_samples = day.most_samples.max(count.samples);
        day.complete &= count.complete;
        if !day.reporting.insert(count.core) {
            self.note_repeat((count.day, count.core));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for theirs in &other.days {
            let ours = self.day_mut(theirs.day);
            let repeated = ours.reporting.intersection(theirs.reporting).iter().next();
            ours.reporting = ours.reporting.union(theirs.reporting);
            ours.full_cores = ours.full_cores.saturating_add(theirs.full_cores);
            ours.fewest_samples = ours.fewest_samples.min(theirs.fewest_samples);
            ours.most_samples = ours.most_samples.max(theirs.most_samples);
            ours.complete &= theirs.complete;
            if let Some(core) = repeated {
                self.note_repeat((theirs.day, core));
            }
        }
        self.unobserved = self.unobserved.union(other.unobserved);
        if let Some(repeat) = other.repeated {
            self.note_repeat(repeat);
        }
    }

    /// The days, ascending. Two rows for one core and day may be halves or copies, so they are refused.
    pub fn days(&self) -> Result<&[Day]> {
        let Some((day, core)) = self.repeated else { return Ok(&self.days) };
        let date =
            NaiveDate::from_epoch_days(day).map_or_else(|| format!("day {day}"), |date| date.to_string());
        bail!(
            "core {core} has more than one row on {date}; sum the rows if they are parts, or drop the copies"
        )
    }

    /// Every core with a sample.
    pub fn ever_reporting(&self) -> CoreSet {
        self.days.iter().fold(CoreSet::default(), |cores, day| cores.union(day.reporting))
    }

    pub fn is_complete(&self) -> bool {
        self.days.iter().all(|day| day.complete)
    }

    #[cold]
    fn note_repeat(&mut self, repeat: (i32, u8)) {
        self.repeated = Some(self.repeated.map_or(repeat, |earlier| earlier.min(repeat)));
    }

    #[inline]
    fn day_mut(&mut self, day: i32) -> &mut Day {
        // Where the day is if none is missing between it and the last one, which needs no search.
        let guess = self.cursor.index.wrapping_add_signed(day as isize - self.cursor.day as isize);
        let is_right = self.days.get(guess).is_some_and(|known| known.day == day);
        self.cursor = Cursor { day, index: if is_right { guess } else { self.find_or_insert(day) } };
        &mut self.days[self.cursor.index]
    }

    fn find_or_insert(&mut self, day: i32) -> usize {
        // Days are distinct, so it lies no more places from the cursor than days.
        let reach = day.abs_diff(self.cursor.day) as usize;
        let start = self.cursor.index.saturating_sub(reach);
        let near = &self.days[start..self.days.len().min(self.cursor.index + reach)];
        let index = start + near.partition_point(|known| known.day < day);
        if self.days.get(index).is_none_or(|known| known.day != day) {
            // A fleet of a million sockets with a day each should not pay for four.
            if self.days.is_empty() {
                self.days.reserve_exact(1);
            }
            let silent = Day {
                day,
                reporting: CoreSet::default(),
                full_cores: 0,
                fewest_samples: u32::MAX,
                most_samples: 0,
                complete: true,
            };
            self.days.insert(index, silent);
        }
        index
    }
}
