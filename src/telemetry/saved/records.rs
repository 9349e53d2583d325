//! Finds the table in a file, and gives its data rows.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use csv::ByteRecord;

use super::dates;
use super::numbers::{self, DecimalMark};
use crate::storage::ReadAt;
use crate::telemetry::text::{TextReader, clean_bytes as clean, is_missing};

/// On a tie the last wins: commas may be decimal marks, and the others seldom occur by chance.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_BYTES: u64 = 1 << 20;
const SAMPLE_ROWS: usize = 200;

/// Where a file's table starts and how it is divided.
#[derive(Clone)]
pub struct Layout {
    pub delimiter: u8,
    header_line: u64,
    /// Empty for a column that has no name.
    pub names: Vec<String>,
}

struct SampleRow {
    line: u64,
    cells: Vec<String>,
}

impl SampleRow {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn is_all_words(&self) -> bool {
        let is_value = |cell: &str| {
            let is_number = |mark| numbers::parse(cell, mark).is_some();
            is_missing(cell)
                || is_number(DecimalMark::Point)
                || is_number(DecimalMark::Comma)
                || dates::parse(cell).is_some()
        };
        !self.cells.iter().any(|cell| !cell.is_empty() && is_value(cell))
    }
}

fn csv_reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The line on which the last record ended.
fn line_of<R: Read>(reader: &csv::Reader<R>) -> u64 {
    reader.position().line() - 1
}

fn cell_text(bytes: &[u8]) -> Cow<'_, str> {
    // After a space the CSV reader takes quotes for text.
    match bytes.trim_ascii() {
        [b'"', inner @ .., b'"'] if bytes[0] == b' ' => clean(inner),
        _ => clean(bytes),
    }
}

impl Layout {
    pub fn find(file: Arc<dyn ReadAt>) -> Result<Self> {
        let mut text = Vec::new();
        TextReader::new(file)?.take(SAMPLE_BYTES).read_to_end(&mut text)?;
        let samples = DELIMITERS.map(|delimiter| (delimiter, sample(&text, delimiter)));
        let scored = samples.iter().map(|(delimiter, rows)| (usual_width(rows), *delimiter, rows));
        let Some(((_, width), delimiter, rows)) = scored.max_by_key(|((support, _), ..)| *support) else {
            bail!("it has no delimiter")
        };
        ensure!(!rows.is_empty(), "it is empty; export it again");
        ensure!(width > 1, "no line has fields divided by commas, semicolons, tabs or bars; save it as CSV");
        let header = find_header(rows, width).context("no line names the columns; add a header line")?;
        let layout = Self { delimiter, header_line: header.line, names: header.cells.clone() };
        for (index, name) in layout.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            ensure!(
                !layout.names[..index].iter().any(|earlier| earlier.eq_ignore_ascii_case(name)),
                "line {} has the column name '{name}' twice; rename one, or add the header line if it is missing",
                header.line
            );
        }
        Ok(layout)
    }
}

fn sample(text: &[u8], delimiter: u8) -> Vec<SampleRow> {
    let (mut reader, mut record, mut rows) = (csv_reader(text, delimiter), ByteRecord::new(), Vec::new());
    while rows.len() < SAMPLE_ROWS && reader.read_byte_record(&mut record).unwrap_or(false) {
        let cells = record.iter().map(|cell| cell_text(cell).into_owned()).collect();
        rows.extend(Some(SampleRow { line: line_of(&reader), cells }).filter(|row| row.filled() > 0));
    }
    rows
}

/// The commonest number of fields above one, after the number of rows that have it.
fn usual_width(rows: &[SampleRow]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    rows.iter()
        .filter(|row| row.cells.len() > 1)
        .for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    counts.into_iter().map(|(width, support)| (support, width)).max().unwrap_or((0, 1))
}

/// The first row that fills most of the table's width. Titles and export details fill a cell or two.
fn find_header(rows: &[SampleRow], width: usize) -> Option<&SampleRow> {
    let filled = rows.iter().filter(|row| row.cells.len() == width).map(SampleRow::filled).max()?;
    // Only the first column, a data frame's index, commonly goes without a name.
    let named = |row: &SampleRow| row.filled() + usize::from(row.cells[0].is_empty());
    let spans =
        |row: &&SampleRow| row.cells.len() + 1 >= width && named(row) >= filled.min(3).max(filled / 2 + 1);
    let first = rows.iter().find(spans)?;
    if filled == 2 {
        // Export details are as wide as such a table, but a gap parts them from its header.
        let after_gap = rows
            .windows(2)
            .take(8)
            .find(|pair| pair[0].line >= first.line && pair[1].line > pair[0].line + 1);
        let heads_values = |row: &&SampleRow| {
            let mut below = rows.iter().filter(|other| other.line > row.line).peekable();
            row.cells != first.cells
                && row.is_all_words()
                && below.peek().is_some()
                && below.all(|other| !other.is_all_words())
        };
        return after_gap.map(|pair| &pair[1]).filter(spans).filter(heads_values).or(Some(first));
    }
    Some(first)
}

/// The data rows of one file.
pub struct Records {
    reader: csv::Reader<TextReader>,
    layout: Layout,
    record: ByteRecord,
}

impl Records {
    pub fn new(file: Arc<dyn ReadAt>, layout: &Layout) -> Result<Self> {
        let reader = csv_reader(TextReader::new(file)?, layout.delimiter);
        Ok(Self { reader, layout: layout.clone(), record: ByteRecord::new() })
    }

    pub fn line(&self) -> u64 {
        line_of(&self.reader)
    }

    /// The cells of the current row, in the order of the layout's names.
    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.record.iter().map(cell_text)
    }

    /// Moves to the next row, past blank lines, remarks and repeats of the header.
    pub fn advance(&mut self) -> Result<bool> {
        while self.reader.read_byte_record(&mut self.record)? {
            if self.line() > self.layout.header_line && self.is_data()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_data(&self) -> Result<bool> {
        let Some(first) = self.cells().find(|cell| !is_missing(cell)) else { return Ok(false) };
        let (line, names, fields) = (self.line(), &self.layout.names, self.record.len());
        let is_remark = first.starts_with('#') || first.starts_with("```") || first.ends_with(['$', '#']);
        if is_remark && fields < names.len() || self.cells().eq(names.iter().map(String::as_str)) {
            return Ok(false);
        }
        let is_total =
            ["total", "totals", "grand total", "sum"].iter().any(|word| word.eq_ignore_ascii_case(&first));
        ensure!(!is_total, "line {line} is a row of totals, which would be read as data; delete it");
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        ensure!(
            fields >= named && self.cells().skip(names.len()).all(|cell| cell.is_empty()),
            "line {line} has {fields} fields where the header on line {} has {named}; \
             look there for a cut line, a note, a stray quote or an unquoted '{}'",
            self.layout.header_line,
            char::from(self.layout.delimiter).escape_default()
        );
        Ok(true)
    }
}
