//! One socket's counts, folded into 24 bytes per day.
//!
//! The fold is bound by memory traffic, so cores are kept in bands of 64 and a band that no core
//! falls in costs nothing. Most dies need one.

use anyhow::{Result, bail};
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::CoreSet;
use super::band::{Band, Tally};

/// One core's samples on one day.
#[derive(Clone, Copy)]
pub struct Count {
    pub core: u8,
    /// Days since 1970-01-01.
    pub day: i32,
    pub samples: u32,
    /// Whether the month passed the completeness gate.
    pub complete: bool,
}

#[derive(Clone, Copy)]
pub struct Day {
    pub reporting: CoreSet,
    pub tally: Tally,
}

impl Day {
    fn joined(mut self, part: Self) -> Self {
        self.reporting = self.reporting.union(part.reporting);
        self.tally.absorb(part.tally);
        self
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    first_band: Band,
    /// Apart, so that the states of a million sockets stay small.
    later_bands: Vec<Band>,
    /// Positions that the source says it never records.
    pub unobserved: CoreSet,
    /// Whether to remember which cores have fewer samples than the best, as [`Self::lags`] needs.
    pub keeps_lags: bool,
    /// The earliest day and core that came twice.
    repeated: Option<(i32, u8)>,
}

impl History {
    #[inline]
    pub fn add(&mut self, Count { core, day, samples, complete }: Count) {
        // A row that counts nothing is a silent core, just as no row is.
        if samples == 0 {
            return;
        }
        let tally = Tally { day, fewest_samples: samples, most_samples: samples, complete };
        self.add_to_band(usize::from(core / 64), 1 << (core % 64), tally);
    }

    /// Adds all cores of a day at once.
    pub fn add_day(&mut self, Day { reporting, tally }: Day) {
        for (index, cores) in reporting.words().into_iter().enumerate().filter(|(_, cores)| *cores != 0) {
            self.add_to_band(index, cores, tally);
        }
    }

    /// The memory that it holds.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bands().map(|(_, band)| band.bytes()).sum()
    }

    pub fn merge(&mut self, other: &Self) {
        self.keeps_lags |= other.keeps_lags;
        for (index, band) in other.bands() {
            self.band(index).prepare_for(band);
            band.days().iter().for_each(|(cores, tally)| self.add_to_band(index, *cores, *tally));
        }
        self.unobserved = self.unobserved.union(other.unobserved);
        if let Some(repeat) = other.repeated {
            self.note_repeat(repeat);
        }
    }

    /// The days, ascending. Two rows for one core and day may be halves or copies, so they are refused.
    pub fn days(&self) -> Result<Vec<Day>> {
        if let Some((day, core)) = self.repeated {
            let date =
                NaiveDate::from_epoch_days(day).map_or_else(|| format!("day {day}"), |date| date.to_string());
            bail!(
                "core {core} has more than one row on {date}; sum the rows if they are parts, or drop the copies"
            );
        }
        let mut days: Vec<_> = self.parts_of_days().collect();
        days.sort_by_key(|part| part.tally.day);
        days.dedup_by(|part, day| {
            let is_same_day = part.tally.day == day.tally.day;
            if is_same_day {
                *day = day.joined(*part);
            }
            is_same_day
        });
        Ok(days)
    }

    /// Each entry is a day, a count, and cores that have at most that count. They ascend by day.
    pub(super) fn lags(&self) -> Vec<(i32, u32, CoreSet)> {
        let mut lags = Vec::new();
        for (index, band) in self.bands() {
            lags.extend(
                band.lags().iter().map(|lag| (lag.day, lag.samples, CoreSet::from_word(index, lag.cores))),
            );
        }
        // A whole band may lag behind another.
        if !self.later_bands.is_empty() {
            lags.extend(
                self.parts_of_days().map(|part| (part.tally.day, part.tally.most_samples, part.reporting)),
            );
        }
        lags.sort_unstable_by_key(|(day, ..)| *day);
        lags
    }

    /// The whole history as one day, on which every core with a sample has exactly one.
    pub fn pooled(&self) -> Option<Day> {
        let mut pooled = self.parts_of_days().reduce(Day::joined)?;
        pooled.tally = Tally { day: 0, fewest_samples: 1, most_samples: 1, ..pooled.tally };
        Some(pooled)
    }

    fn bands(&self) -> impl Iterator<Item = (usize, &Band)> {
        std::iter::once(&self.first_band).chain(&self.later_bands).enumerate()
    }

    #[inline]
    fn band(&mut self, index: usize) -> &mut Band {
        if self.later_bands.len() < index {
            self.later_bands.resize_with(index, Band::default);
        }
        if index == 0 { &mut self.first_band } else { &mut self.later_bands[index - 1] }
    }

    fn parts_of_days(&self) -> impl Iterator<Item = Day> {
        self.bands().flat_map(|(index, band)| {
            band.days()
                .iter()
                .map(move |&(cores, tally)| Day { reporting: CoreSet::from_word(index, cores), tally })
        })
    }

    #[inline]
    fn add_to_band(&mut self, index: usize, cores: u64, tally: Tally) {
        let keeps_lags = self.keeps_lags;
        let repeated = self.band(index).add(cores, tally, keeps_lags);
        if repeated != 0 {
            self.note_repeat((tally.day, (index * 64) as u8 + repeated.trailing_zeros() as u8));
        }
    }

    #[cold]
    fn note_repeat(&mut self, repeat: (i32, u8)) {
        self.repeated = Some(self.repeated.map_or(repeat, |earlier| earlier.min(repeat)));
    }
}
