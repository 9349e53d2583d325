//! `harvest_read(path, metrics)`: the raw rows of any metric.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use harvest_kernels::archive::Nodes;
use harvest_kernels::metrics::{OnMissing, Piece, Plan, Reader, Request, Values};

use super::{selection, selection_parameters};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Date, Filters, Literal, Registry, Signature, Step,
    TableFunction, Timestamp,
};
use crate::functions::archive::source::{NODE_TYPES, period};

const ON_MISSING: [(&str, OnMissing); 2] = [("error", OnMissing::Error), ("skip", OnMissing::Skip)];

pub fn register(registry: &Registry) -> Result<()> {
    let public = Signature::public(
        "harvest_read",
        "Reads the rows of any metrics of an archive, by name or glob, from a Hive tree or from tars. \
         The UTC range includes start and excludes stop.",
        "FROM harvest_read('exadata/', 'p?_power', start := '2022-08-01 12:00', stop := '2022-08-01 13:00')",
    );
    registry.table::<Read>(&parameters(public))
}

fn parameters(signature: Signature) -> Signature {
    let signature = signature
        .required(&["path", "metrics"])
        .optional("start", Literal::NoTime)
        .optional("stop", Literal::NoTime);
    selection_parameters(signature)
        .optional("columns", Literal::Null)
        .optional("node_type", Literal::Null)
        .optional("on_missing", Literal::Text(ON_MISSING[0].0))
}

struct Read(Plan);

struct PieceQueue {
    pieces: Vec<Piece>,
    next: AtomicUsize,
    nodes: Nodes,
    rows: u64,
    rows_read: AtomicU64,
}

#[derive(Default)]
struct Worker {
    piece: usize,
    reader: Reader,
}

impl TableFunction for Read {
    type Scan = PieceQueue;
    type Worker = Worker;

    /// Reads footers, since the columns depend on them.
    fn bind(context: &Context, arguments: &Arguments) -> Result<Self> {
        let is_given = |name| arguments.get::<Option<String>>(name).map(|text| text.is_some());
        let request = Request {
            selection: selection(arguments)?,
            period: period(arguments)?,
            columns: is_given("columns")?.then(|| arguments.texts("columns")).transpose()?,
            node_type: is_given("node_type")?
                .then(|| arguments.choice("node_type", &NODE_TYPES))
                .transpose()?,
            on_missing: arguments.choice("on_missing", &ON_MISSING)?,
        };
        Ok(Self(Plan::new(context, &request, &|| context.check_interrupt())?))
    }

    fn columns(&self) -> Vec<Column> {
        let stored = self.0.columns.iter();
        let stored =
            stored.map(|(name, kind)| Column { name: name.clone(), sql_type: kind.sql_type().into() });
        let text = Column::of::<String>;
        [text("metric")].into_iter().chain(stored).chain(["plugin", "year_month"].map(text)).collect()
    }

    fn cardinality(&self) -> Option<u64> {
        self.0.pieces(&|_, _| true).ok().as_deref().map(total_rows)
    }

    fn start(&self, _: &Context, filters: &Filters) -> Result<PieceQueue> {
        let pieces = self.0.pieces(&|key, value| filters.may_match(key, value))?;
        Ok(PieceQueue {
            rows: total_rows(&pieces),
            pieces,
            next: AtomicUsize::new(0),
            nodes: Nodes::new(self.0.node_type),
            rows_read: AtomicU64::new(0),
        })
    }

    fn max_threads(scan: &PieceQueue) -> usize {
        scan.pieces.len()
    }

    fn step(
        &self,
        context: &Context,
        scan: &PieceQueue,
        worker: &mut Worker,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        let Worker { piece, reader } = worker;
        if reader.rows_left() == 0 {
            *piece = scan.next.fetch_add(1, Relaxed);
            let Some(piece) = scan.pieces.get(*piece) else { return Ok(Step::Done) };
            reader.start(context, &self.0, piece)?;
        }
        let before = reader.rows_left();
        let columns = reader.read(&self.0, &scan.nodes, CHUNK_ROWS)?;
        scan.rows_read.fetch_add(before - reader.rows_left(), Relaxed);
        let rows = columns.first().map_or(0, Values::rows);
        if rows > 0 {
            let entry = &scan.pieces[*piece].file.entry;
            chunk.constant(entry.metric.as_str(), rows)?;
            columns.into_iter().try_for_each(|values| write(chunk, values))?;
            chunk.constant(entry.plugin.as_str(), rows)?.constant(entry.month.as_str(), rows)?;
        }
        Ok(Step::Working)
    }

    fn batch_index(worker: &Worker) -> u64 {
        worker.piece as u64
    }

    fn progress(scan: &PieceQueue) -> f64 {
        scan.rows_read.load(Relaxed) as f64 / scan.rows.max(1) as f64
    }
}

fn total_rows(pieces: &[Piece]) -> u64 {
    pieces.iter().fold(0, |rows, piece| piece.rows().saturating_add(rows))
}

fn write(chunk: &mut Chunk, values: Values) -> Result<()> {
    match values {
        Values::Boolean(rows) => chunk.column(rows),
        Values::Integer(rows) => chunk.column(rows),
        Values::Bigint(rows) => chunk.column(rows),
        Values::Ubigint(rows) => chunk.column(rows),
        Values::Float(rows) => chunk.column(rows),
        Values::Double(rows) => chunk.column(rows),
        Values::Date(rows) => chunk.column(rows.into_iter().map(|row| row.map(Date))),
        Values::Timestamp(rows) => chunk.column(rows.into_iter().map(|row| row.map(Timestamp))),
        Values::Text(texts) => chunk.column(texts.iter()),
    }
    .map(drop)
}
