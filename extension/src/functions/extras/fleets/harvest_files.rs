//! `harvest_files(path, ...)`: what each file holds. The command line decides by it what DATA is.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use harvest_kernels::fleets::columns::Named;
use harvest_kernels::fleets::node_names;
use harvest_kernels::fleets::sensor_names::SensorNames;
use harvest_kernels::fleets::survey::survey;
use harvest_kernels::fleets::text::expand;

use super::readings::with_columns;
use crate::ffi::{Arguments, Chunk, Column, Context, Filters, Registry, Signature, Step, TableFunction};

const ROLES: [&str; 4] = ["node_column", "timestamp_column", "sensor_column", "value_column"];

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_files",
        "One row per file, judged from its start or its footer. kind is readings, counts, maps, table (any other), \
         listings, examon log, blue waters, or NULL. The next four columns say which of its columns would be read. \
         node is the name that its path suggests, among these files. problem says why it is of no kind, or why a \
         table holds no readings. The arguments are those of harvest_readings.",
        "FROM harvest_files('exadata/*/*/*/*.parquet') LIMIT 3",
    );
    registry.table::<Files>(&with_columns(signature.required(&["path"])))
}

struct Files {
    patterns: Vec<String>,
    sensors: SensorNames,
    named: Vec<Option<String>>,
}

struct FileQueue {
    paths: Vec<String>,
    nodes: Vec<String>,
    next: AtomicUsize,
}

impl TableFunction for Files {
    type Scan = FileQueue;
    /// The file that the thread last took.
    type Worker = usize;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            patterns: arguments.texts("path")?,
            sensors: SensorNames::new(arguments.get::<Option<String>>("pattern")?.as_deref())?,
            named: ROLES.iter().map(|role| arguments.get(role)).collect::<Result<_>>()?,
        })
    }

    fn columns(&self) -> Vec<Column> {
        [&["file", "kind"], &ROLES[..], &["node", "problem"]]
            .concat()
            .into_iter()
            .map(Column::of::<String>)
            .collect()
    }

    fn start(&self, context: &Context, _: &Filters) -> Result<FileQueue> {
        let paths = expand(context, &self.patterns)?;
        Ok(FileQueue { nodes: node_names::of_files(&paths), paths, next: AtomicUsize::new(0) })
    }

    fn max_threads(scan: &FileQueue) -> usize {
        scan.paths.len()
    }

    fn step(
        &self,
        context: &Context,
        scan: &FileQueue,
        index: &mut usize,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        *index = scan.next.fetch_add(1, Relaxed);
        let Some(path) = scan.paths.get(*index) else { return Ok(Step::Done) };
        let [node, timestamp, sensor, value] = [0, 1, 2, 3].map(|role| self.named[role].as_deref());
        let (kind, columns, problem) =
            match survey(context, path, &Named { node, timestamp, sensor, value }, &self.sensors) {
                Ok(verdict) => (Some(verdict.kind.as_str()), verdict.columns, verdict.problem),
                Err(error) => (None, Default::default(), Some(format!("{error:#}"))),
            };
        chunk.column([path.as_str()])?.column([kind])?;
        for column in columns {
            chunk.column([column])?;
        }
        chunk.column([scan.nodes[*index].as_str()])?.column([problem])?;
        Ok(Step::Working)
    }

    fn batch_index(index: &usize) -> u64 {
        *index as u64
    }

    fn progress(scan: &FileQueue) -> f64 {
        (scan.next.load(Relaxed) as f64 / scan.paths.len() as f64).min(1.0)
    }
}
