//! Numbers under either decimal mark.

use std::str::FromStr;

use anyhow::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

pub const DECIMAL_MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

impl DecimalMark {
    pub fn as_str(self) -> &'static str {
        [".", ","][self as usize]
    }
}

impl FromStr for DecimalMark {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let found = DECIMAL_MARKS.into_iter().find(|mark| mark.as_str() == text);
        found.with_context(|| format!("decimal_mark must be one of '.', ',', not '{text}'"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i64),
    Real(f64),
}

impl Number {
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::Real(number) => number,
        }
    }

    /// `4320.0` is whole too, so that a column's type does not hang on how a program printed it.
    fn of(number: f64) -> Self {
        const EXACT_BELOW: f64 = (1_u64 << 53) as f64;
        match number.fract() == 0.0 && number.abs() < EXACT_BELOW {
            true => Self::Whole(number as i64),
            false => Self::Real(number),
        }
    }
}

/// The integer that would be written just so: not `007`, `+7` or `7.0`.
#[inline]
pub fn plain_integer(cell: &[u8]) -> Option<i64> {
    matches!(cell, [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..])
        .then(|| lexical_core::parse(cell).ok())?
}

/// Reads a number that may have thousands separators. `007`, and digits too many for 64 bits, are names.
pub fn parse(cell: &str, mark: DecimalMark) -> Option<Number> {
    let digits = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        return if is_padded { None } else { cell.parse().ok().map(Number::Whole) };
    }
    let (decimal, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return None;
    }
    let separators = [thousands, ' ', '\''];
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let number = if whole.contains(separators) {
        let mut groups = whole.split(separators);
        let leads = groups.next().is_some_and(|first| first.len() <= 3 && !first.starts_with('0'));
        if !leads || !groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
        {
            return None;
        }
        let sign = &cell[..cell.len() - digits.len()];
        format!("{sign}{}.{fraction}", whole.replace(separators, "")).parse()
    } else if mark == DecimalMark::Comma {
        cell.replacen(',', ".", 1).parse()
    } else {
        cell.parse()
    };
    number.ok().filter(|number: &f64| number.is_finite()).map(Number::of)
}
