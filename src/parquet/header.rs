//! Page headers, in Thrift's compact protocol. The `parquet` crate keeps its parser private, and
//! allocates whatever size a header claims.

use super::{corrupt, take_varint};
use crate::archive::{Problem, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    Dictionary,
    /// Levels and values are compressed together.
    DataV1 {
        level_encoding: u32,
    },
    /// Levels come first, uncompressed.
    DataV2 {
        nulls: u32,
        level_bytes: usize,
        compressed: bool,
    },
    /// An index page, which readers pass over.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct PageHeader {
    pub kind: PageKind,
    /// Rows, NULLs included, or the entries of a dictionary.
    pub values: usize,
    pub encoding: u32,
    pub stored_bytes: usize,
    pub expanded_bytes: usize,
    pub checksum: Option<u32>,
}

impl PageHeader {
    /// Takes a header off the front of `bytes`. `None` means that they are too few or malformed.
    pub fn take(bytes: &mut &[u8]) -> Option<Self> {
        let (mut data, mut dictionary, mut data_v2) = (None, None, None);
        let page = Fields::take(bytes, 0, &mut |id, nested| match id {
            5 => data = Some(nested),
            7 => dictionary = Some(nested),
            8 => data_v2 = Some(nested),
            _ => {}
        })?;
        let (kind, values, encoding) = match page.size(1)? {
            0 => (PageKind::DataV1 { level_encoding: data?.size(3)? }, data?.size(1)?, data?.size(2)?),
            1 => (PageKind::Other, 0, 0),
            2 => (PageKind::Dictionary, dictionary?.size(1)?, dictionary?.size(2)?),
            3 => {
                let data = data_v2?;
                let level_bytes = (data.size(5)? + data.size(6)?) as usize;
                let kind =
                    PageKind::DataV2 { nulls: data.size(2)?, level_bytes, compressed: data.0[7] != Some(0) };
                (kind, data.size(1)?, data.size(4)?)
            }
            _ => return None,
        };
        Some(Self {
            kind,
            values: values as usize,
            encoding,
            expanded_bytes: page.size(2)? as usize,
            stored_bytes: page.size(3)? as usize,
            checksum: page.0[4].map(i32::cast_unsigned),
        })
    }

    /// Refuses sizes beyond the limits, or at odds with each other.
    pub fn check(&self) -> Result<(), Problem> {
        limits::check(
            "bytes in a page",
            self.stored_bytes.max(self.expanded_bytes) as u64,
            limits::PAGE_BYTES,
        )?;
        match self.kind {
            PageKind::Dictionary if self.values / 8 > self.expanded_bytes => {
                Err(corrupt("more entries than bits"))
            }
            PageKind::Dictionary => {
                limits::check("dictionary entries", self.values as u64, limits::DICTIONARY_ENTRIES)
            }
            PageKind::DataV2 { level_bytes, .. }
                if level_bytes > self.stored_bytes.min(self.expanded_bytes) =>
            {
                Err(corrupt("levels longer than itself"))
            }
            _ => Ok(()),
        }
    }
}

/// The 32-bit and boolean fields of a struct, by field id.
#[derive(Clone, Copy, Default)]
struct Fields([Option<i32>; 8]);

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;
const MAX_DEPTH: u8 = 16;

impl Fields {
    fn take(bytes: &mut &[u8], depth: u8, nested: &mut dyn FnMut(i64, Self)) -> Option<Self> {
        let mut fields = Self::default();
        let mut id = 0_i64;
        loop {
            let tag = *bytes.split_off_first()?;
            if tag == 0 {
                return Some(fields);
            }
            id = if tag >> 4 == 0 { take_signed(bytes)? } else { id.checked_add((tag >> 4).into())? };
            let value = match tag & 0x0f {
                TRUE => Some(1),
                FALSE => Some(0),
                I32 => Some(take_signed(bytes)?.try_into().ok()?),
                STRUCT if depth < MAX_DEPTH => {
                    nested(id, Self::take(bytes, depth + 1, &mut |_, _| {})?);
                    None
                }
                other => skip(bytes, other, depth).map(|()| None)?,
            };
            if let Some(field) = usize::try_from(id).ok().and_then(|id| fields.0.get_mut(id)) {
                *field = value;
            }
        }
    }

    /// A field that must be there and not negative.
    fn size(&self, id: usize) -> Option<u32> {
        self.0[id]?.try_into().ok()
    }
}

fn take_signed(bytes: &mut &[u8]) -> Option<i64> {
    take_varint(bytes).map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
}

/// Passes over one value. Each takes at least a byte, so a claimed length cannot keep this busy.
fn skip(bytes: &mut &[u8], kind: u8, depth: u8) -> Option<()> {
    let length = match kind {
        TRUE | FALSE | BYTE => 1,
        DOUBLE => 8,
        BINARY => take_varint(bytes)?.try_into().ok()?,
        I16 | I32 | I64 => return take_varint(bytes).map(drop),
        STRUCT if depth < MAX_DEPTH => return Fields::take(bytes, depth + 1, &mut |_, _| {}).map(drop),
        LIST | SET if depth < MAX_DEPTH => {
            let tag = *bytes.split_off_first()?;
            let count = if tag >> 4 == 0x0f { take_varint(bytes)? } else { (tag >> 4).into() };
            return (0..count).try_for_each(|_| skip(bytes, tag & 0x0f, depth + 1));
        }
        _ => return None,
    };
    bytes.split_off(..length).map(drop)
}
