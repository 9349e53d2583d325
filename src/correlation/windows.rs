//! Cuts a month into windows that fit in memory, and finds the row groups that each needs.

use std::collections::{BTreeMap, BTreeSet};

use super::sampling::{Sampling, Window};
use super::survey::Extent;
use crate::calendar::{NANOS_PER_DAY, month_start};
use crate::scan::{Group, MonthFiles};

const MINUTE: i64 = 60_000_000_000;
const LONGEST_WINDOW: i64 = 33 * NANOS_PER_DAY;
/// Windows are planned to fill this much of a tile's memory.
const PLANNED_SHARE: f64 = 0.8;
/// Shorter windows take less memory, which is worth reading this much more.
const TOLERATED_READING: f64 = 1.15;

/// Windows of one length, end to end.
#[derive(Clone, Copy)]
pub struct Tiling {
    sampling: Sampling,
    month_start: i64,
    /// The slot with which window 0 starts.
    origin: i64,
    /// Slots a window.
    slots: i64,
    /// The first and last slot with a row. No window goes beyond them.
    ends: (i64, i64),
}

/// One socket's share of a window: the row groups to read, by sensor.
pub struct Tile {
    pub socket: usize,
    pub window: Window,
    pub groups: BTreeMap<usize, Vec<Group>>,
    pub rows: u64,
}

fn spans(extent: &Extent) -> impl Iterator<Item = (i64, i64)> {
    extent.spans.iter().flatten().copied()
}

/// The longest window that should fit `tile_bytes`, at a byte a sample.
pub fn longest_window(files: &MonthFiles, extents: &[Extent], tile_bytes: usize) -> i64 {
    let mut spans: Vec<_> = extents.iter().flat_map(spans).collect();
    spans.sort_unstable();
    let (covered, _) = spans.into_iter().fold((0.0, f64::MIN), |(covered, end), (first, last)| {
        (covered + (last as f64 - end.max(first as f64)).max(0.0), end.max(last as f64))
    });
    let sockets = files.sensors.last().map_or(1, |sensor| usize::from(sensor.socket) + 1);
    let share = PLANNED_SHARE * (tile_bytes * sockets) as f64 / files.rows().max(1) as f64;
    (share * covered.max(MINUTE as f64)) as i64
}

/// The longest window to try after one that was full when it had read this `share` of its rows.
/// `None` if windows are already down to a slot or minutes.
pub fn shorter_window(window: &Window, share: f64) -> Option<i64> {
    let least = window.sampling.slot_length().max(MINUTE);
    let length = (window.length as f64 * (PLANNED_SHARE * share).clamp(1.0 / 16.0, 0.5)) as i64;
    (window.length >= 2 * least).then_some(length.max(least))
}

impl Tiling {
    /// The shortest windows of up to `longest` that read little more than the best do.
    pub fn choose(files: &MonthFiles, extents: &[Extent], sampling: Sampling, longest: i64) -> Self {
        let month_start = i64::from(month_start(files.label()).unwrap_or(0)).saturating_mul(NANOS_PER_DAY);
        let blank = Self { sampling, month_start, origin: 0, slots: 1, ends: (0, 0) };
        let all = || extents.iter().flat_map(spans);
        let first = all().map(|(first, _)| first).min().unwrap_or(month_start);
        let last = all().map(|(_, last)| last).max().unwrap_or(month_start);
        // Row groups often start at a local midnight.
        let mut starts = BTreeMap::new();
        all().for_each(|(first, _)| *starts.entry(first.rem_euclid(NANOS_PER_DAY)).or_insert(0) += 1);
        let usual = starts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(start, _)| start);
        let origins = [first, first - (first.rem_euclid(NANOS_PER_DAY) - usual).rem_euclid(NANOS_PER_DAY)];

        let longest = longest.clamp(MINUTE, LONGEST_WINDOW);
        let lengths = match longest / NANOS_PER_DAY {
            0 => vec![NANOS_PER_DAY / (NANOS_PER_DAY as u64).div_ceil(longest as u64) as i64],
            most => (1..=most).map(|days| days * NANOS_PER_DAY).collect(),
        };
        let tiling = |length: i64, origin| Self {
            origin: blank.slot_at(origin),
            slots: (length / sampling.slot_length()).max(1),
            ends: (blank.slot_at(first), blank.slot_at(last)),
            ..blank
        };
        let candidates = lengths.into_iter().flat_map(|length| origins.map(|origin| tiling(length, origin)));
        let costed: Vec<_> = candidates.map(|tiling| (tiling.rows_read(extents), tiling)).collect();
        let fewest = costed.iter().map(|(rows, _)| *rows).fold(f64::MAX, f64::min);
        costed
            .into_iter()
            .find(|(rows, _)| *rows <= TOLERATED_READING * fewest)
            .map_or(blank, |(_, tiling)| tiling)
    }

    /// Whether so few rows are read twice that no survey could pay.
    pub fn is_thrifty(self, extents: &[Extent]) -> bool {
        let rows: f64 = extents.iter().map(|extent| extent.rows() as f64).sum();
        extents.iter().all(|extent| extent.spans.is_some())
            && self.rows_read(extents) <= TOLERATED_READING * rows
    }

    /// The tiles that have rows, by time and then socket.
    pub fn tiles(self, extents: &[Extent], cores: usize) -> Vec<Tile> {
        let mut tiles = BTreeMap::new();
        for extent in extents {
            for number in self.windows_of(extent).flatten().collect::<BTreeSet<_>>() {
                let socket = extent.sensor / cores;
                let tile = tiles.entry((number, socket)).or_insert_with(|| {
                    let start = self.origin + number * self.slots;
                    let (start, end) = (start.max(self.ends.0), (start + self.slots).min(self.ends.1 + 1));
                    let window = Window::new(self.month_start, start, end - start, self.sampling);
                    Tile { socket, window, groups: BTreeMap::new(), rows: 0 }
                });
                tile.groups.entry(extent.sensor).or_default().push(extent.group.clone());
                tile.rows = tile.rows.saturating_add(extent.rows());
            }
        }
        tiles.into_values().collect()
    }

    fn rows_read(self, extents: &[Extent]) -> f64 {
        let reads = |extent| {
            let mut unread = i64::MIN;
            let fresh = self
                .windows_of(extent)
                .map(|numbers| numbers.end - std::mem::replace(&mut unread, numbers.end).max(numbers.start));
            fresh.sum::<i64>() as f64
        };
        extents.iter().map(|extent| reads(extent) * extent.rows() as f64).sum()
    }

    /// The numbers of the windows that each span touches.
    fn windows_of(self, extent: &Extent) -> impl Iterator<Item = std::ops::Range<i64>> {
        let number = move |time| (self.slot_at(time) - self.origin).div_euclid(self.slots);
        spans(extent).map(move |(first, last)| number(first)..number(last) + 1)
    }

    fn slot_at(self, time: i64) -> i64 {
        // Times reach to within a day of the ends of `i64`, and their differences beyond.
        (i128::from(time) - i128::from(self.month_start)).div_euclid(self.sampling.slot_length().into())
            as i64
    }
}
