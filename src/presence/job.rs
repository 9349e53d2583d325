//! The work on one month, as jobs that give rise to further jobs.
//!
//! Jobs that must all end before the next stage share an `Arc`, and whichever lets go of it last
//! carries on. No thread ever waits for another.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::counts::{Day, MonthCounts};
use super::neighbours::{EVERY_DAY, Neighbours, SharedDays};
use super::recount::Recount;
use super::spans::Spans;
use super::tally::Tally;
use crate::archive::{ArchiveError, Month, Nodes};
use crate::lock::lock;
use crate::scan::{
    self, Admission, Batch, Decoders, Gate, Group, MonthFiles, MonthTask, Pass, Reading, SensorFile, Sink,
    Turn, groups,
};
use crate::simd::InstructionSet;

/// A month is cut into about this many jobs, so that dozens of threads finish together.
const JOBS_PER_MONTH: u64 = 1024;
/// Below this, opening the file again is a noticeable part of a job.
const FEWEST_JOB_ROWS: u64 = 1 << 19;

type Next = scan::Next<Counting>;

/// The task of counting a month.
pub struct Counting {
    gate: Gate,
    /// The months that may hold part of another's day.
    months: Vec<Month>,
    shared_days: SharedDays,
    decoders: Decoders,
    instructions: InstructionSet,
}

pub enum Job {
    /// Of one of the sensor's shares.
    Tally(Arc<OpenSensor>, usize, Box<Pass<Tally>>),
    Recount(Box<Pass<Recounting>>),
}

/// The scan of one copy of a month.
struct Attempt {
    admission: Admission,
    files: Arc<MonthFiles>,
    neighbours: Neighbours,
    settled: Vec<Mutex<Settled>>,
    error: Mutex<Option<ArchiveError>>,
}

/// What one sensor comes to.
#[derive(Default)]
struct Settled {
    /// Sorted by node id and day.
    days: Vec<Day>,
    /// For the gate: the days with any row of the month's own, and those with a neighbour's alone.
    dates: BTreeSet<i32>,
    borrowed_dates: BTreeSet<i32>,
}

pub struct OpenSensor {
    attempt: Arc<Attempt>,
    index: usize,
    /// Consecutive row groups of one month, a job each.
    shares: Vec<Vec<Group>>,
    /// `None` once a share has proved to be in no order.
    spans: Mutex<Option<Spans>>,
}

pub struct Recounting {
    attempt: Arc<Attempt>,
    sensor: usize,
    groups: Vec<Group>,
    recount: Recount,
    /// Whether it stands in for the first pass, and so moves the progress bar.
    is_first: bool,
}

impl MonthTask for Counting {
    type Job = Job;
    type Output = MonthCounts;

    /// Starts on the best copy that the admission has left.
    fn begin(&self, admission: Admission, turn: &mut Turn) -> Next {
        let files = match admission.next_copy() {
            Ok(Some(files)) => files,
            refused => return Next::Month(refused.map(|_| None)),
        };
        let job_rows = (files.rows() / JOBS_PER_MONTH).max(FEWEST_JOB_ROWS);
        let neighbours = Neighbours::of(&files, &self.months, &self.gate, self.shared_days, turn.storage);
        let settled = files.sensors.iter().map(|_| Mutex::default()).collect();
        let attempt = Arc::new(Attempt { admission, files, neighbours, settled, error: Mutex::default() });
        let mut jobs = Vec::new();
        for (index, sensor) in attempt.files.sensors.iter().enumerate() {
            let mut shares = share_out(groups(sensor), job_rows);
            shares.extend(share_out(attempt.neighbours.lent_groups(index), job_rows));
            let spans = Mutex::new(Some(Spans::default()));
            let sensor = Arc::new(OpenSensor { attempt: attempt.clone(), index, shares, spans });
            jobs.extend(sensor.shares.iter().enumerate().map(|(share, groups)| {
                let pass = Pass::new(groups.iter().cloned(), Tally::new(self.instructions));
                Job::Tally(sensor.clone(), share, Box::new(pass))
            }));
        }
        self.leave(attempt, jobs, turn)
    }

