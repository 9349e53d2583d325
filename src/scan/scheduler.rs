//! Hands jobs to whichever threads call, and finished months to them in order.
//!
//! A thread holds nothing between two steps. The host may therefore park any thread for as long as
//! it likes, as DuckDB does while a client is slow, and the others still finish.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::footers::Footers;
use super::{Admission, Gate, SensorFile};
use crate::archive::{ArchiveError, FileEntry, Month, Result};
use crate::lock::lock;
use crate::storage::Storage;

const STEP: Duration = Duration::from_millis(5);
/// One month to work on while the one before it ends. More would only cost memory.
const MONTHS_IN_FLIGHT: usize = 2;

/// What a [`Scan`] does with each month, as jobs that give rise to further jobs.
pub trait MonthTask: Send + Sync + Sized {
    type Job: Send;
    type Output: Send + Sync;

    fn begin(&self, admission: Admission, turn: &mut Turn) -> Next<Self>;

    /// Works until the turn's deadline. A job that is not done comes back as its own successor.
    fn run(&self, job: Self::Job, turn: &mut Turn) -> Next<Self>;

    fn rows(output: &Self::Output) -> usize;
}

/// What a job needs for one step.
pub struct Turn<'a> {
    pub storage: &'a dyn Storage,
    pub deadline: Instant,
    /// The share of its month that the step has done, for the job to set.
    pub progress: f64,
}

/// What running a job leads to.
pub enum Next<T: MonthTask> {
    /// These run before the month's older jobs, the first of them first.
    Jobs(Vec<T::Job>),
    /// The month's last job has ended. `None` if the month is skipped.
    Month(Result<Option<T::Output>>),
}

pub enum Step<O> {
    Working,
    Rows(Rows<O>),
    Done,
}

/// Some consecutive rows of a month's output.
#[derive(Debug)]
pub struct Rows<O> {
    pub month: Arc<O>,
    pub range: Range<usize>,
}

/// A task on some months. Call [`step`](Self::step) from any number of threads until it is done.
pub struct Scan<T: MonthTask> {
    gate: Gate,
    months: Vec<Month>,
    task: T,
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T: MonthTask> {
    /// Every month's footers are checked before any is scanned, so that a refusal comes at once.
    checks_started: usize,
    checks_ended: usize,
    refusals: BTreeMap<usize, ArchiveError>,
    /// The months before this one have been returned whole.
    first_active: usize,
    active: VecDeque<Active<T>>,
    steps: u64,
    failed: bool,
}

struct Active<T: MonthTask> {
    /// Only until the month begins.
    footers: Option<Footers>,
    jobs: VecDeque<T::Job>,
    outcome: Option<Result<Option<Arc<T::Output>>>>,
    rows_returned: usize,
    progress: f64,
}

enum Work<J> {
    Check,
    Open,
    ReadFooter(FileEntry, usize),
    Begin(Footers),
    Run(J),
}

impl<T: MonthTask> Scan<T> {
    pub fn new(gate: Gate, months: Vec<Month>, task: T) -> Self {
        // A single month is checked as it begins.
        let checked = if months.len() > 1 { 0 } else { months.len() };
        let state = State {
            checks_started: checked,
            checks_ended: checked,
            refusals: BTreeMap::new(),
            first_active: 0,
            active: VecDeque::new(),
            steps: 0,
            failed: false,
        };
        Self { gate, months, task, state: Mutex::new(state), changed: Condvar::new() }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let state = lock(&self.state);
        let active: f64 = state.active.iter().map(|month| month.progress.min(1.0)).sum();
        (state.first_active as f64 + active) / self.months.len().max(1) as f64
    }

    /// Works for a few milliseconds, or returns up to `max_rows` rows.
    ///
    /// Each step gets a number of its own, and rows are in order when sorted by it.
    pub fn step(&self, storage: &dyn Storage, max_rows: usize) -> Result<(u64, Step<T::Output>)> {
        let mut state = lock(&self.state);
        state.steps += 1;
        let number = state.steps;
        let checked = state.checks_ended == self.months.len();
        match state.next_rows(checked, max_rows) {
            Ok(Some(rows)) => return Ok((number, Step::Rows(rows))),
            Ok(None) => {}
            Err(error) => {
                state.failed = true;
                return Err(error);
            }
        }
        if state.failed || state.first_active == self.months.len() {
            self.changed.notify_all();
            return Ok((number, Step::Done));
        }
        match state.next_work(self.months.len()) {
            Some((month, work)) => {
                drop(state);
                self.work(storage, month, work);
            }
            None => drop(self.changed.wait_timeout(state, STEP)),
        }
        Ok((number, Step::Working))
    }

