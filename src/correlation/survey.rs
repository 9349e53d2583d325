//! The times that each row group touches, from its footer or from a look at its timestamps.

use rustc_hash::FxHashMap;

use crate::calendar::TimeUnit;
use crate::scan::{Batch, Group, SensorFile, Sink, Time, Times, extremes};

const HOUR: i64 = 3_600_000_000_000;
/// A local day that puts the clocks back.
const LONGEST_DAY: i64 = 25 * HOUR;
/// Rows that are taken as one stretch if they lie within an hour.
const BLOCK_ROWS: usize = 128;

/// The times, in nanoseconds, that a row group touches.
pub struct Extent {
    pub sensor: usize,
    pub group: Group,
    /// First and last times, ascending. `None` if the footer does not say.
    pub spans: Option<Vec<(i64, i64)>>,
}

impl Extent {
    pub fn from_footer(sensor: usize, group: Group) -> Self {
        let (file, index) = &group;
        let bounds = file.row_groups[*index]
            .bounds
            .filter(|&(first, last)| file.check_times(*index, first, last).is_ok());
        let bounds =
            bounds.map(|(first, last)| (first.max(*file.period.start()), last.min(*file.period.end())));
        let spans = bounds.map(|(first, last)| vec![(first * file.unit.nanos(), last * file.unit.nanos())]);
        Self { sensor, group, spans }
    }

    /// Whether its footer may hide a gap of weeks, as when it ends one day and begins another.
    pub fn is_vague(&self) -> bool {
        self.spans
            .as_ref()
            .is_none_or(|spans| spans.iter().any(|(first, last)| last.saturating_sub(*first) > LONGEST_DAY))
    }

    pub fn rows(&self) -> u64 {
        self.group.0.row_groups[self.group.1].rows
    }
}

/// Reads one row group to learn which times it touches.
#[derive(Default)]
pub struct Survey {
    /// The first and last time of the stretches that start in each hour, in the file's unit.
    hours: FxHashMap<i64, (i64, i64)>,
}

impl Survey {
    pub fn into_extent(self, sensor: usize, group: Group) -> Extent {
        let unit = group.0.unit.nanos();
        let mut spans: Vec<_> =
            self.hours.into_values().map(|(first, last)| (first * unit, last * unit)).collect();
        spans.sort_unstable();
        spans.dedup_by(|next, span| {
            let adjoins = next.0.saturating_sub(span.1) <= HOUR;
            span.1 = if adjoins { span.1.max(next.1) } else { span.1 };
            adjoins
        });
        Extent { sensor, group, spans: Some(spans) }
    }

    fn add_all<T: Time>(&mut self, base: i64, times: &[T], unit: TimeUnit) {
        for block in times.chunks(BLOCK_ROWS) {
            match extremes(base, block)
                .filter(|(first, last)| last.saturating_sub(*first) <= unit.ticks_per_hour())
            {
                Some((first, last)) => self.add(first, last, unit),
                None => {
                    block.iter().map(|&time| base + time.into()).for_each(|time| self.add(time, time, unit))
                }
            }
        }
    }

    fn add(&mut self, first: i64, last: i64, unit: TimeUnit) {
        let known = self.hours.entry(unit.hour(first)).or_insert((first, last));
        *known = (known.0.min(first), known.1.max(last));
    }
}

impl Sink for Survey {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        match batch.times {
            Times::Whole(times) => self.add_all(0, times, file.unit),
            Times::Narrow { base, lower_halves } => self.add_all(base, lower_halves, file.unit),
        }
    }

    fn take_extremes(&mut self) -> Option<(i64, i64)> {
        self.hours.values().copied().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
