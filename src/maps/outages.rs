//! Positions that fall silent on many nodes at once. Cores do not fail together, so that is the collector's doing.

use rustc_hash::FxHashMap;

use super::cadence::Sampling;
use super::record::{Period, by_node};
use super::renumbering::is_gapless;
use super::stays::Stay;
use super::{CoreSet, Record, Shape};

/// So many nodes make an outage. Two suffice if no other node has that core.
const QUORUM: usize = 3;

#[derive(Default)]
pub(super) struct Outages(FxHashMap<(usize, u8), Vec<Period>>);

/// One core's silence on one socket.
struct Silence {
    node: usize,
    socket: usize,
    last_day: i32,
}

impl Outages {
    pub fn find(records: &[Record], shape: &Shape) -> Self {
        let mut by_onset = FxHashMap::<(u8, i32), Vec<Silence>>::default();
        for record in records {
            for (core, Period { first, last }) in silences(record, shape) {
                let silence = Silence { node: record.node, socket: record.socket, last_day: last };
                by_onset.entry((core, first)).or_default().push(silence);
            }
        }
        let mut holders = FxHashMap::default();
        let mut outages = FxHashMap::<_, Vec<_>>::default();
        for ((core, first), silences) in by_onset {
            let latest = |node: &[Silence]| node.iter().map(|silence| silence.last_day).max();
            let mut ends: Vec<_> = silences.chunk_by(|a, b| a.node == b.node).filter_map(latest).collect();
            ends.sort_unstable();
            let mut nodes_with =
                |socket| *holders.entry((socket, core)).or_insert_with(|| holding(records, socket, core));
            let is_everywhere = silences.iter().all(|silence| nodes_with(silence.socket) <= ends.len());
            if ends.len() >= QUORUM || (ends.len() > 1 && is_everywhere) {
                // A core that was really lost on that day must not keep the outage open.
                let period = Period { first, last: ends[ends.len() - 2] };
                let mut sockets: Vec<_> = silences.iter().map(|silence| silence.socket).collect();
                sockets.sort_unstable();
                sockets.dedup();
                sockets
                    .into_iter()
                    .for_each(|socket| outages.entry((socket, core)).or_default().push(period));
            }
        }
        Self(outages)
    }

    /// Those of `cores` that the collector missed throughout `period`, on sockets with this number.
    pub fn among(&self, cores: CoreSet, socket: usize, period: Period) -> CoreSet {
        let is_missed = |core: &u8| {
            self.0
                .get(&(socket, *core))
                .is_some_and(|outages| outages.iter().any(|outage| outage.covers(period)))
        };
        if self.0.is_empty() { CoreSet::default() } else { cores.iter().filter(is_missed).collect() }
    }
}

/// Each spell in which a core of a stay's die does not report.
fn silences(record: &Record, shape: &Shape) -> Vec<(u8, Period)> {
    let mut found = Vec::new();
    // The numbers of a stay without a gap may not be positions.
    let tells = |stay: &&Stay| stay.runs.len() > 1 && !is_gapless(stay.cores, record.unobserved, shape);
    for stay in record.stays.iter().filter(tells) {
        let runs = &record.runs[stay.runs.clone()];
        for core in stay.cores.iter() {
            let mut end = stay.runs.start;
            for alike in runs.chunk_by(|a, b| a.cores.contains(core) == b.cores.contains(core)) {
                end += alike.len();
                let is_sampled = |run| record.days_of(run).iter().any(|day| day.sampling != Sampling::Spill);
                if !alike[0].cores.contains(core) && alike.iter().any(is_sampled) {
                    found.push((core, record.period(&(end - alike.len()..end))));
                }
            }
        }
    }
    found
}

fn holding(records: &[Record], socket: usize, core: u8) -> usize {
    let has_core = |record: &Record| record.socket == socket && record.ever_reporting().contains(core);
    by_node(records).filter(|node| node.iter().any(has_core)).count()
}
