//! The work on one month, as jobs that give rise to further jobs.
//!
//! Jobs that must all end before the next stage share an `Arc`, and whichever lets go of it last
//! carries on. No thread ever waits for another.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::counts::{Day, MonthCounts};
use super::recount::Recount;
use super::tally::{Span, Tally, join_days};
use crate::archive::{
    self, Admission, ArchiveError, Batch, Decoders, Group, MonthFiles, MonthTask, NodeType, Nodes, Pass,
    Reading, Result, Sensor, SensorFile, Sink, Turn, groups, lock,
};
use crate::simd::InstructionSet;

/// A month is cut into about this many jobs, so that dozens of threads finish together.
const JOBS_PER_MONTH: u64 = 1024;
/// Below this, opening the file again is a noticeable part of a job.
const FEWEST_JOB_ROWS: u64 = 1 << 19;

type Next = archive::Next<Counting>;

/// The task of counting a month.
pub struct Counting {
    decoders: Decoders,
    instructions: InstructionSet,
}

pub enum Job {
    Tally(Arc<SensorSpans>, Box<Pass<Tally>>),
    Recount(Arc<Attempt>, usize, Box<Pass<Recount>>),
}

/// The scan of one copy of a month.
pub struct Attempt {
    admission: Admission,
    files: Arc<MonthFiles>,
    settled: Vec<Mutex<Settled>>,
    error: Mutex<Option<ArchiveError>>,
}

/// What one sensor's spans come to.
#[derive(Default)]
struct Settled {
    /// Sorted by node id and day.
    days: Vec<Day>,
    dates: BTreeSet<i32>,
}

pub struct SensorSpans {
    attempt: Arc<Attempt>,
    sensor: usize,
    spans: Mutex<Vec<Span>>,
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
        let settled = files.sensors.iter().map(|_| Mutex::default()).collect();
        let attempt = Arc::new(Attempt { admission, files, settled, error: Mutex::default() });
        let mut jobs = Vec::new();
        for (index, sensor) in attempt.files.sensors.iter().enumerate() {
            let spans =
                Arc::new(SensorSpans { attempt: attempt.clone(), sensor: index, spans: Mutex::default() });
            for groups in share_out(sensor, job_rows) {
                jobs.push(Job::Tally(
                    spans.clone(),
                    Box::new(Pass::new(groups, Tally::new(self.instructions))),
                ));
            }
        }
        self.leave(attempt, jobs, turn)
    }

    fn run(&self, job: Job, turn: &mut Turn) -> Next {
        match job {
            Job::Tally(sensor, mut pass) => {
                let rows = self.advance(&sensor.attempt, &mut pass, turn);
                turn.progress = rows.unwrap_or(0) as f64 / sensor.attempt.files.rows() as f64;
                match rows {
                    Some(_) if !pass.is_done() => return Next::Jobs(vec![Job::Tally(sensor, pass)]),
                    Some(_) => lock(&sensor.spans).extend(pass.sink.into_spans()),
                    None => {}
                }
                Arc::into_inner(sensor).map_or(Next::Jobs(Vec::new()), |sensor| self.settle(sensor, turn))
            }
            Job::Recount(attempt, sensor, mut pass) => {
                if self.advance(&attempt, &mut pass, turn).is_some() && !pass.is_done() {
                    return Next::Jobs(vec![Job::Recount(attempt, sensor, pass)]);
                }
                let mut settled = lock(&attempt.settled[sensor]);
                for (key, samples) in pass.sink.into_counts() {
                    if let Ok(index) = settled.days.binary_search_by_key(&key, |day| (day.node, day.day)) {
                        settled.days[index].samples = samples;
                    }
                }
                drop(settled);
                self.leave(attempt, Vec::new(), turn)
            }
        }
    }

    fn rows(month: &MonthCounts) -> usize {
        month.rows()
    }
}

impl Counting {
    pub fn new(node_type: NodeType, instructions: InstructionSet) -> Self {
        Self { decoders: Decoders::new(Nodes::new(node_type), Reading::Presence, instructions), instructions }
    }

    /// The rows read, or `None` once any job of the attempt has failed.
    fn advance(&self, attempt: &Attempt, pass: &mut Pass<impl Sink>, turn: &Turn) -> Option<u64> {
        if lock(&attempt.error).is_some() {
            return None;
        }
        let rows = pass.advance(turn.storage, &self.decoders, turn.deadline);
        rows.map_err(|error| _ = lock(&attempt.error).get_or_insert(error)).ok()
    }

    /// Turns all of a sensor's spans into its days, and orders a recount of the tangled ones.
    fn settle(&self, SensorSpans { attempt, sensor, spans }: SensorSpans, turn: &mut Turn) -> Next {
        let mut spans = into_inner(spans);
        let days = join_days(&mut spans);
        let mut settled = Settled::default();
        settled.days.extend(days.iter().map(|span| Day {
            node: span.node,
            day: span.day,
            samples: span.rows,
        }));
        // One by one, where collecting would first sort the many repeats.
        settled.dates.extend(days.iter().map(|span| span.day));
        *lock(&attempt.settled[sensor]) = settled;
        let recounts = Recount::plan(&days, &spans).into_iter().map(|recount| {
            let (first, last) = recount.dates().into_inner();
            let relevant = groups(&attempt.files.sensors[sensor]).filter(|(file, group)| {
                let bounds = file.row_groups[*group].bounds;
                bounds.is_none_or(|(min, max)| file.unit.day(min) <= last && first <= file.unit.day(max))
            });
            Job::Recount(attempt.clone(), sensor, Box::new(Pass::new(relevant, recount)))
        });
        let jobs = recounts.collect();
        self.leave(attempt, jobs, turn)
    }

    /// Lets go of the attempt. If no job holds it any more, not even one of `jobs`, it is judged.
    fn leave(&self, attempt: Arc<Attempt>, jobs: Vec<Job>, turn: &mut Turn) -> Next {
        let Some(Attempt { mut admission, files, settled, error }) = Arc::into_inner(attempt) else {
            return Next::Jobs(jobs);
        };
        let (days, dates) = settled.into_iter().map(into_inner).map(|own| (own.days, own.dates)).unzip();
        match admission.judge(into_inner(error).map_or(Ok(dates), Err)) {
            Ok(Some(complete)) => {
                Next::Month(Ok(Some(MonthCounts::new(&files, days, complete, self.decoders.nodes.to_vec()))))
            }
            Ok(None) => self.begin(admission, turn),
            Err(error) => Next::Month(Err(error)),
        }
    }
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
