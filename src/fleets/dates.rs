//! Dates and times in the spellings of spreadsheets and loggers.

use std::str::FromStr;

use anyhow::Context;
use chrono::{Month, NaiveDate, NaiveTime};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    YearFirst,
    DayFirst,
    MonthFirst,
}

pub const DATE_ORDERS: [DateOrder; 3] = [DateOrder::YearFirst, DateOrder::DayFirst, DateOrder::MonthFirst];

impl DateOrder {
    pub fn as_str(self) -> &'static str {
        ["ymd", "dmy", "mdy"][self as usize]
    }
}

impl FromStr for DateOrder {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let found = DATE_ORDERS.into_iter().find(|order| order.as_str().eq_ignore_ascii_case(text));
        found.with_context(|| format!("date_order must be one of 'dmy', 'mdy', 'ymd', not '{text}'"))
    }
}

/// A cell that is a date under at least one order.
pub struct Moment {
    /// Microseconds since 1970 in UTC under each of [`DATE_ORDERS`]. A plain spelling reads alike under all.
    pub micros: [Option<i64>; 3],
    pub has_time: bool,
    pub has_zone: bool,
}

pub fn parse(cell: &str) -> Option<Moment> {
    if !(6..=48).contains(&cell.len()) || cell.bytes().filter(u8::is_ascii_digit).count() < 3 {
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

/// Microseconds since 1970 of a time that every order reads alike. Without a zone it is UTC.
pub fn parse_instant(text: &str) -> Option<i64> {
    let mut readings = parse(text)?.micros.into_iter().flatten();
    readings.next().filter(|first| readings.all(|other| other == *first))
}

/// Microseconds since 1970 of `20230112000000` or `202301120000`, which as Unix times lie in 2611 and 1976.
pub fn parse_packed(number: f64) -> Option<i64> {
    let digits = match number {
        1.99e13..2.1e13 => number as u64,
        1.99e11..2.1e11 => number as u64 * 100,
        _ => return None,
    };
    let pair = |place: u32| (digits / 100_u64.pow(place) % 100) as u32;
    let date = NaiveDate::from_ymd_opt((digits / 10_u64.pow(10)) as i32, pair(4), pair(3))?;
    Some(date.and_hms_opt(pair(2), pair(1), pair(0))?.and_utc().timestamp_micros())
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

/// The time of day, and the zone's seconds east of UTC if it names one. A regex would take most of a read.
fn parse_clock(text: &str) -> Option<(NaiveTime, Option<i64>)> {
    let mut rest = Rest(text);
    let mut hour = rest.number()?;
    let minute = rest.take(":").then(|| rest.number())??;
    let second = if rest.take(":") { rest.number()? } else { 0 };
    let fraction = if rest.take(".") || rest.take(",") { rest.digits(usize::MAX) } else { "" };
    let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(6);
    let micros = digits.fold(0, |micros, digit| micros * 10 + u32::from(digit - b'0'));
    if let Some((_, start)) = [("am", 0), ("pm", 12)].into_iter().find(|(half, _)| rest.take(half)) {
        hour = (hour <= 12).then_some(hour % 12 + start)?;
    }
    let mut offset = ["z", "utc", "gmt"].iter().any(|name| rest.take(name)).then_some(0);
    if let Some((_, sign)) = [("+", 1), ("-", -1)].into_iter().find(|(sign, _)| rest.take(sign)) {
        let hours = rest.number()?;
        rest.take(":");
        offset = Some(sign * i64::from(hours * 3600 + rest.number().unwrap_or(0) * 60));
    }
    rest.0.is_empty().then_some((NaiveTime::from_hms_micro_opt(hour, minute, second, micros)?, offset))
}

/// The part of a cell that is still to be read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    /// Moves past `word`, in any letter case and after any spaces, if it comes next.
    fn take(&mut self, word: &str) -> bool {
        let split = self.0.trim_ascii_start().split_at_checked(word.len());
        split.filter(|(next, _)| next.eq_ignore_ascii_case(word)).map(|(_, rest)| self.0 = rest).is_some()
    }

    fn digits(&mut self, most: usize) -> &'a str {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take(most).take_while(u8::is_ascii_digit).count());
        digits
    }

    /// One or two digits.
    fn number(&mut self) -> Option<u32> {
        self.digits(2).parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_instant_agree() {
        const INSTANT: Option<i64> = Some(1_663_679_700_000_000);
        for text in [
            "2022-09-20T13:15:00Z",
            "2022-09-20 13:15",
            "2022-09-20 18:45:00.000+05:30",
            "2022/09/20 09:15:00 -0400",
            "9/20/2022 1:15:00 PM",
            "20.09.2022, 13:15 UTC",
            "20-Sep-22 15:15+02",
        ] {
            assert_eq!(parse_instant(text), INSTANT, "{text}");
        }
        assert_eq!([20_220_920_131_500.0, 202_209_201_315.0].map(parse_packed), [INSTANT; 2]);
        assert_eq!((parse_instant("2022-09-20 13:15 CEST"), parse_packed(1.6636797e12)), (None, None));
    }
}
