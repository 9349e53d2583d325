//! Some rows of a file: all of a small one, and of a large one its start, its end and places between.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

use super::header::{Header, MAX_COLUMNS, is_flux_header};
use crate::fleets::text::{clean, lines};
use crate::storage::ReadAt;

/// On a tie the last wins: commas may be decimal marks, and the others seldom occur by chance.
const DELIMITERS: [u8; 4] = *b",|;\t";
const ROWS_FOR_HEADER: usize = 200;
const START_BYTES: u64 = 256 << 10;
const START_ROWS: usize = 1000;
const SLICES: u64 = 32;
const SLICE_BYTES: u64 = 16 << 10;
const SLICE_ROWS: usize = 30;

pub struct Row {
    /// Known only at the start of a file.
    pub line: Option<u64>,
    pub cells: Vec<String>,
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}"),
            None => write!(formatter, "the row '{:.100}'", self.cells.join(", ")),
        }
    }
}

pub struct Sample {
    pub encoding: &'static Encoding,
    pub delimiter: u8,
    pub header: Header,
    /// The rows of data.
    pub rows: Vec<Row>,
    /// Whether they are all that the file has.
    pub is_whole: bool,
    /// Whether the lines end alike, and none is wider than the header.
    pub is_regular: bool,
    pub has_quoted_line_ends: bool,
}

impl Sample {
    /// A byte-order mark overrides `encoding`.
    pub fn take(file: &dyn ReadAt, encoding: &'static Encoding) -> Result<Self> {
        let is_whole = file.size() <= START_BYTES;
        let bytes = read(file, 0, START_BYTES)?;
        let (text, encoding, is_malformed) = encoding.decode(&bytes);
        let start = if is_whole { &text } else { whole_lines(&text) };
        ensure!(
            !(is_malformed && start.contains('\u{fffd}') || text.chars().take(8).any(|first| first == '\0')),
            "it is not {} text. If it is in another code page, name that, as in harvest_csv(path, encoding := \
             'windows-1252'). If it is compressed or a workbook, save it as plain CSV",
            encoding.name()
        );
        ensure!(
            is_whole || !start.is_empty(),
            "its first line is too long; the limit is {MAX_COLUMNS} columns"
        );

        let tables = DELIMITERS.map(|delimiter| (delimiter, rows(start, delimiter, ROWS_FOR_HEADER)));
        let (delimiter, top) =
            tables.iter().max_by_key(|(_, rows)| usual_width(rows).0).context("no delimiter")?;
        ensure!(!top.is_empty(), "it is empty; export it again");
        let (delimiter, header) = (*delimiter, Header::find(top, usual_width(top).1)?);

        let mut parts = vec![rows(start, delimiter, if is_whole { usize::MAX } else { START_ROWS })];
        let has_line_end = |row: &&Row| row.cells.iter().any(|cell| cell.contains('\n'));
        let quoted = parts[0].iter().rfind(has_line_end).map(Row::to_string);
        if let Some(row) = quoted.as_ref().filter(|_| is_whole) {
            ensure!(start.matches('"').count() % 2 == 0, "a quote that is open on {row} is never closed");
        }
        let mut line_ends = line_ends(start);
        // A slice could start inside a quoted cell.
        for slice in (1..=SLICES).filter(|_| !is_whole && quoted.is_none()) {
            // An even offset is the start of a character in UTF-16 too.
            let offset = (file.size() / SLICES * slice).saturating_sub(SLICE_BYTES) & !1;
            let bytes = read(file, offset, if slice < SLICES { SLICE_BYTES } else { 2 * SLICE_BYTES })?;
            let text = encoding.decode_without_bom_handling(&bytes).0;
            let text = if slice < SLICES { whole_lines(&text) } else { &text };
            let text = text.split_once(['\n', '\r']).map_or("", |(_, rest)| rest.trim_start_matches('\n'));
            line_ends |= self::line_ends(text);
            let last: Vec<_> = lines(text).collect();
            let last = last[last.len().saturating_sub(SLICE_ROWS)..].join("\n");
            parts.push(
                rows(&last, delimiter, SLICE_ROWS).into_iter().map(|row| Row { line: None, ..row }).collect(),
            );
        }
        let is_narrow = parts.iter().flatten().all(|row| row.cells.len() <= header.names.len());
        let (header, rows) =
            if header.is_flux() { flux_rows(header, parts) } else { data_rows(header, parts)? };
        let is_regular = is_narrow && line_ends.count_ones() <= 1;
        Ok(Self {
            encoding,
            delimiter,
            header,
            rows,
            is_whole,
            is_regular,
            has_quoted_line_ends: quoted.is_some(),
        })
    }
}

