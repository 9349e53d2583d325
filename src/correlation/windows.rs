//! Cuts a month into windows that fit in memory, and finds the row groups that each needs.

use std::collections::{BTreeMap, BTreeSet};

use super::sampling::{Sampling, Window};
use super::series::Sample;
use crate::archive::{Batch, Group, MonthFiles, NANOS_PER_DAY, Result, SensorFile, Sink, Times, month_start};

/// What a tile should take. At half as much again, the month starts over with shorter windows.
pub const TILE_BYTES: usize = 224 << 20;
const MINUTE: i64 = 60_000_000_000;
const HOUR: i64 = 60 * MINUTE;
/// A local day that puts the clocks back.
const LONGEST_DAY: i64 = 25 * HOUR;

/// The times, in nanoseconds, that a row group touches.
pub struct Extent {
    pub sensor: usize,
    pub group: Group,
    /// First and last times.
    spans: Vec<(i64, i64)>,
    surveyed: bool,
}

impl Extent {
    /// The extent that the footer gives, if it is narrow. A wide one may hide a gap of weeks, as in
    /// a row group that ends one day and begins another, so it is left to a [`Survey`].
    pub fn from_footer(sensor: usize, group: Group) -> Result<Self, Group> {
        let (file, index) = &group;
        let bounds = file.row_groups[*index]
            .bounds
            .filter(|&(first, last)| file.check_times(*index, first, last).is_ok());
        match bounds.map(|(first, last)| (first * file.unit.nanos(), last * file.unit.nanos())) {
            Some((first, last)) if last.saturating_sub(first) <= LONGEST_DAY => {
                Ok(Self { sensor, group, spans: vec![(first, last)], surveyed: false })
            }
            _ => Err(group),
        }
    }
}

/// Reads one row group to learn the first and last time in each hour that it touches.
#[derive(Default)]
pub struct Survey {
    /// In the file's unit.
    hours: BTreeMap<i64, (i64, i64)>,
}

impl Survey {
    pub fn into_extent(self, sensor: usize, group: Group) -> Extent {
        let unit = group.0.unit.nanos();
        let spans = self.hours.into_values().map(|(first, last)| (first * unit, last * unit)).collect();
        Extent { sensor, group, spans, surveyed: true }
    }

    fn add(&mut self, mut times: &[i64], hour: i64) {
        while let Some(&time) = times.first() {
            let start = time.saturating_sub(time.rem_euclid(hour));
            let (first, last) = self.hours.entry(start).or_insert((time, time));
            while let [time, later @ ..] = times
                && time.wrapping_sub(start).cast_unsigned() < hour.cast_unsigned()
            {
                (*first, *last, times) = (*time.min(first), *time.max(last), later);
            }
        }
    }
}

impl Sink for Survey {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        let hour = HOUR / file.unit.nanos();
        match batch.times {
            Times::Each(times) => self.add(times, hour),
            Times::Strides(strides) => (strides.iter().flat_map(|stride| stride.split(hour)))
                .for_each(|same_hour| self.add(&[same_hour.first, same_hour.last()], hour)),
        }
    }

    fn end_row_group(&mut self, file: &SensorFile, row_group: usize) -> Result<()> {
        self.hours.values().try_for_each(|&(first, last)| file.check_times(row_group, first, last))
    }
}

/// Windows of one length, end to end.
#[derive(Clone, Copy)]
pub struct Tiling {
    sampling: Sampling,
    month_start: i64,
    /// The slot with which window 0 starts.
    origin: i64,
    /// Slots a window.
    slots: i64,
}

/// One socket's share of a window: the row groups to read, by sensor.
pub struct Tile {
    pub socket: usize,
    pub window: Window,
    pub groups: BTreeMap<usize, Vec<Group>>,
}

impl Tiling {
    /// A guess at windows that fit [`TILE_BYTES`] and cut few row groups in two.
    pub fn choose(files: &MonthFiles, extents: &[Extent], sampling: Sampling) -> Self {
        let month_start = i64::from(month_start(files.label()).unwrap_or(0)).saturating_mul(NANOS_PER_DAY);
        let spans = || extents.iter().flat_map(|extent| &extent.spans);
        let day = |time: i64| time.div_euclid(NANOS_PER_DAY);
        let days: BTreeSet<_> = spans().flat_map(|&(first, last)| day(first)..=day(last)).collect();
        let sockets = files.sensors.last().map_or(1, |sensor| usize::from(sensor.socket) + 1);
        let integers = extents.iter().all(|extent| extent.group.0.holds_integers());
        let sample_bytes = if integers { 1 } else { size_of::<Sample>() };
        let days_that_fit =
            (TILE_BYTES * sockets * days.len()) as f64 / (files.rows().max(1) as f64 * sample_bytes as f64);

        // Float sums round by where they are cut, so only exact ones may follow the files' layout.
        let (mut origin, mut most_days) = (0, 1.0);
        if integers && sampling.grid.is_none() {
            let mut starts = BTreeMap::new();
            for &(first, _) in extents.iter().filter_map(|extent| extent.spans.first()) {
                *starts.entry(first.rem_euclid(NANOS_PER_DAY)).or_insert(0) += 1;
            }
            origin = starts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(start, _)| start);
            // Row groups that span the month are read once a window, so take as few as fit.
            if 2 * extents.iter().filter(|extent| extent.surveyed).count() > extents.len() {
                most_days = days.len() as f64;
            }
        }
        let length = match days_that_fit {
            1.0.. => NANOS_PER_DAY * days_that_fit.min(most_days).clamp(1.0, 32.0) as i64,
            _ => (NANOS_PER_DAY / (1.0 / days_that_fit).ceil() as i64).max(MINUTE),
        };
        let slot = sampling.slot_length();
        Self { sampling, month_start, origin: origin / slot, slots: (length / slot).max(1) }
    }

    /// Shorter windows for when the guess was wrong, unless they are already down to a slot or minutes.
    pub fn narrower(self) -> Option<Self> {
        let slots = self.slots / 4;
        (slots * self.sampling.slot_length() >= MINUTE).then_some(Self { slots, ..self })
    }

    /// The tiles that have rows, by time and then socket.
    pub fn tiles(self, extents: &[Extent], cores: usize) -> Vec<Tile> {
        // Times reach to within a day of the ends of `i64`, and their differences beyond.
        let slot_length = i128::from(self.sampling.slot_length());
        let number_at = |time: i64| {
            let slot = (i128::from(time) - i128::from(self.month_start)).div_euclid(slot_length);
            (slot as i64 - self.origin).div_euclid(self.slots)
        };
        let mut tiles = BTreeMap::new();
        for extent in extents {
            let numbers = extent.spans.iter().flat_map(|&(first, last)| number_at(first)..=number_at(last));
            for number in numbers.collect::<BTreeSet<_>>() {
                let socket = extent.sensor / cores;
                let tile = tiles.entry((number, socket)).or_insert_with(|| {
                    let first_slot = self.origin + number * self.slots;
                    let start = i128::from(self.month_start) + i128::from(first_slot) * slot_length;
                    let (start, length) =
                        (start.max(i64::MIN.into()) as i64, self.slots * slot_length as i64);
                    let window = Window { start, length, first_slot, sampling: self.sampling };
                    Tile { socket, window, groups: BTreeMap::new() }
                });
                tile.groups.entry(extent.sensor).or_default().push(extent.group.clone());
            }
        }
        tiles.into_values().collect()
    }
}
