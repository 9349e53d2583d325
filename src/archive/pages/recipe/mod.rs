//! A zstd frame (RFC 8878) read as far as its *recipe*: which bytes to take as they are, and which
//! to copy from earlier. libzstd has no call that stops there, short of making the copies.
//!
//! This is only ever a short cut. Whatever is unusual or damaged is left to libzstd to decompress or
//! refuse.

mod bits;
mod frame;
mod sequences;
mod table;
#[cfg(test)]
mod tests;

use zstd::bulk::Decompressor;

pub use self::frame::BLOCK_BYTES;
use self::frame::{Block, LiteralFrame};
use self::sequences::SequenceReader;
pub use self::sequences::Sequences;

/// The bytes of no meaning after a block's literals, so that the last can be loaded a word at a time.
pub const SLACK: usize = 8;
/// After a frame that does not suit, this many are not tried.
const FRAMES_TO_PASS: u8 = 7;

/// Take the next `literals` as they are, then copy `length` bytes from `distance` bytes back.
/// In a damaged frame the distance may be 0, or reach back past the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sequence {
    pub literals: u32,
    pub distance: u32,
    pub length: u32,
}

/// Keeps its buffers from one frame to the next.
#[derive(Default)]
pub struct Recipe {
    literals: Vec<u8>,
    literal_frame: LiteralFrame,
    reader: SequenceReader,
    frames_to_pass: u8,
}

impl Recipe {
    /// Follows a frame that expands to `size` bytes, and says whether that worked.
    ///
    /// `follow_block` gets each block's literals, with [`SLACK`] after them, and its sequences. It takes
    /// all the sequences and then the literals that are left, and gives the bytes of the frame so far.
    pub fn follow(
        &mut self,
        stored: &[u8],
        size: usize,
        zstd: &mut Decompressor,
        follow_block: impl FnMut(&[u8], &mut Sequences) -> Option<usize>,
    ) -> bool {
        if self.frames_to_pass > 0 {
            self.frames_to_pass -= 1;
            return false;
        }
        let blocks = frame::blocks(stored, size);
        let written = blocks.and_then(|blocks| self.follow_blocks(&blocks, size, zstd, follow_block));
        self.frames_to_pass = if written == Some(size) { 0 } else { FRAMES_TO_PASS };
        written == Some(size)
    }

    fn follow_blocks(
        &mut self,
        blocks: &[Block],
        size: usize,
        zstd: &mut Decompressor,
        mut follow_block: impl FnMut(&[u8], &mut Sequences) -> Option<usize>,
    ) -> Option<usize> {
        let count: usize = blocks.iter().map(|block| block.literals).sum();
        self.literals.clear();
        self.literals.reserve(count + SLACK);
        let decoded = zstd.decompress_to_buffer(self.literal_frame.of(blocks), &mut self.literals);
        decoded.ok().filter(|&decoded| decoded == count)?;
        self.literals.extend([0; SLACK]);

        self.reader.start_frame();
        let (mut literals, mut written) = (&self.literals[..], 0);
        for block in blocks {
            let own = &literals[..block.literals + SLACK];
            let end = self.reader.read(block.sequences, |sequences| follow_block(own, sequences))?;
            written = Some(end).filter(|&end| end <= size.min(written + BLOCK_BYTES))?;
            literals = &literals[block.literals..];
        }
        Some(written)
    }
}
