//! A column chunk, and the walk over its pages as they are stored.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::CompressionCodec;
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::guard::Guarded;
use super::{PageHeader, corrupt};
use crate::archive::{Problem, Slice, limits};
use crate::storage::ReadAt;

/// Where a column chunk lies in its file. Far smaller than the footer's record of it.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub bytes: Range<u64>,
    pub codec: CompressionCodec,
}

impl Chunk {
    pub fn locate(chunk: &ColumnChunkMetaData, file_size: u64) -> Result<Self, Problem> {
        if chunk.file_path().is_some_and(|path| !path.is_empty()) {
            return Err(Problem::unsupported("a column that is kept in another file"));
        }
        // Some writers record an absent dictionary as one at offset zero.
        let start =
            chunk.dictionary_page_offset().filter(|&offset| offset > 0).unwrap_or(chunk.data_page_offset());
        let end = start.checked_add(chunk.compressed_size()).and_then(|end| u64::try_from(end).ok());
        match (u64::try_from(start), end) {
            (Ok(start), Some(end)) if start <= end && end <= file_size => {
                Ok(Self { bytes: start..end, codec: chunk.compression_codec() })
            }
            _ => Err(Problem::damaged("a column lies outside the file")),
        }
    }

    /// The `parquet` crate's reader of this chunk, once every page header has been checked.
    pub fn library_reader(&self, file: &Slice, column: ColumnDescPtr) -> Result<ColumnReader, Problem> {
        let mut pages = RawPages::default();
        pages.start(self.bytes.clone(), 0);
        while let Some(header) = pages.next_header(file)? {
            pages.skip(&header);
        }
        let metadata = ColumnChunkMetaData::builder(column.clone())
            .set_compression_codec(self.codec)
            .set_data_page_offset(self.bytes.start.cast_signed())
            .set_total_compressed_size((self.bytes.end - self.bytes.start).cast_signed())
            .build()?;
        // The row count matters only with a page index.
        let pages = SerializedPageReader::new(Arc::new(file.clone()), &metadata, 0, None)?;
        Ok(get_column_reader(column.clone(), Box::new(Guarded { pages, column })))
    }
}

/// Walks a chunk's pages through a window, so that a huge chunk takes no more memory than a page.
#[derive(Default)]
pub struct RawPages {
    /// What is left of the chunk.
    unread: Range<u64>,
    /// The part of the file that is at the start of `buffer`.
    window: Range<u64>,
    buffer: Vec<u8>,
    read_ahead: usize,
}

impl RawPages {
    /// Moves to a chunk. Reads take at least `read_ahead` bytes of it.
    pub fn start(&mut self, chunk: Range<u64>, read_ahead: usize) {
        (self.unread, self.window, self.read_ahead) = (chunk, 0..0, read_ahead);
    }

    /// The next page's header, checked. Follow it with [`body`](Self::body) or [`skip`](Self::skip).
    pub fn next_header(&mut self, file: &dyn ReadAt) -> Result<Option<PageHeader>, Problem> {
        const USUAL_HEADER_BYTES: u64 = 256;
        /// A nonce and a tag.
        const LEAST_ENCRYPTED_BYTES: u64 = 28;
        if self.unread.is_empty() {
            return Ok(None);
        }
        for length in [USUAL_HEADER_BYTES, 64 * USUAL_HEADER_BYTES, limits::PAGE_HEADER_BYTES] {
            let length = length.min(self.left());
            let mut bytes = self.peek(file, length)?;
            if let Some(header) = PageHeader::take(&mut bytes) {
                let header_bytes = length - bytes.len() as u64;
                self.unread.start += header_bytes;
                header.check()?;
                let fits = header.stored_bytes as u64 <= self.left();
                return if fits { Ok(Some(header)) } else { Err(corrupt("more bytes than its column")) };
            }
        }
        // A column can be encrypted under a plain footer. Its headers then start with their length.
        let start = self.peek(file, self.left().min(4))?.first_chunk().copied().map(u32::from_le_bytes);
        let lengths = LEAST_ENCRYPTED_BYTES..self.left().min(64 * USUAL_HEADER_BYTES);
        match start.is_some_and(|length| lengths.contains(&length.into())) {
            true => Err(Problem::encrypted()),
            false => Err(corrupt("no valid header")),
        }
    }

    /// The page's bytes as stored, held to their checksum if they have one.
    pub fn body(&mut self, file: &dyn ReadAt, header: &PageHeader) -> Result<&[u8], Problem> {
        let range = self.load(file, header.stored_bytes as u64)?;
        self.skip(header);
        let body = &self.buffer[range];
        if header.checksum.is_some_and(|checksum| checksum != crc32fast::hash(body)) {
            return Err(corrupt("a wrong checksum"));
        }
        Ok(body)
    }

    pub fn skip(&mut self, header: &PageHeader) {
        self.unread.start += header.stored_bytes as u64;
    }

    fn left(&self) -> u64 {
        self.unread.end - self.unread.start
    }

    fn peek(&mut self, file: &dyn ReadAt, length: u64) -> Result<&[u8], Problem> {
        self.load(file, length).map(|range| &self.buffer[range])
    }

    /// Where in the buffer the next `length` bytes of the chunk are.
    fn load(&mut self, file: &dyn ReadAt, length: u64) -> Result<Range<usize>, Problem> {
        let start = self.unread.start;
        if start < self.window.start || start + length > self.window.end {
            let size = length.max(self.read_ahead as u64).min(self.left()) as usize;
            self.buffer.resize(self.buffer.len().max(size), 0);
            self.window = 0..0;
            file.read_at(start, &mut self.buffer[..size])?;
            self.window = start..start + size as u64;
        }
        let offset = (start - self.window.start) as usize;
        Ok(offset..offset + length as usize)
    }
}
