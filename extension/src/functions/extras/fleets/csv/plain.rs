//! Integers, dates and times in the one spelling that machines write. Any other cell gives NULL.
//!
//! DuckDB's casts accept more, and checking on them costs more than they do. Nearly every cell of a file comes
//! here, so each is parsed where it lies, as the argument is read.

use anyhow::Result;
use chrono::NaiveDate;
use harvest_kernels::fleets::numbers::plain_integer;

use super::NAME;
use crate::ffi::{Date, FromSql, Input, Registry, Signature, SqlType, Timestamp};

pub fn register(registry: &Registry) -> Result<()> {
    let of_cell = |name| Signature::internal(name, NAME).required(&["cell"]);
    registry.scalar(&of_cell("_harvest_plain_integer"), |_, (Plain(number),): (Plain<i64>,)| Ok(number))?;
    registry.scalar(&of_cell("_harvest_plain_date"), |_, (Plain(date),): (Plain<Date>,)| Ok(date))?;
    registry.scalar(&of_cell("_harvest_plain_time"), |_, (Plain(time),): (Plain<Timestamp>,)| Ok(time.0))
}

/// A text argument that reads as NULL unless it spells a `T`.
struct Plain<T>(T);

trait Spelled: Sized {
    fn parse(cell: &[u8]) -> Option<Self>;
}

impl<T> SqlType for Plain<T> {
    fn sql_type() -> String {
        String::sql_type()
    }
}

impl<T: Spelled> FromSql for Plain<T> {
    #[inline]
    fn read(column: &Input, row: usize) -> Result<Option<Self>> {
        Ok(column.bytes(row).and_then(T::parse).map(Plain))
    }
}

impl Spelled for i64 {
    #[inline]
    fn parse(cell: &[u8]) -> Option<Self> {
        plain_integer(cell)
    }
}

/// `2022-08-31`.
impl Spelled for Date {
    #[inline]
    fn parse(cell: &[u8]) -> Option<Self> {
        let &[c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2] = cell else { return None };
        let year = pair(c1, c2)? * 100 + pair(y1, y2)?;
        Some(Self(NaiveDate::from_ymd_opt(year as i32, pair(m1, m2)?, pair(d1, d2)?)?.to_epoch_days()))
    }
}

/// `2022-08-31 13:15:00` in UTC, also with `T` and `Z`.
impl Spelled for Timestamp {
    #[inline]
    fn parse(cell: &[u8]) -> Option<Self> {
        let (date, &[b' ' | b'T', h1, h2, b':', m1, m2, b':', s1, s2, ref zone @ ..]) =
            cell.split_at_checked(10)?
        else {
            return None;
        };
        let (hour, minute, second) = (pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?);
        let is_plain =
            hour < 24 && minute < 60 && second < 60 && matches!(zone, b"" | b"Z" | b"+00" | b"+00:00");
        let seconds =
            i64::from(Date::parse(date)?.0) * 86_400 + i64::from(hour * 3600 + minute * 60 + second);
        is_plain.then_some(Self(seconds * 1_000_000))
    }
}

fn pair(tens: u8, units: u8) -> Option<u32> {
    Some(char::from(tens).to_digit(10)? * 10 + char::from(units).to_digit(10)?)
}
