//! What a column holds and how it is spelled. What stays in doubt is an error that names the way to settle it.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

use super::numbers::{self, plain_integer};
use crate::calendar::MICROS_PER_DAY;
use crate::fleets::text::{clean, is_missing};
use crate::fleets::times::Spelled;

/// The ways to read a cell: two decimal marks, and three orders of a date.
const CONVENTIONS: [&str; 5] = [".", ",", "ymd", "dmy", "mdy"];

/// A set of [`CONVENTIONS`], one bit each. A column with none keeps its cells as they were typed.
pub type Conventions = u8;
pub const POINT: Conventions = 0b00001;
pub const COMMA: Conventions = 0b00010;
pub const MARKS: Conventions = POINT | COMMA;
pub const ORDERS: Conventions = 0b11100;

/// The conventions of a `family` that the user's argument leaves.
pub fn allowed(family: Conventions, argument: &str, given: Option<&str>) -> Result<Conventions> {
    let Some(given) = given else { return Ok(family) };
    let found = members(family).find(|(_, name)| name.eq_ignore_ascii_case(given));
    found.map(|(bit, _)| bit).with_context(|| {
        let names: Vec<_> = members(family).map(|(_, name)| format!("'{name}'")).collect();
        format!("{argument} must be one of {}, not '{given}'", names.join(", "))
    })
}

fn members(set: Conventions) -> impl Iterator<Item = (Conventions, &'static str)> {
    [1, 2, 4, 8, 16].into_iter().zip(CONVENTIONS).filter(move |(bit, _)| set & bit != 0)
}

/// Within numbers and within times, a later kind holds the values of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// No value in the sample. It takes the kind that other files give the column.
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
    pub const ALL: [Self; 7] =
        [Self::Empty, Self::Whole, Self::Real, Self::Date, Self::Timestamp, Self::Instant, Self::Text];

    /// The kind that holds the values of both.
    pub fn join(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Whole | Self::Real, high) if high > Self::Real => Self::Text,
            (_, high) => high,
        }
    }

    pub fn is_time(self) -> bool {
        (Self::Date..=Self::Instant).contains(&self)
    }
}

/// A cell that is not missing, and what it is under each convention that reads it.
pub struct Cell<'a> {
    pub text: &'a str,
    pub line: Option<u64>,
    /// How often the column has it.
    pub count: usize,
    /// A number as DuckDB writes it, or a time in microseconds.
    readings: Vec<(Conventions, Kind, String)>,
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "'{:.60}'", self.text)?;
        self.line.map_or(Ok(()), |line| write!(formatter, " on line {line}"))
    }
}

impl<'a> Cell<'a> {
    pub fn new(text: &'a str, line: Option<u64>) -> Self {
        let number = |(bit, mark)| {
            let plain = numbers::respell(text, mark)?;
            Some((bit, if plain.contains(['.', 'e']) { Kind::Real } else { Kind::Whole }, plain))
        };
        let mut readings: Vec<_> = [(POINT, '.'), (COMMA, ',')].into_iter().filter_map(number).collect();
        if let Some(time) = readings.is_empty().then(|| Spelled::new(text)).flatten() {
            let kind = [Kind::Date, Kind::Timestamp, Kind::Instant]
                [usize::from(time.has_clock()) + usize::from(time.has_zone())];
            readings.extend(
                members(ORDERS).filter_map(|(bit, order)| Some((bit, kind, time.micros(order)?.to_string()))),
            );
        }
        Self { text, line, count: 1, readings }
    }

    pub fn is_word(&self) -> bool {
        self.readings.is_empty()
    }

    fn conventions(&self) -> Conventions {
        self.readings.iter().map(|(bit, ..)| bit).sum()
    }

    /// The `conventions`, less those of its own family that do not read this cell, unless none would be left.
    pub fn narrowing(&self, conventions: Conventions) -> Conventions {
        let own = self.conventions() & conventions;
        [MARKS, ORDERS]
            .into_iter()
            .find(|family| own & family != 0)
            .map_or(conventions, |family| own | conventions & !family)
    }

    /// The one reading on which the `conventions` agree.
    fn value(&self, conventions: Conventions) -> Result<Option<(Kind, &str)>> {
        let mut possible = self.readings.iter().filter(|(bit, ..)| conventions & bit != 0);
        let Some((_, kind, plain)) = possible.next() else { return Ok(None) };
        match possible.all(|(.., other)| other == plain) {
            true => Ok(Some((*kind, plain))),
            false if kind.is_time() => bail!(
                "{self} does not show which number is the day; write dates as YYYY-MM-DD, or read the file with \
                 harvest_csv(path, date_order := 'dmy'), 'mdy' or 'ymd'"
            ),
            false => bail!(
                "{self} may have a decimal mark or a thousands separator; save the file without thousands separators, \
                 or read it with harvest_csv(path, decimal_mark := '.') or ','"
            ),
        }
    }

