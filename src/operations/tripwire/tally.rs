//! Counts the checks of one kernel on one CPU, and decides when a fault is injected.

use std::time::{Duration, Instant, SystemTime};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Results in a batch. Operands and results together stay in the first-level cache.
pub const BATCH: usize = 128;
/// Mismatches that a tally keeps whole. A broken core could make millions a second.
pub const MAX_KEPT: usize = 100;

pub type Words = [u64; BATCH];

#[derive(Clone, Debug)]
pub struct Mismatch {
    pub time: SystemTime,
    pub expected: u64,
    pub actual: u64,
    pub injected: bool,
}

/// A fault to inject into one word of a batch.
#[derive(Clone, Copy)]
pub struct Fault {
    pub index: usize,
    /// The bit to flip.
    pub mask: u64,
    /// A random number, with which a kernel picks among the places where it can go wrong.
    pub site: usize,
}

/// How long a kernel runs, and the chance that a batch gets a fault.
#[derive(Clone, Copy)]
pub struct Plan {
    pub duration: Duration,
    pub inject: f64,
    pub seed: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub checks: u64,
    pub mismatches: u64,
    pub injected: u64,
    pub elapsed: Duration,
    pub kept: Vec<Mismatch>,
}

impl Tally {
    /// Calls `batch` until the time is up, and at least once.
    pub fn of(plan: Plan, mut batch: impl FnMut(&mut Self, Option<Fault>)) -> Self {
        let (started, mut tally) = (Instant::now(), Self::default());
        // Another stream than the one that gives the operands.
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!plan.seed);
        loop {
            let fault = (random.random::<f64>() < plan.inject).then(|| Fault {
                index: random.random_range(0..BATCH),
                mask: 1 << random.random_range(0..64),
                site: random.random_range(0..usize::MAX),
            });
            batch(&mut tally, fault);
            tally.elapsed = started.elapsed();
            if tally.elapsed >= plan.duration {
                return tally;
            }
        }
    }

    pub fn compare(&mut self, expected: &Words, actual: &Words, fault: Option<Fault>) {
        self.checks += BATCH as u64;
        self.injected += u64::from(fault.is_some());
        if actual == expected {
            return;
        }
        for index in (0..BATCH).filter(|&index| actual[index] != expected[index]) {
            let injected = fault.is_some_and(|fault| fault.index == index);
            let (expected, actual) = (expected[index], actual[index]);
            self.mismatches += 1;
            self.keep(Mismatch { time: SystemTime::now(), expected, actual, injected });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.checks += other.checks;
        self.mismatches += other.mismatches;
        self.injected += other.injected;
        self.elapsed += other.elapsed;
        other.kept.into_iter().for_each(|mismatch| self.keep(mismatch));
    }

    /// A real mismatch displaces an injected one.
    fn keep(&mut self, mismatch: Mismatch) {
        if self.kept.len() < MAX_KEPT {
            self.kept.push(mismatch);
        } else if !mismatch.injected
            && let Some(slot) = self.kept.iter_mut().find(|kept| kept.injected)
        {
            *slot = mismatch;
        }
    }
}
