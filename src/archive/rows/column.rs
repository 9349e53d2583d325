//! One column of a row group. It starts on the fast path, and hands over to the library at the
//! first page that the fast path does not read.

use std::ops::Range;

use bytemuck::Pod;
use parquet::basic::Type;
use parquet::schema::types::ColumnDescPtr;

use super::library::{self, Cells, LibraryColumn, too_few_rows, unexpected_type};
use super::{Decoder, Levels};
use crate::archive::pages::{Body, Chunk, Hybrid, PageReader, ShortCut};
use crate::archive::sensor_file::is_small_integer;
use crate::archive::{Problem, Slice, Stride};

#[derive(Default)]
pub struct Column {
    pub general_only: bool,
    /// Whether the caller takes dictionary-coded pages as they are, so that their type does not matter.
    keeps_codes: bool,
    source: Option<(Chunk, ColumnDescPtr)>,
    library: Option<Box<dyn LibraryColumn>>,
    pages: PageReader,
    /// The position in the current page, if that is dictionary-coded.
    codes: Option<Hybrid>,
    /// Whether the current page was read by the short cut.
    took_short_cut: bool,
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
    /// A column whose caller uses [`read_coded`](Self::read_coded) whenever it [`is_coded`](Self::is_coded).
    pub fn keeping_codes() -> Self {
        Self { keeps_codes: true, ..Self::default() }
    }

    /// A column whose caller first tries [`read_strides`](Self::read_strides) or
    /// [`read_narrow`](Self::read_narrow), whichever goes with the short cut.
    pub fn trying(short_cut: Option<ShortCut>) -> Self {
        let mut column = Self::default();
        column.pages.short_cut = short_cut;
        column
    }

    pub fn start(&mut self, chunk: &Chunk, column: &ColumnDescPtr) {
        let suits_short_cut = match self.pages.short_cut {
            Some(ShortCut::Narrow(_)) => is_small_integer(column),
            _ => column.physical_type() == Type::INT64,
        };
        self.pages.start(chunk, column.max_def_level() > 0, suits_short_cut);
        self.source = Some((chunk.clone(), column.clone()));
        (self.library, self.codes) = (None, None);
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
        (self.page_rows, self.page_rows_read, self.codes, self.took_short_cut) = (0, 0, None, false);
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
            (Body::ShortCut { rows }, _) => (self.page_rows, self.took_short_cut) = (rows, true),
            (Body::Plain { rows }, Some(width)) if rows <= self.pages.values().len() / width => {
                self.page_rows = rows
            }
            (Body::Plain { .. }, Some(_)) => {
                return Err(Problem::damaged("a page has fewer values than rows"));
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

    pub fn took_short_cut(&self) -> bool {
        self.took_short_cut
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

    /// Replaces `strides` with those of the next `rows`, if the page was read that way.
    pub fn read_strides<'a>(&mut self, rows: usize, strides: &'a mut Vec<Stride>) -> Option<&'a [Stride]> {
        let (ShortCut::Strides(page), rows) = self.read_short_cut(rows)? else { return None };
        page.slice(rows, strides);
        Some(strides)
    }

    /// The next `rows` at a byte each, if the page was read that way.
    pub fn read_narrow(&mut self, rows: usize) -> Option<&[u8]> {
        let (ShortCut::Narrow(page), rows) = self.read_short_cut(rows)? else { return None };
        Some(&page.values()[rows])
    }

    fn read_short_cut(&mut self, rows: usize) -> Option<(&ShortCut, Range<usize>)> {
        let page = self.pages.short_cut.as_ref().filter(|_| self.took_short_cut)?;
        self.page_rows_read += rows;
        Some((page, self.page_rows_read - rows..self.page_rows_read))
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
        let (dictionary, entries) = self.pages.dictionary();
        let dictionary = dictionary.get(..entries * width).ok_or_else(unknown_code)?;
        for (value, &index) in scratch.iter_mut().zip(&self.indices) {
            let at = index as usize * width;
            *value = bytemuck::pod_read_unaligned(dictionary.get(at..at + width).ok_or_else(unknown_code)?);
        }
        Ok(scratch)
    }
}

pub fn unknown_code() -> Problem {
    Problem::damaged("a page refers to an entry that its dictionary lacks")
}
