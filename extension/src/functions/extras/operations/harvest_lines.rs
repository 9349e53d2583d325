//! `harvest_lines(path)`: the numbered lines of logs. DuckDB's own readers give no line numbers, and
//! `read_text` refuses a whole file for one bad byte or for being UTF-16.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context as _, Result};
use harvest_kernels::fleets::text;

use crate::ffi::{
    Arguments, CHUNK_ROWS, Chunk, Column, Context, Filters, Registry, Signature, Step, TableFunction,
};
use crate::host::memory::afford;

const MAX_BYTES: u64 = 256 << 20;
/// A line's number, its string and what the allocator adds.
const BYTES_PER_LINE: usize = 64;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_lines",
        "One row per line of text files, with its file and its number from 1. Blank lines, padding and terminal \
         colour codes are left out. A file is UTF-8, or UTF-16 with a byte-order mark, and has at most 256 MiB.",
        "COPY (VALUES ('first'), ('second')) TO 'two.log' (HEADER false); FROM harvest_lines('two.log')",
    );
    registry.bare_table::<Lines>(&signature.required(&["path"]))
}

struct Lines {
    patterns: Vec<String>,
}

struct Files {
    paths: Vec<String>,
    next: AtomicUsize,
}

#[derive(Default)]
struct OpenFile {
    index: usize,
    lines: std::vec::IntoIter<(i64, String)>,
}

fn read(context: &Context, path: &str) -> Result<Vec<(i64, String)>> {
    let log = text::read_text(context, path, MAX_BYTES)?;
    afford(context, &[2 * log.len() + text::lines(&log).count() * BYTES_PER_LINE], "split the file")?;
    let numbered = (1..).zip(text::lines(&log).map(|line| text::clean(line).into_owned()));
    Ok(numbered.filter(|(_, line)| !line.is_empty()).collect())
}

impl TableFunction for Lines {
    type Scan = Files;
    type Worker = OpenFile;

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        Ok(Self { patterns: arguments.texts("path")? })
    }

    fn columns(&self) -> Vec<Column> {
        vec![Column::of::<String>("file"), Column::of::<i64>("line"), Column::of::<String>("text")]
    }

    fn start(&self, context: &Context, _: &Filters) -> Result<Files> {
        Ok(Files { paths: text::expand(context, &self.patterns)?, next: AtomicUsize::new(0) })
    }

    fn step(&self, context: &Context, files: &Files, open: &mut OpenFile, chunk: &mut Chunk) -> Result<Step> {
        if open.lines.len() == 0 {
            open.index = files.next.fetch_add(1, Relaxed);
            let Some(path) = files.paths.get(open.index) else { return Ok(Step::Done) };
            open.lines = read(context, path).with_context(|| format!("cannot read {path}"))?.into_iter();
        }
        let (numbers, lines): (Vec<_>, Vec<_>) = open.lines.by_ref().take(CHUNK_ROWS).unzip();
        chunk.constant(files.paths[open.index].as_str(), lines.len())?.column(numbers)?.column(lines)?;
        Ok(Step::Working)
    }
}
