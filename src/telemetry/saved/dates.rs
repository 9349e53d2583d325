//! Dates and times in the spellings of spreadsheets and loggers.

use std::sync::LazyLock;

use chrono::{Month, NaiveDate, NaiveTime};
use regex::Regex;

use crate::telemetry::text::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    YearFirst,
    DayFirst,
    MonthFirst,
}

pub const DATE_ORDERS: [DateOrder; 3] = [DateOrder::YearFirst, DateOrder::DayFirst, DateOrder::MonthFirst];
pub const MICROS_PER_DAY: i64 = 86_400_000_000;

/// A cell that is a date under at least one order.
pub struct Moment {
    /// Microseconds since 1970 in UTC under each of [`DATE_ORDERS`]. A plain spelling reads alike under all.
    pub micros: [Option<i64>; 3],
    pub has_time: bool,
    pub has_zone: bool,
}

pub fn parse(cell: &str) -> Option<Moment> {
    if !(6..=48).contains(&cell.len()) {
        return None;
    }
    let (date, clock) = match cell.find(':') {
        Some(colon) => {
            let date = cell[..colon].trim_end_matches(|character: char| character.is_ascii_digit());
            (date.strip_suffix([' ', 'T', 't', '_'])?.trim_end_matches([' ', ',']), Some(&cell[date.len()..]))
        }
        None => (cell, None),
    };
    let dates = parse_date(date)?;
    let (time, offset) = clock.map_or(Some((NaiveTime::MIN, None)), parse_clock)?;
    let micros = dates.map(|date| {
        Some(date?.and_time(time).and_utc().timestamp_micros() - offset.unwrap_or(0) * 1_000_000)
    });
    let moment = Moment { micros, has_time: clock.is_some(), has_zone: offset.is_some() };
    micros.iter().any(Option::is_some).then_some(moment)
}

fn parse_date(text: &str) -> Option<[Option<NaiveDate>; 3]> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) = (parts.next(), parts.next(), parts.next(), parts.next()) else {
        return None;
    };
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let plain = if a.len() == 4 && !is_name(a) {
        date(a, b, c)
    } else if is_name(a) {
        date(c, a, b)
    } else if is_name(b) {
        date(c, b, a)
    } else if text.contains('.') {
        // Dots put the day first, wherever they are used. `1.2.10` is a version.
        date(c, b, a).filter(|_| c.len() == 4 || text.len() == 8)
    } else if text.contains([' ', ',']) {
        None
    } else {
        return Some([date(a, b, c), date(c, b, a), date(c, a, b)]);
    };
    Some([plain; 3])
}

fn date(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let small = |part: &str| part.parse::<u32>().ok().filter(|_| part.len() <= 2);
    let year = match (year.len(), year.parse::<i32>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 70 { 2000 } else { 1900 },
        _ => return None,
    };
    let name = if month.eq_ignore_ascii_case("sept") { "sep" } else { month };
    let month = small(month).or_else(|| Some(name.parse::<Month>().ok()?.number_from_month()))?;
    NaiveDate::from_ymd_opt(year, month, small(day)?)
}

/// The time of day, and the zone's seconds east of UTC if it names one.
fn parse_clock(text: &str) -> Option<(NaiveTime, Option<i64>)> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?xi-u) ^ (\d\d?) : (\d\d) (?: : (\d\d) (?: [.,] (\d+) )? )? \s* ([ap]m)?
              \s* (z|utc|gmt)? (?: ([+-]) (\d\d?) :? (\d\d)? )? $",
        )
    });
    let parts = CLOCK.captures(text)?;
    let part = |index| parts.get(index).map(|part| part.as_str());
    let number = |index| part(index).and_then(|digits| digits.parse::<u32>().ok()).unwrap_or(0);
    let hour = match part(5) {
        Some(_) if number(1) > 12 => return None,
        Some(half) => number(1) % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 },
        None => number(1),
    };
    let digits = part(4).unwrap_or_default().bytes().chain(std::iter::repeat(b'0')).take(6);
    let micros = digits.fold(0, |micros, digit| micros * 10 + u32::from(digit - b'0'));
    let seconds = i64::from(number(8) * 3600 + number(9) * 60);
    let offset = part(7).map(|sign| if sign == "-" { -seconds } else { seconds }).or(part(6).map(|_| 0));
    Some((NaiveTime::from_hms_micro_opt(hour, number(2), number(3), micros)?, offset))
}