    fn work(&self, storage: &dyn Storage, month: usize, work: Work<T::Job>) {
        let mut turn = Turn { storage, deadline: Instant::now() + STEP, progress: 0.0 };
        let next = match work {
            Work::Check => {
                let refusal = self.gate.admit(storage, &self.months[month]).next_copy().err();
                let mut state = self.change();
                state.checks_ended += 1;
                return state.refusals.extend(refusal.map(|error| (month, error)));
            }
            Work::Open => {
                let footers = Footers::of(self.gate.core_files(&self.months[month]));
                return self.update(month, |active| active.footers = Some(footers));
            }
            Work::ReadFooter(file, place) => {
                let footer = SensorFile::read(storage, &file);
                return self.update(month, |active| {
                    active.footers.as_mut().expect("a month waits for its footers").enter(place, footer)
                });
            }
            Work::Begin(footers) => {
                let copies = self.gate.rank(&self.months[month], footers.in_order());
                self.task.begin(Admission::new(self.gate.on_incomplete, copies), &mut turn)
            }
            Work::Run(job) => self.task.run(job, &mut turn),
        };
        self.update(month, |active| {
            active.progress += turn.progress;
            match next {
                // Work that has begun goes first, so that few sensors are in memory at a time.
                Next::Jobs(jobs) => jobs.into_iter().rev().for_each(|job| active.jobs.push_front(job)),
                Next::Month(outcome) => active.outcome = Some(outcome.map(|output| output.map(Arc::new))),
            }
        });
    }

    fn update(&self, month: usize, change: impl FnOnce(&mut Active<T>)) {
        let mut state = self.change();
        // Another thread may have ended the month since this job let go of it.
        let index = month.checked_sub(state.first_active);
        if let Some(active) = index.and_then(|index| state.active.get_mut(index)) {
            change(active);
        }
    }

    /// The state, for a change that idle threads should see.
    fn change(&self) -> MutexGuard<'_, State<T>> {
        let state = lock(&self.state);
        self.changed.notify_all();
        state
    }
}

impl<T: MonthTask> State<T> {
    fn next_rows(&mut self, checked: bool, max_rows: usize) -> Result<Option<Rows<T::Output>>> {
        if self.failed || !checked {
            return Ok(None);
        } else if let Some((_, refusal)) = self.refusals.pop_first() {
            return Err(refusal);
        }
        while let Some(front) = self.active.front_mut()
            && let Some(outcome) = front.outcome.take()
        {
            if let Some(month) = outcome?.filter(|month| front.rows_returned < T::rows(month)) {
                let range =
                    front.rows_returned..T::rows(&month).min(front.rows_returned.saturating_add(max_rows));
                (front.rows_returned, front.outcome) = (range.end, Some(Ok(Some(month.clone()))));
                return Ok(Some(Rows { month, range }));
            }
            self.active.pop_front();
            self.first_active += 1;
        }
        Ok(None)
    }

    fn next_work(&mut self, months: usize) -> Option<(usize, Work<T::Job>)> {
        if self.checks_started < months {
            self.checks_started += 1;
            return Some((self.checks_started - 1, Work::Check));
        }
        let mut active = (self.first_active..).zip(&mut self.active);
        if let Some(work) = active.find_map(|(month, active)| Some((month, active.next_work()?))) {
            return Some(work);
        }
        let month = self.first_active + self.active.len();
        (self.checks_ended == months && month < months && self.active.len() < MONTHS_IN_FLIGHT).then(|| {
            self.active.push_back(Active {
                footers: None,
                jobs: VecDeque::new(),
                outcome: None,
                rows_returned: 0,
                progress: 0.0,
            });
            (month, Work::Open)
        })
    }
}

impl<T: MonthTask> Active<T> {
    fn next_work(&mut self) -> Option<Work<T::Job>> {
        if let Some((file, place)) = self.footers.as_mut().and_then(Footers::claim) {
            Some(Work::ReadFooter(file, place))
        } else if let Some(footers) = self.footers.take_if(|footers| footers.is_complete()) {
            Some(Work::Begin(footers))
        } else {
            self.jobs.pop_front().map(Work::Run)
        }
    }
}
