//! Turns a sensor's row groups into batches of samples.

mod batch;
pub(crate) mod column;
pub(crate) mod library;
mod names;
pub(crate) mod numbers;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use parquet::basic::Type;

pub use self::batch::{Batch, NodeIds, Times, Values};
use self::column::Column;
use self::names::Names;
use self::numbers::Numbers;
use super::pages::{NarrowReader, ShortCut, StrideReader};
use super::sensor_file::Columns;
use super::{Nodes, Problem, Result, SensorFile, Slice, Stride};
use crate::simd::InstructionSet;
use crate::storage::{ReadAt, Storage};

/// Whether a scan wants the values, or only to know which rows are samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Values,
    /// Leaves the value column unread where the footer shows integers without NULLs.
    Presence,
}

/// Decodes row groups one at a time. It keeps its buffers, its decompressors and the last file it
/// opened, so make one for each thread. Its memory is a page a column, whatever the row group's size.
pub struct Decoder {
    reading: Reading,
    open: Option<(Arc<SensorFile>, Slice)>,
    cursor: Cursor,
}

impl Decoder {
    /// The most rows in a batch: few enough for what is decoded to stay in the cache.
    pub const BATCH_ROWS: usize = 16_384;

    pub fn new(nodes: Arc<Nodes>, reading: Reading, isa: InstructionSet) -> Self {
        let cursor = Cursor {
            rows_left: 0,
            nulls_left: 0,
            reads_values: true,
            columns: Columns {
                time: Column::trying(Some(ShortCut::Strides(StrideReader::default()))),
                value: Column::trying(NarrowReader::new(isa).map(ShortCut::Narrow)),
                node: Column::keeping_codes(),
            },
            names: Names::new(nodes),
            numbers: Numbers::default(),
            samples: Samples::default(),
            times: Vec::new(),
            strides: Vec::new(),
        };
        Self { reading, open: None, cursor }
    }

    /// Leaves all decoding to the `parquet` crate, to test the fast path against.
    pub fn general_only(mut self) -> Self {
        let Columns { time, value, node } = &mut self.cursor.columns;
        [time, value, node].into_iter().for_each(|column| column.general_only = true);
        self
    }

    /// Moves to `file.row_groups[row_group]`, dropping what is left of the last one.
    pub fn start(&mut self, storage: &dyn Storage, file: &Arc<SensorFile>, row_group: usize) -> Result<()> {
        let cursor = &mut self.cursor;
        cursor.rows_left = 0;
        if !self.open.as_ref().is_some_and(|(open, _)| Arc::ptr_eq(open, file)) {
            let bytes = file.entry.open(storage)?;
            if bytes.size() != file.size {
                return Err(file.entry.error(Problem::Io("it changed during the scan".into())));
            }
            self.open = Some((file.clone(), bytes));
        }
        let group = &file.row_groups[row_group];
        let integers = matches!(file.columns.value.physical_type(), Type::INT32 | Type::INT64);
        let no_nulls = group.null_values == Some(0) || file.columns.value.max_def_level() == 0;
        cursor.reads_values = self.reading == Reading::Values || !(integers && no_nulls);
        cursor.columns.time.start(&group.chunks.time, &file.columns.time);
        cursor.columns.value.start(&group.chunks.value, &file.columns.value);
        cursor.columns.node.start(&group.chunks.node, &file.columns.node);
        cursor.names.forget_dictionary();
        cursor.rows_left = group.rows;
        cursor.nulls_left = group.null_values.unwrap_or(group.rows);
        Ok(())
    }

    /// The rows of the row group that no batch has covered yet.
    pub fn rows_left(&self) -> u64 {
        self.cursor.rows_left
    }

    /// The next samples of the row group, or `None` at its end.
    pub fn next_batch(&mut self) -> Result<Option<Batch<'_>>> {
        let Some((file, bytes)) = self.open.as_ref().filter(|_| self.cursor.rows_left > 0) else {
            return Ok(None);
        };
        self.cursor.advance(file, bytes).map(Some).map_err(|problem| file.entry.error(problem))
    }
}

