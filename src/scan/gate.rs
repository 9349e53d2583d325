//! The completeness gate: which metrics a month must have, and what its footers say about them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::footers::Footer;
use super::{Admission, SensorFile};
use crate::archive::{
    ArchiveError, Fault, FaultKind, FileEntry, Month, MonthCopy, NodeType, Refusal, Result,
};
use crate::calendar::Period;
use crate::storage::Storage;

/// Where ExaData keeps its core sensors. Other plugins count only if this one has none.
const PREFERRED_PLUGIN: &str = "ipmi_pub";

/// What becomes of a month that has no complete copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnIncomplete {
    #[default]
    Error,
    /// Leave it out, whether data is absent or damaged.
    Skip,
    /// Accept absent data and mark the month. Damage is still an error.
    Allow,
}

/// The options that every reader of core sensors shares.
#[derive(Clone, Debug)]
pub struct Gate {
    sockets: u16,
    cores: u16,
    unobserved: BTreeSet<u16>,
    pub on_incomplete: OnIncomplete,
    pub node_type: NodeType,
    /// Rows outside it are not read, and days outside it need not be complete.
    pub period: Period,
}

/// One core position of one socket, on all nodes.
#[derive(Debug)]
pub struct Sensor {
    pub socket: u16,
    pub core: u16,
    pub metric: String,
    /// False for an unobserved position, which is read if it is there but never missed.
    pub required: bool,
    /// The files that have rows.
    pub files: Vec<Arc<SensorFile>>,
}

/// The core sensors of one copy of a month, as its listing and footers describe them.
#[derive(Debug)]
pub struct MonthFiles {
    /// Every position, with or without files, at index `socket * cores + core`.
    pub sensors: Vec<Sensor>,
    /// How many files the sensors have, empty and unreadable ones included.
    pub file_count: usize,
    /// Names the month and the copy, and is empty if the footers show nothing wrong.
    pub refusal: Refusal,
}

impl Gate {
    /// `unobserved` lists core positions, the same on every socket.
    pub fn new(sockets: u16, cores: u16, unobserved: &[i64]) -> Result<Self> {
        let invalid = |requirement| ArchiveError::Argument { name: "unobserved", requirement };
        let position = |&core: &i64| {
            let position = u16::try_from(core).ok().filter(|&core| core < cores);
            position.ok_or_else(|| {
                invalid(format!("must list positions from 0 to below cores ({cores}), not {core}"))
            })
        };
        let unobserved: BTreeSet<u16> = unobserved.iter().map(position).collect::<Result<_>>()?;
        if unobserved.len() == usize::from(cores) {
            return Err(invalid("must leave a core to observe".into()));
        }
        Ok(Self {
            sockets,
            cores,
            unobserved,
            on_incomplete: OnIncomplete::default(),
            node_type: NodeType::default(),
            period: Period::default(),
        })
    }

    pub fn unobserved(&self) -> impl Iterator<Item = u16> {
        self.unobserved.iter().copied()
    }

    pub fn sockets(&self) -> usize {
        self.sockets.into()
    }

    pub fn cores(&self) -> usize {
        self.cores.into()
    }

    /// Whether a metric is one of the core sensors.
    pub fn metric_filter(&self) -> impl Fn(&str) -> bool + use<> {
        let names: BTreeSet<_> = self.sensors().into_iter().map(|sensor| sensor.metric).collect();
        move |metric| names.contains(metric)
    }

