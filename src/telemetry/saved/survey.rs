//! Decides from every cell of a column what it holds and how it is spelled. What stays in doubt is an error.

use anyhow::{Result, bail};

use super::dates::{self, DATE_ORDERS, DateOrder};
use super::numbers::{self, DecimalMark, Number};
use crate::telemetry::text::is_missing;

const SPREADSHEET_ERRORS: [&str; 6] = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "####"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No value at all. It takes the kind that other files give the column.
    Empty,
    Whole,
    Real,
    Date,
    /// Times that name no zone.
    Timestamp,
    Instant,
    Text,
}

impl Kind {
    /// The kind that holds the values of both.
    pub fn join(self, other: Self) -> Self {
        use Kind::*;
        match (self, other) {
            (Empty, kind) | (kind, Empty) => kind,
            _ if self == other => self,
            (Whole | Real, Whole | Real) => Real,
            (Date | Timestamp, Date | Timestamp) => Timestamp,
            (Date | Timestamp | Instant, Date | Timestamp | Instant) => Instant,
            _ => Text,
        }
    }
}

/// A cell to quote in a message.
#[derive(Clone)]
struct Witness {
    line: u64,
    cell: String,
}

impl std::fmt::Display for Witness {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "'{}' on line {}", self.cell, self.line)
    }
}

/// What the cells of one column of one file have shown.
#[derive(Clone, Default)]
pub struct Survey {
    numbers: u64,
    dates: u64,
    words: u64,
    first_word: Option<Witness>,
    first_number: Option<Witness>,
    spreadsheet_error: Option<Witness>,
    /// Indexed by [`DecimalMark`]: a number that only this mark reads, and whether the mark gives a fraction.
    needs_mark: [Option<Witness>; 2],
    has_fraction: [bool; 2],
    /// Such as `4.320`.
    doubtful_number: Option<Witness>,
    doubts_comma: bool,
    /// Indexed by [`DateOrder`]: a date that this order cannot read.
    refutes_order: [Option<Witness>; 3],
    /// Indexed by the order left out: a date that the other two read differently.
    parts_others: [Option<Witness>; 3],
    has_time: bool,
    has_zone: bool,
}

impl Survey {
    pub fn add(&mut self, cell: &str, line: u64) {
        let note = |slot: &mut Option<Witness>| {
            slot.get_or_insert_with(|| Witness { line, cell: cell.chars().take(60).collect() });
        };
        if is_missing(cell) {
            return;
        }
        let readings = [DecimalMark::Point, DecimalMark::Comma].map(|mark| numbers::parse(cell, mark));
        if readings != [None, None] {
            self.numbers += 1;
            note(&mut self.first_number);
            match readings {
                [Some(_), None] => note(&mut self.needs_mark[DecimalMark::Point as usize]),
                [None, Some(_)] => note(&mut self.needs_mark[DecimalMark::Comma as usize]),
                [point, comma] if point != comma => {
                    note(&mut self.doubtful_number);
                    self.doubts_comma |= cell.contains(',');
                }
                _ => {}
            }
            for (seen, reading) in self.has_fraction.iter_mut().zip(readings) {
                *seen |= matches!(reading, Some(Number::Real(_)));
            }
        } else if let Some(moment) = dates::parse(cell) {
            self.dates += 1;
            (self.has_time, self.has_zone) =
                (self.has_time | moment.has_time, self.has_zone | moment.has_zone);
            for order in 0..3 {
                if moment.micros[order].is_none() {
                    note(&mut self.refutes_order[order]);
                }
                if moment.micros[(order + 1) % 3] != moment.micros[(order + 2) % 3] {
                    note(&mut self.parts_others[order]);
                }
            }
        } else {
            self.words += 1;
            note(&mut self.first_word);
            if SPREADSHEET_ERRORS.iter().any(|error| cell.starts_with(error)) {
                note(&mut self.spreadsheet_error);
            }
        }
    }

    /// A column of numbers with a stray word is text, but its numbers are still respelled, so that a
    /// later cast stops at the word and not at a decimal comma.
    pub fn is_mostly_numbers(&self) -> bool {
        self.numbers > self.words + self.dates
    }

