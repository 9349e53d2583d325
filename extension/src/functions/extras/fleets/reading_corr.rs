//! `harvest_reading_corr(source, ...)`: `residual_corr` for a table of sensors, by the same arithmetic.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;

use anyhow::{Context as _, Result, ensure};
use chrono::DateTime;
use harvest_kernels::calendar::{NANOS_PER_DAY, month_of};
use harvest_kernels::correlation::{Conflict, Correlations, Plan, Sampling, TableMonth, WIDE_BLOCK_ROWS};
use harvest_kernels::marconi100;
use harvest_kernels::presence::split_day;
use harvest_kernels::simd::InstructionSet;
use serde::{Deserialize, Serialize};

use super::readings::with_columns;
use super::sensor_rows::{Meter, NodeState, SensorRow, add_rows, completed};
use crate::ffi::{
    Aggregate, Any, Blob, Context, Date, FromSql, GroupedRows, Literal, Registry, Signature, sql_struct,
};
use crate::host::blobs::{pack, unpack};

const NAME: &str = "harvest_reading_corr";

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, NAME).required(parameters);
    registry.scalar(
        &internal("_harvest_table_sampling", &["cadence", "grid", "decimate", "min_rows"]),
        options,
    )?;
    let parameters = ["micros", "numbers", "fields", "host", "sampling", "plan"];
    registry.aggregate::<NodeMonths>(&internal("_harvest_node_pairs", &parameters))?;
    let signature = Signature::public(
        NAME,
        "residual_corr for any source of harvest_readings: one row per month, socket and pair of cores, with the \
         correlation of their temperatures less the socket's mean. cadence is the time between a sensor's readings.",
        "WITH wide AS (SELECT 7 AS node, to_timestamp(1.7e9 + 20 * i) AS timestamp, 40 + i % 3 AS p0_core0_temp, \
         40 + i % 5 AS p0_core1_temp, 40 + i % 7 AS p0_core2_temp FROM range(200) AS slots(i)) FROM harvest_reading_corr('wide')",
    );
    let signature = signature
        .required(&["source"])
        .optional("cadence", Literal::Seconds(marconi100::CADENCE_SECONDS.into()))
        .optional("decimate", Literal::Integer(1))
        .optional("grid", Literal::Null)
        .optional("min_rows", Literal::Integer(100));
    registry.table_macro(&with_columns(signature), &completed(include_str!("reading_corr.sql")))
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Options {
    sampling: Sampling,
    min_rows: u64,
}

/// The intervals are in microseconds.
fn options(
    _: &Context,
    (cadence, grid, decimate, min_rows): (Option<i64>, Option<i64>, Option<f64>, Option<f64>),
) -> Result<Blob> {
    const INTERVALS: Range<i64> = 1000..367 * (NANOS_PER_DAY / 1000);
    let (cadence, decimate, min_rows) =
        (cadence.or(grid).unwrap_or(0), decimate.unwrap_or(0.0), min_rows.unwrap_or(-1.0));
    ensure!(
        INTERVALS.contains(&cadence) && grid.is_none_or(|grid| INTERVALS.contains(&grid)),
        "cadence and grid must be intervals from 1 millisecond to a year"
    );
    ensure!(decimate >= 1.0 && decimate.fract() == 0.0, "decimate must be a whole number from 1");
    ensure!(min_rows >= 0.0, "min_rows must be at least 0");
    let sampling =
        Sampling { cadence: cadence * 1000, grid: grid.map(|grid| grid * 1000), decimate: decimate as i64 };
    pack(&Options { sampling, min_rows: min_rows.round() as u64 })
}

sql_struct! {
    struct Outcome {
        /// Set, with no sockets, if the node must be read again.
        plan: Option<Blob>,
        sockets: Vec<Socket>,
    }
}

sql_struct! {
    #[derive(Default)]
    struct Socket {
        month: Option<Date>,
        socket: i32,
        cores_a: Vec<Option<i32>>,
        cores_b: Vec<Option<i32>>,
        correlations: Vec<Option<f64>>,
        n_rows: i64,
        status: String,
        /// For the macro to report, since it knows the node.
        conflict: Option<String>,
    }
}

impl Socket {
    fn new(month: i32, socket: u16, own: &Correlations) -> Self {
        let core =
            |which: usize| own.pairs().map(|(cores, _)| cores.map(|cores| cores[which].into())).collect();
        Self {
            month: Some(Date(month)),
            socket: socket.into(),
            cores_a: core(0),
            cores_b: core(1),
            correlations: own.pairs().map(|(_, r)| r.ok()).collect(),
            n_rows: own.rows.cast_signed(),
            status: own.status().to_owned(),
            conflict: None,
        }
    }

