//! Timestamp units, UTC days, periods and month labels.

use std::ops::{Range, RangeInclusive};

use chrono::{Datelike, Months, NaiveDate};
use parquet::basic::{self, ConvertedType, LogicalType, Type};
use parquet::schema::types::ColumnDescriptor;

pub const MICROS_PER_DAY: i64 = NANOS_PER_DAY / 1000;
pub const NANOS_PER_DAY: i64 = 86_400 * 1_000_000_000;

/// What a file's timestamps count since 1970. Timestamps without a zone are taken as UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    Millis,
    Micros,
    Nanos,
}

impl TimeUnit {
    /// The unit of a timestamp column, or `None` for any other. INT96 is read as nanoseconds.
    pub fn of(column: &ColumnDescriptor) -> Option<Self> {
        match (column.physical_type(), column.logical_type_ref(), column.converted_type()) {
            (Type::INT96, ..) => Some(Self::Nanos),
            (Type::INT64, Some(LogicalType::Timestamp(timestamp)), _) => Some(match timestamp.unit {
                basic::TimeUnit::MILLIS => Self::Millis,
                basic::TimeUnit::MICROS => Self::Micros,
                basic::TimeUnit::NANOS => Self::Nanos,
            }),
            (Type::INT64, _, ConvertedType::TIMESTAMP_MILLIS) => Some(Self::Millis),
            (Type::INT64, _, ConvertedType::TIMESTAMP_MICROS) => Some(Self::Micros),
            _ => None,
        }
    }

    /// The nanoseconds in one tick.
    pub fn nanos(self) -> i64 {
        match self {
            Self::Millis => 1_000_000,
            Self::Micros => 1_000,
            Self::Nanos => 1,
        }
    }

    pub fn ticks_per_day(self) -> i64 {
        24 * self.ticks_per_hour()
    }

    pub fn ticks_per_hour(self) -> i64 {
        match self {
            Self::Millis => 3_600_000,
            Self::Micros => 3_600_000_000,
            Self::Nanos => 3_600_000_000_000,
        }
    }

    /// The UTC day of a timestamp, counted from 1970 as a SQL `DATE` is. Saturates.
    pub fn day(self, ticks: i64) -> i32 {
        self.hour(ticks).div_euclid(24).clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// The hour of a timestamp, counted from 1970.
    #[inline]
    pub fn hour(self, ticks: i64) -> i64 {
        // A constant divisor in each arm compiles to a multiplication.
        match self {
            Self::Millis => ticks.div_euclid(Self::Millis.ticks_per_hour()),
            Self::Micros => ticks.div_euclid(Self::Micros.ticks_per_hour()),
            Self::Nanos => ticks.div_euclid(Self::Nanos.ticks_per_hour()),
        }
    }

    /// The last tick of a timestamp's hour. Saturates.
    pub fn end_of_hour(self, ticks: i64) -> i64 {
        (self.hour(ticks) + 1).saturating_mul(self.ticks_per_hour()) - 1
    }
}

/// A half-open range of UTC microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub start: Option<i64>,
    pub stop: Option<i64>,
}

impl Period {
    pub fn is_bounded(self) -> bool {
        self != Self::default()
    }

    pub fn contains(self, time: i64) -> bool {
        self.meets(time, time)
    }

    /// Whether any time from `first` to `last`, both included, is inside.
    pub fn meets(self, first: i64, last: i64) -> bool {
        self.start.is_none_or(|start| last >= start) && self.stop.is_none_or(|stop| first < stop)
    }

    /// Whether a whole UTC day is inside.
    pub fn covers_day(self, day: i32) -> bool {
        let first = i64::from(day).saturating_mul(MICROS_PER_DAY);
        self.contains(first) && self.contains(first.saturating_add(MICROS_PER_DAY - 1))
    }

    /// Whether the month is touched. A label that is no date may be.
    pub fn meets_month(self, label: &str) -> bool {
        month_days(label).is_none_or(|days| self.meets_days(days))
    }

    /// The same with a day on each side, since an archive that is filed by local time keeps some hours of
    /// each month under its neighbour.
    pub fn is_near_month(self, label: &str) -> bool {
        month_days(label).is_none_or(|days| self.meets_days(days.start - 1..days.end + 1))
    }

    fn meets_days(self, days: Range<i32>) -> bool {
        self.meets(i64::from(days.start) * MICROS_PER_DAY, i64::from(days.end) * MICROS_PER_DAY - 1)
    }

    /// The timestamps in `unit` that are inside.
    pub fn ticks(self, unit: TimeUnit) -> RangeInclusive<i64> {
        let round_up = |micros: i64| -(-i128::from(micros) * 1000).div_euclid(unit.nanos().into());
        let fit = |ticks: i128| ticks.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let first = self.start.map_or(i64::MIN, |start| fit(round_up(start)));
        first..=self.stop.map_or(i64::MAX, |stop| fit(round_up(stop) - 1))
    }
}

/// A day counted from 1970, as `YYYY-MM-DD`.
pub fn date(day: i32) -> String {
    NaiveDate::from_epoch_days(day).map_or_else(|| format!("day {day}"), |date| date.to_string())
}

/// The first day, counted from 1970, of the month labelled `YY-MM` or `YYYY-MM`.
pub fn month_start(label: &str) -> Option<i32> {
    first_of_month(label).map(|first| first.to_epoch_days())
}

pub fn month_days(label: &str) -> Option<Range<i32>> {
    month_of(month_start(label)?)
}

/// The days of the month in which a day falls.
pub fn month_of(day: i32) -> Option<Range<i32>> {
    let first = NaiveDate::from_epoch_days(day)?.with_day(1)?;
    Some(first.to_epoch_days()..first.checked_add_months(Months::new(1))?.to_epoch_days())
}

/// The labels of the months before and after this one, spelled as it is.
pub fn adjacent_months(label: &str) -> Vec<String> {
    let Some(first) = first_of_month(label) else { return Vec::new() };
    let firsts = [first.checked_sub_months(Months::new(1)), first.checked_add_months(Months::new(1))];
    let pattern = if label.len() == "YY-MM".len() { "%y-%m" } else { "%Y-%m" };
    firsts.into_iter().flatten().map(|first| first.format(pattern).to_string()).collect()
}

fn first_of_month(label: &str) -> Option<NaiveDate> {
    let (year, month) = label.split_once('-')?;
    if month.len() != 2 || !year.bytes().chain(month.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let century = match year.len() {
        2 => 2000,
        4 => 0,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(century + year.parse::<i32>().ok()?, month.parse().ok()?, 1)
}
