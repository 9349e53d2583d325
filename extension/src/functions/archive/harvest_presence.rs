//! `harvest_presence(path)`: a row for each sensor and UTC day that has a sample.

use anyhow::Result;

use harvest_kernels::presence::{Counting, SharedDays};
use harvest_kernels::scan::{self, Rows};

use super::source::{Source, gate_parameters};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Date, Filters, Registry, Signature, Step, TableFunction,
};
use crate::host::settings::instruction_set;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_presence",
        "Counts the samples of each core's temperature sensor by node and UTC day, in a Hive tree or in tars. \
         A month that lacks a metric, or a day of one, is refused.",
        "FROM harvest_presence('exadata/')",
    );
    registry.table::<Presence<false>>(&gate_parameters(signature.required(&["path"])))?;
    // For the store, which keeps each month on its own: a day that two months share is whole in both.
    let stored = Signature::internal("_harvest_month_presence", "harvest_presence");
    registry.table::<Presence<true>>(&gate_parameters(stored.required(&["path"])))
}

type Scan = scan::Scan<Counting>;

struct Presence<const FOR_STORE: bool>(Source);

impl<const FOR_STORE: bool> TableFunction for Presence<FOR_STORE> {
    type Scan = Scan;
    /// The number of the thread's last step.
    type Worker = u64;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        Source::bind(arguments).map(Self)
    }

    fn columns(&self) -> Vec<Column> {
        vec![
            Column::of::<String>("year_month"),
            self.0.node_column(),
            Column::of::<i32>("socket"),
            Column::of::<i32>("core"),
            Column::of::<Date>("day"),
            Column::of::<i64>("n"),
            Column::of::<bool>("complete"),
        ]
    }

    /// About a month of a thousand nodes.
    fn cardinality(&self) -> Option<u64> {
        Some(1_000_000)
    }

    fn start(&self, context: &Context, filters: &Filters) -> Result<Scan> {
        let [months, with_neighbours] = self.0.months_and_neighbours(context, filters)?;
        let shared_days = if FOR_STORE { SharedDays::InBothMonths } else { SharedDays::Once };
        let counting = Counting::new(&self.0.gate, with_neighbours, shared_days, instruction_set(context)?);
        Ok(Scan::new(self.0.gate.clone(), months, counting))
    }

    /// As many as DuckDB has: how much work there is shows only in the footers.
    fn max_threads(_: &Scan) -> usize {
        u16::MAX.into()
    }

    fn step(&self, context: &Context, scan: &Scan, number: &mut u64, chunk: &mut Chunk) -> Result<Step> {
        let step;
        (*number, step) = scan.step(context, CHUNK_ROWS)?;
        let Rows { month, range } = match step {
            scan::Step::Rows(rows) => rows,
            scan::Step::Working => return Ok(Step::Working),
            scan::Step::Done => return Ok(Step::Done),
        };
        let counts = month.counts(range.clone());
        let counts = || counts.iter();
        chunk.constant(month.label.as_str(), range.len())?;
        self.0.write_nodes(chunk, counts().map(|count| &month.nodes[count.node as usize]))?;
        chunk
            .column(counts().map(|count| i32::from(count.socket)))?
            .column(counts().map(|count| i32::from(count.core)))?
            .column(counts().map(|count| Date(count.day)))?
            .column(counts().map(|count| count.samples.cast_signed()))?
            .constant(month.complete, range.len())?;
        Ok(Step::Working)
    }

    fn batch_index(number: &u64) -> u64 {
        *number
    }

    fn progress(scan: &Scan) -> f64 {
        scan.progress()
    }
}
