//! Files in memory, for tests and fuzzing.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use crate::storage::{ReadAt, Storage};

/// Files by path. There are no folders and no wildcards, so list them by their own paths.
#[derive(Default)]
pub struct InMemory(BTreeMap<String, Arc<Vec<u8>>>);

impl InMemory {
    pub fn insert(&mut self, path: &str, bytes: Vec<u8>) {
        self.0.insert(path.into(), Arc::new(bytes));
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }
}

impl Storage for InMemory {
    fn glob(&self, pattern: &str) -> io::Result<Vec<String>> {
        Ok(self.0.contains_key(pattern).then(|| pattern.into()).into_iter().collect())
    }

    fn open(&self, path: &str) -> io::Result<Arc<dyn ReadAt>> {
        Ok(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone())
    }
}