    /// The files of every copy of a month whose footers the gate needs.
    pub fn core_files<'a>(&self, month: &'a Month) -> Vec<&'a FileEntry> {
        let sensors = self.sensors();
        month.copies.iter().flat_map(|copy| files_by_sensor(&sensors, copy)).flatten().collect()
    }

    /// Reads the footers of every copy of a month, and ranks the copies for scanning.
    pub fn admit(&self, storage: &dyn Storage, month: &Month) -> Admission {
        Admission::new(self.on_incomplete, self.survey(storage, month))
    }

    /// Reads the footers of every copy of a month, and [ranks](Self::rank) the copies.
    pub fn survey(&self, storage: &dyn Storage, month: &Month) -> Vec<MonthFiles> {
        self.rank(month, self.core_files(month).into_iter().map(|entry| SensorFile::read(storage, entry)))
    }

    /// Describes each copy of a month, given the footers of its [`core_files`](Self::core_files) in their
    /// order. The best comes first: complete, or at least readable, and then the one with the most rows.
    pub(super) fn rank(&self, month: &Month, mut footers: impl Iterator<Item = Footer>) -> Vec<MonthFiles> {
        let mut copies: Vec<_> =
            month.copies.iter().map(|copy| self.survey_copy(&month.label, copy, &mut footers)).collect();
        copies.sort_by_cached_key(|copy| {
            (
                !copy.refusal.is_empty(),
                copy.refusal.problems().next().is_some(),
                std::cmp::Reverse(copy.rows()),
            )
        });
        copies
    }

    fn survey_copy(
        &self,
        month: &str,
        copy: &MonthCopy,
        footers: &mut impl Iterator<Item = Footer>,
    ) -> MonthFiles {
        let mut sensors = self.sensors();
        let entries = files_by_sensor(&sensors, copy);
        let mut kinds = Vec::new();
        for (sensor, entries) in sensors.iter_mut().zip(&entries) {
            let mut kind = (sensor.required && entries.is_empty()).then_some(FaultKind::Missing);
            for (entry, footer) in entries.iter().zip(&mut *footers) {
                match footer {
                    Ok(file) => sensor.files.extend(file.map(|file| Arc::new(file.within(self.period)))),
                    Err(problem) => {
                        kind = kind.or(Some(FaultKind::Unreadable { path: entry.path.clone(), problem }))
                    }
                }
            }
            kinds.push(kind);
        }
        // Rows whose values are NULL do not prove that a day has samples.
        let proven = day_range(sensors.iter().flat_map(|sensor| sensor.day_bounds(true)).flatten());
        let faults = sensors.iter().zip(kinds).filter_map(|(sensor, kind)| {
            Some(Fault {
                metric: sensor.metric.clone(),
                kind: kind.or_else(|| sensor.footer_fault(proven, self.period))?,
            })
        });
        let refusal = Refusal {
            month: month.into(),
            path: copy.path.clone(),
            required: sensors.iter().filter(|sensor| sensor.required).count(),
            problem: copy.problem.clone(),
            faults: faults.collect(),
        };
        MonthFiles { sensors, file_count: entries.iter().map(Vec::len).sum(), refusal }
    }

    fn sensors(&self) -> Vec<Sensor> {
        let positions = (0..self.sockets).flat_map(|socket| (0..self.cores).map(move |core| (socket, core)));
        let sensor = |(socket, core)| Sensor {
            socket,
            core,
            metric: format!("p{socket}_core{core}_temp"),
            required: !self.unobserved.contains(&core),
            files: Vec::new(),
        };
        positions.map(sensor).collect()
    }
}

fn files_by_sensor<'a>(sensors: &[Sensor], copy: &'a MonthCopy) -> Vec<Vec<&'a FileEntry>> {
    let index: FxHashMap<&str, usize> =
        sensors.iter().map(|sensor| sensor.metric.as_str()).zip(0..).collect();
    let core_files = || copy.files.iter().filter_map(|file| Some((*index.get(file.metric.as_str())?, file)));
    let has_preferred = core_files().any(|(_, file)| file.plugin == PREFERRED_PLUGIN);
    let mut files = vec![Vec::new(); sensors.len()];
    for (sensor, file) in core_files().filter(|(_, file)| !has_preferred || file.plugin == PREFERRED_PLUGIN) {
        files[sensor].push(file);
    }
    files
}

fn day_range(bounds: impl Iterator<Item = (i32, i32)>) -> Option<(i32, i32)> {
    bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Sensor {
    /// Each row group's first and last day, if known.
    fn day_bounds(&self, without_nulls: bool) -> impl Iterator<Item = Option<(i32, i32)>> {
        self.files.iter().flat_map(move |file| {
            let groups = file
                .row_groups
                .iter()
                .filter(move |group| !without_nulls || group.null_values.unwrap_or(0) == 0);
            groups.map(|group| group.bounds.map(|(min, max)| (file.unit.day(min), file.unit.day(max))))
        })
    }

    /// What the footers alone hold against this sensor, given a first and last day that others have.
    fn footer_fault(&self, others: Option<(i32, i32)>, period: Period) -> Option<FaultKind> {
        let mut groups = self.files.iter().flat_map(|file| &file.row_groups);
        if !self.required {
            return None;
        } else if groups.all(|group| group.null_values == Some(group.rows)) {
            return Some(FaultKind::Empty);
        }
        let own = day_range(self.day_bounds(false).collect::<Option<Vec<_>>>()?.into_iter())?;
        let (first, last) = others?;
        let lacking = [(own.0 > first).then_some(first), (own.1 < last).then_some(last)];
        lacking.into_iter().flatten().find(|&day| period.covers_day(day)).map(FaultKind::LacksDay)
    }
}

impl MonthFiles {
    /// The month's `year_month`.
    pub fn label(&self) -> &str {
        &self.refusal.month
    }

    pub fn rows(&self) -> u64 {
        self.sensors
            .iter()
            .flat_map(|sensor| &sensor.files)
            .fold(0, |rows, file| rows.saturating_add(file.rows()))
    }

    /// The first and last day, if every row group has statistics.
    pub fn days(&self) -> Option<(i32, i32)> {
        let bounds: Option<Vec<_>> =
            self.sensors.iter().flat_map(|sensor| sensor.day_bounds(false)).collect();
        day_range(bounds?.into_iter())
    }
}
