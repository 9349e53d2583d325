//! What a column holds and how it is spelled. What stays in doubt is an error that names the way to settle it.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

use super::Hints;
use crate::fleets::dates::{self, DATE_ORDERS, DateOrder, Moment};
use crate::fleets::numbers::{self, DECIMAL_MARKS, DecimalMark, Number};

const MARK_IN_DOUBT: &str = "may have a decimal mark or a thousands separator; save the file without thousands \
                             separators, or read it with harvest_csv(path, decimal_mark := '.') or ','";
const ORDER_IN_DOUBT: &str = "does not show which number is the day; write dates as YYYY-MM-DD, or read the file \
                              with harvest_csv(path, date_order := 'dmy'), 'mdy' or 'ymd'";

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
    /// The kind that holds the values of both.
    pub fn join(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::Whole | Self::Real, high) if high > Self::Real => Self::Text,
            (_, high) => high,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Spelling {
    pub kind: Kind,
    /// Its cells stay as they were typed.
    pub is_name: bool,
    /// `None` where the sample leaves it open. A cell must then read alike either way.
    pub mark: Option<DecimalMark>,
    pub order: Option<DateOrder>,
}

/// A cell that is not missing, under each way to read it.
pub struct Cell<'a> {
    pub text: &'a str,
    pub line: Option<u64>,
    numbers: [Option<Number>; 2],
    moment: Option<Moment>,
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "'{:.60}'", self.text)?;
        self.line.map_or(Ok(()), |line| write!(formatter, " on line {line}"))
    }
}

impl<'a> Cell<'a> {
    pub fn new(text: &'a str, line: Option<u64>) -> Self {
        let numbers = DECIMAL_MARKS.map(|mark| numbers::parse(text, mark));
        Self { text, line, numbers, moment: if numbers == [None; 2] { dates::parse(text) } else { None } }
    }

    pub fn is_word(&self) -> bool {
        !self.is_number() && self.moment.is_none()
    }

    fn is_number(&self) -> bool {
        self.numbers != [None; 2]
    }

    fn times(&self) -> [Option<i64>; 3] {
        self.moment.as_ref().map_or([None; 3], |moment| moment.micros)
    }

    /// `None` if it is no number.
    pub fn number(&self, mark: Option<DecimalMark>) -> Result<Option<Number>> {
        self.reading(&self.numbers, mark.map(|mark| mark as usize), MARK_IN_DOUBT)
    }

    /// Microseconds since 1970. `None` if it is no date.
    pub fn micros(&self, order: Option<DateOrder>) -> Result<Option<i64>> {
        self.reading(&self.times(), order.map(|order| order as usize), ORDER_IN_DOUBT)
    }

    fn reading<T: Copy + PartialEq>(
        &self,
        readings: &[Option<T>],
        way: Option<usize>,
        doubt: &str,
    ) -> Result<Option<T>> {
        let mut possible = way.map_or(readings, |way| &readings[way..=way]).iter().flatten();
        let first = possible.next();
        ensure!(possible.all(|other| Some(other) == first), "{self} {doubt}");
        Ok(first.copied())
    }

    pub fn refuse_spreadsheet_error(&self) -> Result<()> {
        const ERRORS: [&str; 6] = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "####"];
        let is_error = ERRORS.iter().any(|error| self.text.starts_with(error));
        ensure!(!is_error, "{self} is a spreadsheet's error; retype or empty that cell");
        Ok(())
    }
}

impl Spelling {
    pub const WORDS: Self = Self { kind: Kind::Text, is_name: true, mark: None, order: None };

    /// One spelling that reads a column in the files of both, if there is one.
    pub fn shared_with(self, other: Self) -> Option<Self> {
        fn either<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<Option<T>> {
            (a.is_none() || b.is_none() || a == b).then(|| a.or(b))
        }
        let is_name = match (self.kind, other.kind) {
            (Kind::Empty, _) => other.is_name,
            (_, Kind::Empty) => self.is_name,
            _ => (self.is_name == other.is_name).then_some(self.is_name)?,
        };
        let (mark, order) = (either(self.mark, other.mark)?, either(self.order, other.order)?);
        Some(Self { kind: self.kind.join(other.kind), is_name, mark, order })
    }

    pub fn of_names(cells: &[Cell]) -> Result<Self> {
        cells.iter().try_for_each(Cell::refuse_spreadsheet_error)?;
        let kind = match cells.iter().all(|cell| numbers::plain_integer(cell.text.as_bytes()).is_some()) {
            true if cells.is_empty() => Kind::Empty,
            true => Kind::Whole,
            false => Kind::Text,
        };
        Ok(Self { kind, ..Self::WORDS })
    }

