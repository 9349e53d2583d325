//! A month's footers while many threads read them.

use std::collections::VecDeque;

use super::SensorFile;
use crate::archive::{FileEntry, Problem};

/// What [`SensorFile::read`] gives.
pub type Footer = Result<Option<SensorFile>, Problem>;

pub struct Footers {
    unclaimed: VecDeque<FileEntry>,
    /// A place for each file that has been claimed.
    read: Vec<Option<Footer>>,
    missing: usize,
}

impl Footers {
    pub fn of(files: Vec<&FileEntry>) -> Self {
        Self { missing: files.len(), unclaimed: files.into_iter().cloned().collect(), read: Vec::new() }
    }

    /// A file for the caller to read, and the place at which to [`enter`](Self::enter) its footer.
    pub fn claim(&mut self) -> Option<(FileEntry, usize)> {
        let file = self.unclaimed.pop_front()?;
        self.read.push(None);
        Some((file, self.read.len() - 1))
    }

    pub fn enter(&mut self, place: usize, footer: Footer) {
        self.read[place] = Some(footer);
        self.missing -= 1;
    }

    pub fn is_complete(&self) -> bool {
        self.missing == 0
    }

    /// In the order of the files, however the threads took turns.
    pub fn in_order(self) -> impl Iterator<Item = Footer> {
        self.read.into_iter().flatten()
    }
}
