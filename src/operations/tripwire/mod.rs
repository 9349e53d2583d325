//! Finds a core that computes wrong answers in silence, by repeating known-answer kernels on it.

pub mod affinity;
mod kernels;
mod reference;
#[cfg(test)]
mod tests;
pub mod topology;

use std::array;
use std::hint::black_box;
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use self::kernels::{BATCH, Words};
pub use self::kernels::{KERNELS, Kernel};
use self::topology::Place;

/// Mismatches that a tally keeps whole. A broken core could make millions a second.
const MAX_KEPT: usize = 100;

#[derive(Clone, Debug)]
pub struct Mismatch {
    time: SystemTime,
    expected: u64,
    actual: u64,
    injected: bool,
}

/// What one kernel did on one CPU.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub checks: u64,
    pub mismatches: u64,
    pub injected: u64,
    pub elapsed: Duration,
    pub kept: Vec<Mismatch>,
}

impl Tally {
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

/// Repeats one batch of operands, drawn from `seed`, for `duration` and at least once.
///
/// With chance `inject`, a repeat has one bit flipped in an operand or a result. Rounding can hide
/// the first kind, as it would a real fault.
pub fn exercise(kernel: &Kernel, duration: Duration, inject: f64, seed: u64) -> Tally {
    let (started, mut tally) = (Instant::now(), Tally::default());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let operands: [Words; 2] = kernel.shapes.map(|shape| array::from_fn(|_| shape(random.next_u64())));
    let expected: Words = array::from_fn(|index| (kernel.reference)(operands[0][index], operands[1][index]));
    let mut actual = [0; BATCH];
    while tally.checks == 0 || tally.elapsed < duration {
        let mut faulty = None;
        if random.random::<f64>() < inject {
            let (index, mut words) = (random.random_range(0..BATCH), operands);
            let (site, bit) = (random.random_range(0..=kernel.arity), 1 << random.random_range(0..64));
            if site < kernel.arity {
                words[site][index] ^= bit;
            }
            (kernel.hardware)(&words[0], &words[1], &mut actual);
            if site == kernel.arity {
                actual[index] ^= bit;
            }
            faulty = Some(index);
            tally.injected += 1;
        } else {
            (kernel.hardware)(black_box(&operands[0]), &operands[1], &mut actual);
        }
        if actual != expected {
            for index in (0..BATCH).filter(|&index| actual[index] != expected[index]) {
                let (expected, actual, injected) = (expected[index], actual[index], faulty == Some(index));
                tally.mismatches += 1;
                tally.keep(Mismatch { time: SystemTime::now(), expected, actual, injected });
            }
        }
        tally.checks += BATCH as u64;
        tally.elapsed = started.elapsed();
    }
    tally
}

#[derive(Serialize)]
struct Event<'a> {
    timestamp: String,
    event_type: &'a str,
    node_id: &'a str,
    socket_id: usize,
    core_id: usize,
    operation: &'a str,
    expected_result: String,
    actual_result: String,
    cpu: usize,
    injected: bool,
    format_version: u32,
}

impl Mismatch {
    /// One line of JSON, as the core-health scripts read it.
    pub fn event(&self, node: &str, place: Place, kernel: &Kernel) -> serde_json::Result<String> {
        serde_json::to_string(&Event {
            timestamp: DateTime::<Utc>::from(self.time).to_rfc3339_opts(SecondsFormat::Micros, true),
            event_type: "sdc_detection",
            node_id: node,
            socket_id: place.socket,
            core_id: place.core,
            operation: kernel.name,
            expected_result: format!("{:#018x}", self.expected),
            actual_result: format!("{:#018x}", self.actual),
            cpu: place.cpu,
            injected: self.injected,
            format_version: 1,
        })
    }
}
