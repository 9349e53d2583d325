//! The second pass: the distinct times of the days that spans could not settle.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::counts::Day;
use super::neighbours::EVERY_DAY;
use super::time_set::{TimeSet, split_day};
use crate::calendar::TimeUnit;
use crate::scan::{Batch, NodeIds, Values};

/// The memory that one recount may use. A fleet's month on a 20 s grid takes two thirds of it.
const BUDGET_BYTES: usize = 32 << 20;
/// Adding up the memory takes a moment, so it is done once in this many rows.
const ROWS_BETWEEN_CHECKS: usize = 1 << 19;

/// A month's days do not collide.
const RECENT_DAYS: usize = 32;
const NOT_COUNTED: u32 = u32::MAX;

/// A day and a node.
pub type Key = (i32, u32);

/// Some days of one sensor. If they outgrow the budget, the later ones are left to another recount.
pub struct Recount {
    /// The days to count, by node. `None` for all.
    only: Option<FxHashMap<u32, Vec<i32>>>,
    keys: Range<Key>,
    seen: Vec<(Key, Seen)>,
    /// Where each day is in `seen`.
    places: FxHashMap<Key, u32>,
    /// The latest answers by node and day, which rows in no order find without a hash table's branches.
    recent: Vec<[(i32, u32); RECENT_DAYS]>,
    /// The days for which the rows at hand count.
    days_in_use: Range<i32>,
    adds_own_rows: bool,
    unchecked_rows: usize,
    /// The earliest and latest time in the row group so far, in the file's unit.
    pub extremes: Option<(i64, i64)>,
}

#[derive(Default)]
struct Seen {
    times: TimeSet,
    has_temperature: bool,
    is_own: bool,
}

impl Recount {
    const ALL_KEYS: Range<Key> = (i32::MIN, 0)..(i32::MAX, 0);

    pub fn new(only: Option<FxHashMap<u32, Vec<i32>>>) -> Self {
        let (seen, places, recent, days_in_use, adds_own_rows, unchecked_rows, extremes) = Default::default();
        Self {
            only,
            keys: Self::ALL_KEYS,
            seen,
            places,
            recent,
            days_in_use,
            adds_own_rows,
            unchecked_rows,
            extremes,
        }
    }

    /// Adds the month's own rows, or those of a neighbour that fall on the `borrowed` days.
    pub fn add(&mut self, batch: &Batch, unit: TimeUnit, borrowed: Option<&Range<i32>>) {
        self.adds_own_rows = borrowed.is_none();
        let days = borrowed.unwrap_or(&EVERY_DAY);
        if self.days_in_use != *days {
            self.days_in_use = days.clone();
            self.recent.clear();
        }
        let mut scratch = Vec::new();
        let times = batch.times.whole(&mut scratch);
        match batch.nodes {
            NodeIds::Each(nodes) if self.only.is_none() => {
                self.add_rows(nodes.iter().copied().zip(0..), times, batch.values, unit)
            }
            nodes => nodes.for_each_run(|node, rows| {
                if self.only.as_ref().is_none_or(|only| only.contains_key(&node)) {
                    self.add_rows(std::iter::repeat(node).zip(rows), times, batch.values, unit)
                }
            }),
        }
        self.unchecked_rows += times.len();
        if self.unchecked_rows >= ROWS_BETWEEN_CHECKS {
            self.unchecked_rows = 0;
            self.keep_within(BUDGET_BYTES);
        }
    }

    #[inline(always)]
    fn add_rows(
        &mut self,
        rows: impl Iterator<Item = (u32, usize)>,
        times: &[i64],
        values: Values,
        unit: TimeUnit,
    ) {
        let (mut least, mut most) = self.extremes.unwrap_or((i64::MAX, i64::MIN));
        let nanos = unit.nanos();
        for (node, row) in rows {
            (least, most) = (least.min(times[row]), most.max(times[row]));
            // A time that wraps fails the check at the end of the row group.
            let (day, time) = split_day(times[row].wrapping_mul(nanos));
            let place = match self.recent.get(node as usize).map(|days| days[day as usize % RECENT_DAYS]) {
                Some((known, place)) if known == day => place,
                _ => self.look_up((day, node)),
            };
            if let Some((_, seen)) = self.seen.get_mut(place as usize) {
                seen.times.insert(time);
                seen.is_own |= self.adds_own_rows;
                seen.has_temperature = seen.has_temperature || !values.is_filler(row);
            }
        }
        self.extremes = (least <= most).then_some((least, most));
    }

    /// The day's place in `seen`, which it makes if need be.
    #[inline(never)]
    fn look_up(&mut self, key @ (day, node): Key) -> u32 {
        let is_wanted = self.days_in_use.contains(&day)
            && self.keys.contains(&key)
            && self.only.as_ref().is_none_or(|only| only[&node].contains(&day));
        let make = || {
            self.seen.push((key, Seen::default()));
            self.seen.len() as u32 - 1
        };
        let place = if is_wanted { *self.places.entry(key).or_insert_with(make) } else { NOT_COUNTED };
        // No time falls on the day that marks an empty entry.
        self.recent.resize(self.recent.len().max(node as usize + 1), [(i32::MIN, NOT_COUNTED); RECENT_DAYS]);
        self.recent[node as usize][day as usize % RECENT_DAYS] = (day, place);
        place
    }

    pub(super) fn keep_within(&mut self, bytes: usize) {
        if self.seen.len() > 1 && self.seen.iter().map(|(_, seen)| seen.times.bytes()).sum::<usize>() > bytes
        {
            let mut keys: Vec<Key> = self.places.keys().copied().collect();
            self.keys.end = *keys.select_nth_unstable(self.seen.len() / 2).1;
            self.seen.retain(|(key, _)| self.keys.contains(key));
            self.places = self.seen.iter().map(|(key, _)| *key).zip(0..).collect();
            self.recent.clear();
        }
    }

    /// The days that it has counted, and the recount of those that it had no room for.
    pub fn finish(self) -> (Vec<Day>, Option<Self>) {
        let days = self.seen.into_iter().map(|((day, node), seen)| Day {
            node,
            day,
            is_own: seen.is_own,
            samples: if seen.has_temperature { seen.times.count() } else { 0 },
        });
        let keys = self.keys.end..Self::ALL_KEYS.end;
        (days.collect(), (!keys.is_empty()).then(|| Self { keys, ..Self::new(self.only) }))
    }

    /// The days that it may count.
    pub fn days(&self) -> Range<i32> {
        self.keys.start.0..self.keys.end.0.saturating_add(1)
    }
}
