//! What is kept of a file's footer: its columns, and where their chunks lie.

use parquet::basic::LogicalType;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescPtr;

use super::{JOB_END, Kind, NODE, TIMESTAMP, VALUE};
use crate::archive::{FileEntry, NodeType, Problem, Result};
use crate::calendar::TimeUnit;
use crate::parquet::{Chunk, ParquetFile, time_bounds};
use crate::storage::{ReadAt, Storage};

/// A data file of any plugin. It holds nothing open.
#[derive(Debug)]
pub struct MetricFile {
    pub entry: FileEntry,
    pub(super) size: u64,
    pub(super) columns: Vec<StoredColumn>,
    /// The column that a time range applies to.
    pub(super) clock: Option<usize>,
    /// The row groups that have rows.
    pub(super) groups: Vec<Group>,
    /// The narrowest type for the nodes, as far as the footer shows them.
    pub(super) node_type: NodeType,
    /// Of the file's size and its chunks' places and statistics.
    pub(super) checksum: u32,
}

#[derive(Debug)]
pub(super) struct StoredColumn {
    pub name: String,
    pub kind: Option<Kind>,
    pub descriptor: ColumnDescPtr,
}

#[derive(Debug)]
pub(super) struct Group {
    pub rows: u64,
    /// The clock's first and last microsecond, if the footer has them.
    pub bounds: Option<(i64, i64)>,
    /// One for each column.
    pub chunks: Vec<Chunk>,
}

impl MetricFile {
    pub(super) fn read(storage: &dyn Storage, entry: &FileEntry) -> Result<Self> {
        Self::describe(entry, &ParquetFile::open(entry, storage)?).map_err(|problem| entry.error(problem))
    }

    fn describe(entry: &FileEntry, parquet: &ParquetFile) -> Result<Self, Problem> {
        let describe = |descriptor: &ColumnDescPtr| StoredColumn {
            name: descriptor.path().parts().first().cloned().unwrap_or_default(),
            kind: Kind::of(descriptor),
            descriptor: descriptor.clone(),
        };
        let mut file = Self {
            entry: entry.clone(),
            size: parquet.bytes.size(),
            columns: parquet.metadata.file_metadata().schema_descr().columns().iter().map(describe).collect(),
            clock: None,
            groups: Vec::new(),
            node_type: NodeType::Integer,
            checksum: checksum(parquet),
        };
        let clock = file.find(TIMESTAMP).or_else(|| file.find(JOB_END));
        file.clock = clock.filter(|&clock| file.columns[clock].kind == Some(Kind::Timestamp));
        file.groups =
            parquet.row_groups().map(|group| file.group(parquet, group)).collect::<Result<_, _>>()?;
        if let Some(node) = file.find(NODE) {
            let types =
                parquet.row_groups().filter_map(|group| group.column(node).statistics()).map(node_type);
            file.node_type = widest(types);
        }
        Ok(file)
    }

    fn group(&self, parquet: &ParquetFile, group: &RowGroupMetaData) -> Result<Group, Problem> {
        let chunks =
            (0..self.columns.len()).map(|column| parquet.chunk(group, column)).collect::<Result<_, _>>()?;
        let ticks = self.clock.map_or(Ok(None), |clock| time_bounds(group, clock))?;
        let unit = self.clock.and_then(|clock| TimeUnit::of(&self.columns[clock].descriptor));
        let bounds =
            ticks.zip(unit).and_then(|((first, last), unit)| micros(first, unit).zip(micros(last, unit)));
        Ok(Group { rows: group.num_rows() as u64, bounds, chunks })
    }

    /// A column by its name in any letter case, unless it has no type because all of it is NULL.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| {
            column.name.eq_ignore_ascii_case(name)
                && column.descriptor.logical_type_ref() != Some(&LogicalType::Unknown)
        })
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows).sum()
    }

    pub(super) fn value_kind(&self) -> Option<Kind> {
        self.columns[self.find(VALUE)?].kind
    }
}

/// Rounds nanoseconds down. `None` on overflow.
pub(super) fn micros(ticks: i64, unit: TimeUnit) -> Option<i64> {
    match unit {
        TimeUnit::Millis => ticks.checked_mul(1000),
        TimeUnit::Micros => Some(ticks),
        TimeUnit::Nanos => Some(ticks.div_euclid(1000)),
    }
}

pub(super) fn widest(types: impl Iterator<Item = NodeType>) -> NodeType {
    types.max_by_key(|node_type| *node_type as u8).unwrap_or_default()
}

/// What the first and last node of a row group need. A name such as '007' is no number.
fn node_type(statistics: &Statistics) -> NodeType {
    let number = |name: &[u8]| {
        let name = str::from_utf8(name).ok()?;
        name.parse::<i64>().ok().filter(|number| number.to_string() == name)
    };
    let ends: Vec<Option<i64>> = match statistics {
        Statistics::Int64(ends) => {
            [ends.min_opt(), ends.max_opt()].into_iter().flatten().map(|&end| Some(end)).collect()
        }
        Statistics::ByteArray(ends) => {
            [ends.min_opt(), ends.max_opt()].into_iter().flatten().map(|end| number(end.data())).collect()
        }
        _ => Vec::new(),
    };
    widest(ends.into_iter().map(|end| match end.map(i32::try_from) {
        Some(Ok(_)) => NodeType::Integer,
        Some(Err(_)) => NodeType::Bigint,
        None => NodeType::Varchar,
    }))
}

fn checksum(parquet: &ParquetFile) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&parquet.bytes.size().to_le_bytes());
    for chunk in parquet.metadata.row_groups().iter().flat_map(RowGroupMetaData::columns) {
        sum.update(&chunk.num_values().to_le_bytes());
        sum.update(&chunk.compressed_size().to_le_bytes());
        let ends = chunk.statistics().map(|ends| [ends.min_bytes_opt(), ends.max_bytes_opt()]);
        ends.into_iter().flatten().flatten().for_each(|end| sum.update(end));
    }
    sum.finalize()
}
