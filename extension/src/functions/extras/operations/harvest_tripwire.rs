//! `harvest_tripwire(seconds)`: one row per CPU and kernel.
//!
//! DuckDB's threads take short turns, which go round the CPUs. A thread is pinned within a turn only,
//! so it has its own affinity again whenever DuckDB looks for Ctrl-C.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use harvest_kernels::operations::tripwire::affinity::{Pinned, allowed_cpus};
use harvest_kernels::operations::tripwire::topology::{self, Place};
use harvest_kernels::operations::tripwire::{KERNEL_COUNT, Kernels, Plan, Tally, kernel_names};

use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Literal, Registry, Signature, Step, TableFunction,
};
use crate::host::memory::afford;

const MAX_SECONDS: f64 = 7.0 * 86_400.0;
/// More than the last-level caches of most nodes.
const USUAL_MEMORY_BYTES: u64 = 256 << 20;
const LONGEST_TURN: Duration = Duration::from_millis(5);

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_tripwire",
        "Looks for silent data corruption: runs integer, floating-point, vector, memory and cache-coherency \
         kernels with known answers on each CPU that the process may use. One row per CPU and kernel, with \
         mismatches as JSON events. inject is the chance that a batch gets a fault on purpose. memory_mib is the \
         size of the memory test: by default 256, or a quarter of memory_limit if that is less. Linux only.",
        "SELECT cpu, sum(checks), sum(mismatches) FROM harvest_tripwire(seconds := 0.1) GROUP BY cpu",
    )
    .optional("seconds", Literal::Integer(1))
    .optional("node", Literal::Null)
    .optional("inject", Literal::Integer(0))
    .optional("seed", Literal::Integer(0))
    .optional("memory_mib", Literal::Null);
    registry.table::<Tripwire>(&signature)
}

struct Tripwire {
    duration: Duration,
    node: Option<String>,
    inject: f64,
    seed: u64,
    memory_mib: Option<u64>,
}

struct Run {
    node: String,
    places: Vec<Place>,
    kernels: Kernels,
    started: Instant,
    duration: Duration,
    turns: Mutex<Turns>,
}

#[derive(Default)]
struct Turns {
    workers: u64,
    begun: usize,
    ended: usize,
    /// By CPU, then kernel. The worker that ends last takes them.
    tallies: Vec<Tally>,
}

#[derive(Default)]
struct Worker {
    number: Option<u64>,
    tallies: Vec<Tally>,
    written: usize,
}

impl Run {
    fn turns(&self) -> MutexGuard<'_, Turns> {
        harvest_kernels::lock::lock(&self.turns)
    }

    /// The next turn, until time is up and every CPU has had one. Then the last worker gets the tallies.
    fn next_turn(&self, worker: &mut Worker) -> Option<usize> {
        let mut turns = self.turns();
        turns.workers += u64::from(worker.number.is_none());
        worker.number.get_or_insert(turns.workers);
        if turns.begun < self.places.len() || self.started.elapsed() < self.duration {
            turns.begun += 1;
            return Some(turns.begun - 1);
        }
        if turns.ended == turns.begun {
            worker.tallies.append(&mut turns.tallies);
        }
        None
    }

    fn write(&self, worker: &mut Worker, chunk: &mut Chunk) -> Result<Step> {
        let rows = worker.written..worker.tallies.len().min(worker.written + CHUNK_ROWS);
        worker.written = rows.end;
        let tallies = &worker.tallies[rows.clone()];
        let places = rows.clone().map(|row| &self.places[row / KERNEL_COUNT]);
        let names = kernel_names();
        let kernels = rows.map(|row| names[row % KERNEL_COUNT]);
        let events =
            tallies.iter().zip(places.clone().zip(kernels.clone())).map(|(tally, (place, kernel))| {
                tally.kept.iter().map(|mismatch| mismatch.event(&self.node, place, kernel)).collect()
            });
        chunk
            .column(tallies.iter().map(|_| self.node.as_str()))?
            .column(places.clone().map(|place| place.cpu as i32))?
            .column(places.clone().map(|place| place.socket_id as i32))?
            .column(places.map(|place| place.core_id as i32))?
            .column(kernels)?
            .column(tallies.iter().map(|tally| tally.elapsed.as_secs_f64()))?
            .column(tallies.iter().map(|tally| tally.checks as i64))?
            .column(tallies.iter().map(|tally| tally.injected as i64))?
            .column(tallies.iter().map(|tally| tally.mismatches as i64))?
            .column(events.collect::<Result<Vec<Vec<String>>, _>>()?)?;
        Ok(if worker.written < worker.tallies.len() { Step::Working } else { Step::Done })
    }
}

