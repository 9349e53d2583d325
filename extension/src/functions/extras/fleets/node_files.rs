//! The scan that both Blue Waters functions share: threads take blocks of lines, in the order of the files.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::fleets::blue_waters::{Block, Header, Headers, Line};
use harvest_kernels::fleets::text::expand;
use harvest_kernels::storage::{ReadAt, Storage};

use crate::ffi::{Arguments, Context, Literal, Signature};

pub fn with_files(signature: Signature) -> Signature {
    signature
        .required(&["path"])
        .optional("headers", Literal::Null)
        .optional("ignore_errors", Literal::Boolean(false))
}

pub struct NodeFile {
    pub path: String,
    pub header: Arc<Header>,
    /// The number of blocks in this file and all before it.
    end_block: u64,
}

pub struct NodeFiles {
    pub files: Vec<NodeFile>,
    ignore_errors: bool,
}

pub struct BlockQueue {
    pub blocks: u64,
    next: AtomicU64,
}

/// One thread's place in the files.
#[derive(Default)]
pub struct Cursor {
    pub file: usize,
    pub batch: u64,
    pub line: Line,
    block: Block,
    open: Option<Arc<dyn ReadAt>>,
    is_in_block: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Line,
    MalformedLine,
}

impl NodeFiles {
    pub fn bind(context: &Context, arguments: &Arguments) -> Result<Self> {
        let given =
            arguments.get::<Option<String>>("headers")?.map(|_| arguments.texts("headers")).transpose()?;
        let (mut headers, mut files, mut end_block) = (Headers::new(given), Vec::new(), 0);
        for path in expand(context, &arguments.texts("path")?)?
            .into_iter()
            .filter(|path| !Headers::is_header_file(path))
        {
            context.check_interrupt()?;
            let file = context.open(&path).with_context(|| path.clone())?;
            let header = headers.of(context, &path, &*file).with_context(|| path.clone())?;
            end_block += Block::count_in(file.size());
            files.push(NodeFile { path, header, end_block });
        }
        ensure!(!files.is_empty(), "path names header files alone; name the node files beside them");
        Ok(Self { files, ignore_errors: arguments.get("ignore_errors")? })
    }

    pub fn start(&self) -> BlockQueue {
        BlockQueue { blocks: self.files.last().map_or(0, |file| file.end_block), next: AtomicU64::new(0) }
    }

    /// Takes another block once the cursor's is used up. False when there is none left.
    pub fn claim(&self, context: &Context, scan: &BlockQueue, cursor: &mut Cursor) -> Result<bool> {
        if cursor.is_in_block {
            return Ok(true);
        }
        let batch = scan.next.fetch_add(1, Relaxed);
        let index = self.files.partition_point(|file| file.end_block <= batch);
        let Some(NodeFile { path, .. }) = self.files.get(index) else { return Ok(false) };
        let open = match cursor.open.take().filter(|_| cursor.file == index) {
            Some(open) => open,
            None => context.open(path).with_context(|| path.clone())?,
        };
        let first_block = index.checked_sub(1).map_or(0, |previous| self.files[previous].end_block);
        cursor.block.load(&*open, batch - first_block).with_context(|| path.clone())?;
        (cursor.file, cursor.batch, cursor.open, cursor.is_in_block) = (index, batch, Some(open), true);
        Ok(true)
    }

    /// Reads the block's next line into the cursor.
    pub fn next_line(&self, cursor: &mut Cursor) -> Result<Option<Found>> {
        let NodeFile { path, header, .. } = &self.files[cursor.file];
        let outcome =
            cursor.block.next_line(header.metrics.len(), &mut cursor.line).with_context(|| path.clone())?;
        cursor.is_in_block = outcome.is_some();
        match outcome {
            None => Ok(None),
            Some(Ok(())) => Ok(Some(Found::Line)),
            Some(Err(_)) if self.ignore_errors => Ok(Some(Found::MalformedLine)),
            Some(Err(line)) => anyhow::bail!(
                "{path}: {line}; check the header file, or pass ignore_errors := true to count such lines"
            ),
        }
    }
}

impl BlockQueue {
    pub fn progress(&self) -> f64 {
        self.next.load(Relaxed) as f64 / self.blocks as f64
    }
}
