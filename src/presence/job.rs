//! The work on one month, as jobs that give rise to further jobs.
//!
//! Jobs that must all end before the next stage share an `Arc`, and whichever lets go of it last
//! carries on. No thread ever waits for another.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::pass::{Decoders, Group, Pass, Sink, groups};
use super::recount::Recount;
use super::tally::{Span, Tally, join_days};
use super::{Count, MonthCounts, lock};
use crate::archive::{Admission, ArchiveError, Batch, MonthFiles, Result, Sensor, SensorFile};
use crate::storage::Storage;

/// A month is cut into about this many jobs, so that dozens of threads finish together.
const JOBS_PER_MONTH: u64 = 1024;
/// Below this, opening the file again is a noticeable part of a job.
const FEWEST_JOB_ROWS: u64 = 1 << 19;

/// What running a job leads to.
pub enum Next {
    Jobs(Vec<Job>),
    /// The month's last job has ended. `None` if the month is skipped.
    Month(Result<Option<MonthCounts>>),
}

pub enum Job {
    Tally(Arc<SensorSpans>, Box<Pass<Tally>>),
    Recount(Arc<Attempt>, usize, Box<Pass<Recount>>),
}

/// The scan of one copy of a month.
pub struct Attempt {
    admission: Admission,
    files: Arc<MonthFiles>,
    /// For each sensor, sorted by node id and day.
    days: Vec<Mutex<Vec<Day>>>,
    error: Mutex<Option<ArchiveError>>,
}

pub struct SensorSpans {
    attempt: Arc<Attempt>,
    sensor: usize,
    spans: Mutex<Vec<Span>>,
}

struct Day {
    node: u32,
    day: i32,
    samples: u64,
}

/// What a job needs for one step.
pub struct Turn<'a> {
    pub storage: &'a dyn Storage,
    pub decoders: &'a Decoders,
    pub deadline: Instant,
    /// The share of its month that the step has read.
    pub progress: f64,
}

/// Starts on the best copy that the admission has left.
pub fn begin(admission: Admission, turn: &Turn) -> Next {
    let files = match admission.next_copy() {
        Ok(Some(files)) => files,
        refused => return Next::Month(refused.map(|_| None)),
    };
    let job_rows = (files.rows() / JOBS_PER_MONTH).max(FEWEST_JOB_ROWS);
    let days = files.sensors.iter().map(|_| Mutex::default()).collect();
    let attempt = Arc::new(Attempt { admission, files, days, error: Mutex::default() });
    let mut jobs = Vec::new();
    for (index, sensor) in attempt.files.sensors.iter().enumerate() {
        let spans =
            Arc::new(SensorSpans { attempt: attempt.clone(), sensor: index, spans: Mutex::default() });
        let shares = share_out(sensor, job_rows).into_iter();
        jobs.extend(
            shares.map(|groups| Job::Tally(spans.clone(), Box::new(Pass::new(groups, Tally::default())))),
        );
    }
    leave(attempt, jobs, turn)
}

