//! The MSR files: groups of per-CPU counters, each behind a number that says what was being counted.

use std::iter::repeat_n;

use anyhow::{Context, Result, ensure};

use super::{Header, Line};

/// Each group's name and validation number. NCSA's table misprints the third with one more 6.
pub const COUNTERS: [(&str, u64); 10] = [
    ("l3_misses", 85_903_603_681),
    ("memory_prefetches", 73_018_664_176),
    ("memory_reads", 73_018_663_664),
    ("memory_writes", 73_018_644_976),
    ("cycles", 4_391_030),
    ("instructions", 4_391_104),
    ("l1_data_misses", 4_391_233),
    ("floating_point_operations", 4_456_195),
    ("vector_instructions", 4_392_139),
    ("data_tlb_misses", 4_392_774),
];

struct Group {
    counter: u8,
    /// The place of its validation number among a line's values. Its CPUs follow.
    start: usize,
    cpus: Vec<i32>,
}

/// Where a header puts the groups.
pub struct Groups(Vec<Group>);

/// Rows in long form, a list a column. An invalid group is one row with neither CPU nor value.
pub struct CounterRows {
    pub times: Vec<Option<i64>>,
    pub nodes: Vec<Option<i64>>,
    pub counters: Vec<Option<u8>>,
    pub cpus: Vec<Option<i32>>,
    pub values: Vec<Option<u64>>,
}

impl CounterRows {
    pub fn with_capacity(rows: usize) -> Self {
        Self {
            times: Vec::with_capacity(rows),
            nodes: Vec::with_capacity(rows),
            counters: Vec::with_capacity(rows),
            cpus: Vec::with_capacity(rows),
            values: Vec::with_capacity(rows),
        }
    }

    /// A line that could not be read is one row of nothing.
    pub fn push_malformed(&mut self) {
        self.times.push(None);
        self.nodes.push(None);
        self.counters.push(None);
        self.cpus.push(None);
        self.values.push(None);
    }
}

impl Groups {
    pub fn new(header: &Header) -> Result<Self> {
        let mut groups = Vec::<Group>::new();
        for (place, name) in header.metrics.iter().enumerate() {
            let unknown = || {
                format!(
                    "column {name} is no counter from Ctr0 to Ctr9; read other node files with harvest_blue_waters"
                )
            };
            let lower = name.to_ascii_lowercase();
            let rest = lower.strip_prefix("ctr").with_context(unknown)?;
            let (counter, cpu) =
                rest.split_once("_c").map_or((rest, None), |(counter, cpu)| (counter, Some(cpu)));
            let counter = counter
                .parse()
                .ok()
                .filter(|&counter| usize::from(counter) < COUNTERS.len())
                .with_context(unknown)?;
            let Some(cpu) = cpu else {
                groups.push(Group { counter, start: place, cpus: Vec::new() });
                continue;
            };
            let group = groups.last_mut().filter(|group| group.counter == counter);
            let group = group.with_context(|| {
                format!("column {name} does not follow its validation number Ctr{counter}")
            })?;
            group.cpus.push(cpu.parse().with_context(unknown)?);
        }
        ensure!(!groups.is_empty(), "the header names no counter");
        Ok(Self(groups))
    }

    /// Adds a line's rows. They are never more than its values.
    pub fn unpivot(&self, line: &Line, rows: &mut CounterRows) {
        for Group { counter, start, cpus } in &self.0 {
            if line.values[*start] == COUNTERS[usize::from(*counter)].1 {
                rows.cpus.extend(cpus.iter().copied().map(Some));
                rows.values.extend(line.values[start + 1..][..cpus.len()].iter().copied().map(Some));
            } else {
                rows.cpus.push(None);
                rows.values.push(None);
            }
            rows.counters.resize(rows.cpus.len(), Some(*counter));
        }
        let added = rows.cpus.len() - rows.times.len();
        rows.times.extend(repeat_n(Some(line.time), added));
        rows.nodes.extend(repeat_n(Some(line.node), added));
    }
}
