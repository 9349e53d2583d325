//! Keeps from the `parquet` crate the pages that it gets wrong.
//!
//! - It takes a page of no values for the end of the column.
//! - It reads the deprecated bit-packed levels in the wrong order, and so moves values to other rows.
//! - It allocates as many lengths as a page of delta-coded text claims, which would abort the host.

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescPtr;

use super::{corrupt, take_varint};
use crate::archive::{Problem, limits};

/// Passes pages on once their claims have been checked.
pub struct Guarded<P> {
    pub pages: P,
    pub column: ColumnDescPtr,
}

impl<P> Guarded<P> {
    fn check(&self, page: &Page) -> Result<(), Problem> {
        if let Page::DataPage { def_level_encoding, .. } = page
            && *def_level_encoding != Encoding::RLE
            && self.column.max_def_level() > 0
        {
            return Err(Problem::unsupported("definition levels in the deprecated bit-packed encoding"));
        }
        let streams = match page.encoding() {
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            // The lengths of the prefixes, then those of the suffixes.
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Ok(()),
        };
        let rows = page.num_values().into();
        limits::check("bytes of lengths in a page", rows * size_of::<i32>() as u64, limits::PAGE_BYTES)?;
        let mut bytes = self.values(page).ok_or_else(|| corrupt("levels longer than itself"))?;
        // A page of NULLs may have no values at all.
        if bytes.is_empty() || (0..streams).all(|_| skip_stream(&mut bytes, rows).is_some()) {
            Ok(())
        } else {
            Err(corrupt("more lengths than it can hold"))
        }
    }

    /// What follows the page's levels.
    fn values<'a>(&self, page: &'a Page) -> Option<&'a [u8]> {
        let mut bytes = &page.buffer()[..];
        match page {
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                bytes.split_off(..*def_levels_byte_len as usize + *rep_levels_byte_len as usize)?;
            }
            // Only flat columns are read, and they have no repetition levels.
            Page::DataPage { .. } if self.column.max_def_level() > 0 => {
                let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
                bytes.split_off(..length as usize)?;
            }
            Page::DataPage { .. } | Page::DictionaryPage { .. } => {}
        }
        Some(bytes)
    }
}

/// Takes delta-packed integers off the front of `bytes`, unless they claim to be more than `most`.
fn skip_stream(bytes: &mut &[u8], most: u64) -> Option<()> {
    let (block, miniblocks, count) = (take_varint(bytes)?, take_varint(bytes)?, take_varint(bytes)?);
    let _first = take_varint(bytes)?;
    let per_miniblock = block.checked_div(miniblocks).filter(|&values| values > 0 && count <= most)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least_delta = take_varint(bytes)?;
        let widths = bytes.split_off(..usize::try_from(miniblocks).ok()?)?;
        // Miniblocks past the last value have a width but no bytes.
        for &width in widths.iter().take(left.div_ceil(per_miniblock) as usize) {
            let length = usize::try_from(per_miniblock.checked_mul(width.into())? / 8).ok()?;
            bytes.split_off(..length.min(bytes.len()))?;
            left = left.saturating_sub(per_miniblock);
        }
    }
    Some(())
}

impl<P: PageReader> PageReader for Guarded<P> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let mut page = self.pages.get_next_page()?;
        while page.as_ref().is_some_and(|page| page.is_data_page() && page.num_values() == 0) {
            page = self.pages.get_next_page()?;
        }
        let checked = page.as_ref().map_or(Ok(()), |page| self.check(page));
        checked.map(|()| page).map_err(|problem| ParquetError::External(Box::new(problem)))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl<P: PageReader> Iterator for Guarded<P> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
