//! From the paths that a user gives to months, their copies and their files.

use std::collections::BTreeMap;

use super::partition;
use super::{ArchiveError, FileEntry, Problem, Result, tar};
use crate::calendar::month_start;
use crate::storage::Storage;

/// One `year_month`, wherever it was found.
#[derive(Clone, Debug)]
pub struct Month {
    pub label: String,
    /// Never empty. Folders come before tars.
    pub copies: Vec<MonthCopy>,
}

/// A month as one folder or one tar holds it.
#[derive(Clone, Debug)]
pub struct MonthCopy {
    /// The month's folder, or the tar.
    pub path: String,
    /// Why the tar could not be listed to its end. `files` then holds what came before the fault.
    pub problem: Option<Problem>,
    /// The data files of every plugin and metric, sorted by plugin, metric and path.
    pub files: Vec<FileEntry>,
}

impl MonthCopy {
    /// The files, a slice for each metric of each plugin.
    pub fn metrics(&self) -> impl Iterator<Item = &[FileEntry]> {
        self.files.chunk_by(|a, b| a.plugin == b.plugin && a.metric == b.metric)
    }
}

/// Lists the months under `paths` in ascending order. Each path is a root folder, a month folder
/// or anything inside one, a tar, or a glob of these.
///
/// The folders, and the tars named `YY-MM.tar`, of months that `wanted` rejects are not opened.
/// A path that leads to no month at all, wanted or not, is an error.
pub fn list(storage: &dyn Storage, paths: &[String], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Month>> {
    list_metrics(storage, paths, wanted, &|_| true)
}

/// The same, but it may leave out the metrics that `wanted_metric` rejects, where that saves requests.
pub fn list_metrics(
    storage: &dyn Storage,
    paths: &[String],
    wanted: &dyn Fn(&str) -> bool,
    wanted_metric: &dyn Fn(&str) -> bool,
) -> Result<Vec<Month>> {
    if paths.is_empty() {
        return Err(ArchiveError::Argument { name: "path", requirement: "must not be an empty list".into() });
    }
    let mut lister = Lister { storage, wanted, wanted_metric, found: false, copies: BTreeMap::new() };
    for path in paths {
        lister.found = false;
        if partition::is_url(path) {
            lister.visit_url(path)?;
        } else if !path.is_empty() {
            lister.visit(path)?;
        }
        if !lister.found {
            return Err(ArchiveError::NotFound { path: path.clone() });
        }
    }
    let mut months: Vec<Month> = Vec::new();
    for ((label, ..), mut copy) in lister.copies {
        copy.files.sort_by(|a, b| (&a.plugin, &a.metric, &a.path).cmp(&(&b.plugin, &b.metric, &b.path)));
        copy.files.dedup_by(|a, b| a.path == b.path);
        match months.last_mut().filter(|month| month.label == label) {
            Some(month) => month.copies.push(copy),
            None => months.push(Month { label, copies: vec![copy] }),
        }
    }
    Ok(months)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Container {
    Folder,
    Tar,
}

pub(super) struct Lister<'a> {
    pub storage: &'a dyn Storage,
    wanted: &'a dyn Fn(&str) -> bool,
    pub wanted_metric: &'a dyn Fn(&str) -> bool,
    /// Whether the path at hand has led to a month.
    found: bool,
    copies: BTreeMap<(String, Container, String), MonthCopy>,
}

impl Lister<'_> {
    fn visit(&mut self, path: &str) -> Result<()> {
        let trimmed = partition::trim(path);
        if trimmed.contains(['*', '?', '[']) {
            for folder in self.glob(&format!("{trimmed}/"))? {
                if !partition::is_hidden(partition::name(&folder)) {
                    self.visit_folder(partition::trim(&folder))?;
                }
            }
            for file in self.glob(path)? {
                self.visit_file(&file)?;
            }
            if self.found {
                return Ok(());
            }
        }
        // Not a glob after all, even if its name has brackets in it. The probe may be forbidden where
        // the folder's contents are not, and if they are too, listing them says so.
        let probe = self.glob(&partition::escape(path)).unwrap_or_default();
        match probe.first().filter(|_| self.find_folder(trimmed).is_none()) {
            Some(file) if partition::in_month(file).is_some() => self.visit_file(file),
            Some(file) => self.visit_tar(file, true),
            None => self.visit_folder(trimmed),
        }
    }

    /// The folder as listings spell it, if it exists. Only a pattern with a wildcard lists folders.
    fn find_folder(&self, folder: &str) -> Option<String> {
        let (at, last) =
            folder.char_indices().next_back().filter(|(_, last)| last.is_ascii_alphanumeric())?;
        self.glob(&format!("{}[{last}]/", partition::escape(&folder[..at]))).ok()?.pop()
    }

    fn visit_folder(&mut self, folder: &str) -> Result<()> {
        if partition::in_month(folder).is_some() {
            return self.visit_month_folder(folder);
        }
        let pattern = partition::escape(folder);
        for child in self.glob(&format!("{pattern}/*/"))? {
            let child = partition::trim(&child);
            // Desktop tools unpack `22-08.tar` into a folder `22-08`.
            if partition::in_month(child).is_some() || month_start(partition::name(child)).is_some() {
                self.visit_folder(child)?;
            }
        }
        self.glob(&format!("{pattern}/*"))?.iter().try_for_each(|file| self.visit_file(file))
    }

    fn visit_month_folder(&mut self, folder: &str) -> Result<()> {
        // An empty folder is an incomplete month, not a mistyped path.
        if let Some(found) = self.find_folder(folder)
            && let Some(month) = partition::in_month(&found)
            && self.copy(month.label, Container::Folder, month.folder).is_none()
        {
            return Ok(());
        }
        let pattern = partition::escape(folder);
        // `**` does not follow links, so the levels where people put them are spelled out.
        for levels in ["*", "*/*", "*/*/*", "*/*/*/**"] {
            self.glob(&format!("{pattern}/{levels}"))?.iter().for_each(|file| self.add_loose_file(file));
        }
        Ok(())
    }

    pub fn visit_file(&mut self, path: &str) -> Result<()> {
        if partition::tar_stem(path).is_none() {
            self.add_loose_file(path);
        } else if !partition::is_hidden(partition::name(path)) {
            self.visit_tar(path, false)?;
        }
        Ok(())
    }

    fn add_loose_file(&mut self, path: &str) {
        if let Some(month) = partition::in_month(path)
            && let Some((plugin, metric)) = partition::plugin_and_metric(month.below)
            && let Some(copy) = self.copy(month.label, Container::Folder, month.folder)
        {
            copy.files.push(FileEntry::new(month.label, plugin, metric, path.into(), None));
        }
    }

    /// A tar that was neither `asked_for` by name nor named after a month may be anything at all.
    pub fn visit_tar(&mut self, path: &str, asked_for: bool) -> Result<()> {
        let named = partition::tar_month(path);
        if named.is_some_and(|label| self.copy(label, Container::Tar, path).is_none()) {
            return Ok(());
        }
        let fail = |problem| ArchiveError::Path { path: path.into(), problem };
        let index = tar::index(&*self.storage.open(path).map_err(|error| fail(error.into()))?);
        let mut problem = index.problem;
        let mut labels: Vec<&str> = named.into_iter().collect();
        for (name, extent) in &index.members {
            let (label, below) = match (partition::in_month(name), named) {
                (Some(month), _) => (month.label, month.below),
                (None, Some(label)) => (label, name.as_str()),
                (None, None) => continue,
            };
            let Some((plugin, metric)) = partition::plugin_and_metric(below) else { continue };
            if named.is_some_and(|named| named != label) {
                // A filter prunes tars by name, so reading this one would make answers depend on filters.
                problem = Some(Problem::Misnamed(label.into()));
            } else if let Some(copy) = self.copy(label, Container::Tar, path) {
                let member = Some((path.into(), *extent));
                copy.files.push(FileEntry::new(label, plugin, metric, format!("{path}/{name}"), member));
            }
            labels.push(named.unwrap_or(label));
        }
        match problem {
            Some(Problem::Damaged(_)) if labels.is_empty() && partition::tar_stem(path).is_none() => {}
            Some(problem) if labels.is_empty() && asked_for => return Err(fail(problem)),
            Some(problem) => {
                labels.dedup();
                for label in labels {
                    if let Some(copy) = self.copy(label, Container::Tar, path) {
                        copy.problem = Some(problem.clone());
                    }
                }
            }
            None => {}
        }
        Ok(())
    }

    /// The copy of a month in a folder or tar, unless the month is not wanted.
    pub fn copy(&mut self, label: &str, container: Container, path: &str) -> Option<&mut MonthCopy> {
        self.found = true;
        let new = || MonthCopy { path: path.into(), problem: None, files: Vec::new() };
        (self.wanted)(label)
            .then(|| self.copies.entry((label.into(), container, path.into())).or_insert_with(new))
    }

    pub fn glob(&self, pattern: &str) -> Result<Vec<String>> {
        self.storage
            .glob(pattern)
            .map_err(|error| ArchiveError::Path { path: pattern.into(), problem: error.into() })
    }
}
