//! Hands jobs to whichever threads call, and finished months to them in order.
//!
//! A thread holds nothing between two steps. The host may therefore park any thread for as long as
//! it likes, as DuckDB does while a client is slow, and the others still finish.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::job::{self, Job, Next, Turn};
use super::pass::Decoders;
use super::{MonthCounts, Rows, lock};
use crate::archive::{ArchiveError, Gate, Month, Nodes, Result};
use crate::storage::Storage;

const STEP: Duration = Duration::from_millis(5);
/// One month to count while the one before it ends. More would only cost memory.
const MONTHS_IN_FLIGHT: usize = 2;

pub enum Step {
    Working,
    Rows(Rows),
    Done,
}

/// A count of some months. Call [`step`](Self::step) from any number of threads until it is done.
pub struct Scan {
    gate: Gate,
    months: Vec<Month>,
    decoders: Decoders,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Every month's footers are checked before any is counted, so that a refusal comes at once.
    checks_started: usize,
    checks_ended: usize,
    refusals: BTreeMap<usize, ArchiveError>,
    /// The months before this one have been returned whole.
    first_active: usize,
    active: VecDeque<Active>,
    steps: u64,
    failed: bool,
}

#[derive(Default)]
struct Active {
    jobs: VecDeque<Job>,
    outcome: Option<Result<Option<Arc<MonthCounts>>>>,
    rows_returned: usize,
    progress: f64,
}

enum Work {
    Check,
    Begin,
    Run(Job),
}

impl Scan {
    pub fn new(gate: Gate, months: Vec<Month>) -> Self {
        // A single month is checked as it begins.
        let checked = if months.len() > 1 { 0 } else { months.len() };
        let state = State { checks_started: checked, checks_ended: checked, ..State::default() };
        let decoders = Decoders::new(Nodes::new(gate.node_type));
        Self { gate, months, decoders, state: Mutex::new(state), changed: Condvar::new() }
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
    pub fn step(&self, storage: &dyn Storage, max_rows: usize) -> Result<(u64, Step)> {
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

    fn work(&self, storage: &dyn Storage, month: usize, work: Work) {
        let mut turn =
            Turn { storage, decoders: &self.decoders, deadline: Instant::now() + STEP, progress: 0.0 };
        let admit = || self.gate.admit(storage, &self.months[month]);
        let next = match work {
            Work::Check => {
                let refusal = admit().next_copy().err();
                let mut state = self.change();
                state.checks_ended += 1;
                return state.refusals.extend(refusal.map(|error| (month, error)));
            }
            Work::Begin => job::begin(admit(), &turn),
            Work::Run(job) => job.run(&mut turn),
        };
        let mut state = self.change();
        // Another thread may have ended the month since this job let go of it.
        let index = month.checked_sub(state.first_active);
        let Some(active) = index.and_then(|index| state.active.get_mut(index)) else { return };
        active.progress += turn.progress;
        match next {
            // Work that has begun goes first, so that few sensors are in memory at a time.
            Next::Jobs(jobs) => jobs.into_iter().rev().for_each(|job| active.jobs.push_front(job)),
            Next::Month(outcome) => active.outcome = Some(outcome.map(|counts| counts.map(Arc::new))),
        }
    }

    /// The state, for a change that idle threads should see.
    fn change(&self) -> MutexGuard<'_, State> {
        let state = lock(&self.state);
        self.changed.notify_all();
        state
    }
}

impl State {
    fn next_rows(&mut self, checked: bool, max_rows: usize) -> Result<Option<Rows>> {
        if self.failed || !checked {
            return Ok(None);
        } else if let Some((_, refusal)) = self.refusals.pop_first() {
            return Err(refusal);
        }
        while let Some(front) = self.active.front_mut()
            && let Some(outcome) = front.outcome.take()
        {
            if let Some(month) = outcome?.filter(|month| front.rows_returned < month.counts.len()) {
                let range =
                    front.rows_returned..month.counts.len().min(front.rows_returned.saturating_add(max_rows));
                (front.rows_returned, front.outcome) = (range.end, Some(Ok(Some(month.clone()))));
                return Ok(Some(Rows { month, range }));
            }
            self.active.pop_front();
            self.first_active += 1;
        }
        Ok(None)
    }

    fn next_work(&mut self, months: usize) -> Option<(usize, Work)> {
        if self.checks_started < months {
            self.checks_started += 1;
            return Some((self.checks_started - 1, Work::Check));
        }
        let mut active = (self.first_active..).zip(&mut self.active);
        if let Some(work) =
            active.find_map(|(month, active)| Some((month, Work::Run(active.jobs.pop_front()?))))
        {
            return Some(work);
        }
        let month = self.first_active + self.active.len();
        (self.checks_ended == months && month < months && self.active.len() < MONTHS_IN_FLIGHT).then(|| {
            self.active.push_back(Active::default());
            (month, Work::Begin)
        })
    }
}
