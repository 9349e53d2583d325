//! `harvest_csv(path, ...)`: a table as people save it. Every `source` that names a CSV file is read by it.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use anyhow::{Context as _, Result};
use harvest_kernels::storage::Storage;
use harvest_kernels::telemetry::saved::{
    DateOrder, DecimalMark, Kind, MICROS_PER_DAY, Rows, SavedTable, Spelling, Value,
};
use harvest_kernels::telemetry::text::expand;

use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Date, Filters, Literal, Registry, Signature, Step,
    TableFunction, Timestamp,
};

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_csv",
        "A CSV file, or a glob of them, as people save it: UTF-8, UTF-16 or Windows-1252, any delimiter, titles above \
         the header, decimal commas and other date spellings. What is ambiguous is an error, unless decimal_mark ('.' \
         or ',') or date_order ('dmy', 'mdy' or 'ymd') settles it. filename names a column to hold each row's file.",
        "COPY (SELECT 7 AS node, '31.08.2022' AS day, '38,5' AS value) TO 'saved.csv' (DELIMITER ';'); FROM harvest_csv('saved.csv')",
    );
    let optional = ["decimal_mark", "date_order", "filename"];
    registry.bare_table::<Csv>(
        &optional
            .into_iter()
            .fold(signature.required(&["path"]), |signature, name| signature.optional(name, Literal::Null)),
    )
}

struct Csv {
    table: SavedTable,
    file_column: Option<String>,
}

#[derive(Default)]
struct Scan {
    files: usize,
    next_file: AtomicUsize,
    /// The share of all rows that one row is, and the rows given so far.
    row_share: f64,
    rows: AtomicU64,
}

#[derive(Default)]
struct Worker {
    file: usize,
    rows: Option<Rows>,
}

fn optional_choice<T: Copy>(arguments: &Arguments, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    arguments.get::<Option<String>>(name)?.map(|_| arguments.choice(name, choices)).transpose()
}

impl TableFunction for Csv {
    type Scan = Scan;
    type Worker = Worker;

    /// The types depend on every cell, so this reads the files through once.
    fn bind(context: &Context, arguments: &Arguments) -> Result<Self> {
        let marks = [(".", DecimalMark::Point), (",", DecimalMark::Comma)];
        let orders =
            [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst), ("ymd", DateOrder::YearFirst)];
        let spelling = Spelling {
            decimal_mark: optional_choice(arguments, "decimal_mark", &marks)?,
            date_order: optional_choice(arguments, "date_order", &orders)?,
        };
        let mut table = SavedTable::default();
        for path in expand(context, &arguments.texts("path")?)? {
            context.check_interrupt()?;
            let file = context.open(&path).with_context(|| path.clone())?;
            table.add(&path, file, spelling, &|| context.check_interrupt()).context(path)?;
        }
        Ok(Self { table, file_column: arguments.get("filename")? })
    }

    fn columns(&self) -> Vec<Column> {
        let column = |(name, kind): &(String, Kind)| match kind {
            Kind::Whole => Column::of::<i64>(name),
            Kind::Real => Column::of::<f64>(name),
            Kind::Date => Column::of::<Date>(name),
            Kind::Timestamp => Column { name: name.clone(), sql_type: "TIMESTAMP".to_owned() },
            Kind::Instant => Column::of::<Timestamp>(name),
            Kind::Empty | Kind::Text => Column::of::<String>(name),
        };
        self.table
            .columns
            .iter()
            .map(column)
            .chain(self.file_column.as_deref().map(Column::of::<String>))
            .collect()
    }

    fn cardinality(&self) -> Option<u64> {
        Some(self.table.rows)
    }

    fn start(&self, _: &Context, _: &Filters) -> Result<Scan> {
        Ok(Scan {
            files: self.table.file_count(),
            row_share: 1.0 / self.table.rows as f64,
            ..Scan::default()
        })
    }

    fn max_threads(scan: &Scan) -> usize {
        scan.files
    }

    fn step(&self, context: &Context, scan: &Scan, worker: &mut Worker, chunk: &mut Chunk) -> Result<Step> {
        let Some(rows) = &mut worker.rows else {
            let next = scan.next_file.fetch_add(1, Relaxed);
            if next >= scan.files {
                return Ok(Step::Done);
            }
            let path = self.table.path(next);
            let rows = self.table.read(next, context.open(path).with_context(|| path.to_owned())?);
            *worker = Worker { file: next, rows: Some(rows.with_context(|| path.to_owned())?) };
            return Ok(Step::Working);
        };
        let path = self.table.path(worker.file);
        let columns = rows.next_columns(CHUNK_ROWS).with_context(|| path.to_owned())?;
        let count = columns.first().map_or(0, Vec::len);
        if count == 0 {
            worker.rows = None;
            return Ok(Step::Working);
        }
        for (values, (_, kind)) in columns.iter().zip(&self.table.columns) {
            write(chunk, *kind, values)?;
        }
        if self.file_column.is_some() {
            chunk.column(std::iter::repeat_n(path, count))?;
        }
        scan.rows.fetch_add(count as u64, Relaxed);
        Ok(Step::Working)
    }

    fn batch_index(worker: &Worker) -> u64 {
        worker.file as u64
    }

    fn progress(scan: &Scan) -> f64 {
        scan.rows.load(Relaxed) as f64 * scan.row_share
    }
}

fn write(chunk: &mut Chunk, kind: Kind, values: &[Value]) -> Result<()> {
    macro_rules! column {
        ($case:pat => $value:expr) => {
            chunk
                .column(values.iter().map(|value| if let $case = value { Some($value) } else { None }))
                .map(drop)
        };
    }
    match kind {
        Kind::Whole => column!(Value::Whole(number) => *number),
        Kind::Real => column!(Value::Real(number) => *number),
        Kind::Date => column!(Value::Moment(micros) => Date(micros.div_euclid(MICROS_PER_DAY) as i32)),
        Kind::Timestamp | Kind::Instant => column!(Value::Moment(micros) => Timestamp(*micros)),
        Kind::Empty | Kind::Text => column!(Value::Text(text) => text.as_str()),
    }
}
