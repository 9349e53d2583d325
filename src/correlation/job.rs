//! The work on one month, as jobs that give rise to further jobs.
//!
//! ```text
//! Survey each vague row group ──► for each tile: Open ──► Fill each sensor ──► Fold its nodes
//! ```
//!
//! The jobs of a stage share an `Arc`, and whichever lets go of it last starts the next stage. New
//! jobs run first, so only a few tiles are in memory at a time, however many threads there are.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use chrono::DateTime;

use super::attempt::{Attempt, Stop};
use super::fold::{Conflict, fold};
use super::report::MonthPairs;
use super::sampling::{Sampling, Window};
use super::series::Series;
use super::sheet::Sheet;
use super::survey::Survey;
use super::windows::{Tile, shorter_window};
use crate::archive::{ArchiveError, Node, Nodes, Problem};
use crate::lock::lock;
use crate::scan::{Admission, Decoders, Gate, Group, MonthTask, Next, Pass, Reading, Turn};
use crate::simd::InstructionSet;

const NODES_PER_JOB: usize = 32;
/// The most that a tile may take. Past that, the month starts over with shorter windows.
const TILE_BYTES: u64 = 384 << 20;
/// Threads overlap, so there are about this many tiles in memory at most.
const TILES_IN_MEMORY: u64 = 3;

/// The residual correlations of every socket, as a task for an [`scan::Scan`](crate::scan::Scan).
pub struct Correlate {
    pub(super) sampling: Sampling,
    pub(super) min_rows: u64,
    isa: InstructionSet,
    pub(super) cores: usize,
    pub(super) tile_bytes: usize,
    pub(super) decoders: Decoders,
    /// Keeping each sample's lateness takes four times the memory of its value. So that starts only once
    /// two samples have shared a tick, and their sensor is then read again.
    needs_lateness: AtomicBool,
}

pub enum Job {
    Survey(Arc<Attempt>, usize, Group, Box<Pass<Survey>>),
    Open(Arc<Attempt>, Tile),
    Fill(Arc<OpenTile>, usize, Box<Pass<Sheet>>),
    Fold(Arc<OpenTile>, Vec<NodeSeries>),
}

/// A node's id, and the series of its cores.
type NodeSeries = (u32, Vec<(u8, Series)>);

pub struct OpenTile {
    attempt: Arc<Attempt>,
    socket: usize,
    window: Window,
    /// By sensor.
    groups: BTreeMap<usize, Vec<Group>>,
    rows: u64,
    rows_read: AtomicU64,
    bytes: AtomicUsize,
    /// Filled, and then emptied into the jobs that fold.
    sheets: Mutex<BTreeMap<usize, Sheet>>,
}

impl MonthTask for Correlate {
    type Job = Job;
    type Output = MonthPairs;

    fn begin(&self, admission: Admission, _: &mut Turn) -> Next<Self> {
        self.start(admission)
    }

    fn run(&self, job: Job, turn: &mut Turn) -> Next<Self> {
        match job {
            Job::Survey(attempt, sensor, group, mut pass) => {
                if attempt
                    .unless_stopped(|| pass.advance(turn.storage, &self.decoders, turn.deadline))
                    .is_some()
                {
                    if !pass.is_done() {
                        return Next::Jobs(vec![Job::Survey(attempt, sensor, group, pass)]);
                    }
                    lock(&attempt.extents).push(pass.sink.into_extent(sensor, group));
                }
                self.leave(attempt, Vec::new())
            }
            Job::Open(attempt, tile) => self.open(attempt, tile),
            Job::Fill(tile, sensor, pass) => self.fill(tile, sensor, pass, turn),
            Job::Fold(tile, nodes) => self.fold(tile, nodes, turn.deadline),
        }
    }

    fn rows(month: &MonthPairs) -> usize {
        month.pairs.len()
    }
}

impl Correlate {
    pub fn new(
        gate: &Gate,
        sampling: Sampling,
        min_rows: u64,
        memory_limit: u64,
        isa: InstructionSet,
    ) -> Self {
        let tile_bytes = TILE_BYTES.min(memory_limit / TILES_IN_MEMORY) as usize;
        let decoders = Decoders::new(Nodes::new(gate.node_type), Reading::Values, isa);
        // A grid's slots need not end where ticks do.
        let needs_lateness = AtomicBool::new(sampling.grid.is_some());
        Self { sampling, min_rows, isa, cores: gate.cores(), tile_bytes, decoders, needs_lateness }
    }