impl TableFunction for Tripwire {
    type Scan = Run;
    type Worker = Worker;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        let (seconds, inject): (f64, f64) = (arguments.get("seconds")?, arguments.get("inject")?);
        ensure!(
            seconds > 0.0 && seconds <= MAX_SECONDS,
            "seconds must be above 0 and at most {MAX_SECONDS}, not {seconds}"
        );
        ensure!((0.0..=1.0).contains(&inject), "inject must be from 0 to 1, not {inject}");
        let seed = arguments.integer("seed", i64::MIN..=i64::MAX)?.cast_unsigned();
        let is_sized = arguments.get::<Option<String>>("memory_mib")?.is_some();
        let memory_mib = is_sized.then(|| arguments.integer("memory_mib", 1..=1 << 30)).transpose()?;
        Ok(Self {
            duration: Duration::from_secs_f64(seconds),
            node: arguments.get("node")?,
            inject,
            seed,
            memory_mib,
        })
    }

    fn columns(&self) -> Vec<Column> {
        vec![
            Column::of::<String>("node"),
            Column::of::<i32>("cpu"),
            Column::of::<i32>("socket"),
            Column::of::<i32>("logical_core"),
            Column::of::<String>("kernel"),
            Column::of::<f64>("seconds"),
            Column::of::<i64>("checks"),
            Column::of::<i64>("injected"),
            Column::of::<i64>("mismatches"),
            Column::of::<Vec<String>>("events"),
        ]
    }

    fn start(&self, context: &Context, _: &Filters) -> Result<Run> {
        let (allowed, mut places) = (allowed_cpus()?, topology::places(context)?);
        places.retain(|place| allowed.contains(&place.cpu));
        ensure!(places.len() == allowed.len(), "/sys/devices/system/cpu lacks CPUs that the process may use");
        let node = self.node.clone().map_or_else(|| topology::host_name(context), Ok)?;
        let turns =
            Turns { tallies: vec![Tally::default(); places.len() * KERNEL_COUNT], ..Turns::default() };
        let usual = USUAL_MEMORY_BYTES.min(context.memory_limit()? / 4);
        let bytes = self.memory_mib.map_or(usual, |mib| mib << 20) as usize;
        afford(context, &[bytes], "lower memory_mib")?;
        let kernels = Kernels::new(places.len(), bytes);
        Ok(Run {
            node,
            places,
            kernels,
            started: Instant::now(),
            duration: self.duration,
            turns: Mutex::new(turns),
        })
    }

    fn max_threads(run: &Run) -> usize {
        run.places.len()
    }

    fn step(&self, _: &Context, run: &Run, worker: &mut Worker, chunk: &mut Chunk) -> Result<Step> {
        let Some(turn) = run.next_turn(worker) else { return run.write(worker, chunk) };
        let place = turn % run.places.len();
        let share = LONGEST_TURN.min(self.duration / run.places.len() as u32) / KERNEL_COUNT as u32;
        let pinned = Pinned::to(run.places[place].cpu)?;
        let seed = self.seed.rotate_left(32) ^ turn as u64;
        let found = run.kernels.turn(place, Plan { duration: share, inject: self.inject, seed });
        drop(pinned);

        let mut turns = run.turns();
        turns.ended += 1;
        let totals = turns.tallies.iter_mut().skip(place * KERNEL_COUNT);
        totals.zip(found).for_each(|(total, tally)| total.merge(tally));
        Ok(Step::Working)
    }

    fn batch_index(worker: &Worker) -> u64 {
        worker.number.unwrap_or_default()
    }

    fn progress(run: &Run) -> f64 {
        run.started.elapsed().div_duration_f64(run.duration).min(1.0)
    }
}
