//! The only way a kernel reaches a file, so that the host's access rules always hold.

use std::io;
use std::sync::Arc;

/// A file system. It may be valid for one call alone, so kernels borrow it and never keep it.
pub trait Storage {
    /// The paths that match a glob, in no order, hidden files included.
    ///
    /// A pattern that ends in `/` lists folders. `**` does not follow linked folders.
    fn glob(&self, pattern: &str) -> io::Result<Vec<String>>;

    /// Opens a file for reading. The file outlives the borrow of the file system.
    fn open(&self, path: &str) -> io::Result<Arc<dyn ReadAt>>;

    /// Up to `limit` bytes from the start. A host's file system also reads what states no size: pipes and `/proc`.
    fn read_start(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let file = self.open(path)?;
        let mut bytes = vec![0; file.size().min(limit) as usize];
        file.read_at(0, &mut bytes).map(|()| bytes)
    }
}

/// An open file that several threads may read at once.
pub trait ReadAt: Send + Sync {
    /// The length in bytes.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset` on. A short read is an error.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl ReadAt for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let bytes = usize::try_from(offset).ok().and_then(|start| self.get(start..)?.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(io::ErrorKind::UnexpectedEof)?);
        Ok(())
    }
}