    pub fn refuse_spreadsheet_error(&self) -> Result<()> {
        const ERRORS: [&str; 6] = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "####"];
        let is_error = ERRORS.iter().any(|error| self.text.starts_with(error));
        ensure!(!is_error, "{self} is a spreadsheet's error; retype or empty that cell");
        Ok(())
    }
}

/// Those of the `allowed` conventions that read all of a column's numbers or dates. None, if most cells are words.
pub fn conventions_of(cells: &[Cell], allowed: Conventions) -> Result<Conventions> {
    let count = |family| -> usize {
        cells.iter().map(|cell| if cell.conventions() & family != 0 { cell.count } else { 0 }).sum()
    };
    let total: usize = cells.iter().map(|cell| cell.count).sum();
    let (family, argument, clash) = match total {
        0 => return Ok(allowed),
        _ if 2 * count(ORDERS) > total => (ORDERS, "date_order", "put day and month in different orders"),
        _ if 2 * count(MARKS) > total => (MARKS, "decimal_mark", "use different decimal marks"),
        _ => return Ok(0),
    };
    let (mut left, mut witness) = (allowed & family, None);
    for cell in cells {
        match (cell.conventions() & family, witness) {
            (0, _) => ensure!(
                family == MARKS,
                "{cell} is no date, unlike the rest; write it as YYYY-MM-DD HH:MM:SS or delete the line"
            ),
            (own, None) if own & left == 0 => bail!("{cell} does not fit the given {argument}"),
            (own, Some(earlier)) if own & left == 0 => bail!("{earlier} and {cell} {clash}; retype one"),
            (own, _) if own & left != left => (left, witness) = (own & left, Some(cell)),
            _ => {}
        }
    }
    Ok(left | allowed & !family)
}

/// A column of numbers with a stray word is text. So is a column of names, unless all are plain integers.
pub fn kind_of(cells: &[Cell], conventions: Conventions) -> Result<Kind> {
    cells.iter().try_fold(Kind::Empty, |kind, cell| {
        let is_id = conventions == 0 && plain_integer(cell.text.as_bytes()).is_some();
        let word = if is_id { Kind::Whole } else { Kind::Text };
        Ok(kind.join(cell.value(conventions)?.map_or(word, |(own, _)| own)))
    })
}

/// The `strptime` format of a column of times, if its first cell has the same under all its conventions.
pub fn time_format(cells: &[Cell], conventions: Conventions) -> Option<String> {
    let time = Spelled::new(cells.first()?.text)?;
    let mut formats = members(conventions & ORDERS).map(|(_, order)| time.format(order));
    formats.next()?.filter(|first| formats.all(|other| other.as_ref() == Some(first)))
}

/// Any cell of a column as text that DuckDB casts rightly, with times in microseconds. `None` if it is missing.
pub fn respell(
    text: &str,
    line: Option<u64>,
    kind: Kind,
    conventions: Conventions,
) -> Result<Option<String>> {
    let (text, is_text) = (clean(text), matches!(kind, Kind::Empty | Kind::Text));
    if text.is_empty() || is_missing(&text) && !(is_text && conventions == 0) {
        return Ok(None);
    }
    let cell = Cell::new(&text, line);
    cell.refuse_spreadsheet_error()?;
    let expected = match (kind, cell.value(conventions & if kind.is_time() { ORDERS } else { MARKS })?) {
        // Numbers among words are respelled too, so that a later cast stops at the word and not at a comma.
        (_, value) if is_text => return Ok(Some(value.map_or(cell.text, |(_, plain)| plain).to_owned())),
        (Kind::Whole, _) if conventions == 0 && plain_integer(text.as_bytes()).is_some() => {
            return Ok(Some(text.to_string()));
        }
        (Kind::Whole, _) if conventions == 0 => bail!(
            "{cell} is no integer, unlike the names in the file's sample; to read all as text, SET harvest_node_type = 'VARCHAR'"
        ),
        (Kind::Whole, Some((Kind::Real, _))) => "whole number",
        (Kind::Date, Some((_, micros))) if micros.parse::<i64>()? % MICROS_PER_DAY != 0 => "plain date",
        (_, Some((_, plain))) => return Ok(Some(plain.to_owned())),
        (_, None) if kind.is_time() => "date",
        (_, None) => "number",
    };
    bail!(
        "{cell} is no {expected}, unlike the rest of its column; retype it, or name the column in text_columns of harvest_csv"
    )
}
