//! `harvest_presence(path)`: one row per sensor and UTC day that has a sample.

use anyhow::Result;
use harvest_kernels::presence::{Counting, SharedDays};
use harvest_kernels::scan::{self, Rows};

use super::source::{Source, gate_parameters};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Date, Filters, Literal, Registry, Signature, Step,
    TableFunction,
};
use crate::host::settings::instruction_set;

const SHARED_DAYS: [(&str, SharedDays); 2] = [("once", SharedDays::Once), ("both", SharedDays::InBothMonths)];

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_presence",
        "Counts the samples of each core's temperature sensor by node and UTC day, in a Hive tree or in tars. \
         A month that lacks a metric, or a day of one, is refused.",
        "FROM harvest_presence('exadata/')",
    );
    let signature = gate_parameters(signature.required(&["path"]));
    registry.table::<Presence>(&signature.optional("shared_days", Literal::Text(SHARED_DAYS[0].0)))
}

type Scan = scan::Scan<Counting>;

struct Presence(Source, SharedDays);

impl TableFunction for Presence {
    type Scan = Scan;
    /// The number of the thread's last step.
    type Worker = u64;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        Ok(Self(Source::bind(arguments)?, arguments.choice("shared_days", &SHARED_DAYS)?))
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
        let counting = Counting::new(&self.0.gate, with_neighbours, self.1, instruction_set(context)?);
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
