//! The arguments that every reader of core sensors shares: where the archive is, and its gate.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use harvest_kernels::archive::{self, Month, Node, NodeType, Patterns};
use harvest_kernels::calendar::{Period, adjacent_months};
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
        .optional("months", Literal::Text("*"))
        .optional("start", Literal::NoTime)
        .optional("stop", Literal::NoTime)
}

/// Reads `start` and `stop`.
pub fn period(arguments: &Arguments) -> Result<Period> {
    let (start, stop) = (arguments.time("start")?, arguments.time("stop")?);
    ensure!(start.zip(stop).is_none_or(|(start, stop)| start <= stop), "start is after stop; swap them");
    Ok(Period { start, stop })
}

pub(super) fn node_parameters(signature: Signature) -> Signature {
    signature
        .optional("sockets", Literal::Integer(marconi100::SOCKETS.into()))
        .optional("cores", Literal::Integer(marconi100::CORES.into()))
}

pub struct Source {
    paths: Vec<String>,
    months: Option<Patterns>,
    pub gate: Gate,
}

impl Source {
    /// Reads `path` and the [`gate_parameters`]. It touches no file.
    pub fn bind(arguments: &Arguments) -> Result<Self> {
        let mut source = Self::bind_positions(arguments)?;
        source.gate.on_incomplete = arguments.choice("on_incomplete", &ON_INCOMPLETE)?;
        source.gate.node_type = arguments.choice("node_type", &NODE_TYPES)?;
        source.gate.period = period(arguments)?;
        source.months = Some(Patterns::new("months", &arguments.texts("months")?)?);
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
        Ok(Self { paths, months: None, gate: Gate::new(sockets, cores, &unobserved)? })
    }

    /// Lists the months that the arguments and the query's filters on `year_month` leave in.
    pub fn months(&self, context: &Context, filters: &Filters) -> Result<Vec<Month>> {
        self.list(context, filters).map(|(months, _)| months)
    }

    /// The same months, and then those together with the months that adjoin them.
    pub fn months_and_neighbours(&self, context: &Context, filters: &Filters) -> Result<[Vec<Month>; 2]> {
        let (months, mut neighbours) = self.list(context, filters)?;
        neighbours.retain(|label| {
            months.iter().all(|month| month.label != *label)
                && months.iter().any(|month| adjacent_months(&month.label).contains(label))
        });
        let mut all = months.clone();
        if !neighbours.is_empty() {
            // A month that cannot be read lends nothing, and fails only the queries that ask for it.
            let is_neighbour = |month: &str| neighbours.contains(month);
            let listed =
                archive::list_metrics(context, &self.paths, &is_neighbour, &self.gate.metric_filter());
            all.extend(listed.unwrap_or_default());
        }
        Ok([months, all])
    }

    /// The months to scan, and the labels of all that the archive has.
    fn list(&self, context: &Context, filters: &Filters) -> Result<(Vec<Month>, BTreeSet<String>)> {
        let (labels, period) = (RefCell::new(BTreeSet::new()), self.gate.period);
        let wanted = |label: &str| {
            labels.borrow_mut().insert(label.to_owned());
            self.months.as_ref().is_none_or(|months| months.matches(label))
                && filters.may_match("year_month", label)
                && period.is_near_month(label)
        };
        let mut months = archive::list_metrics(context, &self.paths, &wanted, &self.gate.metric_filter())?;
        let labels = labels.into_inner();
        if let Some(pattern) =
            self.months.as_ref().and_then(|months| months.unmatched(labels.iter().map(String::as_str)))
        {
            bail!(
                "months has '{pattern}', which matches nothing in the archive; harvest_inventory(path) lists what is there"
            );
        }
        // A month that only adjoins the period is read if it has rows there, and never refused.
        months.retain(|month| {
            period.meets_month(&month.label)
                || self
                    .gate
                    .admit(context, month)
                    .next_copy()
                    .is_ok_and(|copy| copy.is_some_and(|copy| copy.rows() > 0))
        });
        Ok((months, labels))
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
