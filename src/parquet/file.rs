//! A Parquet file's footer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::column::reader::ColumnReader;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::ChunkReader;

use super::Chunk;
use crate::archive::{FileEntry, Problem, Result, Slice, limits};
use crate::storage::{ReadAt, Storage};

/// An open Parquet file and its footer.
pub struct ParquetFile {
    pub bytes: Slice,
    pub metadata: ParquetMetaData,
}

impl ParquetFile {
    pub fn open(entry: &FileEntry, storage: &dyn Storage) -> Result<Self> {
        Self::read(entry.open(storage)?).map_err(|problem| entry.error(problem))
    }

    /// Reads the footer, and checks that its row counts agree.
    pub fn read(bytes: Slice) -> Result<Self, Problem> {
        const MAGIC: &[u8] = b"PAR1";
        let mut tail = [0; 8];
        let Some(tail_at) = bytes.size().checked_sub(tail.len() as u64) else {
            return Err(Problem::damaged(format!("it has {} bytes", bytes.size())));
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
        Chunk::locate(chunk, self.bytes.size())?.library_reader(&self.bytes, chunk.column_descr_ptr())
    }
}

/// Calls the `parquet` library, which panics on some damaged input, so that the error can name the file.
pub fn contain_panic<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Problem> {
    let outcome =
        catch_unwind(AssertUnwindSafe(call)).map_err(|_| Problem::damaged("it cannot be decoded"))?;
    Ok(outcome?)
}
