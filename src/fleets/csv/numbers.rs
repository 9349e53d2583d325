//! Numbers under either decimal mark.

use std::sync::LazyLock;

use regex::Regex;

use crate::fleets::text::regex;

/// The integer that would be written just so: not `007`, `+7` or `7.0`.
#[inline]
pub fn plain_integer(cell: &[u8]) -> Option<i64> {
    matches!(cell, [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..])
        .then(|| lexical_core::parse(cell).ok())?
}

/// A number as DuckDB reads it: no thousands separators, a decimal point, and no fraction if it is whole.
///
/// `007`, and digits too many for 64 bits, are names.
pub fn respell(cell: &str, decimal_mark: char) -> Option<String> {
    const EXACT_BELOW: f64 = (1_u64 << 53) as f64;
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^[-+]?([0-9]*|[1-9][0-9]{0,2}([, '][0-9]{3})+)(\.[0-9]*)?([eE][-+]?[0-9]+)?$")
    });
    let swap = |character| match character {
        '.' if decimal_mark == ',' => ',',
        ',' if decimal_mark == ',' => '.',
        _ => character,
    };
    let cell: String = cell.chars().map(swap).collect();
    let digits = SHAPE.is_match(&cell).then(|| cell.replace([',', ' ', '\'', '+'], ""))?;
    if !digits.contains(['.', 'e', 'E']) {
        return plain_integer(digits.as_bytes()).map(|_| digits);
    }
    let number = digits.parse::<f64>().ok().filter(|number| number.is_finite())?;
    // `4320.0` is whole too, so that a column's type does not hang on how a program printed it.
    let is_whole = number.fract() == 0.0 && number.abs() < EXACT_BELOW;
    Some(if is_whole { (number as i64).to_string() } else { format!("{number:?}") })
}
