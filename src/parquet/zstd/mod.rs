//! Decodes a Zstandard frame of plain numbers to their low bytes alone. The terms are RFC 8878's.
//!
//! A frame is *literals*, and *sequences* that each take some literals and then copy a *match* from an
//! *offset* earlier. In sensor data the matches are short and as good as random in length and offset,
//! and libzstd branches on both. With only the bytes that vary kept, nearly every match is one copy of
//! a fixed size. libzstd still decodes the literals.
//!
//! This is only ever a short cut. Whatever is unusual or damaged is left to libzstd to decompress or
//! refuse.

mod bitstream;
mod execution;
mod frame;
mod fse;
mod sequences;
#[cfg(test)]
mod tests;

use ::zstd::bulk::Decompressor;
use fearless_simd::dispatch;

use self::execution::{Output, SPARE_BYTES};
use self::frame::{BLOCK_MAXIMUM_SIZE, Block, LiteralsFrame};
use self::sequences::{SequenceDecoder, Sequences};
use crate::simd::InstructionSet;

/// The bytes of no meaning after a block's literals, so that the last can be loaded a word at a time.
const SPARE_LITERALS: usize = 8;
/// After a frame that does not suit, this many are not tried.
const FRAMES_TO_PASS: u8 = 7;
/// Times that zstd shrank less than this have too many sequences, and libzstd is quicker.
const LEAST_TIME_RATIO: usize = 16;

/// What a page's numbers are expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrow {
    /// 32-bit integers from 0 to 255, such as whole degrees. One byte is kept.
    Bytes,
    /// 64-bit integers with this upper half, such as milliseconds within seven weeks. Four are kept.
    Times { upper_half: i32 },
}

impl Narrow {
    pub fn row_bytes(self) -> usize {
        if self == Self::Bytes { size_of::<i32>() } else { size_of::<i64>() }
    }
}

/// Keeps its buffers from one frame to the next.
pub struct NarrowDecoder {
    isa: InstructionSet,
    blocks: BlockDecoder,
    /// Words, so that the lower halves of times are aligned.
    output: Vec<u32>,
    frames_to_pass: u8,
}

impl NarrowDecoder {
    pub fn new(isa: InstructionSet) -> Self {
        Self { isa, blocks: BlockDecoder::default(), output: Vec::new(), frames_to_pass: 0 }
    }

    /// Decodes a frame of `rows` numbers, and says whether that worked. If not, it is for libzstd.
    pub fn decode(&mut self, frame: &[u8], rows: usize, narrow: Narrow, zstd: &mut Decompressor) -> bool {
        let size = rows * narrow.row_bytes();
        let level = match narrow {
            // SSE2 has no byte shuffle.
            Narrow::Bytes => self.isa.avx2_level(),
            Narrow::Times { .. } => (frame.len() <= size / LEAST_TIME_RATIO).then(|| self.isa.level()),
        };
        let Some(level) = level else { return false };
        if self.frames_to_pass > 0 {
            self.frames_to_pass -= 1;
            return false;
        }
        let kept_bytes = if narrow == Narrow::Bytes { rows } else { rows * size_of::<u32>() };
        self.output.resize(self.output.len().max((kept_bytes + SPARE_BYTES).div_ceil(size_of::<u32>())), 0);
        let kept = bytemuck::cast_slice_mut(&mut self.output);
        let is_decoded = match narrow {
            Narrow::Bytes => {
                let mut output = Output::new(kept, 0);
                self.blocks.decode(frame, size, zstd, |literals, sequences| {
                    dispatch!(level, simd => output.execute_bytes(simd, literals, sequences))
                })
            }
            Narrow::Times { upper_half } => {
                let mut output = Output::new(kept, i64::from(upper_half) << 32);
                self.blocks.decode(frame, size, zstd, |literals, sequences| {
                    dispatch!(level, _simd => output.execute_times(literals, sequences))
                })
            }
        };
        self.frames_to_pass = if is_decoded { 0 } else { FRAMES_TO_PASS };
        is_decoded
    }

    /// The kept bytes of the frame just decoded, and more that mean nothing.
    pub fn output<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.output)
    }
}

/// Takes a frame as far as its literals and sequences. libzstd has no call that stops there.
#[derive(Default)]
struct BlockDecoder {
    literals: Vec<u8>,
    literals_frame: LiteralsFrame,
    sequences: SequenceDecoder,
}

impl BlockDecoder {
    /// Decodes a frame of `size` bytes, and says whether that worked.
    ///
    /// `execute` gets each block's literals, with [`SPARE_LITERALS`] after them, and its sequences. It
    /// takes all the sequences and then the literals that are left, and gives the frame's size so far.
    fn decode(
        &mut self,
        frame: &[u8],
        size: usize,
        zstd: &mut Decompressor,
        execute: impl FnMut(&[u8], &mut Sequences) -> Option<usize>,
    ) -> bool {
        frame::blocks(frame, size).and_then(|blocks| self.decode_blocks(&blocks, size, zstd, execute))
            == Some(size)
    }

    fn decode_blocks(
        &mut self,
        blocks: &[Block],
        size: usize,
        zstd: &mut Decompressor,
        mut execute: impl FnMut(&[u8], &mut Sequences) -> Option<usize>,
    ) -> Option<usize> {
        let count: usize = blocks.iter().map(|block| block.literals).sum();
        self.literals.clear();
        self.literals.reserve(count + SPARE_LITERALS);
        let decoded = zstd.decompress_to_buffer(self.literals_frame.of(blocks), &mut self.literals);
        decoded.ok().filter(|&decoded| decoded == count)?;
        self.literals.extend([0; SPARE_LITERALS]);

        self.sequences.start_frame();
        let (mut literals, mut written) = (&self.literals[..], 0);
        for block in blocks {
            let own = &literals[..block.literals + SPARE_LITERALS];
            let end = self.sequences.decode(block.sequences_section, |sequences| execute(own, sequences))?;
            written = Some(end).filter(|&end| end <= size.min(written + BLOCK_MAXIMUM_SIZE))?;
            literals = &literals[block.literals..];
        }
        Some(written)
    }
}
