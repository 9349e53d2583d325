//! A month's counts: kept by sensor, as its jobs leave them, and read by node.

use std::ops::Range;

use crate::archive::Node;
use crate::scan::MonthFiles;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub node: u32,
    pub socket: u16,
    pub core: u16,
    /// Counted from 1970, in UTC.
    pub day: i32,
    /// Distinct times with a [sample](crate::sample).
    pub samples: u64,
}

#[derive(Debug)]
pub struct Day {
    pub node: u32,
    pub day: i32,
    /// 0 if the day has fillers alone.
    pub samples: u64,
    /// Whether the month has rows of it, and not only its neighbours.
    pub is_own: bool,
}

/// A month that has passed the gate.
#[derive(Debug)]
pub struct MonthCounts {
    pub label: String,
    pub complete: bool,
    /// What [`Count::node`] indexes.
    pub nodes: Vec<Node>,
    sensors: Vec<SensorDays>,
    /// The ids of the nodes with counts, in the nodes' order, each with its rows of the result.
    order: Vec<(u32, Range<usize>)>,
}

#[derive(Debug)]
struct SensorDays {
    socket: u16,
    core: u16,
    days: Vec<Day>,
}

impl MonthCounts {
    /// `days` has those of each sensor, sorted by node id and day. They stay where they are, because
    /// one thread runs this while all share the reading.
    pub(super) fn new(files: &MonthFiles, days: Vec<Vec<Day>>, complete: bool, nodes: Vec<Node>) -> Self {
        let mut sizes = vec![0; nodes.len()];
        for own in days.iter().flat_map(|days| days.chunk_by(|a, b| a.node == b.node)) {
            sizes[own[0].node as usize] += own.len();
        }
        let mut ids: Vec<usize> = (0..nodes.len()).filter(|&id| sizes[id] > 0).collect();
        ids.sort_by_key(|&id| &nodes[id]);
        let order = ids.into_iter().scan(0, |end, id| {
            *end += sizes[id];
            Some((id as u32, *end - sizes[id]..*end))
        });
        let sensors = files.sensors.iter().zip(days).filter(|(_, days)| !days.is_empty());
        let sensors =
            sensors.map(|(sensor, days)| SensorDays { socket: sensor.socket, core: sensor.core, days });
        Self {
            label: files.label().into(),
            complete,
            order: order.collect(),
            sensors: sensors.collect(),
            nodes,
        }
    }

    pub fn rows(&self) -> usize {
        self.order.last().map_or(0, |(_, rows)| rows.end)
    }

    /// Some rows of the result, which is sorted by node, socket, core and day.
    pub fn counts(&self, rows: Range<usize>) -> Vec<Count> {
        let nodes = &self.order[self.order.partition_point(|(_, own)| own.end <= rows.start)..];
        let mut skipped = nodes.first().map_or(0, |(_, own)| rows.start - own.start);
        let mut counts = Vec::with_capacity(rows.len());
        for &(node, _) in nodes {
            for &SensorDays { socket, core, ref days } in &self.sensors {
                let days = &days[days.partition_point(|day| day.node < node)..];
                let own = &days[..days.partition_point(|day| day.node == node)];
                let wanted = own.iter().skip(skipped).take(rows.len() - counts.len());
                counts.extend(wanted.map(|&Day { day, samples, .. }| Count {
                    node,
                    socket,
                    core,
                    day,
                    samples,
                }));
                skipped = skipped.saturating_sub(own.len());
                if counts.len() == rows.len() {
                    return counts;
                }
            }
        }
        counts
    }
}