    /// `usual` is the decimal mark that the whole file suggests.
    pub fn of_values(
        cells: &[Cell],
        hints: &Hints,
        usual: Option<DecimalMark>,
        delimiter: u8,
    ) -> Result<Self> {
        cells.iter().try_for_each(Cell::refuse_spreadsheet_error)?;
        let open = Self {
            kind: Kind::Empty,
            is_name: false,
            mark: hints.decimal_mark.or(usual),
            order: hints.date_order,
        };
        if is_mostly(cells, |cell| cell.moment.is_some()) {
            return open.of_times(cells);
        }
        if !is_mostly(cells, Cell::is_number) {
            return Ok(if cells.is_empty() { open } else { Self::WORDS });
        }
        let shown = DECIMAL_MARKS.map(|mark| needing(cells, mark));
        let mark = match (shown, hints.decimal_mark) {
            ([Some(point), Some(comma)], _) => {
                bail!("{point} and {comma} use different decimal marks; retype one")
            }
            ([Some(cell), _], Some(DecimalMark::Comma)) | ([_, Some(cell)], Some(DecimalMark::Point)) => {
                bail!("{cell} does not fit the given decimal_mark")
            }
            ([Some(_), _], _) => Some(DecimalMark::Point),
            ([_, Some(_)], _) => Some(DecimalMark::Comma),
            // Where commas divide the fields, a point is a decimal point.
            _ => open.mark.or((delimiter == b',' && !cells.iter().any(|cell| cell.text.contains(',')))
                .then_some(DecimalMark::Point)),
        };
        // With a stray word the column is text, but its numbers are still respelled, so that a later cast
        // stops at the word and not at a decimal comma.
        let mut kind = Kind::Whole;
        for cell in cells {
            kind = kind.max(match cell.number(mark)? {
                Some(Number::Whole(_)) => Kind::Whole,
                Some(Number::Real(_)) => Kind::Real,
                None => Kind::Text,
            });
        }
        Ok(Self { kind, mark, ..open })
    }

    fn of_times(self, cells: &[Cell]) -> Result<Self> {
        if let Some(stray) = cells.iter().find(|cell| cell.moment.is_none()) {
            bail!("{stray} is no date, unlike the rest; write it as YYYY-MM-DD HH:MM:SS or delete the line");
        }
        let refuting =
            DATE_ORDERS.map(|order| cells.iter().find(|cell| cell.times()[order as usize].is_none()));
        let fitting: Vec<_> =
            DATE_ORDERS.into_iter().filter(|&order| refuting[order as usize].is_none()).collect();
        let order = match (self.order, &fitting[..]) {
            (Some(given), _) => match refuting[given as usize] {
                Some(cell) => bail!("{cell} does not fit the given date_order"),
                None => Some(given),
            },
            (None, []) => {
                let (a, b) = refuting[1].zip(refuting[2]).context("its dates fit no one order")?;
                bail!("{a} and {b} put day and month in different orders; retype one")
            }
            (None, &[only]) => Some(only),
            (None, several) => {
                let differs = |cell: &&Cell| {
                    several
                        .iter()
                        .any(|&order| cell.times()[order as usize] != cell.times()[several[0] as usize])
                };
                if let Some(cell) = cells.iter().find(differs) {
                    bail!("{cell} {ORDER_IN_DOUBT}");
                }
                None
            }
        };
        let kinds = cells.iter().filter_map(|cell| cell.moment.as_ref()).map(|moment| match moment {
            Moment { has_zone: true, .. } => Kind::Instant,
            Moment { has_time: true, .. } => Kind::Timestamp,
            _ => Kind::Date,
        });
        Ok(Self { kind: kinds.max().unwrap_or(Kind::Date), order, ..self })
    }
}

/// The decimal mark that some column of numbers needs, if none needs the other.
pub fn usual_mark(columns: &[Vec<Cell>]) -> Option<DecimalMark> {
    let is_needed = |mark: &DecimalMark| {
        columns.iter().any(|cells| is_mostly(cells, Cell::is_number) && needing(cells, *mark).is_some())
    };
    let mut needed = DECIMAL_MARKS.into_iter().filter(is_needed);
    needed.next().filter(|_| needed.next().is_none())
}

/// A number that only this mark reads.
fn needing<'a>(cells: &'a [Cell], mark: DecimalMark) -> Option<&'a Cell<'a>> {
    cells
        .iter()
        .find(|cell| cell.numbers[mark as usize].is_some() && cell.numbers[1 - mark as usize].is_none())
}

fn is_mostly<'a>(cells: &[Cell<'a>], test: impl Fn(&Cell<'a>) -> bool) -> bool {
    2 * cells.iter().filter(|cell| test(cell)).count() > cells.len()
}
