//! One column of a row group. It starts on the fast path, and hands over to the library at the
//! first page that the fast path does not read.

use bytemuck::Pod;
use parquet::basic::Type;
use parquet::schema::types::ColumnDescPtr;

use super::library::{self, Cells, LibraryColumn, too_few_rows, unexpected_type};
use super::{Decoder, Levels};
use crate::archive::{Problem, Slice};
use crate::parquet::{Body, Chunk, Hybrid, Narrow, NarrowDecoder, PageReader};
use crate::simd::InstructionSet;

#[derive(Default)]
pub struct Column {
    pub general_only: bool,
    /// Whether the caller takes dictionary-coded pages and plain text as they are.
    keeps_codes: bool,
    source: Option<(Chunk, ColumnDescPtr)>,
    library: Option<Box<dyn LibraryColumn>>,
    pages: PageReader,
    /// The position in the current page, if that is dictionary-coded.
    codes: Option<Hybrid>,
    /// The position in the current page, if that is plain text.
    text_offset: Option<usize>,
    /// Whether the current page was decoded to its low bytes.
    is_narrow: bool,
    page_rows: usize,
    page_rows_read: usize,
    /// The rows of the pages before the current one.
    earlier_rows: usize,
    indices: Vec<u32>,
    /// Room for values of any fixed width, suitably aligned.
    scratch: Vec<u64>,
}

/// Rows that are still indices into their chunk's dictionary.
pub struct Coded<'a> {
    pub codes: &'a mut Hybrid,
    pub bytes: &'a [u8],
    pub dictionary: (&'a [u8], usize),
    /// Whether the page is so small for its rows that it must consist of runs.
    pub has_runs: bool,
}

impl Column {
    /// A column whose caller uses [`read_coded`](Self::read_coded) whenever it [`is_coded`](Self::is_coded),
    /// and [`read_plain_text`](Self::read_plain_text) whenever it [has that](Self::has_plain_text).
    pub fn keeping_codes() -> Self {
        Self { keeps_codes: true, ..Self::default() }
    }

    /// A column that takes the short cut for the [`Narrow`] numbers that [`start`](Self::start) expects.
    pub fn narrowing(isa: InstructionSet) -> Self {
        let mut column = Self::default();
        column.pages.narrow_decoder = Some(NarrowDecoder::new(isa));
        column
    }

    /// With `narrow`, the caller uses [`read_narrow`](Self::read_narrow) whenever it [`is_narrow`](Self::is_narrow).
    pub fn start(&mut self, chunk: &Chunk, column: &ColumnDescPtr, narrow: Option<Narrow>) {
        self.pages.start(chunk, column.max_def_level() > 0, narrow);
        self.source = Some((chunk.clone(), column.clone()));
        (self.library, self.codes, self.text_offset) = (None, None, None);
        (self.page_rows, self.page_rows_read, self.earlier_rows) = (0, 0, 0);
    }

    /// How many of the row group's `rows_left` can be read now: at least one.
    pub fn ready(&mut self, file: &Slice, rows_left: u64) -> Result<usize, Problem> {
        if self.library.is_none() && self.page_rows_read == self.page_rows {
            self.turn_page(file)?;
        }
        let in_page = self.page_rows - self.page_rows_read;
        match self.library {
            Some(_) => Ok(rows_left.try_into().unwrap_or(usize::MAX)),
            None if in_page as u64 > rows_left => {
                Err(Problem::damaged("a column has more rows than the footer says"))
            }
            None => Ok(in_page),
        }
    }

    fn turn_page(&mut self, file: &Slice) -> Result<(), Problem> {
        let (chunk, column) = self.source.as_ref().ok_or_else(too_few_rows)?;
        self.earlier_rows += self.page_rows;
        (self.page_rows, self.page_rows_read, self.codes, self.is_narrow) = (0, 0, None, false);
        self.text_offset = None;
        let width = match column.physical_type() {
            Type::INT32 | Type::FLOAT => Some(4),
            Type::INT64 | Type::DOUBLE => Some(8),
            _ => None,
        };
        let fast =
            !self.general_only && cfg!(target_endian = "little") && (width.is_some() || self.keeps_codes);
        match (if fast { self.pages.next_page(file)? } else { Body::Unusual }, width) {
            (Body::End, _) => return Err(too_few_rows()),
            (Body::Coded { rows, codes }, _) => (self.page_rows, self.codes) = (rows, Some(codes)),
            (Body::Narrow { rows }, _) => (self.page_rows, self.is_narrow) = (rows, true),
            (Body::Plain { rows }, Some(width)) if rows <= self.pages.values().len() / width => {
                self.page_rows = rows
            }
            (Body::Plain { .. }, Some(_)) => return Err(too_few_values()),
            (Body::Plain { rows }, None) if column.physical_type() == Type::BYTE_ARRAY => {
                (self.page_rows, self.text_offset) = (rows, Some(0))
            }
            (Body::Plain { .. }, None) | (Body::Unusual, _) => {
                let mut library = library::open(chunk.library_reader(file, column.clone())?)?;
                for done in (0..self.earlier_rows).step_by(Decoder::BATCH_ROWS) {
                    library.read((self.earlier_rows - done).min(Decoder::BATCH_ROWS))?;
                }
                self.library = Some(library);
            }
        }
        Ok(())
    }

