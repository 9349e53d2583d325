//! The headers of a frame, its blocks and their literals sections (RFC 8878, sections 3.1.1.1 to 3.1.1.3.1).

use ::zstd::zstd_safe::{MAGICNUMBER, get_frame_content_size};

/// The most that a block holds or expands to.
pub const BLOCK_MAXIMUM_SIZE: usize = 128 << 10;
/// The window descriptors for one block's worth, and for the 128 MiB that any decoder accepts.
const BLOCK_WINDOW: u8 = 7 << 3;
const WIDEST_WINDOW: u8 = 17 << 3;

/// A frame that is cut finer is left alone, since the list of its blocks could outgrow it.
const SPARE_BLOCKS: usize = 16;
const LEAST_MEAN_BLOCK_BYTES: usize = 256;

/// The types of a block, and of a literals section.
const RAW: usize = 0;
const RLE: usize = 1;
const COMPRESSED: usize = 2;

/// Takes a little-endian number of `length` bytes off the front of `bytes`.
fn take_number(bytes: &mut &[u8], length: usize) -> Option<u64> {
    Some(bytes.split_off(..length)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The blocks of a frame of `size` bytes, with no more literals than that.
pub fn blocks(frame: &[u8], size: usize) -> Option<Vec<Block<'_>>> {
    let (mut rest, mut blocks) = (skip_header(frame, size)?, Vec::<Block>::new());
    let mut room = size;
    while !blocks.last().is_some_and(|block| block.is_last) {
        let block = Block::take(&mut rest)
            .filter(|_| blocks.len() <= SPARE_BLOCKS + size / LEAST_MEAN_BLOCK_BYTES)?;
        room = room.checked_sub(block.literals)?;
        blocks.push(block);
    }
    rest.is_empty().then_some(blocks)
}

/// Only the bytes themselves can be held to a checksum, so a frame with one is left alone, as is one
/// with a dictionary.
fn skip_header(frame: &[u8], size: usize) -> Option<&[u8]> {
    let mut rest = frame.strip_prefix(&MAGICNUMBER.to_le_bytes())?;
    let descriptor = *rest.split_off_first()?;
    let has_window = descriptor & 0x20 == 0;
    let window = if has_window { *rest.split_off_first()? } else { BLOCK_WINDOW };
    rest.split_off(..[usize::from(!has_window), 2, 4, 8][usize::from(descriptor >> 6)])?;
    let usual = descriptor & 0x1f == 0 && (BLOCK_WINDOW..=WIDEST_WINDOW).contains(&window);
    let claimed = get_frame_content_size(frame).ok()?;
    (usual && frame.len() <= size && claimed.is_none_or(|claimed| claimed == size as u64)).then_some(rest)
}

pub struct Block<'a> {
    /// How many literals it has.
    pub literals: usize,
    /// Only a compressed block has one.
    pub sequences_section: Option<&'a [u8]>,
    is_last: bool,
    block_type: usize,
    literals_section: &'a [u8],
}

impl<'a> Block<'a> {
    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let header = take_number(bytes, 3)? as usize;
        let (is_last, block_type, size) = (header & 1 == 1, header >> 1 & 3, header >> 3);
        let body = bytes.split_off(..if block_type == RLE { 1 } else { size })?;
        match block_type {
            _ if size > BLOCK_MAXIMUM_SIZE => None,
            RAW | RLE => Some(Self {
                is_last,
                literals: size,
                sequences_section: None,
                block_type,
                literals_section: body,
            }),
            COMPRESSED => {
                let mut sequences = body;
                let literals = skip_literals(&mut sequences)?;
                let literals_section = &body[..size - sequences.len()];
                Some(Self {
                    is_last,
                    literals,
                    sequences_section: Some(sequences),
                    block_type,
                    literals_section,
                })
            }
            _ => None,
        }
    }
}

/// Takes the literals section off the front of a block, and gives the number of literals.
fn skip_literals(block: &mut &[u8]) -> Option<usize> {
    let (literals_type, size_format) =
        (usize::from(block.first()? & 3), usize::from(block.first()? >> 2 & 3));
    let (regenerated_size, compressed_size) = if literals_type <= RLE {
        let literals = take_number(block, [1, 2, 1, 3][size_format])? >> (3 + size_format % 2);
        (literals, if literals_type == RAW { literals } else { 1 })
    } else {
        let (length, bits) = [(3, 10), (3, 10), (4, 14), (5, 18)][size_format];
        let sizes = take_number(block, length)? >> 4;
        (sizes % (1 << bits), sizes >> bits)
    };
    block.split_off(..compressed_size as usize)?;
    Some(regenerated_size as usize)
}

/// A frame with the sequences taken out, which libzstd therefore expands to the literals alone.
#[derive(Default)]
pub struct LiteralsFrame(Vec<u8>);

impl LiteralsFrame {
    pub fn of(&mut self, blocks: &[Block]) -> &[u8] {
        const NO_SEQUENCES: u8 = 0;
        self.0.clear();
        self.0.extend(MAGICNUMBER.to_le_bytes());
        self.0.extend([0, BLOCK_WINDOW]);
        for block in blocks {
            let size = if block.block_type == COMPRESSED {
                block.literals_section.len() + 1
            } else {
                block.literals
            };
            self.0
                .extend(&(size << 3 | block.block_type << 1 | usize::from(block.is_last)).to_le_bytes()[..3]);
            self.0.extend(block.literals_section);
            self.0.extend(block.sequences_section.map(|_| NO_SEQUENCES));
        }
        &self.0
    }
}
