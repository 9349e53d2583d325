//! Cuts a file into blocks that threads read alone, and a block into lines of integers.

use std::fmt;
use std::io::Cursor;

use anyhow::{Context, Result};
use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use crate::storage::ReadAt;

pub(super) const MAX_LINE_BYTES: u64 = 64 << 10;

/// The lines that start within one range of a file.
#[derive(Default)]
pub struct Block {
    reader: Option<Reader<Cursor<Vec<u8>>>>,
    record: ByteRecord,
    /// Where the reader's bytes start in the file.
    origin: u64,
    may_be_header: bool,
}

#[derive(Default)]
pub struct Line {
    /// Microseconds since 1970.
    pub time: i64,
    pub node: i64,
    pub values: Vec<u64>,
}

#[derive(Debug)]
pub struct Malformed {
    offset: u64,
    cause: String,
}

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the line at byte {} {}", self.offset, self.cause)
    }
}

impl std::error::Error for Malformed {}

impl Block {
    /// Small enough to stay in cache from the read to the parse.
    pub const BYTES: u64 = 1 << 20;

    pub fn count_in(file_size: u64) -> u64 {
        file_size.div_ceil(Self::BYTES)
    }

    pub fn load(&mut self, file: &dyn ReadAt, index: u64) -> Result<()> {
        let start = (index * Self::BYTES).min(file.size());
        let end = (start + Self::BYTES).min(file.size());
        let stop = (end + MAX_LINE_BYTES).min(file.size());
        // The byte before the range says whether a line starts on its edge.
        let from = start.saturating_sub(1);
        let mut bytes = self.reader.take().map_or_else(Vec::new, |reader| reader.into_inner().into_inner());
        bytes.resize((stop - from) as usize, 0);
        file.read_at(from, &mut bytes)?;
        let line_from = |offset: u64| {
            let before = (offset - 1 - from) as usize;
            let start = memchr::memchr(b'\n', &bytes[before..]).map(|newline| before + newline + 1);
            start.or((stop == file.size()).then_some(bytes.len())).with_context(|| {
                format!("the line around byte {offset} is longer than {MAX_LINE_BYTES} bytes")
            })
        };
        let (first, last) = (if start == 0 { 0 } else { line_from(start)? }, line_from(end.max(1))?);
        bytes.truncate(last);
        let mut lines = Cursor::new(bytes);
        lines.set_position(first as u64);
        let mut format = ReaderBuilder::new();
        format.has_headers(false).flexible(true).quoting(false).terminator(Terminator::Any(b'\n'));
        (self.reader, self.origin, self.may_be_header) =
            (Some(format.from_reader(lines)), from + first as u64, start == 0);
        Ok(())
    }

    /// Reads the next line, which must have `metrics` values. `None` at the end of the block.
    pub fn next_line(&mut self, metrics: usize, line: &mut Line) -> Result<Option<Result<(), Malformed>>> {
        while let Some(reader) = &mut self.reader
            && reader.read_byte_record(&mut self.record)?
        {
            let (record, first) = (&self.record, self.record[0].trim_ascii());
            let is_blank = record.len() == 1 && first.is_empty();
            // Only a file's first line may be a header, and `Headers` has read it. A later one may reorder the columns.
            if !is_blank
                && (!std::mem::take(&mut self.may_be_header) || first.first().is_some_and(u8::is_ascii_digit))
            {
                let offset = self.origin + record.position().map_or(0, csv::Position::byte);
                return Ok(Some(line.parse(record, metrics).map_err(|cause| Malformed { offset, cause })));
            }
        }
        Ok(None)
    }
}

impl Line {
    fn parse(&mut self, record: &ByteRecord, metrics: usize) -> Result<(), String> {
        self.values.clear();
        if record[0].starts_with(b"#Time") {
            return Err("is a second header, as when files are joined".to_owned());
        }
        if record.len() != metrics + 3 {
            return Err(format!("has {} fields where its header has {}", record.len(), metrics + 3));
        }
        self.parse_fields(record).ok_or_else(|| "has a field that is no unsigned whole number".to_owned())
    }

    fn parse_fields(&mut self, record: &ByteRecord) -> Option<()> {
        // The second field repeats the first one's fraction, in microseconds.
        let mut time = record[0].splitn(2, |&byte| byte == b'.').map(integer);
        let (seconds, _fraction) = (time.next()??, time.next().unwrap_or(Some(0))?);
        self.time = seconds.checked_mul(1_000_000)?.checked_add(integer(&record[1])?)?.try_into().ok()?;
        self.node = integer(&record[2])?.try_into().ok()?;
        for field in record.iter().skip(3) {
            self.values.push(integer(field)?);
        }
        Some(())
    }
}

fn integer(field: &[u8]) -> Option<u64> {
    lexical_core::parse(field.trim_ascii()).ok()
}
