//! From a request to the columns of its result and the row groups that it must read.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::catalog::{self, selects, unlisted};
use super::footer::widest;
use super::{JOB_END, Kind, MetricFile, NODE, PATH_KEYS, Selection, TIMESTAMP, VALUE};
use crate::archive::{ArchiveError, FileEntry, Month, NodeType, Problem, Result};
use crate::calendar::Period;
use crate::storage::Storage;

#[derive(Clone, Debug)]
pub struct Request {
    pub selection: Selection,
    pub period: Period,
    /// The plugin's own columns to return. `None` is all of them.
    pub columns: Option<Vec<String>>,
    /// `None` lets the footers decide.
    pub node_type: Option<NodeType>,
    pub on_missing: OnMissing,
}

/// What becomes of a metric or column that the archive does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnMissing {
    Error,
    Skip,
}

#[derive(Debug)]
pub struct Plan {
    /// `timestamp`, `value`, then the plugins' own.
    pub columns: Vec<(String, Kind)>,
    pub node_type: NodeType,
    pub(super) period: Period,
    files: Vec<Arc<MetricFile>>,
    faults: Vec<Fault>,
}

/// Something unreadable. It is held back until the scan, whose filters may not need it.
#[derive(Debug)]
struct Fault {
    month: String,
    plugin_and_metric: Option<(String, String)>,
    message: String,
}

/// A row group to read.
#[derive(Clone, Debug)]
pub struct Piece {
    pub file: Arc<MetricFile>,
    pub(super) group: usize,
}

impl Piece {
    pub fn rows(&self) -> u64 {
        self.file.groups[self.group].rows
    }
}

impl Plan {
    /// Lists the archive, and reads the footers of the selected metrics in the period's months.
    /// An error from `check_interrupt` stops it between months.
    pub fn new(
        storage: &dyn Storage,
        request: &Request,
        check_interrupt: &dyn Fn() -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        let Request { selection, period, .. } = request;
        let mut plan = Self {
            columns: Vec::new(),
            node_type: NodeType::default(),
            period: *period,
            files: Vec::new(),
            faults: Vec::new(),
        };
        let months = selection.list(storage, &|label| period.is_near_month(label))?;
        for month in &months {
            check_interrupt()?;
            plan.add_month(storage, month, selection);
        }
        if plan.files.is_empty() {
            // Without columns, the query would fail to bind and hide the cause.
            plan.pieces(&|_, _| true)?;
        }
        let mut examples = Vec::new();
        if plan.files.is_empty() || unmatched(&months, selection).is_some() {
            // A metric may begin after the period, which is not a mistake in its name.
            let all = selection.list(storage, &|_| true)?;
            if let Some(error) = unmatched(&all, selection).filter(|_| request.on_missing == OnMissing::Error)
            {
                return Err(all.iter().find_map(unlisted).unwrap_or(error).into());
            }
            let mut seen = BTreeSet::new();
            let firsts =
                entries(&all).filter(|entry| selects(selection, entry) && seen.insert(&entry.metric));
            examples.extend(firsts.filter_map(|entry| MetricFile::read(storage, entry).ok()));
        }
        let mut files: Vec<&MetricFile> = plan.files.iter().map(Arc::as_ref).chain(&examples).collect();
        // Writers give an empty table any types, so those count only if there are no others.
        if files.iter().any(|file| file.rows() > 0) {
            files.retain(|file| file.rows() > 0);
        }
        plan.node_type = request.node_type.unwrap_or_else(|| widest(files.iter().map(|file| file.node_type)));
        let may_lack = request.on_missing == OnMissing::Skip || !plan.faults.is_empty();
        plan.columns = columns(&files, request.columns.as_deref(), plan.node_type, may_lack)?;
        Ok(plan)
    }

    fn add_month(&mut self, storage: &dyn Storage, month: &Month, selection: &Selection) {
        let mut faults: Vec<_> = unlisted(month).map(|error| (None, error)).into_iter().collect();
        for metric in catalog::metrics(storage, month, selection) {
            match metric.files {
                Ok(files) => self.files.extend(files),
                Err(error) => faults.push((Some((metric.plugin, metric.name)), error)),
            }
        }
        // A broken neighbour must not keep a sound month from being read.
        if self.period.meets_month(&month.label) {
            self.faults.extend(faults.into_iter().map(|(plugin_and_metric, error)| Fault {
                month: month.label.clone(),
                plugin_and_metric,
                message: error.to_string(),
            }));
        }
    }

