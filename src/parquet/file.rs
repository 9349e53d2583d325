//! A Parquet file's footer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::reader::ChunkReader;
use parquet::file::statistics::Statistics;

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

    /// The column of this name, in any letter case unless that tells two apart. A nested one goes by its root.
    pub fn find(&self, name: &str) -> Option<usize> {
        let columns = self.metadata.file_metadata().schema_descr().columns();
        let roots = || columns.iter().map(|column| column.path().parts().first().map_or("", String::as_str));
        roots()
            .position(|root| root == name)
            .or_else(|| roots().position(|root| root.eq_ignore_ascii_case(name)))
    }

    /// The row groups that have rows.
    pub fn row_groups(&self) -> impl Iterator<Item = &RowGroupMetaData> {
        self.metadata.row_groups().iter().filter(|group| group.num_rows() > 0)
    }

    /// Where a column of one of its row groups lies.
    pub fn chunk(&self, group: &RowGroupMetaData, column: usize) -> Result<Chunk, Problem> {
        match group.columns().get(column) {
            Some(chunk)
                if chunk.num_values() == group.num_rows() || chunk.column_descr().max_rep_level() > 0 =>
            {
                Chunk::locate(chunk, self.bytes.size())
            }
            _ => Err(Problem::damaged("a column's length differs from its row group's")),
        }
    }
}

/// The first and last of a row group's timestamps in their own unit, if the footer has them.
pub fn time_bounds(group: &RowGroupMetaData, column: usize) -> Result<Option<(i64, i64)>, Problem> {
    let Some(Statistics::Int64(times)) = group.column(column).statistics() else { return Ok(None) };
    match times.min_opt().copied().zip(times.max_opt().copied()) {
        Some((first, last)) if first > last => Err(Problem::damaged("a row group ends before it starts")),
        bounds => Ok(bounds),
    }
}

/// Calls the `parquet` library, which panics on some damaged input, so that the error can name the file.
pub fn contain_panic<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Problem> {
    let outcome =
        catch_unwind(AssertUnwindSafe(call)).map_err(|_| Problem::damaged("it cannot be decoded"))?;
    Ok(outcome?)
}
