//! The bitstream of a sequences section (RFC 8878, section 3.1.1.3.2.1.2), which is read from its end.

use super::frame::BLOCK_MAXIMUM_SIZE;

/// The most bits that can be taken at once.
pub const MOST_BITS: u32 = 56;
const WORD: usize = size_of::<u64>();

/// A copy with a word to spare before it, and of a size that lets no read need a check.
pub struct Bitstream([u8; BLOCK_MAXIMUM_SIZE + WORD]);

impl Default for Bitstream {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Bitstream {
    /// Gives the number of bits, which end below the highest one that is set.
    pub fn load(&mut self, bytes: &[u8]) -> Option<isize> {
        self.0.get_mut(WORD..BLOCK_MAXIMUM_SIZE)?.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some((bytes.len().checked_sub(1)? * 8) as isize + bytes.last()?.checked_ilog2()? as isize)
    }

    /// The last `count` of the `unread` bits, up to [`MOST_BITS`], with others left above them.
    /// Past the start they mean nothing, and `unread` is negative.
    #[inline(always)]
    pub fn take(&self, unread: &mut isize, count: u32) -> u64 {
        // The load does not depend on `count`, so it need not wait for it.
        let start = ((*unread >> 3) + 1) as usize;
        let shift = MOST_BITS + (*unread & 7) as u32 - count;
        *unread -= count as isize;
        u64::from_le_bytes(*self.0[start % BLOCK_MAXIMUM_SIZE..].first_chunk().expect("a word to spare"))
            >> shift
    }
}