    /// The row groups that the period and `may_match(key, value)` of the path's keys leave in.
    pub fn pieces(&self, may_match: &dyn Fn(&str, &str) -> bool) -> anyhow::Result<Vec<Piece>> {
        let wanted = |month: &str, inside: Option<(&str, &str)>| {
            may_match("year_month", month)
                && inside
                    .is_none_or(|(plugin, metric)| may_match("plugin", plugin) && may_match("metric", metric))
        };
        for Fault { month, plugin_and_metric, message } in &self.faults {
            let inside =
                plugin_and_metric.as_ref().map(|(plugin, metric)| (plugin.as_str(), metric.as_str()));
            anyhow::ensure!(!wanted(month, inside), "{message}");
        }
        let mut pieces = Vec::new();
        for file in &self.files {
            let FileEntry { month, plugin, metric, .. } = &file.entry;
            if file.groups.is_empty() || !wanted(month, Some((plugin, metric))) {
                continue;
            }
            if self.period.is_bounded() && file.clock.is_none() {
                let reason =
                    format!("has no {TIMESTAMP} or {JOB_END} to select by; leave out start and stop");
                return Err(file.entry.error(Problem::Content(reason)).into());
            }
            let groups = file.groups.iter().enumerate();
            let inside = groups
                .filter(|(_, group)| group.bounds.is_none_or(|(first, last)| self.period.meets(first, last)));
            pieces.extend(inside.map(|(group, _)| Piece { file: file.clone(), group }));
        }
        Ok(pieces)
    }
}

fn entries(months: &[Month]) -> impl Iterator<Item = &FileEntry> + Clone {
    months.iter().flat_map(|month| &month.copies).flat_map(|copy| &copy.files)
}

/// The error for the first name or pattern that matches nothing in these months.
fn unmatched(months: &[Month], selection: &Selection) -> Option<ArchiveError> {
    let plugins = entries(months).map(|entry| entry.plugin.as_str());
    let in_plugins = entries(months).filter(|entry| selection.plugins.matches(&entry.plugin));
    let (name, pattern) = [
        ("months", selection.months.unmatched(months.iter().map(|month| month.label.as_str()))),
        ("plugins", selection.plugins.unmatched(plugins).filter(|pattern| *pattern != "*")),
        ("metrics", selection.metrics.unmatched(in_plugins.map(|entry| entry.metric.as_str()))),
    ]
    .into_iter()
    .find_map(|(name, pattern)| Some((name, pattern?)))?;
    let requirement = format!(
        "has '{pattern}', which matches nothing in the archive. harvest_metrics(path) lists what is there, \
         and on_missing := 'skip' reads the rest"
    );
    Some(ArchiveError::Argument { name, requirement })
}

fn columns(
    files: &[&MetricFile],
    asked: Option<&[String]>,
    node_type: NodeType,
    may_lack: bool,
) -> Result<Vec<(String, Kind)>> {
    let stored = files.iter().flat_map(|file| &file.columns).map(|column| column.name.as_str());
    if let Some(name) = asked.into_iter().flatten().find(|name| {
        !may_lack && !stored.clone().chain(PATH_KEYS).any(|known| known.eq_ignore_ascii_case(name))
    }) {
        let requirement =
            format!("has '{name}', which none of these metrics has. DESCRIBE the call without it");
        return Err(ArchiveError::Argument { name: "columns", requirement });
    }
    let own: Vec<&str> = match asked {
        Some(asked) => asked.iter().map(String::as_str).collect(),
        None if files.is_empty() => vec![NODE],
        None => stored.collect(),
    };
    let mut seen: BTreeSet<String> = PATH_KEYS.map(String::from).into();
    let names =
        [TIMESTAMP, VALUE].into_iter().chain(own).filter(|name| seen.insert(name.to_ascii_lowercase()));
    names
        .map(|name| {
            let kinds = files.iter().map(|file| stored_kind(file, name)).collect::<Result<Vec<_>>>()?;
            let kind =
                match (name.to_ascii_lowercase().as_str(), kinds.into_iter().flatten().reduce(Kind::widen)) {
                    (NODE, _) => node_type.into(),
                    (_, Some(kind)) => kind,
                    (TIMESTAMP, None) => Kind::Timestamp,
                    (VALUE, None) => Kind::Double,
                    (_, None) => Kind::Text,
                };
            Ok((name.to_owned(), kind))
        })
        .collect()
}

/// `None` if the file lacks the column.
fn stored_kind(file: &MetricFile, name: &str) -> Result<Option<Kind>> {
    let Some(index) = file.find(name) else { return Ok(None) };
    let namesakes = file.columns.iter().filter(|column| column.name.eq_ignore_ascii_case(name)).count();
    let fault = match file.columns[index].kind {
        None => "is nested, a time of day or binary; name the others in columns := [...]",
        Some(_) if namesakes > 1 => "comes twice; rename one and write the file again",
        Some(kind) if name == TIMESTAMP && kind != Kind::Timestamp && file.rows() > 0 => {
            "holds no timestamps; cast it and write the file again"
        }
        Some(_) if name == TIMESTAMP => return Ok(Some(Kind::Timestamp)),
        kind => return Ok(kind),
    };
    Err(file.entry.error(Problem::Content(format!("has a column '{name}' that {fault}"))))
}
