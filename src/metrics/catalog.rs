//! The metrics of a month, each from the best of the month's copies.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Kind, MetricFile};
use crate::archive::{self, ArchiveError, FileEntry, Month, Patterns, Result};
use crate::storage::Storage;

/// Which months, plugins and metrics of an archive a call asks for.
#[derive(Clone, Debug)]
pub struct Selection {
    pub paths: Vec<String>,
    pub metrics: Patterns,
    pub plugins: Patterns,
    pub months: Patterns,
}

impl Selection {
    /// Lists those of its months that are also `wanted`.
    pub fn list(&self, storage: &dyn Storage, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Month>> {
        let month = |label: &str| self.months.matches(label) && wanted(label);
        archive::list_metrics(storage, &self.paths, &month, &|metric| self.metrics.matches(metric))
    }
}

/// One metric of one plugin in one month.
#[derive(Debug)]
pub struct Metric {
    pub plugin: String,
    pub name: String,
    /// The folder or tar of the copy that is read.
    pub path: String,
    /// That copy's files, or why no copy can be read.
    pub files: Result<Vec<Arc<MetricFile>>>,
    /// The Parquet files and tars that hold any copy.
    pub sources: Vec<String>,
    /// Changes with the size or footer of any file of any copy, but not with its path.
    pub fingerprint: u32,
}

/// The selected metrics of a month, by plugin and name. Reads their footers.
///
/// Each comes from the readable copy with the most rows, so a half-unpacked folder beside its tar
/// neither doubles nor hides anything.
pub fn metrics(storage: &dyn Storage, month: &Month, selection: &Selection) -> Vec<Metric> {
    let mut found: BTreeMap<(&str, &str), Metric> = BTreeMap::new();
    for copy in &month.copies {
        for entries in copy.metrics().filter(|entries| selects(selection, &entries[0])) {
            let FileEntry { plugin, metric: name, .. } = &entries[0];
            let files: Result<Vec<_>> =
                entries.iter().map(|entry| MetricFile::read(storage, entry).map(Arc::new)).collect();
            let earlier = found.remove(&(plugin.as_str(), name.as_str()));
            let mut checksum =
                crc32fast::Hasher::new_with_initial(earlier.as_ref().map_or(0, |metric| metric.fingerprint));
            checksum.update(&(entries.len() as u64).to_le_bytes());
            files.iter().flatten().for_each(|file| checksum.update(&file.checksum.to_le_bytes()));
            let mut metric = Metric {
                plugin: plugin.clone(),
                name: name.clone(),
                path: copy.path.clone(),
                files,
                sources: entries.iter().map(|entry| entry.source().to_owned()).collect(),
                fingerprint: checksum.finalize(),
            };
            if let Some(earlier) = earlier {
                metric.sources.splice(..0, earlier.sources.iter().cloned());
                if earlier.rows() >= metric.rows() {
                    (metric.path, metric.files) = (earlier.path, earlier.files);
                }
            }
            metric.sources.dedup();
            found.insert((plugin, name), metric);
        }
    }
    found.into_values().collect()
}

pub(super) fn selects(selection: &Selection, entry: &FileEntry) -> bool {
    selection.plugins.matches(&entry.plugin) && selection.metrics.matches(&entry.metric)
}

/// The error for a month of which no copy can be listed to its end, so that any metric may be lost.
pub fn unlisted(month: &Month) -> Option<ArchiveError> {
    let errors = month.copies.iter().map(|copy| {
        copy.problem.clone().map(|problem| ArchiveError::Path { path: copy.path.clone(), problem })
    });
    errors.collect::<Option<Vec<_>>>()?.into_iter().next()
}

impl Metric {
    /// Stands for whatever an [`unlisted`] month has lost. It has no name.
    pub fn lost(month: &Month, error: ArchiveError) -> Self {
        let sources: Vec<_> = month.copies.iter().map(|copy| copy.path.clone()).collect();
        let path = sources.first().cloned().unwrap_or_default();
        Self { plugin: String::new(), name: String::new(), path, files: Err(error), sources, fingerprint: 0 }
    }

    /// `None` if it cannot be read.
    pub fn rows(&self) -> Option<u64> {
        Some(self.files.as_ref().ok()?.iter().fold(0, |rows, file| file.rows().saturating_add(rows)))
    }

    pub fn value_kind(&self) -> Option<Kind> {
        self.files.iter().flatten().filter_map(|file| file.value_kind()).reduce(Kind::widen)
    }

    /// The first and last microsecond, if every row group has statistics.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        let groups = self.files.iter().flatten().flat_map(|file| &file.groups);
        let bounds: Vec<_> = groups.map(|group| group.bounds).collect::<Option<_>>()?;
        Some((bounds.iter().map(|ends| ends.0).min()?, bounds.iter().map(|ends| ends.1).max()?))
    }
}
