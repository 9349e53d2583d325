//! `harvest_blue_waters_msr(path, ...)`: the per-CPU counters of Blue Waters, in long form.

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::fleets::blue_waters::{COUNTERS, CounterRows, Groups};

use super::node_files::{BlockQueue, Cursor, Found, NodeFiles, with_files};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Registry, Signature, Step, TableFunction,
    Timestamp,
};

const NAME: &str = "harvest_blue_waters_msr";

pub fn register(registry: &Registry) -> Result<()> {
    registry.table::<Counters>(&with_files(Signature::internal("_harvest_msr_counters", NAME)))?;
    let signature = Signature::public(
        NAME,
        "One row per node, time, counter and CPU of Blue Waters MSR files, whose header files are found as by \
         harvest_blue_waters. A group whose validation number is wrong gives no values, but one row with status \
         'invalid', so that it can be counted.",
        "COPY (FROM (VALUES ('#Time, Time_usec, CompId, Ctr4, Ctr4_c00'), ('1480996440.004670, 4670, 12, 4391030, 57'))) \
         TO 'msr.csv' (HEADER false, QUOTE ''); FROM harvest_blue_waters_msr('msr.csv')",
    );
    let names = COUNTERS.map(|(name, _)| format!("'{name}'")).join(", ");
    registry
        .table_macro(&with_files(signature), &include_str!("blue_waters_msr.sql").replace("{names}", &names))
}

struct Counters {
    files: NodeFiles,
    /// For each file.
    groups: Vec<Groups>,
}

impl TableFunction for Counters {
    type Scan = BlockQueue;
    type Worker = Cursor;

    fn bind(context: &Context, arguments: &Arguments) -> Result<Self> {
        let files = NodeFiles::bind(context, arguments)?;
        let groups = files.files.iter().map(|file| {
            ensure!(
                file.header.metrics.len() <= CHUNK_ROWS,
                "{} has more than {CHUNK_ROWS} counters",
                file.path
            );
            Groups::new(&file.header).with_context(|| file.path.clone())
        });
        Ok(Self { groups: groups.collect::<Result<_>>()?, files })
    }

    fn columns(&self) -> Vec<Column> {
        vec![
            Column::of::<Timestamp>("timestamp"),
            Column::of::<i64>("node"),
            Column::of::<i32>("counter"),
            Column::of::<i32>("cpu"),
            Column::of::<u64>("value"),
        ]
    }

    fn start(&self, _: &Context, _: &Filters) -> Result<BlockQueue> {
        Ok(self.files.start())
    }

    fn max_threads(scan: &BlockQueue) -> usize {
        scan.blocks as usize
    }

    fn step(
        &self,
        context: &Context,
        scan: &BlockQueue,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        if !self.files.claim(context, scan, cursor)? {
            return Ok(Step::Done);
        }
        let most_rows_a_line = self.files.files[cursor.file].header.metrics.len();
        let mut rows = CounterRows::with_capacity(CHUNK_ROWS);
        while rows.times.len() + most_rows_a_line <= CHUNK_ROWS {
            match self.files.next_line(cursor)? {
                Some(Found::Line) => self.groups[cursor.file].unpivot(&cursor.line, &mut rows),
                Some(Found::MalformedLine) => rows.push_malformed(),
                None => break,
            }
        }
        chunk
            .column(rows.times.into_iter().map(|time| time.map(Timestamp)))?
            .column(rows.nodes)?
            .column(rows.counters.into_iter().map(|counter| counter.map(i32::from)))?
            .column(rows.cpus)?
            .column(rows.values)?;
        Ok(Step::Working)
    }

    fn batch_index(cursor: &Cursor) -> u64 {
        cursor.batch
    }

    fn progress(scan: &BlockQueue) -> f64 {
        scan.progress()
    }
}
