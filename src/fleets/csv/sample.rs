//! Some rows of a file: all of a small one, and of a large one its start, its end and places between.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Result, ensure};
use encoding_rs::Encoding;

use super::header::{Header, MAX_COLUMNS, is_flux_header};
use crate::fleets::files;
use crate::fleets::text::{clean, lines, whole_lines};
use crate::storage::Storage;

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

#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    pub encoding: &'static Encoding,
    pub delimiter: u8,
    /// For a file that is too large to check here, whose sampled lines end alike and are no wider than the header.
    pub is_strict: bool,
    pub has_quoted_line_ends: bool,
}

pub struct Sample {
    pub dialect: Dialect,
    pub header: Header,
    /// The rows of data.
    pub rows: Vec<Row>,
    /// Whether they are all that the file has.
    pub is_whole: bool,
}

impl Sample {
    /// A byte-order mark overrides `encoding`.
    pub fn take(storage: &dyn Storage, path: &str, encoding: &'static Encoding) -> Result<Self> {
        let bytes = files::read_start(storage, path, START_BYTES + 1)?;
        let is_whole = bytes.len() as u64 <= START_BYTES;
        let (text, encoding, is_malformed) = encoding.decode(&bytes);
        let start = if is_whole { &text } else { whole_lines(&text) };
        ensure!(
            !(is_malformed && start.contains('\u{fffd}') || text.chars().take(8).any(|first| first == '\0')),
            "it is not {} text. If it is in another code page, name that, as in harvest_csv(path, encoding := \
             'windows-1252'). If it is a workbook, save it as plain CSV",
            encoding.name()
        );
        ensure!(
            is_whole || !start.is_empty(),
            "its first line is too long; the limit is {MAX_COLUMNS} columns"
        );
        let (delimiter, header) = Header::find(start)?;

        let is_seekable = !is_whole && !files::is_compressed(path);
        let mut parts = vec![rows(start, delimiter, if is_seekable { START_ROWS } else { usize::MAX })];
        let quoted = parts[0].iter().rfind(|row| row.cells.iter().any(|cell| cell.contains('\n')));
        if let Some(row) = quoted.filter(|_| is_whole) {
            ensure!(start.matches('"').count() % 2 == 0, "a quote that is open on {row} is never closed");
        }
        let (has_quoted_line_ends, mut line_ends) = (quoted.is_some(), line_ends(start));
        // A slice could start inside a quoted cell.
        if is_seekable && !has_quoted_line_ends {
            for slice in slices(storage, path, encoding)? {
                line_ends |= self::line_ends(&slice);
                let last: Vec<_> = lines(&slice).collect();
                let last =
                    rows(&last[last.len().saturating_sub(SLICE_ROWS)..].join("\n"), delimiter, SLICE_ROWS);
                parts.push(last.into_iter().map(|row| Row { line: None, ..row }).collect());
            }
        }
        let is_narrow = parts.iter().flatten().all(|row| row.cells.len() <= header.names.len());
        let is_strict = !is_whole && is_narrow && line_ends.count_ones() <= 1;
        let (header, rows) =
            if header.is_flux() { flux_rows(header, parts) } else { data_rows(header, parts)? };
        Ok(Self {
            dialect: Dialect { encoding, delimiter, is_strict, has_quoted_line_ends },
            header,
            rows,
            is_whole,
        })
    }

    /// Reads on beyond the sample, to the first record that `is_wanted`, and gives its line.
    pub fn search(
        &self,
        storage: &dyn Storage,
        path: &str,
        poll: impl Fn() -> Result<()>,
        mut is_wanted: impl FnMut(&csv::StringRecord) -> bool,
    ) -> Result<Option<u64>> {
        let Dialect { encoding, delimiter, .. } = self.dialect;
        let first = self.rows.first().and_then(|row| row.line).unwrap_or(0);
        let (mut file, mut above) = (BufReader::new(files::unpacked(storage, path)?), 0_u64);
        loop {
            poll()?;
            // In blocks, so that a stray quote cannot make one record of the whole file.
            let mut block = Vec::new();
            file.by_ref().take(START_BYTES).read_to_end(&mut block)?;
            file.by_ref().take(START_BYTES).read_until(b'\n', &mut block)?;
            if !block.contains(&b'\n') || !encoding.is_ascii_compatible() {
                return Ok(None);
            }
            let text = encoding.decode(&block).0;
            let found =
                records(&text, delimiter).find(|(line, record)| above + line >= first && is_wanted(record));
            if let Some((line, _)) = found {
                return Ok(Some(above + line));
            }
            above += lines(&text).count() as u64;
        }
    }
}

/// Whole lines from evenly spaced places, of which the last is the file's end.
fn slices(storage: &dyn Storage, path: &str, encoding: &'static Encoding) -> Result<Vec<String>> {
    let file = storage.open(path)?;
    let slice = |number: u64| {
        let end = file.size() * number / SLICES;
        // An even offset is the start of a character in UTF-16 too.
        let offset = end.saturating_sub(SLICE_BYTES) & !1;
        let mut bytes = vec![0; (end - offset) as usize];
        file.read_at(offset, &mut bytes)?;
        let text = encoding.decode_without_bom_handling(&bytes).0;
        let text = if number < SLICES { whole_lines(&text) } else { &text };
        Ok(text.split_once(['\n', '\r']).map_or("", |(_, rest)| rest.trim_start_matches('\n')).to_owned())
    };
    (1..=SLICES).map(slice).collect()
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

pub(super) fn rows(text: &str, delimiter: u8, limit: usize) -> Vec<Row> {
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

/// A bit for each of CR LF, a lone LF and a lone CR.
fn line_ends(text: &str) -> u8 {
    let pairs = text.matches("\r\n").count();
    let is_alone = |end: u8| memchr::memchr_iter(end, text.as_bytes()).count() > pairs;
    u8::from(pairs > 0) | u8::from(is_alone(b'\n')) << 1 | u8::from(is_alone(b'\r')) << 2
}
