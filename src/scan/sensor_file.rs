//! What a scan keeps of a sensor file's footer: three columns, and where their chunks lie.

use std::ops::Range;

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::statistics::Statistics;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor};

use crate::archive::{FileEntry, Problem, Result};
use crate::calendar::TimeUnit;
use crate::parquet::Chunk;
use crate::parquet::ParquetFile;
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
            time: find(schema, "timestamp")?,
            value: find(schema, "value")?,
            node: find(schema, "node")?,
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
        let size = file.bytes.size();
        let groups = file.metadata.row_groups().iter().filter(|group| group.num_rows() > 0);
        let row_groups =
            groups.map(|group| RowGroup::describe(group, &at, size)).collect::<Result<_, _>>()?;
        Ok(Some(Self { entry: entry.clone(), unit, row_groups, size, columns }))
    }

    pub fn rows(&self) -> u64 {
        self.row_groups.iter().map(|group| group.rows).sum()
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
    fn describe(group: &RowGroupMetaData, at: &Columns<usize>, file_size: u64) -> Result<Self, Problem> {
        let locate = |column: usize| match group.columns().get(column) {
            Some(chunk) if chunk.num_values() == group.num_rows() => Chunk::locate(chunk, file_size),
            _ => Err(Problem::damaged("a column's length differs from its row group's")),
        };
        let chunks = Columns { time: locate(at.time)?, value: locate(at.value)?, node: locate(at.node)? };
        let bounds = match group.column(at.time).statistics() {
            Some(Statistics::Int64(times)) => times.min_opt().copied().zip(times.max_opt().copied()),
            _ => None,
        };
        if bounds.is_some_and(|(min, max)| min > max) {
            return Err(Problem::damaged("a row group ends before it starts"));
        }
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

/// The top-level column of this name. Case matters only if it tells two apart.
fn find(schema: &SchemaDescriptor, name: &str) -> Result<usize, Problem> {
    let flat = || {
        let columns = schema.columns().iter().enumerate();
        columns.filter(|(_, column)| column.path().parts().len() == 1 && column.max_rep_level() == 0)
    };
    let exact = flat().find(|(_, column)| column.name() == name);
    let found = exact.or_else(|| flat().find(|(_, column)| column.name().eq_ignore_ascii_case(name)));
    found.map(|(index, _)| index).ok_or_else(|| {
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
