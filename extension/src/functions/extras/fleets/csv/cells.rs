//! The rows and cells that are not plainly spelled. A clean file never comes here.

use anyhow::{Context as _, Result, bail};
use harvest_kernels::calendar::MICROS_PER_DAY;
use harvest_kernels::fleets::csv_layout::spelling::Cell;
use harvest_kernels::fleets::csv_layout::{Header, Row, records};
use harvest_kernels::fleets::numbers::{Number, plain_integer};
use harvest_kernels::fleets::text::{clean, is_missing};
use harvest_kernels::storage::Storage;

use super::{NAME, encoding_named};
use crate::ffi::{Context, Registry, Signature};
use crate::host::memory::afford_result;

const MAX_DECODED_BYTES: u64 = 64 << 20;
const MISFIT: &str =
    "unlike the rest of its column; retype it, or name the column in text_columns of harvest_csv";

/// A cell, its file, its column, and the decimal mark or date order if that is settled.
type Arguments = (String, String, String, Option<String>);

type Texts = Vec<String>;

pub fn register(registry: &Registry) -> Result<()> {
    let of_cell = |name| Signature::internal(name, NAME).required(&["cell", "file", "column", "spelling"]);
    registry.scalar(&of_cell("_harvest_csv_id"), |_, arguments| {
        read(arguments, |cell, _| {
            plain_integer(cell.text.as_bytes()).with_context(|| format!("{cell} is no integer, {MISFIT}"))
        })
    })?;
    registry.scalar(&of_cell("_harvest_csv_whole"), |_, arguments| {
        read(arguments, |cell, mark| match number(cell, mark)? {
            Number::Whole(number) => Ok(number),
            Number::Real(_) => bail!("{cell} is no whole number, {MISFIT}"),
        })
    })?;
    registry.scalar(&of_cell("_harvest_csv_real"), |_, arguments| {
        read(arguments, |cell, mark| number(cell, mark).map(Number::as_f64))
    })?;
    registry.scalar(&of_cell("_harvest_csv_time"), |_, arguments| read(arguments, micros))?;
    registry.scalar(&of_cell("_harvest_csv_day"), |_, arguments| {
        read(arguments, |cell, order| {
            let midnight = Some(micros(cell, order)?).filter(|micros| micros % MICROS_PER_DAY == 0);
            midnight.with_context(|| format!("{cell} has a time of day, {MISFIT}"))
        })
    })?;
    registry.scalar(&of_cell("_harvest_csv_mixed"), |_, arguments| read(arguments, respelled))?;
    registry.scalar(&of_cell("_harvest_csv_word"), |_, (text, file, column, _): Arguments| {
        let text = clean(&text);
        Cell::new(&text, None)
            .refuse_spreadsheet_error()
            .with_context(|| format!("{file}: column {column}"))?;
        Ok((!text.is_empty()).then(|| text.into_owned()))
    })?;
    let internal = |name, parameters| Signature::internal(name, NAME).required(parameters);
    registry.scalar(&internal("_harvest_csv_is_data", &["cells", "file", "names", "headings"]), is_data)?;
    registry.scalar(&internal("_harvest_csv_decoded", &["file", "encoding", "delimiter"]), decoded)
}

/// NULL for a missing value.
fn read<T>(
    (text, file, column, spelling): Arguments,
    convert: impl Fn(&Cell, Option<&str>) -> Result<T>,
) -> Result<Option<T>> {
    let text = clean(&text);
    let value = (!is_missing(&text)).then(|| {
        let cell = Cell::new(&text, None);
        cell.refuse_spreadsheet_error().and_then(|()| convert(&cell, spelling.as_deref()))
    });
    value.transpose().with_context(|| format!("{file}: column {column}"))
}

fn number(cell: &Cell, mark: Option<&str>) -> Result<Number> {
    cell.number(mark.map(str::parse).transpose()?)?
        .with_context(|| format!("{cell} is no such number, {MISFIT}"))
}

fn micros(cell: &Cell, order: Option<&str>) -> Result<i64> {
    cell.micros(order.map(str::parse).transpose()?)?
        .with_context(|| format!("{cell} is no such date, {MISFIT}"))
}

/// Among words, a number loses its separators.
fn respelled(cell: &Cell, mark: Option<&str>) -> Result<String> {
    let number =
        cell.number(mark.map(str::parse).transpose()?)?.filter(|_| cell.text.contains([',', '.', ' ']));
    Ok(number.map_or_else(|| cell.text.to_owned(), |number| number.as_f64().to_string()))
}

/// `read_csv` pads a short row with NULLs.
fn is_data(
    _: &Context,
    (cells, file, names, headings): (Vec<Option<String>>, String, Texts, Vec<Texts>),
) -> Result<bool> {
    let cells = cells.iter().flatten().map(|cell| clean(cell).into_owned()).collect();
    Header { names, headings }.is_data(&Row { line: None, cells }).context(file)
}

/// The records of a file in an encoding that `read_csv` lacks.
fn decoded(
    context: &Context,
    (file, label, delimiter): (String, String, String),
) -> Result<Vec<Vec<String>>> {
    let read = || {
        let bytes = context.read_start(&file, MAX_DECODED_BYTES + 1)?;
        if bytes.len() as u64 > MAX_DECODED_BYTES {
            bail!("a file in {label} has at most {} MiB; convert it to UTF-8", MAX_DECODED_BYTES >> 20);
        }
        let (text, ..) = encoding_named(&label)?.decode(&bytes);
        let delimiter = delimiter.bytes().next().context("the delimiter is empty")?;
        let cells = text.bytes().filter(|&byte| byte == delimiter || byte < b' ').count();
        afford_result(context, &[4 * text.len() + 100 * cells], "convert it to UTF-8")?;
        Ok(records(&text, delimiter).map(|(_, record)| record.iter().map(str::to_owned).collect()).collect())
    };
    read().with_context(|| file.clone())
}
