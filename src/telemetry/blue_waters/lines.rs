//! Cuts a file into blocks that threads read alone, and a block into lines of integers.

use std::fmt;

use anyhow::{Result, ensure};

use crate::storage::ReadAt;

pub(super) const MAX_LINE_BYTES: u64 = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The lines that start within one range of a file.
#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    /// Where `bytes` starts in the file.
    origin: u64,
    next: usize,
    end: usize,
    is_cut_short: bool,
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
        self.origin = start.saturating_sub(1);
        self.bytes.resize((stop - self.origin) as usize, 0);
        file.read_at(self.origin, &mut self.bytes)?;
        (self.end, self.is_cut_short) = ((end - self.origin) as usize, stop < file.size());
        self.may_be_header = start == 0;
        self.next = match start {
            0 if self.bytes.starts_with(BYTE_ORDER_MARK) => BYTE_ORDER_MARK.len(),
            0 => 0,
            _ => memchr::memchr(b'\n', &self.bytes).map_or(self.end, |newline| newline + 1),
        };
        Ok(())
    }

    /// Reads the next line, which must have `metrics` values. `None` at the end of the block.
    pub fn next_line(&mut self, metrics: usize, line: &mut Line) -> Result<Option<Result<(), Malformed>>> {
        while self.next < self.end {
            let (rest, offset) = (&self.bytes[self.next..], self.origin + self.next as u64);
            let newline = memchr::memchr(b'\n', rest);
            ensure!(
                newline.is_some() || !self.is_cut_short,
                "the line at byte {offset} is longer than {MAX_LINE_BYTES} bytes"
            );
            let text = rest[..newline.unwrap_or(rest.len())].trim_ascii();
            self.next += newline.map_or(rest.len(), |newline| newline + 1);
            // Only a file's first line may be a header, and `Headers` has read it. A later one may reorder the columns.
            if !text.is_empty() && (!std::mem::take(&mut self.may_be_header) || text[0].is_ascii_digit()) {
                return Ok(Some(line.parse(text, metrics).map_err(|cause| Malformed { offset, cause })));
            }
        }
        Ok(None)
    }
}

impl Line {
    fn parse(&mut self, text: &[u8], metrics: usize) -> Result<(), String> {
        self.values.clear();
        if self.parse_fields(text).is_some() && self.values.len() == metrics {
            return Ok(());
        }
        if text.starts_with(b"#Time") {
            return Err("is a second header, as when files are joined".to_owned());
        }
        let fields = text.split(|&byte| byte == b',').count();
        Err(match fields == metrics + 3 {
            true => "has a field that is no unsigned whole number".to_owned(),
            false => format!("has {fields} fields where its header has {}", metrics + 3),
        })
    }

    fn parse_fields(&mut self, text: &[u8]) -> Option<()> {
        let (seconds, mut rest) = integer(text)?;
        // The second field repeats the fraction, in microseconds.
        if let Some(fraction) = rest.strip_prefix(b".") {
            rest = integer(fraction)?.1;
        }
        let (micros, rest) = field(rest)?;
        let (node, mut rest) = field(rest)?;
        self.time = seconds.checked_mul(1_000_000)?.checked_add(micros)?.try_into().ok()?;
        self.node = node.try_into().ok()?;
        while !rest.is_empty() {
            let value;
            (value, rest) = field(rest)?;
            self.values.push(value);
        }
        Some(())
    }
}

/// A comma and the integer after it.
#[inline]
fn field(text: &[u8]) -> Option<(u64, &[u8])> {
    match text {
        [b',', b' ', b'0'..=b'9', ..] => integer(&text[2..]),
        _ => integer(text.trim_ascii_start().strip_prefix(b",")?.trim_ascii_start()),
    }
}

/// The digits that start `text`, and what follows them.
#[inline]
fn integer(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut number, mut rest) = (0_u64, text);
    // Counters run to a dozen digits, so take the first eight at once: pairs, then fours, then all.
    if let Some((eight, after)) = text.split_first_chunk::<8>() {
        let digits = u64::from_le_bytes(*eight) ^ 0x3030_3030_3030_3030;
        if (digits | digits.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080 == 0 {
            let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
            (number, rest) = ((fours & 0xffff) * 10_000 + (fours >> 32), after);
        }
    }
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (number, rest) = (number.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?, after);
    }
    (rest.len() < text.len()).then_some((number, rest))
}
