//! From a month's censuses to the rows of the result.

use std::collections::BTreeMap;

use super::census::Census;
use super::moments::Unfit;
use crate::archive::Node;
use crate::maps::CoreSet;

/// A node's id and a socket.
pub type Socket = (u32, u16);

/// A month that has passed the gate.
#[derive(Debug)]
pub struct MonthPairs {
    pub label: String,
    pub complete: bool,
    /// What [`Pair::node`] indexes.
    pub nodes: Vec<Node>,
    /// Sorted by node, socket and cores.
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub node: u32,
    pub socket: u16,
    /// `None` in the one row of a socket that has no two cores to compare.
    pub cores: Option<[u8; 2]>,
    pub r: Result<f64, Unfit>,
    pub rows: u64,
}

/// One socket's result.
pub struct Correlations {
    set: CoreSet,
    r: Result<Vec<f64>, Unfit>,
    /// The slots used.
    pub rows: u64,
}

impl Correlations {
    /// The census must have the whole moments of its commonest set.
    pub(super) fn of(census: &Census, min_rows: u64) -> Self {
        let set = census.commonest().unwrap_or_default();
        let moments = census.whole_moments(set);
        let r = moments.map_or(Err(Unfit::UnderSampled), |moments| moments.residual_correlations(min_rows));
        Self { set, r, rows: moments.map_or(0, |moments| moments.rows()) }
    }

    pub fn status(&self) -> &'static str {
        self.r.as_ref().map_or_else(|unfit| unfit.status(), |_| "ok")
    }

    /// Each two cores with their r. A socket that has no two cores to compare gives one row without cores.
    pub fn pairs(&self) -> impl Iterator<Item = (Option<[u8; 2]>, Result<f64, Unfit>)> {
        let set = self.set;
        let cores =
            set.iter().flat_map(move |a| set.iter().filter(move |&b| a < b).map(move |b| Some([a, b])));
        let cores = cores.chain((set.count() < 2).then_some(None));
        cores
            .enumerate()
            .map(|(index, cores)| (cores, self.r.as_ref().map(|r| r[index]).map_err(|unfit| *unfit)))
    }
}

pub fn pairs(censuses: BTreeMap<Socket, Census>, nodes: &[Node], min_rows: u64) -> Vec<Pair> {
    let mut censuses = Vec::from_iter(censuses);
    censuses.sort_by_key(|&((node, socket), _)| (&nodes[node as usize], socket));
    let mut pairs = Vec::new();
    for ((node, socket), census) in censuses {
        let own = Correlations::of(&census, min_rows);
        pairs.extend(own.pairs().map(|(cores, r)| Pair { node, socket, cores, r, rows: own.rows }));
    }
    pairs
}
