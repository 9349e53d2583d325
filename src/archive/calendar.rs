//! Timestamp units, UTC days and month labels.

use chrono::NaiveDate;
use parquet::basic::{self, ConvertedType, LogicalType, Type};
use parquet::schema::types::ColumnDescriptor;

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
        NANOS_PER_DAY / self.nanos()
    }

    /// The UTC day of a timestamp, counted from 1970 as a SQL `DATE` is. Saturates.
    pub fn day(self, ticks: i64) -> i32 {
        ticks.div_euclid(self.ticks_per_day()).clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }
}

/// A day counted from 1970, as `YYYY-MM-DD`.
pub fn date(day: i32) -> String {
    NaiveDate::from_epoch_days(day).map_or_else(|| format!("day {day}"), |date| date.to_string())
}

/// The first day, counted from 1970, of the month labelled `YY-MM` or `YYYY-MM`.
pub fn month_start(label: &str) -> Option<i32> {
    let (year, month) = label.split_once('-')?;
    if month.len() != 2 || !year.bytes().chain(month.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let century = match year.len() {
        2 => 2000,
        4 => 0,
        _ => return None,
    };
    let first = NaiveDate::from_ymd_opt(century + year.parse::<i32>().ok()?, month.parse().ok()?, 1)?;
    Some(first.to_epoch_days())
}
