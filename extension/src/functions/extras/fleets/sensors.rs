//! `harvest_sensors(path, ...)`: what text listings show of each core.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context as _, Result, bail};
use harvest_kernels::fleets::listings::{self, Core, Expected, Numbering, State};
use harvest_kernels::fleets::text::{expand, file_name, folder_name, node_of_file, read_text};
use harvest_kernels::{MAX_CORES, MAX_SOCKETS};

use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Literal, Registry, Signature, Step, TableFunction,
};
use crate::host::memory::afford;

const MAX_BYTES: u64 = 64 << 20;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_sensors",
        "One row per core of each node in a text listing, which may be a file or a pipe: ipmitool, FreeIPMI, xCAT \
         rvitals, lm-sensors, ipmi_exporter, node_exporter, Redfish, POWER device-tree names, the OPAL log or \
         /proc/cpuinfo. state is present, absent or unknown; only physical numbering gives absent. disable_map takes the result.",
        "COPY (SELECT 'PowerPC,POWER9@' || hex(4 * core) FROM range(8, 24) AS cores(core)) TO 'node7.txt' (HEADER false); \
         FROM harvest_sensors('node7.txt')",
    );
    let signature =
        signature.required(&["path"]).optional("sockets", Literal::Null).optional("cores", Literal::Null);
    registry.bare_table::<Sensors>(&signature.optional("physical", Literal::Boolean(false)))
}

struct Sensors {
    patterns: Vec<String>,
    expected: Expected,
}

struct ListingQueue {
    paths: Vec<String>,
    /// As in `*/cpuinfo`.
    folders_are_nodes: bool,
    next: AtomicUsize,
}

#[derive(Default)]
struct Worker {
    file: usize,
    cores: std::vec::IntoIter<Core>,
    /// Two files of one node would pool into a socket that never was.
    file_of_node: std::collections::HashMap<String, usize>,
}

impl Sensors {
    fn read(&self, context: &Context, path: &str) -> Result<Vec<Core>> {
        let text = read_text(context, path, MAX_BYTES)?;
        afford(context, &[listings::working_bytes(&text)], "split the listing")?;
        listings::read(&text, self.expected)
    }
}

impl TableFunction for Sensors {
    type Scan = ListingQueue;
    type Worker = Worker;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        let limit = |name, most| {
            arguments.get::<Option<String>>(name)?.map(|_| arguments.integer(name, 1..=most)).transpose()
        };
        let expected = Expected {
            sockets: limit("sockets", MAX_SOCKETS)?,
            cores: limit("cores", MAX_CORES)?,
            is_physical: arguments.get("physical")?,
        };
        Ok(Self { patterns: arguments.texts("path")?, expected })
    }

    fn columns(&self) -> Vec<Column> {
        let (text, integer) = (Column::of::<String>, Column::of::<i32>);
        vec![
            text("node"),
            integer("socket"),
            integer("core"),
            text("state"),
            text("numbering"),
            integer("chip"),
            text("sensor"),
            Column::of::<f64>("celsius"),
            text("format"),
            text("file"),
        ]
    }

    fn start(&self, context: &Context, _: &Filters) -> Result<ListingQueue> {
        let paths = expand(context, &self.patterns)?;
        let folders_are_nodes =
            paths.len() > 1 && paths.iter().all(|path| file_name(path) == file_name(&paths[0]));
        Ok(ListingQueue { paths, folders_are_nodes, next: AtomicUsize::new(0) })
    }

    fn step(
        &self,
        context: &Context,
        scan: &ListingQueue,
        worker: &mut Worker,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        if worker.cores.len() == 0 {
            worker.file = scan.next.fetch_add(1, Relaxed);
            let Some(path) = scan.paths.get(worker.file) else { return Ok(Step::Done) };
            worker.cores = self.read(context, path).with_context(|| path.clone())?.into_iter();
        }
        let path = scan.paths[worker.file].as_str();
        let cores: Vec<_> = worker.cores.by_ref().take(CHUNK_ROWS).collect();
        let named_after = if scan.folders_are_nodes { folder_name(path) } else { node_of_file(path) };
        let nodes: Vec<_> = cores.iter().map(|core| core.node.as_deref().unwrap_or(named_after)).collect();
        for node in nodes.chunk_by(|a, b| a == b).map(|run| run[0]) {
            let first = *worker.file_of_node.entry(node.to_owned()).or_insert(worker.file);
            if first != worker.file {
                bail!("{} and {path} are both node {node}; keep one listing a node", scan.paths[first]);
            }
        }
        chunk
            .column(nodes)?
            .column(cores.iter().map(|core| core.socket.map(i32::from)))?
            .column(cores.iter().map(|core| i32::from(core.core)))?
            .column(cores.iter().map(|core| match core.state {
                State::Present => "present",
                State::Absent => "absent",
                State::Unknown => "unknown",
            }))?
            .column(cores.iter().map(|core| match core.numbering {
                Numbering::Physical => "physical",
                Numbering::Logical => "logical",
                Numbering::Unproven => "unproven",
            }))?
            .column(cores.iter().map(|core| core.chip.map(i32::from)))?
            .column(cores.iter().map(|core| core.sensor.as_deref()))?
            .column(cores.iter().map(|core| core.celsius))?
            .column(cores.iter().map(|core| core.format))?
            .column(cores.iter().map(|_| path))?;
        Ok(Step::Working)
    }

    fn progress(scan: &ListingQueue) -> f64 {
        scan.next.load(Relaxed) as f64 / scan.paths.len() as f64
    }
}