/// The position in a row group's three columns, whose pages need not line up.
struct Cursor {
    rows_left: u64,
    /// How many more values may be NULL. Beyond that, corrupt levels would pass for a silent sensor.
    nulls_left: u64,
    reads_values: bool,
    columns: Columns<Column>,
    names: Names,
    numbers: Numbers,
    samples: Samples,
    times: Vec<i64>,
    strides: Vec<Stride>,
}

impl Cursor {
    fn advance(&mut self, file: &SensorFile, bytes: &Slice) -> Result<Batch<'_>, Problem> {
        let Columns { time, value, node } = &mut self.columns;
        let mut rows = Decoder::BATCH_ROWS;
        for column in [&mut *time, node].into_iter().chain(self.reads_values.then_some(&mut *value)) {
            rows = rows.min(column.ready(bytes, self.rows_left)?);
        }
        self.rows_left -= rows as u64;

        let (times, time_levels) = match time.read_strides(rows, &mut self.strides) {
            Some(strides) => (Times::Strides(strides), None),
            None => {
                let (cells, levels) = time.read(rows)?;
                (Times::Each(numbers::times(cells, &mut self.times)?), levels)
            }
        };
        let (nodes, node_levels) = self.names.read(node, rows, &file.columns.node)?;
        let (values, value_levels) = if !self.reads_values {
            (Values::Unread, None)
        } else if value.took_short_cut() {
            (Values::Bytes(value.read_narrow(rows).ok_or_else(library::unexpected_type)?), None)
        } else {
            let (cells, levels) = value.read(rows)?;
            (self.numbers.convert(cells, &file.columns.value)?, levels)
        };
        let nulls = value_levels.map_or(0, |levels| levels.iter().filter(|&&level| level == 0).count());
        let nulls_left = self.nulls_left.checked_sub(nulls as u64);
        self.nulls_left =
            nulls_left.ok_or_else(|| Problem::damaged("it has more NULLs than the footer says"))?;
        let batch = Batch { times, values, nodes };
        let has_nan = matches!(values, Values::Floats(values) if values.iter().fold(false, |nan, value| nan | value.is_nan()));
        if has_nan || time_levels.or(node_levels).or(value_levels).is_some() {
            self.samples.select(
                batch,
                rows,
                Columns { time: time_levels, value: value_levels, node: node_levels },
            )
        } else {
            Ok(batch)
        }
    }
}

/// Definition levels, 0 for a NULL, of rows among which there is one. Values leave the NULLs out.
type Levels<'a> = Option<&'a [i16]>;

/// The rows of a batch that are samples.
#[derive(Default)]
struct Samples {
    times: Vec<i64>,
    integers: Vec<i32>,
    floats: Vec<f64>,
    nodes: Vec<u32>,
}

impl Samples {
    fn select(&mut self, batch: Batch, rows: usize, levels: Columns<Levels>) -> Result<Batch<'_>, Problem> {
        self.times.clear();
        self.integers.clear();
        self.floats.clear();
        self.nodes.clear();
        let (mut nodes, mut times, mut values) = (batch.nodes.iter(), batch.times.iter(), 0..);
        for row in 0..rows {
            let defined = |levels: Levels| levels.is_none_or(|levels| levels[row] != 0);
            let time = defined(levels.time).then(|| times.next()).flatten();
            let node = defined(levels.node).then(|| nodes.next()).flatten();
            let Some(value) = defined(levels.value).then(|| values.next()).flatten() else { continue };
            match batch.values {
                Values::Floats(values) if values[value].is_nan() => continue,
                Values::Floats(values) => self.floats.push(values[value]),
                Values::Integers(values) => self.integers.push(values[value]),
                Values::Bytes(values) => self.integers.push(values[value].into()),
                Values::Unread => {}
            }
            let unplaced =
                |column| Problem::Content(format!("has a value whose {column} is NULL; remove such rows"));
            self.times.push(time.ok_or_else(|| unplaced("timestamp"))?);
            self.nodes.push(node.ok_or_else(|| unplaced("node"))?);
        }
        let values = match batch.values {
            Values::Unread => Values::Unread,
            Values::Integers(_) | Values::Bytes(_) => Values::Integers(&self.integers),
            Values::Floats(_) => Values::Floats(&self.floats),
        };
        Ok(Batch { times: Times::Each(&self.times), values, nodes: NodeIds::Each(&self.nodes) })
    }
}
