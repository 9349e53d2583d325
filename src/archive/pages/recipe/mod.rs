//! A zstd frame (RFC 8878) read as far as its *recipe*: which bytes to take as they are, and which
//! to copy from earlier. libzstd has no call that stops there, short of making the copies.
//!
//! This is only ever a short cut. Whatever is unusual or damaged gives `None`, and is left to libzstd
//! to decompress or refuse.

mod frame;
mod sequences;
mod table;
#[cfg(test)]
mod tests;

use zstd::bulk::Decompressor;

use self::frame::{BLOCK_BYTES, Block, LiteralFrame};
use self::sequences::SequenceReader;

/// Take the next `literals` as they are, then copy `length` bytes from `distance` bytes back.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub literals: u32,
    pub distance: u32,
    pub length: u32,
}

/// Keeps its buffers from one frame to the next.
#[derive(Default)]
pub struct Recipe {
    /// Those that no sequence takes come last.
    pub literals: Vec<u8>,
    /// Their distances are at least 1, but may reach back past the start.
    pub sequences: Vec<Sequence>,
    reader: SequenceReader,
    literal_frame: LiteralFrame,
}

impl Recipe {
    /// Reads a frame that expands to `size` bytes, unless it has more than about `most_sequences`.
    pub fn read(
        &mut self,
        stored: &[u8],
        size: usize,
        most_sequences: usize,
        zstd: &mut Decompressor,
    ) -> Option<()> {
        self.sequences.clear();
        self.reader.start_frame();
        self.literal_frame.start();
        let mut blocks = frame::blocks(stored, size)?;
        let (mut written, mut literals, mut untaken) = (0, 0, 0);
        loop {
            let block = Block::take(&mut blocks)?;
            self.literal_frame.push(&block);
            let known = self.sequences.len();
            if let Some(section) = block.sequences {
                self.reader.read(section, most_sequences.checked_sub(known)?, &mut self.sequences)?;
            }
            let added = &mut self.sequences[known..];
            let taken: usize = added.iter().map(|sequence| sequence.literals as usize).sum();
            let copied: usize = added.iter().map(|sequence| sequence.length as usize).sum();
            // What earlier blocks left over goes before this one's first copy.
            if let Some(first) = added.first_mut() {
                first.literals = first.literals.checked_add(std::mem::take(&mut untaken))?;
            }
            untaken += block.literals.checked_sub(taken)? as u32;
            literals += block.literals;
            written += block.literals + copied;
            if block.literals + copied > BLOCK_BYTES || written > size {
                return None;
            } else if block.is_last {
                break;
            }
        }
        self.literals.clear();
        self.literals.reserve(literals);
        let decoded = zstd.decompress_to_buffer(self.literal_frame.bytes(), &mut self.literals).ok()?;
        (blocks.is_empty() && written == size && decoded == literals).then_some(())
    }
}
