//! How text and numbers become times. Every function and script goes by these rules.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use chrono::{Month, NaiveDate, NaiveDateTime};
use regex::{Captures, Regex};

use super::text::regex;

/// The orders in which a date may give its year, month and day.
pub const DATE_ORDERS: [&str; 3] = ["ymd", "dmy", "mdy"];

/// Text in the shape of a date, perhaps with a time of day and an offset from UTC.
pub struct Spelled<'a>(Captures<'a>);

impl<'a> Spelled<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?ix-u)^ (\d{1,4}|[a-z]{3,9}) (?<separator>[-/.,\ ]+) (\d{1,2}|[a-z]{3,9}) [-/.,\ ]+ (\d{1,4})
                (?: (?:[T_]|,?\ +) (?<H>\d\d?) : (?<M>\d\d) (?: :(?<S>\d\d) (?:[.,](?<f>\d+))? )? \ *(?<p>[ap]m)?
                    \ *(?<utc>z|utc|gmt)? \ *(?<z>(?<hours>[-+]\d\d?) :? (?<minutes>\d\d)?)? )? $",
            )
        });
        SHAPE.captures(text).map(Self)
    }

    pub fn has_clock(&self) -> bool {
        self.part("H").is_some()
    }

    pub fn has_zone(&self) -> bool {
        self.part("utc").or(self.part("z")).is_some()
    }

    /// Microseconds since 1970 in UTC. `order` counts only where the spelling leaves it open.
    pub fn micros(&self, order: &str) -> Option<i64> {
        let [year, month, day] = self.date_groups(order)?.map(|group| &self.0[group]);
        let year = match (year.len(), year.parse::<i32>().ok()?) {
            (4, year) => year,
            // As strptime has it.
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        let name = if month.eq_ignore_ascii_case("sept") { "sep" } else { month };
        let month = month.parse().ok().or_else(|| Some(name.parse::<Month>().ok()?.number_from_month()))?;
        let number = |name| self.part(name).and_then(|digits| digits.parse::<i32>().ok()).unwrap_or(0);
        let hour = match self.part("p") {
            Some(_) if number("H") > 12 => return None,
            Some(half) => number("H") % 12 + 12 * i32::from(half.eq_ignore_ascii_case("pm")),
            None => number("H"),
        };
        let fraction = format!("{:0<6.6}", self.part("f").unwrap_or("")).parse().ok()?;
        let time = NaiveDate::from_ymd_opt(year, month, day.parse().ok().filter(|_| day.len() <= 2)?)?
            .and_hms_micro_opt(hour as u32, number("M") as u32, number("S") as u32, fraction)?;
        let sign = if self.part("hours").is_some_and(|hours| hours.starts_with('-')) { -1 } else { 1 };
        let offset = i64::from(number("hours") * 60 + sign * number("minutes"));
        Some(time.and_utc().timestamp_micros() - offset * 60_000_000)
    }

    /// The format under which `strptime` reads this text, and others like it, as [`Self::micros`] does.
    pub fn format(&self, order: &str) -> Option<String> {
        let [year, month, day] = self.date_groups(order)?.map(|group| self.0.get(group));
        let month_code = match month?.len() {
            ..3 => "m",
            3 => "b",
            _ => "B",
        };
        let hour = (self.0.name("H"), if self.part("p").is_some() { "I" } else { "H" });
        let mut codes =
            vec![(year, if year?.len() == 4 { "Y" } else { "y" }), (month, month_code), (day, "d"), hour];
        codes.extend(["M", "S", "f", "p", "z"].map(|code| (self.0.name(code), code)));
        codes.sort_by_key(|(part, _)| part.map(|part| part.start()));
        let mut format = self.0[0].to_owned();
        for (part, code) in codes.into_iter().rev().filter_map(|(part, code)| Some((part?, code))) {
            format.replace_range(part.range(), &format!("%{code}"));
        }
        Some(format)
    }

    fn part(&self, name: &str) -> Option<&str> {
        self.0.name(name).map(|part| part.as_str())
    }

    /// The groups that hold the year, the month and the day.
    fn date_groups(&self, order: &str) -> Option<[usize; 3]> {
        const GROUPS: [usize; 3] = [1, 3, 4];
        let [a, b, c] = GROUPS.map(|group| &self.0[group]);
        let is_name = |part: &str| part.starts_with(char::is_alphabetic);
        let order = match &self.0["separator"] {
            _ if is_name(a) => "mdy",
            _ if a.len() == 4 => "ymd",
            _ if is_name(b) => "dmy",
            // Dots put the day first, wherever they are used. `1.2.10` is a version.
            "." | ". " if c.len() == 4 || a.len() + b.len() == 4 => "dmy",
            "-" | "/" => order,
            _ => return None,
        };
        Some([GROUPS[order.find('y')?], GROUPS[order.find('m')?], GROUPS[order.find('d')?]])
    }
}

/// Microseconds since 1970 of a time that every order reads alike. Without a zone it is UTC.
pub fn of_text(text: &str) -> Result<i64> {
    let spelled = Spelled::new(text.trim());
    let mut readings = DATE_ORDERS.into_iter().filter_map(|order| spelled.as_ref()?.micros(order));
    readings.next().filter(|first| readings.all(|other| other == *first)).with_context(|| {
        format!(
            "the time '{text:.60}' is unknown or ambiguous; write it as YYYY-MM-DD HH:MM:SS, with an offset unless it is UTC"
        )
    })
}

/// The same for a Unix time, whose size tells its unit between 1973 and 5138, or for `20230112000000`.
pub fn of_number(number: f64) -> Result<i64> {
    // As Unix times, these would lie in 1970, 1976 and 2611.
    let scale = [1e6, 1e2, 1.0].into_iter().find(|scale| (1.99e13..2.1e13).contains(&(number * scale)));
    let packed =
        |scale| NaiveDateTime::parse_from_str(&format!("{}", number * scale), "%Y%m%d%H%M%S%.f").ok();
    if let Some(time) = scale.and_then(packed) {
        return Ok(time.and_utc().timestamp_micros());
    }
    ensure!(
        (1e8..1e20).contains(&number),
        "the time {number} is no Unix time, and may be a spreadsheet's day number; write it as YYYY-MM-DD HH:MM:SS"
    );
    let micros = match number {
        ..1e11 => number * 1e6,
        ..1e14 => number * 1e3,
        ..1e17 => number,
        _ => number / 1e3,
    };
    Ok(micros.round() as i64)
}
