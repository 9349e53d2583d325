//! From physical types to timestamps and readings.

use parquet::basic::{ConvertedType, SortOrder};
use parquet::data_type::Int96;
use parquet::schema::types::ColumnDescriptor;

use super::Values;
use super::library::{Cells, unexpected_type};
use crate::archive::Problem;
use crate::calendar::NANOS_PER_DAY;
use crate::scan::sensor_file::is_small_integer;

pub fn times<'a>(cells: Cells<'a>, scratch: &'a mut Vec<i64>) -> Result<&'a [i64], Problem> {
    match cells {
        Cells::Int64(times) => Ok(times),
        Cells::Int96(times) => {
            scratch.clear();
            scratch.extend(times.iter().map(int96_nanos));
            Ok(scratch)
        }
        _ => Err(unexpected_type()),
    }
}

/// Saturates where the library's conversion would wrap round to a plausible date.
fn int96_nanos(time: &Int96) -> i64 {
    const JULIAN_DAY_OF_1970: i64 = 2_440_588;
    let words = time.data();
    let in_day = (u64::from(words[1]) << 32 | u64::from(words[0])).cast_signed();
    (i64::from(words[2]) - JULIAN_DAY_OF_1970).saturating_mul(NANOS_PER_DAY).saturating_add(in_day)
}

#[derive(Default)]
pub struct Numbers {
    floats: Vec<f64>,
}

impl Numbers {
    pub fn convert<'a>(
        &'a mut self,
        cells: Cells<'a>,
        column: &ColumnDescriptor,
    ) -> Result<Values<'a>, Problem> {
        let decimal = column.converted_type() == ConvertedType::DECIMAL;
        let unsigned = column.sort_order() == SortOrder::UNSIGNED;
        let floats = &mut self.floats;
        floats.clear();
        match cells {
            Cells::Int32(values) if is_small_integer(column) => return Ok(Values::Integers(values)),
            Cells::Double(values) => return Ok(Values::Floats(values)),
            Cells::Float(values) => floats.extend(values.iter().map(|&value| f64::from(value))),
            Cells::Int32(values) if unsigned => {
                floats.extend(values.iter().map(|value| f64::from(value.cast_unsigned())))
            }
            Cells::Int32(values) => floats.extend(values.iter().map(|&value| f64::from(value))),
            Cells::Int64(values) if unsigned => {
                floats.extend(values.iter().map(|value| value.cast_unsigned() as f64))
            }
            Cells::Int64(values) => floats.extend(values.iter().map(|&value| value as f64)),
            Cells::Bytes(values) if decimal => {
                floats.extend(values.iter().map(|value| big_endian(value.data())))
            }
            Cells::Fixed(values) if decimal => {
                floats.extend(values.iter().map(|value| big_endian(value.data())))
            }
            Cells::Fixed(values) => {
                values.iter().try_for_each(|value| half(value.data()).map(|value| floats.push(value)))?
            }
            Cells::Bytes(values) => {
                values.iter().try_for_each(|value| parse(value.data()).map(|value| floats.push(value)))?
            }
            Cells::Bool(_) | Cells::Int96(_) => return Err(unexpected_type()),
        }
        if decimal {
            let scale = 10_f64.powi(column.type_scale());
            floats.iter_mut().for_each(|value| *value /= scale);
        }
        Ok(Values::Floats(floats))
    }
}

/// A two's complement integer of any length.
fn big_endian(bytes: &[u8]) -> f64 {
    let sign = if bytes.first().is_some_and(|&top| top >= 0x80) { -1.0 } else { 0.0 };
    bytes.iter().fold(sign, |number, &byte| number * 256.0 + f64::from(byte))
}

/// An IEEE 754 half-precision number.
fn half(bytes: &[u8]) -> Result<f64, Problem> {
    let bits = u16::from_le_bytes(bytes.try_into().map_err(|_| unexpected_type())?);
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => libm::ldexp(fraction, -24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    Ok(if bits >> 15 == 0 { magnitude } else { -magnitude })
}

/// A number written as text. Blank text and a BMC's `na` are no sample, like NaN.
fn parse(bytes: &[u8]) -> Result<f64, Problem> {
    const SHOWN_CHARACTERS: usize = 40;
    let text = String::from_utf8_lossy(bytes.trim_ascii());
    if text.is_empty() || text.eq_ignore_ascii_case("na") {
        return Ok(f64::NAN);
    }
    text.parse().map_err(|_| {
        Problem::Content(format!(
            "has the value '{text:.SHOWN_CHARACTERS$}', which is not a number; make it one, or NULL"
        ))
    })
}
