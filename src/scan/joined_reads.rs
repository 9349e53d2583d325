//! Reads neighbouring column chunks of a remote file together, since each read is a request.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use crate::archive::Slice;
use crate::lock::lock;
use crate::storage::ReadAt;

/// Some writers put about 100 bytes of metadata after each chunk.
const WIDEST_GAP: u64 = 256;
/// A row group's worth. More would fetch row groups that another thread reads, or none.
const COLUMNS: usize = 3;
const LONGEST_READ: u64 = 16 << 20;

pub struct JoinedReads {
    file: Slice,
    /// Ascending.
    ranges: Vec<Range<u64>>,
    /// The latest ranges by their starts, as many as there are columns being read.
    fetched: Mutex<VecDeque<(u64, Vec<u8>)>>,
}

impl JoinedReads {
    /// Only what lies within the `chunks` is ever read ahead.
    pub fn new(file: Slice, chunks: impl Iterator<Item = Range<u64>>) -> Self {
        let mut chunks: Vec<_> = chunks.filter(|chunk| chunk.end - chunk.start <= LONGEST_READ).collect();
        chunks.sort_by_key(|chunk| chunk.start);
        let (mut ranges, mut joined) = (Vec::<Range<u64>>::new(), 0);
        for chunk in chunks {
            match ranges.last_mut() {
                Some(last)
                    if joined < COLUMNS
                        && (last.end..=last.end + WIDEST_GAP).contains(&chunk.start)
                        && chunk.end - last.start <= LONGEST_READ =>
                {
                    (last.end, joined) = (chunk.end, joined + 1)
                }
                _ => {
                    ranges.push(chunk);
                    joined = 1;
                }
            }
        }
        Self { file, ranges, fetched: Mutex::default() }
    }
}

impl ReadAt for JoinedReads {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let before = &self.ranges[..self.ranges.partition_point(|range| range.start <= offset)];
        let Some(range) = before.last().filter(|range| offset + buffer.len() as u64 <= range.end) else {
            return self.file.read_at(offset, buffer);
        };
        let mut fetched = lock(&self.fetched);
        if let Some((_, bytes)) = fetched.iter().find(|(start, _)| *start == range.start) {
            return bytes.read_at(offset - range.start, buffer);
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.read_at(range.start, &mut bytes)?;
        bytes.read_at(offset - range.start, buffer)?;
        fetched.truncate(COLUMNS - 1);
        fetched.push_front((range.start, bytes));
        Ok(())
    }
}
