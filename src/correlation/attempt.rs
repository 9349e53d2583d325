//! The passes over a month: the survey if it pays, the tiles, and the rare repeat.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::census::Census;
use super::job::{Correlate, Job};
use super::report::{self, MonthPairs, Socket};
use super::survey::{Extent, Survey};
use super::windows::{Tiling, longest_window};
use crate::archive::{ArchiveError, Result};
use crate::lock::lock;
use crate::maps::CoreSet;
use crate::scan::{Admission, MonthFiles, Next, Pass, groups};

/// One pass over one copy of a month.
pub struct Attempt {
    admission: Admission,
    pub(super) files: Arc<MonthFiles>,
    pub(super) extents: Mutex<Vec<Extent>>,
    is_surveyed: bool,
    /// Set once a window has outgrown its memory.
    longest_window: Option<i64>,
    /// The rows that all tiles read, or `None` during the survey.
    pub(super) rows: Option<u64>,
    /// Each socket's commonest set, once a pass has missed the moments of one.
    pub(super) winners: Option<BTreeMap<Socket, CoreSet>>,
    pub(super) ledger: Mutex<Ledger>,
}

#[derive(Default)]
pub struct Ledger {
    pub(super) stop: Option<Stop>,
    pub(super) days: BTreeMap<usize, BTreeSet<i32>>,
    pub(super) censuses: BTreeMap<Socket, Census>,
}

pub enum Stop {
    Failed(ArchiveError),
    /// Start over, with windows of at most this length.
    Shorten(i64),
}

impl Correlate {
    /// Starts on the best copy that the admission has left.
    pub(super) fn start(&self, admission: Admission) -> Next<Self> {
        let files = match admission.next_copy() {
            Ok(Some(files)) => files,
            refused => return Next::Month(refused.map(|_| None)),
        };
        let sensors = files.sensors.iter().enumerate();
        let extents = sensors
            .flat_map(|(index, sensor)| groups(sensor).map(move |group| Extent::from_footer(index, group)));
        let extents = Mutex::new(extents.collect());
        let (is_surveyed, longest_window, rows, winners, ledger) = Default::default();
        self.plan(Attempt { admission, files, extents, is_surveyed, longest_window, rows, winners, ledger })
    }

    /// Orders the tiles, or first a survey if the footers are too vague to choose good windows.
    fn plan(&self, attempt: Attempt) -> Next<Self> {
        let mut extents = lock(&attempt.extents);
        let longest = attempt
            .longest_window
            .unwrap_or_else(|| longest_window(&attempt.files, &extents, self.tile_bytes));
        let tiling = Tiling::choose(&attempt.files, &extents, self.sampling, longest);
        if !attempt.is_surveyed && !tiling.is_thrifty(&extents) {
            let vague: Vec<_> = extents.extract_if(.., |extent| extent.is_vague()).collect();
            drop(extents);
            let attempt = Arc::new(Attempt { is_surveyed: true, rows: None, ..attempt });
            let jobs = vague.into_iter().map(|Extent { sensor, group, .. }| {
                let pass = Box::new(Pass::new([group.clone()], Survey::default()));
                Job::Survey(attempt.clone(), sensor, group, pass)
            });
            let jobs = jobs.collect();
            return self.leave(attempt, jobs);
        }
        let tiles = tiling.tiles(&extents, self.cores);
        drop(extents);
        let rows = Some(tiles.iter().map(|tile| tile.rows).fold(0, u64::saturating_add));
        let attempt = Arc::new(Attempt { rows, ..attempt });
        let jobs = tiles.into_iter().map(|tile| Job::Open(attempt.clone(), tile)).collect();
        self.leave(attempt, jobs)
    }

    /// Lets go of the attempt. If no job holds it any more, not even one of `jobs`, it moves on.
    pub(super) fn leave(&self, attempt: Arc<Attempt>, jobs: Vec<Job>) -> Next<Self> {
        let Some(mut attempt) = Arc::into_inner(attempt) else { return Next::Jobs(jobs) };
        let Ledger { stop, mut days, censuses } = std::mem::take(&mut *lock(&attempt.ledger));
        let scan = match stop {
            Some(Stop::Failed(error)) => Err(error),
            Some(Stop::Shorten(length)) => {
                return self.plan(Attempt { longest_window: Some(length), ..attempt });
            }
            None if attempt.rows.is_none() => return self.plan(attempt),
            None if attempt.winners.is_none() && censuses.values().any(Census::missed_its_winner) => {
                let winners =
                    censuses.into_iter().filter_map(|(socket, census)| Some((socket, census.commonest()?)));
                return self.plan(Attempt { winners: Some(winners.collect()), ..attempt });
            }
            None => Ok((0..attempt.files.sensors.len())
                .map(|sensor| days.remove(&sensor).unwrap_or_default())
                .collect()),
        };
        match attempt.admission.judge(scan) {
            Ok(Some(complete)) => {
                let nodes = self.decoders.nodes.to_vec();
                let pairs = report::pairs(censuses, &nodes, self.min_rows);
                Next::Month(Ok(Some(MonthPairs {
                    label: attempt.files.label().into(),
                    complete,
                    nodes,
                    pairs,
                })))
            }
            Ok(None) => self.start(attempt.admission),
            Err(error) => Next::Month(Err(error)),
        }
    }
}

impl Attempt {
    /// The result of `work`, or `None` if it fails or the attempt has stopped.
    pub(super) fn unless_stopped<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        if lock(&self.ledger).stop.is_some() {
            return None;
        }
        work().map_err(|error| _ = lock(&self.ledger).stop.get_or_insert(Stop::Failed(error))).ok()
    }
}
