//! The passes over a month: the survey, the tiles, and the rare repeat.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::census::Census;
use super::job::{Correlate, Job};
use super::report::{self, MonthPairs, Socket};
use super::windows::{Extent, Survey, Tiling};
use crate::archive::{Admission, ArchiveError, MonthFiles, Next, Pass, Result, groups, lock};
use crate::maps::CoreSet;

/// One pass over one copy of a month.
pub struct Attempt {
    admission: Admission,
    pub(super) files: Arc<MonthFiles>,
    pub(super) extents: Mutex<Vec<Extent>>,
    /// `None` during the survey.
    pub(super) tiling: Option<Tiling>,
    /// The rows that all tiles read.
    pub(super) rows: u64,
    /// Each socket's commonest set, once a pass has missed the moments of one.
    pub(super) winners: Option<BTreeMap<Socket, CoreSet>>,
    pub(super) ledger: Mutex<Ledger>,
}

#[derive(Default)]
pub struct Ledger {
    pub(super) stop: Option<Stop>,
    pub(super) days: BTreeMap<usize, BTreeSet<i32>>,
    censuses: BTreeMap<Socket, Census>,
    /// Tiles are merged in order, so that float sums do not depend on the threads.
    merged: usize,
    waiting: BTreeMap<usize, Vec<(Socket, Census)>>,
}

pub enum Stop {
    Failed(ArchiveError),
    Narrow(Tiling),
}

impl Correlate {
    /// Starts on the best copy that the admission has left.
    pub(super) fn survey(&self, admission: Admission) -> Next<Self> {
        let files = match admission.next_copy() {
            Ok(Some(files)) => files,
            refused => return Next::Month(refused.map(|_| None)),
        };
        let (extents, ledger) = Default::default();
        let attempt =
            Arc::new(Attempt { admission, files, extents, tiling: None, rows: 0, winners: None, ledger });
        let mut jobs = Vec::new();
        for (index, sensor) in attempt.files.sensors.iter().enumerate() {
            for extent in groups(sensor).map(|group| Extent::from_footer(index, group)) {
                match extent {
                    Ok(extent) => lock(&attempt.extents).push(extent),
                    Err(group) => {
                        let pass = Box::new(Pass::new([group.clone()], Survey::default()));
                        jobs.push(Job::Survey(attempt.clone(), index, group, pass));
                    }
                }
            }
        }
        self.leave(attempt, jobs)
    }

    fn tile(&self, attempt: Attempt, tiling: Tiling) -> Next<Self> {
        let tiles = tiling.tiles(&lock(&attempt.extents), self.cores);
        let groups = tiles.iter().flat_map(|tile| tile.groups.values().flatten());
        let rows = groups.map(|(file, group)| file.row_groups[*group].rows).fold(0, u64::saturating_add);
        let attempt = Arc::new(Attempt { tiling: Some(tiling), rows, ledger: Mutex::default(), ..attempt });
        let jobs = tiles
            .into_iter()
            .enumerate()
            .map(|(number, tile)| Job::Open(attempt.clone(), number, tile))
            .collect();
        self.leave(attempt, jobs)
    }

    /// Lets go of the attempt. If no job holds it any more, not even one of `jobs`, it moves on.
    pub(super) fn leave(&self, attempt: Arc<Attempt>, jobs: Vec<Job>) -> Next<Self> {
        let Some(mut attempt) = Arc::into_inner(attempt) else { return Next::Jobs(jobs) };
        let Ledger { stop, mut days, censuses, .. } = std::mem::take(&mut *lock(&attempt.ledger));
        let missed =
            |census: &Census| census.commonest().is_some_and(|set| census.whole_moments(set).is_none());
        let scan = match (stop, attempt.tiling) {
            (Some(Stop::Failed(error)), _) => Err(error),
            (Some(Stop::Narrow(tiling)), _) => return self.tile(attempt, tiling),
            (None, None) => {
                let tiling = Tiling::choose(&attempt.files, &lock(&attempt.extents), self.sampling);
                return self.tile(attempt, tiling);
            }
            (None, Some(tiling)) if attempt.winners.is_none() && censuses.values().any(missed) => {
                let winners =
                    censuses.into_iter().filter_map(|(socket, census)| Some((socket, census.commonest()?)));
                attempt.winners = Some(winners.collect());
                return self.tile(attempt, tiling);
            }
            (None, Some(_)) => Ok((0..attempt.files.sensors.len())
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
            Ok(None) => self.survey(attempt.admission),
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

impl Ledger {
    pub(super) fn enter(&mut self, tile: usize, censuses: Vec<(Socket, Census)>) {
        self.waiting.insert(tile, censuses);
        while let Some(censuses) = self.waiting.remove(&self.merged) {
            self.merged += 1;
            censuses
                .into_iter()
                .for_each(|(socket, census)| self.censuses.entry(socket).or_default().merge(census));
        }
    }
}
