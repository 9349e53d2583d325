//! Finds silent data corruption, by repeating kernels with known answers on each CPU.

pub mod affinity;
mod arithmetic;
mod memory;
mod reference;
mod tally;
#[cfg(test)]
mod tests;
pub mod topology;

use std::sync::Mutex;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;

use self::memory::{Queue, Relay};
pub use self::tally::{Mismatch, Plan, Tally};
use self::topology::Place;
use crate::lock::lock;

pub const KERNEL_COUNT: usize = arithmetic::KERNELS.len() + 2;

/// In the order of a turn's tallies.
pub fn kernel_names() -> Vec<&'static str> {
    arithmetic::KERNELS.iter().map(|kernel| kernel.name).chain(["memory", "cache_coherency"]).collect()
}

/// What the kernels keep from one turn to the next.
pub struct Kernels {
    queues: Vec<Mutex<Queue>>,
    relay: Relay,
}

impl Kernels {
    /// The CPUs, counted from 0, share `memory_bytes` equally.
    pub fn new(cpus: usize, memory_bytes: usize) -> Self {
        let queues = (0..cpus).map(|cpu| Mutex::new(Queue::new(memory_bytes / cpus, cpu))).collect();
        Self { queues, relay: Relay::default() }
    }

    /// Runs each kernel as `plan` says. The caller has pinned this thread to `cpu`.
    pub fn turn(&self, cpu: usize, plan: Plan) -> Vec<Tally> {
        let mut tallies: Vec<_> = arithmetic::KERNELS.iter().map(|kernel| kernel.exercise(plan)).collect();
        tallies.push(lock(&self.queues[cpu]).exercise(plan));
        tallies.push(self.relay.exercise(cpu, plan));
        tallies
    }
}

#[derive(Serialize)]
struct Event<'a> {
    timestamp: String,
    event_type: &'a str,
    node_id: &'a str,
    operation: &'a str,
    expected_result: String,
    actual_result: String,
    #[serde(flatten)]
    place: &'a Place,
    injected: bool,
    format_version: u32,
}

impl Mismatch {
    /// One line of JSON, as the core-health scripts read it.
    pub fn event(&self, node: &str, place: &Place, kernel: &str) -> serde_json::Result<String> {
        serde_json::to_string(&Event {
            timestamp: DateTime::<Utc>::from(self.time).to_rfc3339_opts(SecondsFormat::Micros, true),
            event_type: "sdc_detection",
            node_id: node,
            operation: kernel,
            expected_result: format!("{:#018x}", self.expected),
            actual_result: format!("{:#018x}", self.actual),
            place,
            injected: self.injected,
            format_version: 1,
        })
    }
}