    fn run(&self, job: Job, turn: &mut Turn) -> Next {
        match job {
            Job::Tally(sensor, share, pass) => self.tally(sensor, share, pass, turn),
            Job::Recount(pass) => self.recount(pass, turn),
        }
    }

    fn rows(month: &MonthCounts) -> usize {
        month.rows()
    }
}

impl Counting {
    /// `months` are all that may be scanned, and their neighbours.
    pub fn new(
        gate: &Gate,
        months: Vec<Month>,
        shared_days: SharedDays,
        instructions: InstructionSet,
    ) -> Self {
        let decoders = Decoders::new(Nodes::new(gate.node_type), Reading::Presence, instructions);
        Self { gate: gate.clone(), months, shared_days, decoders, instructions }
    }

    /// Whether the pass went on: it does not once any job of the attempt has failed.
    fn advance(&self, attempt: &Attempt, pass: &mut Pass<impl Sink>, turn: &mut Turn) -> bool {
        if lock(&attempt.error).is_some() {
            return false;
        }
        let rows = pass.advance(turn.storage, &self.decoders, turn.deadline);
        let progress = rows.map(|rows| turn.progress = rows as f64 / attempt.files.rows().max(1) as f64);
        progress.map_err(|error| _ = lock(&attempt.error).get_or_insert(error)).is_ok()
    }

    fn tally(
        &self,
        sensor: Arc<OpenSensor>,
        share: usize,
        mut pass: Box<Pass<Tally>>,
        turn: &mut Turn,
    ) -> Next {
        let is_of_use = lock(&sensor.spans).is_some();
        if is_of_use && self.advance(&sensor.attempt, &mut pass, turn) {
            if pass.sink.is_disordered() {
                *lock(&sensor.spans) = None;
            } else if !pass.is_done() {
                return Next::Jobs(vec![Job::Tally(sensor, share, pass)]);
            } else if let Some(spans) = &mut *lock(&sensor.spans) {
                spans.add(
                    pass.sink,
                    share as u32,
                    sensor.attempt.borrowed_from(&sensor.shares[share][0].0).unwrap_or(&EVERY_DAY),
                );
            }
        }
        Arc::into_inner(sensor).map_or(Next::Jobs(Vec::new()), |sensor| self.settle(sensor, turn))
    }

    /// Turns all of a sensor's spans into its days, and orders a recount of those that they leave open.
    fn settle(&self, OpenSensor { attempt, index, shares, spans }: OpenSensor, turn: &mut Turn) -> Next {
        let own_shares =
            shares.iter().take_while(|share| attempt.borrowed_from(&share[0].0).is_none()).count();
        let (groups, only) = match into_inner(spans).map(|spans| spans.settle(own_shares)) {
            None => (shares.concat(), None),
            Some((days, tangles)) => {
                attempt.enter(index, days);
                let dates = BTreeSet::from_iter(tangles.days.values().flatten().copied());
                let groups = tangles.shares.iter().flat_map(|&share| &shares[share as usize]).filter(
                    |(file, group)| {
                        dates.iter().any(|&day| file.may_touch(*group, &(day..day.saturating_add(1))))
                    },
                );
                (groups.cloned().collect(), Some(tangles.days))
            }
        };
        if groups.is_empty() {
            return self.leave(attempt, Vec::new(), turn);
        }
        let is_first = only.is_none();
        Recounting { attempt, sensor: index, groups, recount: Recount::new(only), is_first }.start()
    }

