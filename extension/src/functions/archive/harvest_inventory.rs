//! `harvest_inventory(path)`: one row per month, from listings and footers alone.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context as _, Result};
use harvest_kernels::archive::Month;

use super::source::{Source, node_parameters};
use crate::ffi::{
    Arguments, Chunk, Column, Context, Date, Filters, Literal, Registry, Signature, Step, TableFunction,
};

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_inventory",
        "Shows whether each month of an archive has all its core metrics, and if not which are missing, empty, \
         damaged or short of days. Reads listings and footers alone.",
        "FROM harvest_inventory('exadata/')",
    );
    registry.bare_table::<Inventory>(
        &node_parameters(signature.required(&["path"])).optional("unobserved", Literal::EmptyList),
    )
}

struct Inventory(Source);

struct Months {
    all: Vec<Month>,
    next: AtomicUsize,
}

impl TableFunction for Inventory {
    type Scan = Months;
    /// The month that the thread last took.
    type Worker = usize;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        Source::bind_positions(arguments).map(Self)
    }

    fn columns(&self) -> Vec<Column> {
        vec![
            Column::of::<String>("year_month"),
            Column::of::<bool>("complete"),
            Column::of::<Vec<String>>("missing"),
            Column::of::<i64>("files"),
            Column::of::<i64>("rows"),
            Column::of::<Date>("first_day"),
            Column::of::<Date>("last_day"),
            Column::of::<Vec<i32>>("unobserved"),
            Column::of::<String>("path"),
            Column::of::<i64>("copies"),
            Column::of::<String>("reason"),
        ]
    }

    fn start(&self, context: &Context, filters: &Filters) -> Result<Months> {
        Ok(Months { all: self.0.months(context, filters)?, next: AtomicUsize::new(0) })
    }

    fn max_threads(months: &Months) -> usize {
        months.all.len().max(1)
    }

    fn step(&self, context: &Context, months: &Months, index: &mut usize, chunk: &mut Chunk) -> Result<Step> {
        *index = months.next.fetch_add(1, Relaxed);
        let Some(month) = months.all.get(*index) else { return Ok(Step::Done) };
        let copies = self.0.gate.survey(context, month);
        let best = copies.first().context("a month has no copy")?;
        let (refusal, days) = (&best.refusal, best.days());
        chunk
            .column([month.label.as_str()])?
            .column([refusal.is_empty()])?
            .column([refusal.faults.iter().map(|fault| fault.metric.as_str()).collect::<Vec<_>>()])?
            .column([best.file_count as i64])?
            .column([i64::try_from(best.rows()).ok()])?
            .column([days.map(|(first, _)| Date(first))])?
            .column([days.map(|(_, last)| Date(last))])?
            .column([self.0.gate.unobserved().map(i32::from).collect::<Vec<_>>()])?
            .column([refusal.path.as_str()])?
            .column([copies.len() as i64])?
            .column([(!refusal.is_empty()).then(|| refusal.summary())])?;
        Ok(Step::Working)
    }

    fn batch_index(index: &usize) -> u64 {
        *index as u64
    }

    fn progress(months: &Months) -> f64 {
        (months.next.load(Relaxed) as f64 / months.all.len().max(1) as f64).min(1.0)
    }
}
