//! Picks the rows of a batch that are samples, a stretch at a time, since most are.

use std::ops::{Range, RangeInclusive};

use super::{Batch, Columns, Levels, NodeIds, Times, Values};
use crate::archive::Problem;
use crate::parquet::Run;
use crate::sample::is_sample;

#[derive(Default)]
pub struct Samples {
    /// 1 for each row that stays.
    kept: Vec<u8>,
    stretches: Vec<Range<usize>>,
    times: Vec<i64>,
    lower_halves: Vec<u32>,
    bytes: Vec<u8>,
    integers: Vec<i32>,
    floats: Vec<f64>,
    nodes: Vec<u32>,
    runs: Vec<Run>,
}

impl Samples {
    /// Those of the `rows` that have a finite value. The batch's columns leave their NULLs out.
    pub fn with_values(
        &mut self,
        batch: Batch,
        rows: usize,
        levels: Columns<Levels>,
    ) -> Result<Batch<'_>, Problem> {
        self.kept.clear();
        match levels.value {
            Some(levels) => self.kept.extend(levels.iter().map(|&level| u8::from(level != 0))),
            None => self.kept.resize(rows, 1),
        }
        if let Values::Floats(values) = batch.values {
            let defined = self.kept.iter_mut().filter(|kept| **kept == 1);
            defined.zip(values).for_each(|(kept, &value)| *kept = is_sample(value).into());
        }
        self.gather(batch, levels)
    }

    /// The rows, of a batch without NULLs, whose times are within the period.
    pub fn within(&mut self, batch: Batch, period: &RangeInclusive<i64>) -> Result<Batch<'_>, Problem> {
        self.kept.clear();
        let times = batch.times.whole(&mut self.times);
        self.kept.extend(times.iter().map(|time| u8::from(period.contains(time))));
        self.gather(batch, Columns { time: None, value: None, node: None })
    }

    fn gather(&mut self, batch: Batch, levels: Columns<Levels>) -> Result<Batch<'_>, Problem> {
        self.stretches.clear();
        let mut end = 0;
        while let Some(start) = memchr::memchr(1, &self.kept[end..]).map(|skipped| end + skipped) {
            end = memchr::memchr(0, &self.kept[start..]).map_or(self.kept.len(), |length| start + length);
            self.stretches.push(start..end);
        }
        let of = |name, levels| Stretches { rows: &self.stretches, name, levels };
        let (time, value, node) =
            (of("timestamp", levels.time), of("value", levels.value), of("node", levels.node));
        let times = match batch.times {
            Times::Whole(times) => Times::Whole(time.copy(times, &mut self.times)?),
            Times::Narrow { base, lower_halves } => {
                Times::Narrow { base, lower_halves: time.copy(lower_halves, &mut self.lower_halves)? }
            }
        };
        let values = match batch.values {
            Values::Unread => Values::Unread,
            Values::Bytes(values) => Values::Bytes(value.copy(values, &mut self.bytes)?),
            Values::Integers(values) => Values::Integers(value.copy(values, &mut self.integers)?),
            Values::Floats(values) => Values::Floats(value.copy(values, &mut self.floats)?),
        };
        let nodes = match batch.nodes {
            NodeIds::Each(nodes) => NodeIds::Each(node.copy(nodes, &mut self.nodes)?),
            // Only pages without NULLs are read as runs.
            NodeIds::Runs(_) => {
                self.runs.clear();
                batch.nodes.for_each_run(|id, rows| {
                    let rows = self.kept[rows].iter().map(|&kept| u32::from(kept)).sum();
                    self.runs.extend((rows > 0).then_some(Run { id, rows }));
                });
                NodeIds::Runs(&self.runs)
            }
        };
        Ok(Batch { times, values, nodes })
    }
}

/// Some rows of one column.
struct Stretches<'a> {
    rows: &'a [Range<usize>],
    name: &'static str,
    levels: Levels<'a>,
}

impl Stretches<'_> {
    fn copy<'a, T: Copy>(&self, cells: &[T], copied: &'a mut Vec<T>) -> Result<&'a [T], Problem> {
        let nulls_in = |rows: Range<usize>| {
            self.levels.map_or(0, |levels| levels[rows].iter().filter(|&&level| level == 0).count())
        };
        copied.clear();
        let (mut nulls, mut end) = (0, 0);
        for rows in self.rows {
            if nulls_in(rows.clone()) > 0 {
                return Err(Problem::Content(format!(
                    "has a value whose {} is NULL; remove such rows",
                    self.name
                )));
            }
            (nulls, end) = (nulls + nulls_in(end..rows.start), rows.end);
            copied.extend_from_slice(&cells[rows.start - nulls..rows.end - nulls]);
        }
        Ok(copied)
    }
}