    pub fn refuse_spreadsheet_errors(&self) -> Result<()> {
        let Some(cell) = &self.spreadsheet_error else { return Ok(()) };
        bail!("{cell} is a spreadsheet's error; retype or empty that cell")
    }

    /// Whether the column's only word is on this line, above numbers or dates.
    pub fn has_unit_on(&self, line: u64) -> bool {
        self.words == 1
            && self.numbers + self.dates > 1
            && self.first_word.as_ref().is_some_and(|word| word.line == line)
    }

    pub fn shows(&self, mark: DecimalMark) -> bool {
        self.is_mostly_numbers() && self.needs_mark[mark as usize].is_some()
    }

    pub fn doubts_points_only(&self) -> bool {
        !self.doubts_comma
    }

    /// `given` is the user's choice, and `likely` what the rest of the file suggests.
    pub fn decimal_mark(
        &self,
        given: Option<DecimalMark>,
        likely: Option<DecimalMark>,
    ) -> Result<DecimalMark> {
        if !self.is_mostly_numbers() {
            return Ok(DecimalMark::Point);
        }
        Ok(match (&self.needs_mark, given) {
            ([Some(point), Some(comma)], _) => {
                bail!("{point} and {comma} use different decimal marks; retype one")
            }
            ([Some(cell), _], Some(DecimalMark::Comma)) | ([_, Some(cell)], Some(DecimalMark::Point)) => {
                bail!("{cell} does not fit the given decimal_mark")
            }
            (_, Some(mark)) => mark,
            ([Some(_), _], _) => DecimalMark::Point,
            ([_, Some(_)], _) => DecimalMark::Comma,
            _ => match (&self.doubtful_number, likely) {
                (None, _) => DecimalMark::Point,
                (Some(_), Some(mark)) => mark,
                (Some(cell), None) => bail!(
                    "{cell} may have a decimal mark or a thousands separator; save the file without thousands \
                     separators, or read it with harvest_csv(path, decimal_mark := '.') or ','"
                ),
            },
        })
    }

    pub fn date_order(&self, given: Option<DateOrder>) -> Result<DateOrder> {
        if self.dates <= self.numbers + self.words {
            return Ok(DateOrder::YearFirst);
        }
        if let Some(stray) = self.first_word.as_ref().or(self.first_number.as_ref()) {
            bail!("{stray} is no date, unlike the rest; write it as YYYY-MM-DD HH:MM:SS or delete the line");
        }
        if let Some(order) = given {
            let Some(cell) = &self.refutes_order[order as usize] else { return Ok(order) };
            bail!("{cell} does not fit the given date_order");
        }
        let fits = |order: &DateOrder| self.refutes_order[*order as usize].is_none();
        let orders: Vec<_> = DATE_ORDERS.into_iter().filter(fits).collect();
        let doubt = match orders[..] {
            [_] => None,
            [a, b] => self.parts_others[3 - a as usize - b as usize].as_ref(),
            _ => self.parts_others.iter().flatten().next(),
        };
        match (orders.first(), doubt, &self.refutes_order) {
            (Some(&order), None, _) => Ok(order),
            (None, _, [_, Some(a), Some(b)]) => {
                bail!("{a} and {b} put day and month in different orders; retype one")
            }
            (_, cell, _) => bail!(
                "{} does not show which number is the day; write dates as YYYY-MM-DD, or read the file with \
                 harvest_csv(path, date_order := 'dmy'), 'mdy' or 'ymd'",
                cell.map(Witness::to_string).unwrap_or_default()
            ),
        }
    }

    pub fn kind(&self, mark: DecimalMark) -> Kind {
        match (self.numbers, self.dates, self.words) {
            (0, 0, 0) => Kind::Empty,
            (_, 0, 0) if self.has_fraction[mark as usize] => Kind::Real,
            (_, 0, 0) => Kind::Whole,
            (0, _, 0) if self.has_zone => Kind::Instant,
            (0, _, 0) if self.has_time => Kind::Timestamp,
            (0, _, 0) => Kind::Date,
            _ => Kind::Text,
        }
    }
}
