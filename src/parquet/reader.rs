//! Decompresses the common pages: zstd, Snappy or none; plain or dictionary-coded; without NULLs.

use bytemuck::Pod;
use parquet::basic::CompressionCodec;
use zstd::bulk::Decompressor;

use super::{Chunk, Hybrid, Narrow, NarrowDecoder, PageHeader, PageKind, RawPages, corrupt};
use crate::archive::Problem;
use crate::storage::ReadAt;

const PLAIN: u32 = 0;
const PLAIN_DICTIONARY: u32 = 2;
const RLE: u32 = 3;
const RLE_DICTIONARY: u32 = 8;
/// Holds most chunks whole, so that they take one read.
const READ_AHEAD: usize = 1 << 20;

/// What the page just read holds. Its bytes are [`PageReader::values`].
#[derive(Debug)]
pub enum Body {
    Plain {
        rows: usize,
    },
    /// Indices into [`PageReader::dictionary`].
    Coded {
        rows: usize,
        codes: Hybrid,
    },
    /// Plain values, whose low bytes are in [`PageReader::narrow_decoder`] instead.
    Narrow {
        rows: usize,
    },
    /// Anything else, which is for the `parquet` crate to read.
    Unusual,
    End,
}

/// Reads one chunk after another, keeping its buffers and its decompressor.
#[derive(Default)]
pub struct PageReader {
    raw: RawPages,
    codec: Codec,
    nullable: bool,
    page: Vec<u8>,
    values_start: usize,
    dictionary: Vec<u8>,
    /// The same bytes, where numbers can be read in place.
    aligned_dictionary: Vec<u64>,
    dictionary_entries: Option<usize>,
    pub narrow_decoder: Option<NarrowDecoder>,
    /// What the chunk's numbers may turn out to be.
    pub narrow: Option<Narrow>,
    /// Whether to give dictionary-coded pages without their bytes, unchecked for NULLs.
    pub ignores_codes: bool,
}

impl PageReader {
    pub fn start(&mut self, chunk: &Chunk, nullable: bool, narrow: Option<Narrow>) {
        self.raw.start(chunk.bytes.clone(), READ_AHEAD);
        self.codec.kind = Some(chunk.codec);
        (self.nullable, self.narrow) = (nullable, narrow);
        (self.dictionary_entries, self.ignores_codes) = (None, false);
    }

    /// The encoded values of the page just read.
    pub fn values(&self) -> &[u8] {
        &self.page[self.values_start..]
    }

    /// The chunk's plain-encoded dictionary, and how many entries it claims.
    pub fn dictionary(&self) -> (&[u8], usize) {
        (&self.dictionary, self.dictionary_entries.unwrap_or(0))
    }

    /// The entries of a dictionary of numbers, unless it has fewer than it claims.
    pub fn fixed_dictionary<T: Pod>(&self) -> Option<&[T]> {
        bytemuck::cast_slice(&self.aligned_dictionary)
            .get(..self.dictionary_entries?)
            .filter(|entries| size_of_val(*entries) <= self.dictionary.len())
    }

    /// Reads on to the next data page that has rows.
    pub fn next_page(&mut self, file: &dyn ReadAt) -> Result<Body, Problem> {
        self.values_start = 0;
        while let Some(header) = self.raw.next_header(file)? {
            let usual =
                self.codec.is_usual() && matches!(header.encoding, PLAIN | PLAIN_DICTIONARY | RLE_DICTIONARY);
            match header.kind {
                kind if kind != PageKind::Dictionary && header.values == 0 => self.raw.skip(&header),
                _ if !usual => return Ok(Body::Unusual),
                PageKind::Dictionary if self.dictionary_entries.is_some() => {
                    return Err(corrupt("a second dictionary"));
                }
                PageKind::Dictionary => {
                    self.codec.expand(
                        self.raw.body(file, &header)?,
                        header.expanded_bytes,
                        &mut self.dictionary,
                    )?;
                    self.aligned_dictionary = bytemuck::pod_collect_to_vec(&self.dictionary);
                    self.dictionary_entries = Some(header.values);
                }
                _ if self.ignores_codes && header.encoding != PLAIN => {
                    self.raw.body(file, &header)?;
                    return Ok(Body::Coded { rows: header.values, codes: Hybrid::default() });
                }
                _ => return self.read_data(file, &header),
            }
        }
        Ok(Body::End)
    }

