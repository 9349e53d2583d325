//! The daily counts of up to 64 cores of a socket. They may arrive in any order, and are kept in order of day.

use serde::{Deserialize, Serialize};

/// The counts of all cores on one day, summed up.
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

/// Cores that have at most `samples` on a day on which another core has more. One of them has exactly so many.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Lag {
    pub day: i32,
    pub samples: u32,
    pub cores: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Band {
    /// Ascending, each with a bit for every core that reports.
    days: Vec<(u64, Tally)>,
    /// The last count's day and its index. The next count is seldom far from it.
    last: (i32, u32),
    /// In no order. On most days all cores have the same count, so this is far smaller than the counts.
    lags: Vec<Lag>,
}

impl Band {
    pub fn days(&self) -> &[(u64, Tally)] {
        &self.days
    }

    pub fn lags(&self) -> &[Lag] {
        &self.lags
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.days.capacity() * size_of::<(u64, Tally)>() + self.lags.capacity() * size_of::<Lag>()
    }

    /// The first half of a merge. The second is to add each of the other's days.
    pub fn prepare_for(&mut self, other: &Self) {
        self.days.reserve_exact(other.days.len());
        self.lags.extend(&other.lags);
    }

    /// Returns those of `cores` that the day had already.
    #[inline]
    pub fn add(&mut self, cores: u64, tally: Tally, keeps_lags: bool) -> u64 {
        // Where the day is if none is missing between it and the last one, which needs no search.
        let guess = (self.last.1 as usize).wrapping_add_signed(tally.day as isize - self.last.0 as isize);
        let index = match self.days.get(guess) {
            Some((_, known)) if known.day == tally.day => guess,
            _ => self.find_or_insert(tally.day),
        };
        self.last = (tally.day, index as u32);
        let (known_cores, known) = &mut self.days[index];
        if keeps_lags && known.most_samples != tally.most_samples && *known_cores != 0 {
            let (samples, cores) = (known.most_samples, *known_cores).min((tally.most_samples, cores));
            push_lag(&mut self.lags, Lag { day: tally.day, samples, cores });
        }
        known.absorb(tally);
        let repeated = *known_cores & cores;
        *known_cores |= cores;
        repeated
    }

    fn find_or_insert(&mut self, day: i32) -> usize {
        // No day is listed twice, so a day that is k days from the last one is at most k entries from it.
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

/// Before the list grows, lags of the same day and count are joined.
fn push_lag(lags: &mut Vec<Lag>, lag: Lag) {
    if lags.len() == lags.capacity() {
        lags.sort_unstable_by_key(|lag| (lag.day, lag.samples));
        lags.dedup_by(|lag, kept| {
            let is_same = (lag.day, lag.samples) == (kept.day, kept.samples);
            kept.cores |= if is_same { lag.cores } else { 0 };
            is_same
        });
        lags.reserve(lags.len());
    }
    lags.push(lag);
}
