//! Picks some rows of a batch.

use super::{Batch, Columns, Levels, NodeIds, Times, Values};
use crate::archive::Problem;
use crate::sample::is_sample;

/// The rows of a batch that are samples.
#[derive(Default)]
pub struct Samples {
    times: Vec<i64>,
    integers: Vec<i32>,
    floats: Vec<f64>,
    nodes: Vec<u32>,
}

impl Samples {
    /// Those that have a finite value, and a time that is `wanted`.
    pub fn select(
        &mut self,
        batch: Batch,
        rows: usize,
        levels: Columns<Levels>,
        wanted: impl Fn(i64) -> bool,
    ) -> Result<Batch<'_>, Problem> {
        self.times.clear();
        self.integers.clear();
        self.floats.clear();
        self.nodes.clear();
        let (mut nodes, mut times, mut values) =
            (batch.nodes.iter(), (0..).map_while(|row| batch.times.get(row)), 0..);
        for row in 0..rows {
            let defined = |levels: Levels| levels.is_none_or(|levels| levels[row] != 0);
            let time = defined(levels.time).then(|| times.next()).flatten();
            let node = defined(levels.node).then(|| nodes.next()).flatten();
            let Some(value) = defined(levels.value).then(|| values.next()).flatten() else { continue };
            match batch.values {
                _ if time.is_some_and(|time| !wanted(time)) => continue,
                Values::Floats(values) if !is_sample(values[value]) => continue,
                Values::Floats(values) => self.floats.push(values[value]),
                Values::Integers(values) => self.integers.push(values[value]),
                Values::Bytes(values) => self.integers.push(values[value].into()),
                Values::Unread => {}
            }
            let unplaced =
                |column| Problem::Content(format!("has a value whose {column} is NULL; remove such rows"));
            self.times.push(time.ok_or_else(|| unplaced("timestamp"))?);
            self.nodes.push(node.ok_or_else(|| unplaced("node"))?);
        }
        let values = match batch.values {
            Values::Unread => Values::Unread,
            Values::Integers(_) | Values::Bytes(_) => Values::Integers(&self.integers),
            Values::Floats(_) => Values::Floats(&self.floats),
        };
        Ok(Batch { times: Times::Whole(&self.times), values, nodes: NodeIds::Each(&self.nodes) })
    }
}
