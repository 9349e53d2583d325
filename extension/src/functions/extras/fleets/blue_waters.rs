//! `harvest_blue_waters(path, ...)`: node files under the names that their dated header files give.

use std::collections::HashMap;

use anyhow::Result;

use super::node_files::{BlockQueue, Cursor, Found, NodeFiles, with_files};
use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Registry, Signature, Step, TableFunction,
    Timestamp,
};

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_blue_waters",
        "One row per line of Blue Waters node files: timestamp, node and a column for each metric. Each file takes the \
         HEADER.<dates> file that covers its day, from its own folder or from headers; columns are matched by name. \
         With ignore_errors, a malformed line is a row of NULLs.",
        "COPY (FROM (VALUES ('#Time, Time_usec, CompId, nr_dirty'), ('1480996440.004670, 4670, 12, 3'))) TO 'nodes.csv' \
         (HEADER false, QUOTE ''); FROM harvest_blue_waters('nodes.csv')",
    );
    registry.table::<BlueWaters>(&with_files(signature))
}

struct BlueWaters {
    files: NodeFiles,
    metrics: Vec<String>,
    /// For each file and each of `metrics`, its place among a line's values.
    places: Vec<Vec<Option<usize>>>,
}

impl TableFunction for BlueWaters {
    type Scan = BlockQueue;
    type Worker = Cursor;

    fn bind(context: &Context, arguments: &Arguments) -> Result<Self> {
        let files = NodeFiles::bind(context, arguments)?;
        let mut seen = std::collections::HashSet::new();
        let names = files.files.iter().flat_map(|file| &file.header.metrics);
        let metrics: Vec<_> = names.filter(|name| seen.insert(name.to_ascii_lowercase())).cloned().collect();
        let places = files.files.iter().map(|file| {
            let own: HashMap<_, _> =
                file.header.metrics.iter().map(|name| name.to_ascii_lowercase()).zip(0..).collect();
            metrics.iter().map(|name| own.get(&name.to_ascii_lowercase()).copied()).collect()
        });
        Ok(Self { places: places.collect(), metrics, files })
    }

    fn columns(&self) -> Vec<Column> {
        let leading = [Column::of::<Timestamp>("timestamp"), Column::of::<i64>("node")];
        leading.into_iter().chain(self.metrics.iter().map(|name| Column::of::<u64>(name))).collect()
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
        // Each line's time, its node, and where its values start.
        let (mut lines, mut values) = (Vec::new(), Vec::new());
        while lines.len() < CHUNK_ROWS
            && let Some(found) = self.files.next_line(cursor)?
        {
            lines.push((found == Found::Line).then_some((cursor.line.time, cursor.line.node, values.len())));
            values.extend_from_slice(&cursor.line.values);
        }
        chunk.column(lines.iter().map(|line| line.map(|(time, ..)| Timestamp(time))))?;
        chunk.column(lines.iter().map(|line| line.map(|(_, node, _)| node)))?;
        for place in &self.places[cursor.file] {
            chunk.column(
                lines.iter().map(|line| line.zip(*place).map(|((.., start), place)| values[start + place])),
            )?;
        }
        Ok(Step::Working)
    }

    fn batch_index(cursor: &Cursor) -> u64 {
        cursor.batch
    }

    fn progress(scan: &BlockQueue) -> f64 {
        scan.progress()
    }
}
