//! `residual_corr(path)`: one row per pair of cores, socket and month.

use anyhow::{Result, ensure};
use harvest_kernels::calendar::NANOS_PER_DAY;
use harvest_kernels::correlation::{Correlate, Sampling, Unfit};
use harvest_kernels::marconi100;
use harvest_kernels::scan::{self, Rows, Scan};

use super::source::{Source, gate_parameters};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Interval, Literal, Registry, Signature, Step,
    TableFunction,
};
use crate::host::settings::instruction_set;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "residual_corr",
        "Correlates the temperatures of each two cores of a socket over a month, after taking the socket's \
         mean out of every time slot.",
        "FROM residual_corr('exadata/22-08.tar', decimate := 5)",
    )
    .required(&["path"])
    .optional("cadence", Literal::Seconds(marconi100::CADENCE_SECONDS.into()))
    .optional("decimate", Literal::Integer(1))
    .optional("grid", Literal::Null)
    .optional("min_rows", Literal::Integer(100));
    registry.table::<ResidualCorr>(&gate_parameters(signature))
}

struct ResidualCorr {
    source: Source,
    sampling: Sampling,
    min_rows: u64,
}

/// An interval in nanoseconds. Months are refused because their lengths differ.
fn nanoseconds(name: &str, interval: Interval, most_days: i64) -> Result<i64> {
    let nanos = i128::from(interval.days) * i128::from(NANOS_PER_DAY) + i128::from(interval.micros) * 1000;
    ensure!(
        interval.months == 0 && (1_000_000..=i128::from(most_days * NANOS_PER_DAY)).contains(&nanos),
        "{name} must be an interval from 1 millisecond to {} hours, such as INTERVAL 1 MINUTE",
        24 * most_days
    );
    Ok(nanos as i64)
}

impl TableFunction for ResidualCorr {
    type Scan = Scan<Correlate>;
    /// The number of the thread's last step.
    type Worker = u64;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        let grid: Option<Interval> = arguments.get("grid")?;
        let sampling = Sampling {
            cadence: nanoseconds("cadence", arguments.get("cadence")?, 1)?,
            grid: grid.map(|grid| nanoseconds("grid", grid, 7)).transpose()?,
            decimate: arguments.integer("decimate", 1..=i64::from(i32::MAX))?,
        };
        let min_rows = arguments.integer("min_rows", 0..=u64::from(u32::MAX))?;
        Ok(Self { source: Source::bind(arguments)?, sampling, min_rows })
    }

    fn columns(&self) -> Vec<Column> {
        vec![
            Column::of::<String>("year_month"),
            self.source.node_column(),
            Column::of::<i32>("socket"),
            Column::of::<i32>("core_a"),
            Column::of::<i32>("core_b"),
            Column::of::<f64>("r"),
            Column::of::<i64>("n_rows"),
            Column::of::<String>("status"),
            Column::of::<bool>("complete"),
        ]
    }

    /// About a month of a thousand nodes.
    fn cardinality(&self) -> Option<u64> {
        Some(250_000)
    }

    fn start(&self, context: &Context, filters: &Filters) -> Result<Self::Scan> {
        let gate = &self.source.gate;
        let task = Correlate::new(
            gate,
            self.sampling,
            self.min_rows,
            context.memory_limit()?,
            instruction_set(context)?,
        );
        Ok(Scan::new(gate.clone(), self.source.months(context, filters)?, task))
    }

    /// As many as DuckDB has: how much work there is shows only in the footers.
    fn max_threads(_: &Self::Scan) -> usize {
        u16::MAX.into()
    }

    fn step(
        &self,
        context: &Context,
        scan: &Self::Scan,
        number: &mut u64,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        let step;
        (*number, step) = scan.step(context, CHUNK_ROWS)?;
        let Rows { month, range } = match step {
            scan::Step::Rows(rows) => rows,
            scan::Step::Working => return Ok(Step::Working),
            scan::Step::Done => return Ok(Step::Done),
        };
        let pairs = || month.pairs[range.clone()].iter();
        let core = |which: usize| pairs().map(move |pair| pair.cores.map(|cores| i32::from(cores[which])));
        chunk.constant(month.label.as_str(), range.len())?;
        self.source.write_nodes(chunk, pairs().map(|pair| &month.nodes[pair.node as usize]))?;
        chunk
            .column(pairs().map(|pair| i32::from(pair.socket)))?
            .column(core(0))?
            .column(core(1))?
            .column(pairs().map(|pair| pair.r.ok()))?
            .column(pairs().map(|pair| pair.rows.cast_signed()))?
            .column(pairs().map(|pair| pair.r.map_or_else(Unfit::status, |_| "ok")))?
            .constant(month.complete, range.len())?;
        Ok(Step::Working)
    }

    fn batch_index(number: &u64) -> u64 {
        *number
    }

    fn progress(scan: &Self::Scan) -> f64 {
        scan.progress()
    }
}