    fn in_conflict(socket: u16, Conflict { core, time }: Conflict) -> Self {
        let time = DateTime::from_timestamp_nanos(time);
        Self {
            conflict: Some(format!("socket {socket}, core {core} two different values at {time}")),
            ..Self::default()
        }
    }
}

/// Months are known by their first days.
#[derive(Default)]
struct NodeMonths {
    /// In a cell, since DuckDB only lends a state to be combined or finished, and rows may still wait.
    months: RefCell<BTreeMap<i32, TableMonth>>,
    /// The days of the last row's month.
    recent: Range<i32>,
    waiting: RefCell<Waiting>,
    min_rows: u64,
    meter: Meter,
}

/// Rows of a wide table, end to end. In one sorted by time each row belongs to another node, and
/// fetching that node's moments from memory for each would cost more than all else.
#[derive(Default)]
struct Waiting {
    times: Vec<i64>,
    numbers: Vec<i32>,
    readings: Vec<f64>,
}

impl NodeMonths {
    #[cold]
    fn turn_to(&mut self, day: i32, row: &SensorRow, isa: InstructionSet) -> Result<()> {
        self.drain();
        self.recent = month_of(day).context("a time is out of range")?;
        let (month, (others, place)) = (self.recent.start, row.others);
        if let Entry::Vacant(entry) = self.months.get_mut().entry(month) {
            let Options { sampling, min_rows } =
                unpack(&Blob::read(&others[0], place)?.context("no options")?)?;
            let plan = match Blob::read(&others[1], place)? {
                Some(plans) => unpack::<BTreeMap<i32, Plan>>(&plans)?.remove(&month).unwrap_or_default(),
                None if row.numbers.len() > 1 => Plan::Try,
                None => Plan::HoldAll,
            };
            entry.insert(TableMonth::new(i64::from(month) * NANOS_PER_DAY, sampling, plan, isa));
            (self.min_rows, self.waiting.get_mut().numbers) = (min_rows, row.numbers.to_vec());
        }
        Ok(())
    }

    fn add_rows(&self, times: &[i64], numbers: &[i32], readings: &[f64]) {
        if let Some(month) = self.months.borrow_mut().get_mut(&self.recent.start) {
            month.add(times, numbers, readings);
        }
    }

    fn drain(&self) {
        let Waiting { times, numbers, readings } = &mut *self.waiting.borrow_mut();
        if !times.is_empty() {
            self.add_rows(times, numbers, readings);
        }
        times.clear();
        readings.clear();
    }
}

impl NodeState for NodeMonths {
    #[inline(always)]
    fn add(&mut self, row: SensorRow, isa: InstructionSet) -> Result<()> {
        let (day, _) = split_day(row.time);
        if !self.recent.contains(&day) {
            self.turn_to(day, &row, isa)?;
        }
        if row.numbers.len() == 1 {
            self.add_rows(&[row.time], row.numbers, row.readings);
            return Ok(());
        }
        let Waiting { times, readings, .. } = self.waiting.get_mut();
        readings.reserve_exact((WIDE_BLOCK_ROWS - times.len()) * row.readings.len());
        readings.extend(row.readings);
        times.push(row.time);
        if times.len() == WIDE_BLOCK_ROWS {
            self.drain();
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        let waiting = self.waiting.borrow().readings.capacity() * size_of::<f64>();
        waiting + self.months.borrow().values().map(TableMonth::bytes).sum::<usize>()
    }

    fn meter(&mut self) -> &mut Meter {
        &mut self.meter
    }
}

impl Aggregate for NodeMonths {
    const SERVES: &str = NAME;
    type Arguments = (i64, Vec<i32>, Any, Blob, Blob, Option<Blob>);
    type Result = Outcome;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        add_rows(rows)
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        other.drain();
        self.min_rows = self.min_rows.max(other.min_rows);
        for (&month, theirs) in &*other.months.borrow() {
            self.months.get_mut().entry(month).or_insert_with(|| theirs.blank()).merge(theirs);
        }
        Ok(())
    }

    fn finish(&self) -> Result<Outcome> {
        self.drain();
        let months = self.months.borrow();
        let plans: Vec<_> = months.iter().map(|(&month, own)| (month, own.next_plan())).collect();
        if plans.iter().any(|(_, (_, is_needed))| *is_needed) {
            let plans: BTreeMap<_, _> = plans.into_iter().map(|(month, (plan, _))| (month, plan)).collect();
            return Ok(Outcome { plan: Some(pack(&plans)?), sockets: Vec::new() });
        }
        let sockets = months.iter().flat_map(|(&month, own)| match own.correlations(self.min_rows) {
            Ok(sockets) => sockets.iter().map(|(socket, own)| Socket::new(month, *socket, own)).collect(),
            Err((socket, conflict)) => vec![Socket::in_conflict(socket, conflict)],
        });
        Ok(Outcome { plan: None, sockets: sockets.collect() })
    }
}