/// Consecutive row groups, `rows` or more at a time.
fn share_out(sensor: &Sensor, rows: u64) -> Vec<Vec<Group>> {
    let (mut shares, mut share, mut filled) = (Vec::new(), Vec::new(), 0_u64);
    for (file, group) in groups(sensor) {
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

impl Job {
    /// Works until the deadline. A job that is not done comes back as its own successor.
    pub fn run(self, turn: &mut Turn) -> Next {
        match self {
            Self::Tally(sensor, mut pass) => {
                let rows = sensor.attempt.advance(&mut pass, turn);
                turn.progress = rows.unwrap_or(0) as f64 / sensor.attempt.files.rows() as f64;
                match rows {
                    Some(_) if !pass.is_done() => return Next::Jobs(vec![Self::Tally(sensor, pass)]),
                    Some(_) => lock(&sensor.spans).extend(pass.sink.into_spans()),
                    None => {}
                }
                Arc::into_inner(sensor).map_or(Next::Jobs(Vec::new()), |sensor| sensor.settle(turn))
            }
            Self::Recount(attempt, sensor, mut pass) => {
                if attempt.advance(&mut pass, turn).is_some() && !pass.is_done() {
                    return Next::Jobs(vec![Self::Recount(attempt, sensor, pass)]);
                }
                let mut days = lock(&attempt.days[sensor]);
                for (key, samples) in pass.sink.into_counts() {
                    if let Ok(index) = days.binary_search_by_key(&key, |day| (day.node, day.day)) {
                        days[index].samples = samples;
                    }
                }
                drop(days);
                leave(attempt, Vec::new(), turn)
            }
        }
    }
}

impl SensorSpans {
    /// Turns all of a sensor's spans into its days, and orders a recount of the tangled ones.
    fn settle(self, turn: &Turn) -> Next {
        let Self { attempt, sensor, spans } = self;
        let spans = into_inner(spans);
        let step = Recount::guess_step(&spans);
        let days = join_days(spans);
        *lock(&attempt.days[sensor]) =
            days.iter().map(|span| Day { node: span.node, day: span.day, samples: span.rows }).collect();
        let recounts = Recount::plan(&days, step).into_iter().map(|recount| {
            let (first, last) = recount.dates().into_inner();
            let relevant = groups(&attempt.files.sensors[sensor]).filter(|(file, group)| {
                let bounds = file.row_groups[*group].bounds;
                bounds.is_none_or(|(min, max)| file.unit.day(min) <= last && first <= file.unit.day(max))
            });
            Job::Recount(attempt.clone(), sensor, Box::new(Pass::new(relevant, recount)))
        });
        let jobs = recounts.collect();
        leave(attempt, jobs, turn)
    }
}

/// Lets go of the attempt. If no job holds it any more, not even one of `jobs`, it is judged.
fn leave(attempt: Arc<Attempt>, jobs: Vec<Job>, turn: &Turn) -> Next {
    Arc::into_inner(attempt).map_or(Next::Jobs(jobs), |attempt| attempt.judge(turn))
}

impl Attempt {
    /// The rows read, or `None` once any job of the attempt has failed.
    fn advance(&self, pass: &mut Pass<impl Sink>, turn: &Turn) -> Option<u64> {
        if lock(&self.error).is_some() {
            return None;
        }
        let rows = pass.advance(turn.storage, turn.decoders, turn.deadline);
        rows.map_err(|error| _ = lock(&self.error).get_or_insert(error)).ok()
    }

    fn judge(mut self, turn: &Turn) -> Next {
        let days: Vec<Vec<Day>> = self.days.into_iter().map(into_inner).collect();
        let dates = |days: &Vec<Day>| {
            let mut dates = std::collections::BTreeSet::new();
            dates.extend(days.iter().map(|day| day.day));
            dates
        };
        let scan = into_inner(self.error).map_or_else(|| Ok(days.iter().map(dates).collect()), Err);
        match self.admission.judge(scan) {
            Ok(Some(complete)) => Next::Month(Ok(Some(sort(&self.files, days, complete, turn.decoders)))),
            Ok(None) => begin(self.admission, turn),
            Err(error) => Next::Month(Err(error)),
        }
    }
}

/// Deals the sensors' days out to their nodes, which leaves each node's in order.
fn sort(files: &MonthFiles, days: Vec<Vec<Day>>, complete: bool, decoders: &Decoders) -> MonthCounts {
    let nodes = decoders.nodes.to_vec();
    let mut by_node = vec![Vec::new(); nodes.len()];
    for (&Sensor { socket, core, .. }, days) in files.sensors.iter().zip(days) {
        for Day { node, day, samples } in days {
            by_node[node as usize].push(Count { node, socket, core, day, samples });
        }
    }
    by_node.sort_by_key(|counts: &Vec<Count>| counts.first().map(|count| &nodes[count.node as usize]));
    MonthCounts { label: files.label().into(), complete, counts: by_node.concat(), nodes }
}

fn into_inner<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}

impl Sink for Tally {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        self.add(batch, file.unit);
    }

    fn end_row_group(&mut self, file: &SensorFile, row_group: usize) -> Result<()> {
        self.close_all(file.unit).map_or(Ok(()), |(first, last)| file.check_times(row_group, first, last))
    }
}

impl Sink for Recount {
    fn batch(&mut self, file: &SensorFile, batch: &Batch) {
        self.add(batch, file.unit);
    }
}
