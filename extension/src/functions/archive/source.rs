//! The arguments that every reader of core sensors shares: where the archive is, and its gate.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use harvest_kernels::archive::{self, Month, Node, NodeType};
use harvest_kernels::scan::{Gate, OnIncomplete};
use harvest_kernels::{MAX_CORES, MAX_SOCKETS, marconi100};

use crate::ffi::{Arguments, Chunk, Column, Context, Filters, Literal, Signature};

const ON_INCOMPLETE: [(&str, OnIncomplete); 3] =
    [("error", OnIncomplete::Error), ("skip", OnIncomplete::Skip), ("allow", OnIncomplete::Allow)];
pub const NODE_TYPES: [(&str, NodeType); 3] =
    [("INTEGER", NodeType::Integer), ("BIGINT", NodeType::Bigint), ("VARCHAR", NodeType::Varchar)];

/// Adds the parameters that [`Source::bind`] reads, other than `path`.
pub fn gate_parameters(signature: Signature) -> Signature {
    node_parameters(signature)
        .optional("on_incomplete", Literal::Text(ON_INCOMPLETE[0].0))
        .optional("node_type", Literal::Text(NODE_TYPES[0].0))
        .optional("unobserved", Literal::EmptyList)
}

pub(super) fn node_parameters(signature: Signature) -> Signature {
    signature
        .optional("sockets", Literal::Integer(marconi100::SOCKETS.into()))
        .optional("cores", Literal::Integer(marconi100::CORES.into()))
}

pub struct Source {
    paths: Vec<String>,
    pub gate: Gate,
}

impl Source {
    /// Reads `path` and the [`gate_parameters`]. It touches no file.
    pub fn bind(arguments: &Arguments) -> Result<Self> {
        let mut source = Self::bind_positions(arguments)?;
        source.gate.on_incomplete = arguments.choice("on_incomplete", &ON_INCOMPLETE)?;
        source.gate.node_type = arguments.choice("node_type", &NODE_TYPES)?;
        Ok(source)
    }

    /// Reads `path`, `sockets`, `cores` and `unobserved` alone.
    pub(super) fn bind_positions(arguments: &Arguments) -> Result<Self> {
        let paths = arguments.texts("path")?;
        let sockets = arguments.integer("sockets", 1..=MAX_SOCKETS)?;
        let cores = arguments.integer("cores", 1..=MAX_CORES)?;
        let unobserved: Vec<i64> = arguments.get("unobserved")?;
        let whole = arguments.get::<Vec<f64>>("unobserved")?.iter().all(|core| core.fract() == 0.0);
        ensure!(whole, "unobserved must list whole numbers");
        Ok(Self { paths, gate: Gate::new(sockets, cores, &unobserved)? })
    }

    /// Lists the months that the query's filters on `year_month` leave in.
    pub fn months(&self, context: &Context, filters: &Filters) -> Result<Vec<Month>> {
        Ok(archive::list(context, &self.paths, &|month| filters.may_match("year_month", month))?)
    }

    /// The same months, and then those together with the months that adjoin them.
    pub fn months_and_neighbours(&self, context: &Context, filters: &Filters) -> Result<[Vec<Month>; 2]> {
        let left_out = RefCell::new(Vec::new());
        let months = archive::list(context, &self.paths, &|month| {
            filters.may_match("year_month", month) || {
                left_out.borrow_mut().push(month.to_owned());
                false
            }
        })?;
        let mut neighbours = left_out.into_inner();
        neighbours.retain(|label| {
            months
                .iter()
                .any(|month| harvest_kernels::calendar::adjacent_months(&month.label).contains(label))
        });
        let mut all = months.clone();
        if !neighbours.is_empty() {
            // A month that cannot be read lends nothing, and fails only the queries that ask for it.
            let is_neighbour = |month: &str| neighbours.iter().any(|label| label == month);
            all.extend(archive::list(context, &self.paths, &is_neighbour).unwrap_or_default());
        }
        Ok([months, all])
    }

    pub fn node_column(&self) -> Column {
        Column { name: "node".into(), sql_type: self.gate.node_type.to_string() }
    }

    /// Writes the chunk's next column, which is the [`node_column`](Self::node_column).
    pub fn write_nodes<'a>(&self, chunk: &mut Chunk, nodes: impl Iterator<Item = &'a Node>) -> Result<()> {
        match self.gate.node_type {
            NodeType::Integer => chunk
                .column(nodes.map(|node| if let Node::Integer(node) = node { Some(*node) } else { None })),
            NodeType::Bigint => {
                chunk.column(nodes.map(|node| if let Node::Bigint(node) = node { Some(*node) } else { None }))
            }
            NodeType::Varchar => chunk.column(
                nodes.map(|node| if let Node::Varchar(node) = node { Some(node.as_str()) } else { None }),
            ),
        }?;
        Ok(())
    }
}