/// The cells of each record that is not blank, with the line on which it ends.
pub fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, csv::StringRecord)> + use<> {
    let text = std::io::Cursor::new(lines(text).flat_map(|line| [line, "\n"]).collect::<String>());
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text);
    std::iter::from_fn(move || {
        let mut record = csv::StringRecord::new();
        reader.read_record(&mut record).ok()?.then(|| (reader.position().line() - 1, record))
    })
}

fn rows(text: &str, delimiter: u8, limit: usize) -> Vec<Row> {
    // After a space this parser takes quotes for text, and DuckDB's does not.
    let unquoted = |cell: &str| {
        let inner = cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
        clean(inner.unwrap_or(cell)).into_owned()
    };
    let row = |(line, record): (u64, csv::StringRecord)| Row {
        line: Some(line),
        cells: record.iter().map(unquoted).collect(),
    };
    records(text, delimiter)
        .map(row)
        .filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
        .take(limit)
        .collect()
}

fn data_rows(header: Header, parts: Vec<Vec<Row>>) -> Result<(Header, Vec<Row>)> {
    let mut rows = Vec::new();
    for row in parts.into_iter().flatten() {
        if header.is_data(&row)? {
            rows.push(row);
        }
    }
    Ok((header, rows))
}

/// Flux's tables differ in their tags, so each row is set under all the names that any table has.
fn flux_rows(mut header: Header, parts: Vec<Vec<Row>>) -> (Header, Vec<Row>) {
    let mut rows = Vec::new();
    for part in parts {
        let mut own = Vec::new();
        for row in part.into_iter().filter(|row| row.cells[0].is_empty()) {
            if is_flux_header(&row.cells) {
                own = row.cells;
                let new: Vec<_> = own.iter().filter(|name| !header.names.contains(name)).cloned().collect();
                header.names.extend(new);
            } else if !own.is_empty() {
                let cell = |name| row.cells.get(own.iter().position(|own| own == name)?).cloned();
                rows.push(Row {
                    cells: header.names.iter().map(|name| cell(name).unwrap_or_default()).collect(),
                    ..row
                });
            }
        }
    }
    (header, rows)
}

fn read(file: &dyn ReadAt, offset: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length.min(file.size() - offset) as usize];
    file.read_at(offset, &mut bytes)?;
    Ok(bytes)
}

fn whole_lines(text: &str) -> &str {
    text[..text.rfind(['\n', '\r']).unwrap_or(0)].trim_end_matches('\r')
}

/// A bit for each of CR LF, a lone LF and a lone CR.
fn line_ends(text: &str) -> u8 {
    let pairs = text.matches("\r\n").count();
    let is_alone = |end: u8| memchr::memchr_iter(end, text.as_bytes()).count() > pairs;
    u8::from(pairs > 0) | u8::from(is_alone(b'\n')) << 1 | u8::from(is_alone(b'\r')) << 2
}

/// The number of rows that have the commonest number of fields above one, and that number.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    rows.iter()
        .filter(|row| row.cells.len() > 1)
        .for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    counts.into_iter().map(|(width, support)| (support, width)).max().unwrap_or((0, 1))
}
