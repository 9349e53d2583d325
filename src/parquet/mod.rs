//! Parquet: footers, column chunks, page headers and run-length codes.
//!
//! The `parquet` crate allocates a buffer for every page and a decompressor for every chunk, and
//! expands runs and narrow numbers to full rows. This module reads the common pages
//! without any of that, and leaves the rest to the crate.

mod chunk;
mod file;
mod guard;
mod header;
mod hybrid;
mod reader;
#[cfg(test)]
mod tests;
mod zstd;

pub use chunk::{Chunk, RawPages};
pub use file::{ParquetFile, contain_panic, time_bounds};
pub use header::{PageHeader, PageKind};
pub use hybrid::{Hybrid, Run};
pub use reader::{Body, PageReader};
pub use zstd::{Narrow, NarrowDecoder};

use crate::archive::Problem;

/// Takes an unsigned LEB128 number off the front of `bytes`.
fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn corrupt(what: &str) -> Problem {
    Problem::damaged(format!("a page has {what}"))
}