    fn open(&self, attempt: Arc<Attempt>, tile: Tile) -> Next<Self> {
        let Tile { socket, window, groups, rows } = tile;
        let (rows_read, bytes, sheets) = Default::default();
        let tile = Arc::new(OpenTile { attempt, socket, window, groups, rows, rows_read, bytes, sheets });
        Next::Jobs(tile.groups.keys().map(|&sensor| self.first_fill(tile.clone(), sensor)).collect())
    }

    fn first_fill(&self, tile: Arc<OpenTile>, sensor: usize) -> Job {
        let mut window = tile.window;
        window.keeps_lateness = self.needs_lateness.load(Relaxed);
        let pass = Pass::new(tile.groups[&sensor].iter().cloned(), Sheet::new(window, self.isa));
        Job::Fill(tile, sensor, Box::new(pass))
    }

    fn fill(
        &self,
        tile: Arc<OpenTile>,
        sensor: usize,
        mut pass: Box<Pass<Sheet>>,
        turn: &mut Turn,
    ) -> Next<Self> {
        let (attempt, before) = (&tile.attempt, pass.sink.bytes());
        if let Some(rows) =
            attempt.unless_stopped(|| pass.advance(turn.storage, &self.decoders, turn.deadline))
        {
            turn.progress = rows as f64 / attempt.rows.unwrap_or(rows) as f64;
            let growth = pass.sink.bytes().wrapping_sub(before);
            let share = (tile.rows_read.fetch_add(rows, Relaxed) + rows) as f64 / tile.rows as f64;
            if tile.bytes.fetch_add(growth, Relaxed).wrapping_add(growth) > self.tile_bytes
                && let Some(length) = shorter_window(&tile.window, share)
            {
                lock(&attempt.ledger).stop.get_or_insert(Stop::Shorten(length));
            } else if pass.sink.lacks_lateness() {
                self.needs_lateness.store(true, Relaxed);
                tile.bytes.fetch_sub(pass.sink.bytes(), Relaxed);
                return Next::Jobs(vec![self.first_fill(tile, sensor)]);
            } else if pass.is_done() {
                lock(&attempt.ledger).days.entry(sensor).or_default().extend(pass.sink.days());
                lock(&tile.sheets).insert(sensor, pass.sink);
            } else {
                return Next::Jobs(vec![Job::Fill(tile, sensor, pass)]);
            }
        }
        let Some(tile) = Arc::into_inner(tile) else { return Next::Jobs(Vec::new()) };

        let mut nodes: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        for (sensor, sheet) in std::mem::take(&mut *lock(&tile.sheets)) {
            for (node, series) in (0..).zip(sheet.series).filter(|(_, series)| !series.is_empty()) {
                nodes.entry(node).or_default().push(((sensor % self.cores) as u8, series));
            }
        }
        let (tile, shares) = (Arc::new(tile), nodes.len().div_ceil(NODES_PER_JOB).max(1));
        let mut nodes = nodes.into_iter();
        Next::Jobs(
            (0..shares)
                .map(|_| Job::Fold(tile.clone(), nodes.by_ref().take(NODES_PER_JOB).collect()))
                .collect(),
        )
    }

    fn fold(&self, tile: Arc<OpenTile>, mut nodes: Vec<NodeSeries>, deadline: Instant) -> Next<Self> {
        while let Some((node, cores)) = nodes.pop() {
            let socket = (node, tile.socket as u16);
            let winner = tile.attempt.winners.as_ref().and_then(|winners| winners.get(&socket).copied());
            let folded = tile.attempt.unless_stopped(|| {
                fold(cores, &tile.window, winner, self.isa)
                    .map_err(|conflict| self.explain(&tile, node, conflict))
            });
            if let Some(census) = folded {
                lock(&tile.attempt.ledger).censuses.entry(socket).or_default().merge(census);
            }
            if Instant::now() >= deadline {
                return Next::Jobs(vec![Job::Fold(tile, nodes)]);
            }
        }
        let Some(tile) = Arc::into_inner(tile) else { return Next::Jobs(Vec::new()) };
        self.leave(tile.attempt, Vec::new())
    }

    fn explain(&self, tile: &OpenTile, node: u32, Conflict { core, time }: Conflict) -> ArchiveError {
        let files = &tile.attempt.files.sensors[tile.socket * self.cores + usize::from(core)].files;
        let node = match self.decoders.nodes.to_vec().swap_remove(node as usize) {
            Node::Integer(number) => number.to_string(),
            Node::Bigint(number) => number.to_string(),
            Node::Varchar(name) => name,
        };
        files[0].entry.error(Problem::Content(format!(
            "{} node {node} two different values at {}; remove one of them",
            if files.len() > 1 { "and the files beside it give" } else { "gives" },
            DateTime::from_timestamp_nanos(time)
        )))
    }
}
