//! Node names, and the small numbers that stand for them during a scan.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::{Problem, limits};

/// The SQL type in which nodes are returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeType {
    #[default]
    Integer,
    Bigint,
    Varchar,
}

impl fmt::Display for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Integer => "INTEGER",
            Self::Bigint => "BIGINT",
            Self::Varchar => "VARCHAR",
        })
    }
}

/// A node as a value of its [`NodeType`], ordered as SQL orders that type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Integer(i32),
    Bigint(i64),
    Varchar(String),
}

/// Numbers the nodes of a scan from zero, in the order in which its threads meet them.
/// That order is arbitrary, so sort results by [`Node`].
#[derive(Debug)]
pub struct Nodes {
    node_type: NodeType,
    table: Mutex<Table>,
}

#[derive(Debug, Default)]
struct Table {
    by_id: Vec<Node>,
    /// Each node's id, and how it was first spelled.
    ids: FxHashMap<Node, (u32, String)>,
}

impl Nodes {
    pub fn new(node_type: NodeType) -> Self {
        Self { node_type, table: Mutex::default() }
    }

    /// The nodes met so far, indexed by id.
    pub fn to_vec(&self) -> Vec<Node> {
        self.table().by_id.clone()
    }

    pub(crate) fn id(&self, name: &[u8]) -> Result<u32, Problem> {
        limits::check("bytes of node name", name.len() as u64, limits::NODE_NAME_BYTES)?;
        let name = str::from_utf8(name).map_err(|_| {
            Problem::Content(
                "has a node's name that is not UTF-8, which is not supported; store the names as text".into(),
            )
        })?;
        let node = match self.node_type {
            NodeType::Integer => name.parse().ok().map(Node::Integer),
            NodeType::Bigint => name.parse().ok().map(Node::Bigint),
            NodeType::Varchar => Some(Node::Varchar(name.into())),
        };
        let node = node.ok_or_else(|| Problem::NodeType { name: name.into(), node_type: self.node_type })?;
        let Table { by_id, ids } = &mut *self.table();
        let (id, spelling) = ids.entry(node).or_insert_with_key(|node| {
            by_id.push(node.clone());
            (by_id.len() as u32 - 1, name.into())
        });
        // '07' and '7' may be two machines, whose sensors must not be pooled.
        if spelling == name {
            Ok(*id)
        } else {
            Err(Problem::NodeClash { name: name.into(), other: spelling.clone() })
        }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        crate::lock::lock(&self.table)
    }
}
