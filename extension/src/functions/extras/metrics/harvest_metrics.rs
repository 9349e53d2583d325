//! `harvest_metrics(path)`: a row for each month and metric, from listings and footers alone.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use harvest_kernels::archive::Month;
use harvest_kernels::metrics::{self, Kind, Metric, Selection};

use super::{EVERYTHING, selection, selection_parameters};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Registry, Signature, Step, TableFunction,
    Timestamp,
};

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_metrics",
        "Lists the metrics that harvest_read can read, by month and plugin, with their rows, times and types. \
         Reads listings and footers alone.",
        "FROM harvest_metrics('exadata/', plugins := 'ganglia_pub')",
    );
    registry.table::<Metrics>(&selection_parameters(
        signature.required(&["path"]).optional("metrics", EVERYTHING),
    ))
}

struct Metrics(Selection);

struct MonthQueue {
    months: Vec<Month>,
    next: AtomicUsize,
}

#[derive(Default)]
struct Worker {
    month: usize,
    unwritten: VecDeque<Metric>,
}

impl TableFunction for Metrics {
    type Scan = MonthQueue;
    type Worker = Worker;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        selection(arguments).map(Self)
    }

    fn columns(&self) -> Vec<Column> {
        let text = Column::of::<String>;
        vec![
            text("year_month"),
            text("plugin"),
            text("metric"),
            text("value_type"),
            Column::of::<i64>("rows"),
            Column::of::<Timestamp>("first_time"),
            Column::of::<Timestamp>("last_time"),
            text("problem"),
            text("path"),
            Column::of::<Vec<String>>("sources"),
            text("fingerprint"),
        ]
    }

    fn start(&self, context: &Context, filters: &Filters) -> Result<MonthQueue> {
        let wanted = |month: &str| filters.may_match("year_month", month);
        Ok(MonthQueue { months: self.0.list(context, &wanted)?, next: AtomicUsize::new(0) })
    }

    fn max_threads(scan: &MonthQueue) -> usize {
        scan.months.len()
    }

    fn step(
        &self,
        context: &Context,
        scan: &MonthQueue,
        worker: &mut Worker,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        if worker.unwritten.is_empty() {
            worker.month = scan.next.fetch_add(1, Relaxed);
            let Some(month) = scan.months.get(worker.month) else { return Ok(Step::Done) };
            worker.unwritten = metrics::metrics(context, month, &self.0).into();
            if let Some(error) = metrics::unlisted(month) {
                // One row without a metric stands for those that are lost.
                worker.unwritten.push_back(Metric::lost(month, error));
            }
        }
        let metrics: Vec<_> = worker.unwritten.drain(..worker.unwritten.len().min(CHUNK_ROWS)).collect();
        if metrics.is_empty() {
            return Ok(Step::Working);
        }
        let each = || metrics.iter();
        chunk
            .constant(scan.months[worker.month].label.as_str(), metrics.len())?
            .column(each().map(|metric| metric.plugin.as_str()))?
            .column(each().map(|metric| Some(metric.name.as_str()).filter(|name| !name.is_empty())))?
            .column(each().map(|metric| metric.value_kind().map(Kind::sql_type)))?
            .column(each().map(|metric| i64::try_from(metric.rows()?).ok()))?
            .column(each().map(|metric| metric.bounds().map(|(first, _)| Timestamp(first))))?
            .column(each().map(|metric| metric.bounds().map(|(_, last)| Timestamp(last))))?
            .column(each().map(|metric| metric.files.as_ref().err().map(ToString::to_string)))?
            .column(each().map(|metric| metric.path.as_str()))?
            .column(each().map(|metric| metric.sources.clone()))?
            .column(each().map(|metric| format!("{:08x}", metric.fingerprint)))?;
        Ok(Step::Working)
    }

    fn batch_index(worker: &Worker) -> u64 {
        worker.month as u64
    }

    fn progress(scan: &MonthQueue) -> f64 {
        scan.next.load(Relaxed) as f64 / scan.months.len().max(1) as f64
    }
}
