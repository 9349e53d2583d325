//! What a table function implements, and the chunks that it fills.

use anyhow::{Result, ensure};

use super::arguments::Arguments;
use super::context::Context;
use super::filters::Filters;
use super::sys;
use super::types::{SqlType, ToSql};
use super::vector::Output;

/// The most rows that one chunk holds.
pub const CHUNK_ROWS: usize = 2048;

/// A call with its arguments checked. A prepared statement may scan it many times.
pub trait TableFunction: Sized + Send + Sync + 'static {
    /// What the threads of one scan share.
    type Scan: Send + Sync;
    /// What each thread keeps between its steps.
    type Worker: Default + Send;

    /// Checks the arguments. It does no more than the columns need, so that `DESCRIBE` is instant.
    fn bind(context: &Context, arguments: &Arguments) -> Result<Self>;

    fn columns(&self) -> Vec<Column>;

    /// A guess at the number of rows, for the planner.
    fn cardinality(&self) -> Option<u64> {
        None
    }

    fn start(&self, context: &Context, filters: &Filters) -> Result<Self::Scan>;

    /// How many threads the scan can keep busy.
    fn max_threads(_scan: &Self::Scan) -> usize {
        1
    }

    /// Works for about 10 ms at most: DuckDB notices Ctrl-C and moves its bar only between steps.
    fn step(
        &self,
        context: &Context,
        scan: &Self::Scan,
        worker: &mut Self::Worker,
        chunk: &mut Chunk,
    ) -> Result<Step>;

    /// Where the worker's last step belongs in the result, be it rows or [`Step::Working`]. It never falls,
    /// and no two workers share one. DuckDB keeps the order by it, and so can use every thread.
    fn batch_index(_worker: &Self::Worker) -> u64 {
        0
    }

    /// From 0 to 1.
    fn progress(_scan: &Self::Scan) -> f64 {
        0.0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Call again, whether or not the chunk has rows.
    Working,
    /// This worker has nothing left after the chunk.
    Done,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub sql_type: String,
}

impl Column {
    pub fn of<T: SqlType>(name: &str) -> Self {
        Self { name: name.to_owned(), sql_type: T::sql_type() }
    }
}

/// Up to [`CHUNK_ROWS`] rows, written a whole column at a time, in the order of the columns.
pub struct Chunk {
    pub(super) handle: sys::duckdb_v2_data_chunk_handle,
    pub(super) columns: usize,
    pub(super) rows: usize,
}

impl Chunk {
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Starts again from the first column.
    pub fn clear(&mut self) {
        (self.columns, self.rows) = (0, 0);
    }

    /// Writes the next column.
    pub fn column<T: ToSql>(&mut self, values: impl IntoIterator<Item = T>) -> Result<&mut Self> {
        let values: Vec<T> = values.into_iter().collect();
        T::write(&values.iter().map(Some).collect::<Vec<_>>(), &self.next_column(values.len())?)?;
        Ok(self)
    }

    /// Writes the next column with one value for all its rows, which DuckDB then stores once.
    pub fn constant<T: ToSql>(&mut self, value: T, rows: usize) -> Result<&mut Self> {
        let column = self.next_column(rows)?;
        if rows > 0 {
            T::write(&[Some(&value)], &column.first_row())?;
            column.repeat_first_row()?;
        }
        Ok(self)
    }

    /// Writes the next column as NULLs, whatever its type.
    pub fn nulls(&mut self, rows: usize) -> Result<&mut Self> {
        let column = self.next_column(rows)?;
        if rows > 0 {
            column.set_null(0)?;
            column.repeat_first_row()?;
        }
        Ok(self)
    }

    fn next_column(&mut self, rows: usize) -> Result<Output> {
        ensure!(rows <= CHUNK_ROWS && (self.columns == 0 || rows == self.rows), "a chunk has a wrong length");
        let vector = call!(duckdb_v2_data_chunk_get_vector(self.handle, self.columns as u64) -> _)?;
        (self.columns, self.rows) = (self.columns + 1, rows);
        // SAFETY: the chunk is that of the running callback.
        unsafe { Output::new(vector, 0, rows) }
    }
}
