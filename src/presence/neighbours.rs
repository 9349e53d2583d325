//! Days that are filed under two months, as in an archive whose months follow local time.
//!
//! A month borrows the rows that its two neighbours hold for its own days, so each day is counted
//! whole and in one place.

use std::ops::Range;
use std::sync::Arc;

use crate::archive::Month;
use crate::calendar::{adjacent_months, month_days};
use crate::scan::{Gate, Group, MonthFiles, groups};
use crate::storage::Storage;

pub const EVERY_DAY: Range<i32> = i32::MIN..i32::MAX;

/// Which months give a row for a day that two of them hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedDays {
    /// The one in which the day falls in UTC.
    Once,
    /// Both, so that each can be stored without the other.
    InBothMonths,
}

pub struct Neighbours {
    months: Vec<Arc<MonthFiles>>,
    /// The days for which their rows are counted.
    pub borrowed: Range<i32>,
    /// The days that are theirs to give.
    ceded: Vec<Range<i32>>,
}

impl Neighbours {
    /// Those among `months` that adjoin `own`, and whose footers pass the gate.
    pub fn of(
        own: &MonthFiles,
        months: &[Month],
        gate: &Gate,
        shared: SharedDays,
        storage: &dyn Storage,
    ) -> Self {
        let labels = adjacent_months(own.label());
        let adjacent = months.iter().filter(|month| labels.contains(&month.label));
        let months: Vec<_> =
            adjacent.filter_map(|month| gate.admit(storage, month).next_copy().ok()?).collect();
        let mut borrowed = month_days(own.label()).unwrap_or_default();
        let mut ceded: Vec<_> = months.iter().filter_map(|month| month_days(month.label())).collect();
        if shared == SharedDays::InBothMonths {
            // Without statistics, a day on each side covers every time zone.
            let (first, last) = own.days().unwrap_or((borrowed.start - 1, borrowed.end));
            for theirs in ceded.drain(..) {
                borrowed.start = borrowed.start.min(first.max(theirs.start));
                borrowed.end = borrowed.end.max(last.saturating_add(1).min(theirs.end));
            }
        }
        Self { months, borrowed, ceded }
    }

    /// Their row groups of one sensor that may hold a borrowed day.
    pub fn lent_groups(&self, sensor: usize) -> impl Iterator<Item = Group> {
        let all = self.months.iter().flat_map(move |month| groups(&month.sensors[sensor]));
        all.filter(|(file, group)| file.may_touch(*group, &self.borrowed))
    }

    pub fn cedes(&self, day: i32) -> bool {
        self.ceded.iter().any(|days| days.contains(&day))
    }
}
