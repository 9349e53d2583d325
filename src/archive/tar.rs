//! Finds the members of a tar by seeking from header to header.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};

use tar::{Archive, EntryType};

use super::{Problem, limits};
use crate::storage::ReadAt;

const BLOCK: u64 = 512;
const LONGEST_READ: u64 = 16 * BLOCK;

/// Where a member's bytes lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole {
        offset: u64,
        size: u64,
    },
    /// The tar ends inside the member.
    Cut,
    /// A symbolic link or a sparse file: the bytes are not in one piece in the tar.
    Elsewhere,
}

#[derive(Debug, Default)]
pub struct Index {
    /// Files by name, without any leading `./`. Of two with one name the later counts, as it
    /// would after unpacking.
    pub members: BTreeMap<String, Extent>,
    /// Why the walk stopped before the end-of-archive marker.
    pub problem: Option<Problem>,
}

/// Lists a GNU, pax or ustar tar, reading its headers alone.
pub fn index(file: &dyn ReadAt) -> Index {
    let mut index = Index::default();
    if let Err(problem) = walk(file, &mut index.members) {
        let packed = index.members.is_empty().then(|| compression(file)).flatten();
        index.problem = Some(packed.unwrap_or(problem));
    }
    index
}

fn walk(file: &dyn ReadAt, members: &mut BTreeMap<String, Extent>) -> Result<(), Problem> {
    let (position, header_bytes, file_end, usual_header_bytes, fetched, stop) = Default::default();
    let cursor = Cursor { file, position, header_bytes, file_end, usual_header_bytes, fetched, stop };
    let explain = |_: io::Error| {
        let at = cursor.position.get();
        cursor
            .stop
            .take()
            .unwrap_or_else(|| Problem::damaged(format!("no valid tar header before byte {at}")))
    };
    let mut archive = Archive::new(&cursor);
    for (count, entry) in (1..).zip(archive.entries_with_seek().map_err(explain)?) {
        limits::check("tar members", count, limits::TAR_MEMBERS)?;
        let entry = entry.map_err(explain)?;
        cursor.header_bytes.set(0);
        let (offset, size) = (entry.raw_file_position(), entry.size());
        let extent = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous if offset.saturating_add(size) > file.size() => {
                Extent::Cut
            }
            EntryType::Regular | EntryType::Continuous => Extent::Whole { offset, size },
            EntryType::Link => {
                let target = entry.link_name_bytes().and_then(|target| members.get(&member_name(&target)));
                target.copied().unwrap_or(Extent::Elsewhere)
            }
            EntryType::Symlink | EntryType::GNUSparse => Extent::Elsewhere,
            _ => continue,
        };
        cursor.pass_file(offset, size);
        members.insert(member_name(&entry.path_bytes()), extent);
        if extent == Extent::Cut {
            return Err(cut_short(file));
        }
    }
    Ok(())
}

fn cut_short(file: &dyn ReadAt) -> Problem {
    Problem::damaged(format!("the tar is cut short at byte {}", file.size()))
}

fn member_name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches("./").into()
}

fn compression(file: &dyn ReadAt) -> Option<Problem> {
    let mut magic = [0; 4];
    file.read_at(0, &mut magic).ok()?;
    let tool = match magic {
        [0x1f, 0x8b, ..] => "gzip",
        [0x28, 0xb5, 0x2f, 0xfd] => "zstd",
        [0xfd, b'7', b'z', b'X'] => "xz",
        [b'B', b'Z', b'h', _] => "bzip2",
        [0x04, 0x22, 0x4d, 0x18] => "lz4",
        [b'P', b'K', 3, 4] => return Some(Problem::Zip),
        _ => return None,
    };
    Some(Problem::Compressed { tool })
}

/// Feeds the tar library, which would otherwise read a long name of any claimed length.
struct Cursor<'a> {
    file: &'a dyn ReadAt,
    position: Cell<u64>,
    /// Bytes read since the last member.
    header_bytes: Cell<u64>,
    /// Where the last file ends, with its padding.
    file_end: Cell<Option<u64>>,
    /// The fewest bytes seen between two files. Reading that many at once makes one request of a file's own
    /// header, its folder's and their pax records, and fetches no data.
    usual_header_bytes: Cell<Option<u64>>,
    /// The offset and the bytes of the last read.
    fetched: RefCell<(u64, Vec<u8>)>,
    /// Why a read failed, which the library does not pass on intact.
    stop: RefCell<Option<Problem>>,
}

impl Cursor<'_> {
    fn pass_file(&self, offset: u64, size: u64) {
        let end = offset.saturating_add(size).div_ceil(BLOCK).saturating_mul(BLOCK);
        if let Some(between) =
            self.file_end.replace(Some(end)).map(|last_end| offset.saturating_sub(last_end))
        {
            self.usual_header_bytes.update(|usual| Some(usual.map_or(between, |usual| usual.min(between))));
        }
    }

    fn read_block(&self, buffer: &mut [u8]) -> Result<usize, Problem> {
        let length = self.file.size().saturating_sub(self.position.get()).min(BLOCK).min(buffer.len() as u64);
        if length == 0 && !buffer.is_empty() {
            // The library would take this for the end of the archive, even between two members.
            return Err(cut_short(self.file));
        }
        self.header_bytes.update(|bytes| bytes + length);
        limits::check("bytes of headers for one member", self.header_bytes.get(), limits::TAR_HEADER_BYTES)?;
        let (position, (start, bytes)) = (self.position.get(), &mut *self.fetched.borrow_mut());
        if position < *start || position + length > *start + bytes.len() as u64 {
            let usual_end = self
                .file_end
                .get()
                .zip(self.usual_header_bytes.get())
                .map(|(end, usual)| end.saturating_add(usual));
            let ahead = usual_end.unwrap_or(0).saturating_sub(position);
            (*start, *bytes) = (
                position,
                vec![0; ahead.clamp(BLOCK, LONGEST_READ).min(self.file.size() - position) as usize],
            );
            self.file.read_at(position, bytes)?;
        }
        bytes.read_at(position - *start, &mut buffer[..length as usize])?;
        self.position.update(|position| position + length);
        Ok(length as usize)
    }
}

impl Read for &Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_block(buffer).map_err(|problem| {
            self.stop.replace(Some(problem));
            io::ErrorKind::Other.into()
        })
    }
}

impl Seek for &Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.get().checked_add_signed(step),
            SeekFrom::End(step) => self.file.size().checked_add_signed(step),
        };
        self.position.set(position.ok_or(io::ErrorKind::InvalidInput)?);
        Ok(self.position.get())
    }
}