    pub fn is_narrow(&self) -> bool {
        self.is_narrow
    }

    pub fn is_coded(&self) -> bool {
        self.codes.is_some()
    }

    /// Hands out the next `rows` of a dictionary-coded page, for the caller to decode.
    pub fn read_coded(&mut self, rows: usize) -> Option<Coded<'_>> {
        /// A page with at least this many rows for each byte is read as runs.
        const ROWS_PER_BYTE: usize = 8;
        let (codes, bytes) = (self.codes.as_mut()?, self.pages.values());
        self.page_rows_read += rows;
        let has_runs = bytes.len() * ROWS_PER_BYTE <= self.page_rows;
        Some(Coded { codes, bytes, dictionary: self.pages.dictionary(), has_runs })
    }

    pub fn has_plain_text(&self) -> bool {
        self.text_offset.is_some()
    }

    /// Shows the next `rows` of a page of plain text to `visit`.
    #[inline]
    pub fn read_plain_text<'a>(
        &'a mut self,
        rows: usize,
        mut visit: impl FnMut(&'a [u8]) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let page = self.pages.values();
        let mut rest = &page[self.text_offset.ok_or_else(unexpected_type)?..];
        for _ in 0..rows {
            visit(take_text(&mut rest).ok_or_else(too_few_values)?)?;
        }
        (self.text_offset, self.page_rows_read) = (Some(page.len() - rest.len()), self.page_rows_read + rows);
        Ok(())
    }

    /// From now on, dictionary-coded pages of this chunk are not even decompressed. Their rows must
    /// be passed over with [`read_coded`](Self::read_coded).
    pub fn ignore_codes(&mut self) {
        self.pages.ignores_codes = true;
    }

    /// The entries that the rows of a dictionary-coded page of numbers choose from.
    pub fn dictionary(&self) -> Option<Cells<'_>> {
        match self.source.as_ref().filter(|_| self.is_coded())?.1.physical_type() {
            Type::INT32 => self.pages.fixed_dictionary().map(Cells::Int32),
            Type::INT64 => self.pages.fixed_dictionary().map(Cells::Int64),
            Type::FLOAT => self.pages.fixed_dictionary().map(Cells::Float),
            Type::DOUBLE => self.pages.fixed_dictionary().map(Cells::Double),
            _ => None,
        }
    }

    /// The low bytes of the next `rows`, if the page was decoded to those.
    pub fn read_narrow<T: Pod>(&mut self, rows: usize) -> Option<&[T]> {
        let decoder = self.pages.narrow_decoder.as_ref().filter(|_| self.is_narrow)?;
        self.page_rows_read += rows;
        decoder.output().get(self.page_rows_read - rows..self.page_rows_read)
    }

    /// The next `rows`, which are at most what [`ready`](Self::ready) gave.
    pub fn read(&mut self, rows: usize) -> Result<(Cells<'_>, Levels<'_>), Problem> {
        let physical =
            self.source.as_ref().filter(|_| self.library.is_none()).map(|source| source.1.physical_type());
        let cells = match physical {
            Some(Type::INT32) => Cells::Int32(self.read_fixed(rows)?),
            Some(Type::INT64) => Cells::Int64(self.read_fixed(rows)?),
            Some(Type::FLOAT) => Cells::Float(self.read_fixed(rows)?),
            Some(Type::DOUBLE) => Cells::Double(self.read_fixed(rows)?),
            _ => return self.library.as_mut().ok_or_else(unexpected_type)?.read(rows),
        };
        Ok((cells, None))
    }

    fn read_fixed<T: Pod>(&mut self, rows: usize) -> Result<&[T], Problem> {
        let width = size_of::<T>();
        let first = self.page_rows_read;
        self.page_rows_read += rows;
        self.scratch.resize(Decoder::BATCH_ROWS, 0);
        let scratch = &mut bytemuck::cast_slice_mut::<u64, T>(&mut self.scratch)[..rows];
        let Some(codes) = &mut self.codes else {
            let bytes = &self.pages.values()[first * width..][..rows * width];
            // Version 2 pages are aligned and need no copy; in version 1 the levels come first.
            return Ok(bytemuck::try_cast_slice(bytes).unwrap_or_else(|_| {
                bytemuck::cast_slice_mut(scratch).copy_from_slice(bytes);
                scratch
            }));
        };
        codes.read_each(self.pages.values(), rows, &mut self.indices)?;
        let dictionary: &[T] = self.pages.fixed_dictionary().ok_or_else(unknown_code)?;
        for (value, &index) in scratch.iter_mut().zip(&self.indices) {
            *value = *dictionary.get(index as usize).ok_or_else(unknown_code)?;
        }
        Ok(scratch)
    }
}

/// Takes a plain-encoded text off the front of `bytes`.
#[inline]
pub fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    bytes.split_off(..u32::from_le_bytes(*length) as usize)
}

fn too_few_values() -> Problem {
    Problem::damaged("a page has fewer values than rows")
}

pub fn unknown_code() -> Problem {
    Problem::damaged("a page refers to an entry that its dictionary lacks")
}
