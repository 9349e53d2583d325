//! What a scan keeps of a sensor file's footer: three columns, and where their chunks lie.

use std::ops::{Range, RangeInclusive};

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::statistics::Statistics;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::Reading;
use crate::archive::{FileEntry, Problem, Result};
use crate::calendar::{Period, TimeUnit};
use crate::parquet::{Chunk, ParquetFile, time_bounds};
use crate::sample::FILLERS;
use crate::storage::{ReadAt, Storage};

/// Something about each of the three columns that are read.
#[derive(Clone, Debug)]
pub(super) struct Columns<T> {
    pub time: T,
    pub value: T,
    pub node: T,
}

/// A file of one sensor's samples that has rows. It holds nothing open.
#[derive(Debug)]
pub struct SensorFile {
    pub entry: FileEntry,
    pub unit: TimeUnit,
    /// The row groups that have rows.
    pub row_groups: Vec<RowGroup>,
    /// The timestamps that the query asks for.
    pub period: RangeInclusive<i64>,
    pub(super) size: u64,
    pub(super) columns: Columns<ColumnDescPtr>,
}

#[derive(Clone, Debug)]
pub struct RowGroup {
    pub rows: u64,
    /// The first and last timestamp in the file's unit, if the footer has them. A decoded
    /// timestamp outside them is the sign of a corrupt page: see [`SensorFile::check_times`].
    pub bounds: Option<(i64, i64)>,
    /// How many values are NULL, if the footer says.
    pub null_values: Option<u64>,
    /// Whether the footer's least and greatest value leave no room for a filler.
    pub(super) excludes_fillers: bool,
    /// Whether they allow that all are from 0 to 255.
    pub(super) may_fit_bytes: bool,
    pub(super) chunks: Columns<Chunk>,
}

impl SensorFile {
    /// Reads the footer. A file without rows gives `None`, whatever its columns.
    pub fn read(storage: &dyn Storage, entry: &FileEntry) -> Result<Option<Self>, Problem> {
        let file = ParquetFile::read(entry.bytes(storage)?)?;
        if file.metadata.file_metadata().num_rows() == 0 {
            return Ok(None);
        }
        let schema = file.metadata.file_metadata().schema_descr();
        let at = Columns {
            time: find(&file, "timestamp")?,
            value: find(&file, "value")?,
            node: find(&file, "node")?,
        };
        let columns = Columns {
            time: schema.column(at.time),
            value: schema.column(at.value),
            node: schema.column(at.node),
        };
        let unit = TimeUnit::of(&columns.time).ok_or_else(|| wrong_type(&columns.time, "a timestamp"))?;
        if !holds_numbers(&columns.value) {
            return Err(wrong_type(&columns.value, "a number"));
        } else if !holds_names(&columns.node) {
            return Err(wrong_type(&columns.node, "text or an integer"));
        }
        let row_groups =
            file.row_groups().map(|group| RowGroup::describe(&file, group, &at)).collect::<Result<_, _>>()?;
        let (size, period) = (file.bytes.size(), i64::MIN..=i64::MAX);
        Ok(Some(Self { entry: entry.clone(), unit, row_groups, period, size, columns }))
    }

    /// Leaves the rows outside `period` out of every scan.
    pub(super) fn within(self, period: Period) -> Self {
        Self { period: period.ticks(self.unit), ..self }
    }

    /// The row groups that may have rows within the period.
    pub fn wanted_groups(&self) -> impl Iterator<Item = usize> {
        let meets = |(first, last)| (*self.period.start()).max(first) <= (*self.period.end()).min(last);
        (0..self.row_groups.len()).filter(move |&group| self.row_groups[group].bounds.is_none_or(meets))
    }

    /// Whether a row group may also have rows outside the period.
    pub(super) fn overhangs(&self, row_group: usize) -> bool {
        let (first, last) = self.row_groups[row_group].bounds.unwrap_or((i64::MIN, i64::MAX));
        !(self.period.contains(&first) && self.period.contains(&last))
    }

    /// Whether the footer says that no value of a row group is NULL.
    pub(super) fn lacks_nulls(&self, row_group: usize) -> bool {
        self.row_groups[row_group].null_values == Some(0) || self.columns.value.max_def_level() == 0
    }

    pub(super) fn needs_values(&self, row_group: usize, reading: Reading) -> bool {
        reading == Reading::Values
            || !(self.row_groups[row_group].excludes_fillers && self.lacks_nulls(row_group))
    }

    /// The bytes of each column chunk that a scan will read.
    pub(super) fn wanted_chunks(&self, reading: Reading) -> impl Iterator<Item = Range<u64>> {
        self.wanted_groups().flat_map(move |group| {
            let Columns { time, value, node } = &self.row_groups[group].chunks;
            let chunks = [time, node].into_iter().chain(self.needs_values(group, reading).then_some(value));
            chunks.map(|chunk| chunk.bytes.clone())
        })
    }

