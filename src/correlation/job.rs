//! The work on one month, as jobs that give rise to further jobs.
//!
//! ```text
//! Survey each wide row group ──► for each tile: Open ──► Fill each sensor ──► Fold its nodes
//! ```
//!
//! The jobs of a stage share an `Arc`, and whichever lets go of it last starts the next stage. New
//! jobs run first, so only a few tiles are in memory at a time, however many threads there are.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use chrono::DateTime;

use super::attempt::{Attempt, Stop};
use super::census::Census;
use super::fold::{Conflict, fold};
use super::report::{MonthPairs, Socket};
use super::sampling::{Sampling, Window};
use super::series::Series;
use super::sheet::Sheet;
use super::windows::{Survey, TILE_BYTES, Tile, Tiling};
use crate::archive::{
    Admission, ArchiveError, Decoders, Gate, Group, MonthTask, Next, Node, Nodes, Pass, Problem, Reading,
    Turn, lock,
};
use crate::simd::InstructionSet;

const NODES_PER_JOB: usize = 32;

/// The residual correlations of every socket, as a task for an [`archive::Scan`](crate::archive::Scan).
pub struct Correlate {
    pub(super) sampling: Sampling,
    pub(super) min_rows: u64,
    isa: InstructionSet,
    pub(super) cores: usize,
    pub(super) decoders: Decoders,
}

pub enum Job {
    Survey(Arc<Attempt>, usize, Group, Box<Pass<Survey>>),
    Open(Arc<Attempt>, usize, Tile),
    Fill(Arc<OpenTile>, usize, Box<Pass<Sheet>>),
    Fold(Arc<OpenTile>, Vec<NodeSeries>),
}

/// A node's id, and the series of its cores.
type NodeSeries = (u32, Vec<(u8, Series)>);

pub struct OpenTile {
    attempt: Arc<Attempt>,
    number: usize,
    socket: usize,
    window: Window,
    bytes: AtomicUsize,
    /// Filled, and then emptied into the jobs that fold.
    sheets: Mutex<BTreeMap<usize, Sheet>>,
    censuses: Mutex<Vec<(Socket, Census)>>,
}

impl MonthTask for Correlate {
    type Job = Job;
    type Output = MonthPairs;

    fn begin(&self, admission: Admission, _: &mut Turn) -> Next<Self> {
        self.survey(admission)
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
            Job::Open(attempt, number, tile) => self.open(attempt, number, tile),
            Job::Fill(tile, sensor, pass) => self.fill(tile, sensor, pass, turn),
            Job::Fold(tile, nodes) => self.fold(tile, nodes, turn.deadline),
        }
    }

    fn rows(month: &MonthPairs) -> usize {
        month.pairs.len()
    }
}

impl Correlate {
    pub fn new(gate: &Gate, sampling: Sampling, min_rows: u64, isa: InstructionSet) -> Self {
        let decoders = Decoders::new(Nodes::new(gate.node_type), Reading::Values, isa);
        Self { sampling, min_rows, isa, cores: gate.cores(), decoders }
    }

    fn open(&self, attempt: Arc<Attempt>, number: usize, tile: Tile) -> Next<Self> {
        let Tile { socket, window, groups } = tile;
        let (bytes, sheets, censuses) = Default::default();
        let tile = Arc::new(OpenTile { attempt, number, socket, window, bytes, sheets, censuses });
        let passes = groups
            .into_iter()
            .map(|(sensor, groups)| (sensor, Pass::new(groups, Sheet::new(window, self.isa))));
        Next::Jobs(passes.map(|(sensor, pass)| Job::Fill(tile.clone(), sensor, Box::new(pass))).collect())
    }

    fn fill(
        &self,
        tile: Arc<OpenTile>,
        sensor: usize,
        mut pass: Box<Pass<Sheet>>,
        turn: &mut Turn,
    ) -> Next<Self> {
        let (attempt, before) = (&tile.attempt, pass.sink.bytes);
        if let Some(rows) =
            attempt.unless_stopped(|| pass.advance(turn.storage, &self.decoders, turn.deadline))
        {
            turn.progress = rows as f64 / attempt.rows as f64;
            let growth = pass.sink.bytes.wrapping_sub(before);
            if tile.bytes.fetch_add(growth, Relaxed).wrapping_add(growth) > TILE_BYTES / 2 * 3
                && let Some(narrower) = attempt.tiling.and_then(Tiling::narrower)
            {
                lock(&attempt.ledger).stop.get_or_insert(Stop::Narrow(narrower));
            } else if pass.is_done() {
                lock(&attempt.ledger).days.entry(sensor).or_default().append(&mut pass.sink.days);
                lock(&tile.sheets).insert(sensor, pass.sink);
            } else {
                return Next::Jobs(vec![Job::Fill(tile, sensor, pass)]);
            }
        }
        let Some(tile) = Arc::into_inner(tile) else { return Next::Jobs(Vec::new()) };

        let mut nodes: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        for (sensor, sheet) in std::mem::take(&mut *lock(&tile.sheets)) {
            for (node, series) in (0..).zip(sheet.series).filter_map(|(node, series)| Some((node, series?))) {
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
                fold(cores, tile.window, winner, self.isa)
                    .map_err(|conflict| self.explain(&tile, node, conflict))
            });
            lock(&tile.censuses).extend(folded.map(|census| (socket, census)));
            if Instant::now() >= deadline {
                return Next::Jobs(vec![Job::Fold(tile, nodes)]);
            }
        }
        let Some(tile) = Arc::into_inner(tile) else { return Next::Jobs(Vec::new()) };
        lock(&tile.attempt.ledger).enter(tile.number, std::mem::take(&mut lock(&tile.censuses)));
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
