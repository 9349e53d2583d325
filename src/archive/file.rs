//! One Parquet file, loose or inside a tar.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::tar::Extent;
use super::{ArchiveError, Problem, Result};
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

    pub(crate) fn bytes(&self, storage: &dyn Storage) -> Result<Slice, Problem> {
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