    pub fn rows(&self) -> u64 {
        self.wanted_groups().map(|group| self.row_groups[group].rows).sum()
    }

    /// Whether a row group may have rows on these days.
    pub fn may_touch(&self, row_group: usize, days: &Range<i32>) -> bool {
        let bounds = self.row_groups[row_group].bounds;
        bounds.is_none_or(|(min, max)| self.unit.day(min) < days.end && days.start <= self.unit.day(max))
    }

    /// Checks that the timestamps `first..=last`, decoded from a row group, lie within its bounds
    /// and fit in nanoseconds with a day to spare. Most writers add no checksum, so this is how a
    /// corrupt page that still decompresses shows.
    pub fn check_times(&self, row_group: usize, first: i64, last: i64) -> Result<()> {
        let limit = i64::MAX / self.unit.nanos() - self.unit.ticks_per_day();
        if self.row_groups[row_group].bounds.is_some_and(|(min, max)| first < min || last > max) {
            Err(self.entry.error(Problem::damaged("a page has timestamps outside the range in the footer")))
        } else if first < -limit || last > limit {
            Err(self.entry.error(Problem::Content(
                "has timestamps outside the years 1678 to 2261, which are not supported; remove those rows"
                    .into(),
            )))
        } else {
            Ok(())
        }
    }
}

impl RowGroup {
    fn describe(file: &ParquetFile, group: &RowGroupMetaData, at: &Columns<usize>) -> Result<Self, Problem> {
        let locate = |column| file.chunk(group, column);
        let chunks = Columns { time: locate(at.time)?, value: locate(at.value)?, node: locate(at.node)? };
        let bounds = time_bounds(group, at.time)?;
        let values = group.column(at.value);
        let null_values = values.statistics().and_then(Statistics::null_count_opt);
        let range = match values.statistics().filter(|_| is_unscaled(values.column_descr())) {
            Some(Statistics::Int32(range)) => {
                range.min_opt().zip(range.max_opt()).map(|(&min, &max)| (min.into(), max.into()))
            }
            Some(Statistics::Int64(range)) => range.min_opt().copied().zip(range.max_opt().copied()),
            _ => None,
        };
        // A range of unsigned values may read as one that ends before it starts.
        let excludes_fillers = range.is_some_and(|(min, max): (i64, i64)| {
            min <= max && FILLERS.iter().all(|&filler| !(min..=max).contains(&filler.into()))
        });
        let may_fit_bytes = range.is_none_or(|(min, max)| min >= 0 && max <= u8::MAX.into());
        Ok(Self {
            rows: group.num_rows() as u64,
            bounds,
            null_values,
            excludes_fillers,
            may_fit_bytes,
            chunks,
        })
    }
}

fn find(file: &ParquetFile, name: &str) -> Result<usize, Problem> {
    let schema = file.metadata.file_metadata().schema_descr();
    let is_flat = |column: &ColumnDescriptor| column.path().parts().len() == 1 && column.max_rep_level() == 0;
    file.find(name).filter(|&index| is_flat(&schema.column(index))).ok_or_else(|| {
        Problem::Content(format!("has no column '{name}'; a sensor's file needs timestamp, value and node"))
    })
}

fn wrong_type(column: &ColumnDescriptor, wanted: &str) -> Problem {
    let (name, found) = (column.name(), column.physical_type());
    Problem::Content(format!(
        "has a column '{name}' stored as {found} that is not {wanted}; cast it and write the file again"
    ))
}

/// Whether the column's integers, if it has any, are neither dates, times nor decimals.
fn is_unscaled(column: &ColumnDescriptor) -> bool {
    use ConvertedType::{DATE, DECIMAL, TIME_MICROS, TIME_MILLIS};
    TimeUnit::of(column).is_none()
        && !matches!(column.converted_type(), DATE | DECIMAL | TIME_MICROS | TIME_MILLIS)
}

/// Whether all that the column can hold fits an `i32`.
pub(super) fn is_small_integer(column: &ColumnDescriptor) -> bool {
    column.physical_type() == Type::INT32
        && !matches!(column.converted_type(), ConvertedType::DECIMAL | ConvertedType::UINT_32)
}

fn holds_numbers(column: &ColumnDescriptor) -> bool {
    match column.physical_type() {
        _ if column.converted_type() == ConvertedType::DECIMAL => true,
        Type::BOOLEAN => false,
        Type::FIXED_LEN_BYTE_ARRAY => column.logical_type_ref() == Some(&LogicalType::Float16),
        _ => is_unscaled(column),
    }
}

fn holds_names(column: &ColumnDescriptor) -> bool {
    matches!(column.physical_type(), Type::INT32 | Type::INT64 | Type::BYTE_ARRAY) && is_unscaled(column)
}