    /// Decompresses a data page, unless it has NULLs.
    fn read_data(&mut self, file: &dyn ReadAt, header: &PageHeader) -> Result<Body, Problem> {
        let stored = self.raw.body(file, header)?;
        let all_defined = |levels| Hybrid::new(1)?.all_equal(levels, header.values, 1);
        match header.kind {
            PageKind::DataV2 { nulls: 0, level_bytes, compressed } => {
                let (levels, values) = stored.split_at(level_bytes);
                let (size, rows) = (header.expanded_bytes - level_bytes, header.values);
                if self.nullable && !all_defined(levels)? {
                    return Ok(Body::Unusual);
                } else if !compressed {
                    values.clone_into(&mut self.page);
                } else if let Some((decoder, narrow)) = self.narrow_decoder.as_mut().zip(self.narrow)
                    && (self.codec.kind, header.encoding) == (Some(CompressionCodec::ZSTD), PLAIN)
                    && rows.checked_mul(narrow.row_bytes()) == Some(size)
                    && decoder.decode(values, rows, narrow, &mut self.codec.zstd)
                {
                    return Ok(Body::Narrow { rows });
                } else {
                    self.codec.expand(values, size, &mut self.page)?;
                }
            }
            PageKind::DataV1 { level_encoding } if level_encoding == RLE || !self.nullable => {
                self.codec.expand(stored, header.expanded_bytes, &mut self.page)?;
                if !self.nullable {
                    return self.body(header);
                }
                let levels = self
                    .page
                    .split_first_chunk()
                    .and_then(|(length, rest)| rest.get(..u32::from_le_bytes(*length) as usize));
                let levels = levels.ok_or_else(|| corrupt("levels longer than itself"))?;
                self.values_start = size_of::<u32>() + levels.len();
                if !all_defined(levels)? {
                    return Ok(Body::Unusual);
                }
            }
            _ => return Ok(Body::Unusual),
        }
        self.body(header)
    }

    fn body(&mut self, header: &PageHeader) -> Result<Body, Problem> {
        if header.encoding == PLAIN {
            return Ok(Body::Plain { rows: header.values });
        }
        let width = self.values().first().copied().filter(|_| self.dictionary_entries.is_some());
        let codes = Hybrid::new(width.ok_or_else(|| corrupt("codes but no dictionary"))?)?;
        self.values_start += 1;
        Ok(Body::Coded { rows: header.values, codes })
    }
}

#[derive(Default)]
struct Codec {
    kind: Option<CompressionCodec>,
    zstd: Decompressor<'static>,
}

impl Codec {
    fn is_usual(&self) -> bool {
        matches!(
            self.kind,
            Some(CompressionCodec::ZSTD | CompressionCodec::SNAPPY | CompressionCodec::UNCOMPRESSED)
        )
    }

    /// Replaces `output` with the `size` bytes that `stored` expands to.
    fn expand(&mut self, stored: &[u8], size: usize, output: &mut Vec<u8>) -> Result<(), Problem> {
        let written = match self.kind {
            // Writers differ on whether nothing compresses to something.
            _ if size == 0 => {
                output.clear();
                Some(0)
            }
            Some(CompressionCodec::ZSTD) => {
                output.clear();
                output.reserve_exact(size);
                self.zstd.decompress_to_buffer(stored, output).ok()
            }
            Some(CompressionCodec::SNAPPY)
                if snap::raw::decompress_len(stored).is_ok_and(|length| length == size) =>
            {
                output.resize(size, 0);
                snap::raw::Decoder::new().decompress(stored, output).ok()
            }
            Some(CompressionCodec::UNCOMPRESSED) => {
                stored.clone_into(output);
                Some(stored.len())
            }
            _ => None,
        };
        if written == Some(size) { Ok(()) } else { Err(corrupt("bytes that do not decompress")) }
    }
}
