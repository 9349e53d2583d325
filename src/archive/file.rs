//! One Parquet file, loose or inside a tar.

use std::io::{self, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::reader::ColumnReader;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};

use super::pages::Chunk;
use super::tar::Extent;
use super::{ArchiveError, Problem, Result, limits};
use crate::storage::{ReadAt, Storage};

/// A data file that a listing found. It holds nothing open.
#[derive(Clone, Debug)]
pub struct FileEntry {
    pub month: String,
    /// Empty in a tree without that level.
    pub plugin: String,
    pub metric: String,
    /// For a tar's member, the tar's path followed by the member's name.
    pub path: String,
    member: Option<(String, Extent)>,
}

impl FileEntry {
    pub(super) fn new(
        month: &str,
        plugin: &str,
        metric: &str,
        path: String,
        member: Option<(String, Extent)>,
    ) -> Self {
        Self { month: month.into(), plugin: plugin.into(), metric: metric.into(), path, member }
    }

    /// The error for a problem with this file.
    pub fn error(&self, problem: impl Into<Problem>) -> ArchiveError {
        let Self { month, metric, path, .. } = self.clone();
        ArchiveError::File { month, metric, path, problem: problem.into() }
    }

    /// The file on disk: this one, or its tar.
    pub fn source(&self) -> &str {
        self.member.as_ref().map_or(&self.path, |(tar, _)| tar)
    }

    /// Opens the file's bytes.
    pub fn open(&self, storage: &dyn Storage) -> Result<Slice> {
        self.bytes(storage).map_err(|problem| self.error(problem))
    }

    pub(super) fn bytes(&self, storage: &dyn Storage) -> Result<Slice, Problem> {
        match &self.member {
            None => Ok(Slice::whole(storage.open(&self.path)?)),
            Some((tar, Extent::Whole { offset, size })) => {
                Ok(Slice { file: storage.open(tar)?, offset: *offset, size: *size })
            }
            Some((_, Extent::Cut)) => Err(Problem::damaged("the tar ends inside it")),
            Some((_, Extent::Elsewhere)) => {
                Err(Problem::Content("is a link or a sparse member; unpack the tar".into()))
            }
        }
    }

    /// Opens the file and reads its footer.
    pub fn open_parquet(&self, storage: &dyn Storage) -> Result<ParquetFile> {
        ParquetFile::read(self.open(storage)?).map_err(|problem| self.error(problem))
    }
}

/// An open Parquet file and its footer.
pub struct ParquetFile {
    pub bytes: Slice,
    pub metadata: ParquetMetaData,
}

impl ParquetFile {
    /// Reads the footer, and checks that its row counts agree.
    pub fn read(bytes: Slice) -> Result<Self, Problem> {
        const MAGIC: &[u8] = b"PAR1";
        let mut tail = [0; 8];
        let Some(tail_at) = bytes.size.checked_sub(tail.len() as u64) else {
            return Err(Problem::damaged(format!("it has {} bytes", bytes.size)));
        };
        bytes.read_at(tail_at, &mut tail)?;
        let [a, b, c, d, magic @ ..] = tail;
        if &magic == b"PARE" {
            return Err(Problem::encrypted());
        } else if magic != MAGIC {
            return Err(Problem::damaged("it does not end with a Parquet footer"));
        }
        let length = u32::from_le_bytes([a, b, c, d]);
        limits::check("bytes of footer", length.into(), limits::FOOTER_BYTES)?;
        let start = tail_at
            .checked_sub(length.into())
            .ok_or_else(|| Problem::damaged("its footer is longer than it"))?;
        let footer = bytes.get_bytes(start, length as usize)?;
        let metadata = contain_panic(|| ParquetMetaDataReader::decode_metadata(&footer))?;
        let rows = metadata.row_groups().iter().try_fold(0_i64, |sum, group| {
            sum.checked_add(group.num_rows()).filter(|_| group.num_rows() >= 0)
        });
        if rows != Some(metadata.file_metadata().num_rows()) {
            return Err(Problem::damaged("its row counts disagree"));
        }
        Ok(Self { bytes, metadata })
    }

    /// The library's reader of one column chunk, once its page headers are within the [`limits`].
    /// Read from it inside [`contain_panic`].
    pub fn column_reader(&self, row_group: usize, column: usize) -> Result<ColumnReader, Problem> {
        let chunk = self.metadata.row_group(row_group).column(column);
        Chunk::locate(chunk, self.bytes.size)?.library_reader(&self.bytes, chunk.column_descr_ptr())
    }
}

/// Calls the `parquet` library, which panics on some damaged input, so that the error can name the file.
pub fn contain_panic<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Problem> {
    let outcome =
        catch_unwind(AssertUnwindSafe(call)).map_err(|_| Problem::damaged("it cannot be decoded"))?;
    Ok(outcome?)
}

/// A range of an open file, which reads as a file of its own.
#[derive(Clone)]
pub struct Slice {
    file: Arc<dyn ReadAt>,
    offset: u64,
    size: u64,
}

impl Slice {
    pub fn whole(file: Arc<dyn ReadAt>) -> Self {
        Self { offset: 0, size: file.size(), file }
    }

    fn check(&self, offset: u64, length: usize) -> io::Result<()> {
        let inside = offset.checked_add(length as u64).is_some_and(|end| end <= self.size);
        if inside { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }
}

impl ReadAt for Slice {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.check(offset, buffer.len())?;
        if buffer.is_empty() { Ok(()) } else { self.file.read_at(self.offset + offset, buffer) }
    }
}

/// Reading consumes the slice from its front.
impl Read for Slice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.size.min(buffer.len() as u64);
        self.read_at(0, &mut buffer[..length as usize])?;
        self.offset += length;
        self.size -= length;
        Ok(length as usize)
    }
}

impl Length for Slice {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Slice {
    type T = BufReader<Slice>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        /// The library reads only page headers this way.
        const READ_AHEAD: usize = 512;
        self.check(start, 0)?;
        let rest = Self { file: self.file.clone(), offset: self.offset + start, size: self.size - start };
        Ok(BufReader::with_capacity(READ_AHEAD, rest))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let wrap = |error| ParquetError::External(Box::new(Problem::from(error)));
        self.check(start, length).map_err(wrap)?;
        let mut buffer = vec![0; length];
        self.read_at(start, &mut buffer).map_err(wrap)?;
        Ok(buffer.into())
    }
}