    fn recount(&self, mut pass: Box<Pass<Recounting>>, turn: &mut Turn) -> Next {
        let attempt = pass.sink.attempt.clone();
        let is_sound = self.advance(&attempt, &mut pass, turn);
        drop(attempt);
        if !pass.sink.is_first {
            turn.progress = 0.0;
        }
        if is_sound && !pass.is_done() {
            return Next::Jobs(vec![Job::Recount(pass)]);
        }
        let Recounting { attempt, sensor, groups, recount, .. } = pass.sink;
        let (days, rest) = recount.finish();
        attempt.enter(sensor, days);
        match rest.filter(|_| is_sound) {
            Some(recount) => Recounting { attempt, sensor, groups, recount, is_first: false }.start(),
            None => self.leave(attempt, Vec::new(), turn),
        }
    }

    /// Lets go of the attempt. If no job holds it any more, not even one of `jobs`, it is judged.
    fn leave(&self, attempt: Arc<Attempt>, jobs: Vec<Job>, turn: &mut Turn) -> Next {
        let Some(Attempt { mut admission, files, settled, error, .. }) = Arc::into_inner(attempt) else {
            return Next::Jobs(jobs);
        };
        // A neighbour's rows fill no hole of the month's, and must leave none on a day that they alone give.
        let settled: Vec<_> = settled.into_iter().map(into_inner).collect();
        let own_dates: BTreeSet<_> = settled.iter().flat_map(|sensor| &sensor.dates).copied().collect();
        let sensors = settled
            .into_iter()
            .map(|sensor| (sensor.days, &sensor.dates | &(&sensor.borrowed_dates - &own_dates)));
        let (days, dates) = sensors.unzip();
        match admission.judge(into_inner(error).map_or(Ok(dates), Err)) {
            Ok(Some(complete)) => {
                Next::Month(Ok(Some(MonthCounts::new(&files, days, complete, self.decoders.nodes.to_vec()))))
            }
            Ok(None) => self.begin(admission, turn),
            Err(error) => Next::Month(Err(error)),
        }
    }
}

impl Attempt {
    /// The days on which a neighbour's rows count, or `None` for a file of the month's own.
    fn borrowed_from(&self, file: &SensorFile) -> Option<&Range<i32>> {
        (file.entry.month != self.files.label()).then_some(&self.neighbours.borrowed)
    }

    fn enter(&self, sensor: usize, days: Vec<Day>) {
        let mut settled = lock(&self.settled[sensor]);
        for day in &days {
            if day.is_own { &mut settled.dates } else { &mut settled.borrowed_dates }.insert(day.day);
        }
        settled.days.reserve_exact(days.len());
        settled
            .days
            .extend(days.into_iter().filter(|day| day.samples > 0 && !self.neighbours.cedes(day.day)));
        settled.days.sort_unstable_by_key(|day| (day.node, day.day));
    }
}

impl Recounting {
    fn start(self) -> Next {
        let days = self.recount.days();
        let groups: Vec<_> =
            self.groups.iter().filter(|(file, group)| file.may_touch(*group, &days)).cloned().collect();
        Next::Jobs(vec![Job::Recount(Box::new(Pass::new(groups, self)))])
    }
}

/// Consecutive row groups, `rows` or more at a time.
fn share_out(groups: impl Iterator<Item = Group>, rows: u64) -> Vec<Vec<Group>> {
    let (mut shares, mut share, mut filled) = (Vec::new(), Vec::new(), 0_u64);
    for (file, group) in groups {
        filled = filled.saturating_add(file.row_groups[group].rows);
        share.push((file, group));
        if filled >= rows {
            shares.push(std::mem::take(&mut share));
            filled = 0;
        }
    }
    shares.extend((!share.is_empty()).then_some(share));
    shares
}

fn into_inner<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}

impl Sink for Tally {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        self.add(batch, file.unit);
    }

    fn take_extremes(&mut self) -> Option<(i64, i64)> {
        self.extremes.take()
    }
}

impl Sink for Recounting {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        self.recount.add(batch, file.unit, self.attempt.borrowed_from(file));
    }

    fn take_extremes(&mut self) -> Option<(i64, i64)> {
        self.recount.extremes.take()
    }
}
