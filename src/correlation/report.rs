//! From a month's censuses to the rows of the result.

use std::collections::BTreeMap;

use super::census::Census;
use super::moments::Unfit;
use crate::archive::Node;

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

/// Each census must have the whole moments of its commonest set.
pub fn pairs(censuses: BTreeMap<Socket, Census>, nodes: &[Node], min_rows: u64) -> Vec<Pair> {
    let mut censuses = Vec::from_iter(censuses);
    censuses.sort_by_key(|&((node, socket), _)| (&nodes[node as usize], socket));
    let mut pairs = Vec::new();
    for ((node, socket), census) in censuses {
        let set = census.commonest().unwrap_or_default();
        let moments = census.whole_moments(set);
        let rows = moments.map_or(0, |moments| moments.rows());
        let r = moments.map_or(Err(Unfit::UnderSampled), |moments| moments.residual_correlations(min_rows));
        let pair = |cores, index: usize| Pair {
            node,
            socket,
            cores,
            r: r.as_ref().map(|r| r[index]).map_err(|unfit| *unfit),
            rows,
        };
        let cores = set.iter().flat_map(|a| set.iter().filter(move |&b| a < b).map(move |b| [a, b]));
        pairs.extend(cores.enumerate().map(|(index, cores)| pair(Some(cores), index)));
        pairs.extend((set.count() < 2).then(|| pair(None, 0)));
    }
    pairs
}
