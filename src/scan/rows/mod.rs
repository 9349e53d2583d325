//! Turns a sensor's row groups into batches of samples.

mod batch;
pub(crate) mod column;
pub(crate) mod library;
mod names;
pub(crate) mod numbers;
mod samples;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::batch::{Batch, NodeIds, Time, Times, Values, extremes};
use self::column::Column;
use self::names::Names;
use self::numbers::Numbers;
use self::samples::Samples;
use super::SensorFile;
use super::joined_reads::JoinedReads;
use super::sensor_file::{Columns, is_small_integer};
use crate::archive::{Nodes, Problem, Result, Slice, is_url};
use crate::parquet::Narrow;
use crate::sample::{Value, is_sample};
use crate::simd::InstructionSet;
use crate::storage::{ReadAt, Storage};

/// Whether a scan wants the values, or only to know which rows are samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Values,
    /// Leaves the values unread where the footer or a dictionary shows that all are temperatures.
    Presence,
}

/// Decodes row groups one at a time. It keeps its buffers, its decompressors and the last file it
/// opened, so make one for each thread. Its memory is a page a column, whatever the row group's size.
pub struct Decoder {
    reading: Reading,
    open: Option<(Arc<SensorFile>, Slice)>,
    row_group: usize,
    cursor: Cursor,
    within_period: Samples,
}

impl Decoder {
    /// The most rows in a batch: few enough for what is decoded to stay in the cache.
    pub const BATCH_ROWS: usize = 16_384;

    pub fn new(nodes: Arc<Nodes>, reading: Reading, isa: InstructionSet) -> Self {
        let cursor = Cursor {
            rows_left: 0,
            nulls_left: 0,
            time_base: 0,
            lacks_nulls: false,
            reads_values: true,
            skips_codes: None,
            columns: Columns {
                time: Column::narrowing(isa),
                value: Column::narrowing(isa),
                node: Column::keeping_codes(),
            },
            names: Names::new(nodes),
            numbers: Numbers::default(),
            samples: Samples::default(),
            times: Vec::new(),
        };
        Self { reading, open: None, row_group: 0, cursor, within_period: Samples::default() }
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
        (cursor.rows_left, self.row_group) = (0, row_group);
        if !self.open.as_ref().is_some_and(|(open, _)| Arc::ptr_eq(open, file)) {
            let bytes = file.entry.open(storage)?;
            if bytes.size() != file.size {
                return Err(file.entry.error(Problem::Io("it changed during the scan".into())));
            }
            let bytes = match is_url(file.entry.source()) {
                true => Slice::whole(Arc::new(JoinedReads::new(bytes, file.wanted_chunks(self.reading)))),
                false => bytes,
            };
            self.open = Some((file.clone(), bytes));
        }
        let group = &file.row_groups[row_group];
        cursor.lacks_nulls = file.lacks_nulls(row_group);
        cursor.reads_values = file.needs_values(row_group, self.reading);
        cursor.skips_codes = (self.reading == Reading::Values).then_some(false);
        let upper_halves = group.bounds.map(|(first, last)| [first, last].map(|time| (time >> 32) as i32));
        let times = upper_halves
            .filter(|[first, last]| first == last)
            .map(|[upper_half, _]| Narrow::Times { upper_half });
        cursor.time_base = upper_halves.map_or(0, |[upper_half, _]| i64::from(upper_half) << 32);
        let values = (is_small_integer(&file.columns.value) && group.may_fit_bytes).then_some(Narrow::Bytes);
        cursor.columns.time.start(&group.chunks.time, &file.columns.time, times);
        cursor.columns.value.start(&group.chunks.value, &file.columns.value, values);
        cursor.columns.node.start(&group.chunks.node, &file.columns.node, None);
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
        let batch = self.cursor.advance(file, bytes).map_err(|problem| file.entry.error(problem))?;
        let Some((first, last)) = file.overhangs(self.row_group).then(|| batch.times.extremes()).flatten()
        else {
            return Ok(Some(batch));
        };
        // The rows that are dropped here would otherwise go unchecked.
        file.check_times(self.row_group, first, last)?;
        if file.period.contains(&first) && file.period.contains(&last) {
            return Ok(Some(batch));
        }
        self.within_period.within(batch, &file.period).map(Some).map_err(|problem| file.entry.error(problem))
    }
}

/// The position in a row group's three columns, whose pages need not line up.
struct Cursor {
    rows_left: u64,
    /// How many more values may be NULL. Beyond that, corrupt levels would pass for a silent sensor.
    nulls_left: u64,
    /// What the lower halves of narrow times count from.
    time_base: i64,
    /// Whether the footer says that no value is NULL.
    lacks_nulls: bool,
    reads_values: bool,
    /// Whether dictionary-coded values can go unread. `None` until the chunk's dictionary is judged.
    skips_codes: Option<bool>,
    columns: Columns<Column>,
    names: Names,
    numbers: Numbers,
    samples: Samples,
    times: Vec<i64>,
}

impl Cursor {
    fn advance(&mut self, file: &SensorFile, bytes: &Slice) -> Result<Batch<'_>, Problem> {
        let Columns { time, value, node } = &mut self.columns;
        let mut rows = Decoder::BATCH_ROWS;
        for column in [&mut *time, node].into_iter().chain(self.reads_values.then_some(&mut *value)) {
            rows = rows.min(column.ready(bytes, self.rows_left)?);
        }
        self.rows_left -= rows as u64;

        let (times, time_levels) = if time.is_narrow() {
            let lower_halves = time.read_narrow(rows).ok_or_else(library::unexpected_type)?;
            (Times::Narrow { base: self.time_base, lower_halves }, None)
        } else {
            let (cells, levels) = time.read(rows)?;
            (Times::Whole(numbers::times(cells, &mut self.times)?), levels)
        };
        let (nodes, node_levels) = self.names.read(node, rows, &file.columns.node)?;
        if self.reads_values
            && self.skips_codes.is_none()
            && let Some(entries) = value.dictionary()
        {
            self.skips_codes = Some(match self.numbers.convert(entries, &file.columns.value)? {
                Values::Integers(entries) => entries.iter().all(|entry| entry.is_temperature()),
                Values::Floats(entries) => entries.iter().all(|entry| entry.is_temperature()),
                Values::Bytes(_) | Values::Unread => false,
            });
            if self.skips_codes == Some(true) && self.lacks_nulls {
                value.ignore_codes();
            }
        }
        let skipped = self.skips_codes == Some(true) && value.read_coded(rows).is_some();
        let (values, value_levels) = if skipped || !self.reads_values {
            (Values::Unread, None)
        } else if value.is_narrow() {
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
        let has_gap = matches!(values, Values::Floats(values) if values.iter().fold(false, |gap, &value| gap | !is_sample(value)));
        if has_gap || time_levels.or(node_levels).or(value_levels).is_some() {
            self.samples.with_values(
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
