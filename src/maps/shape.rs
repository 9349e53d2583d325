//! The dies and days of a fleet, as far as the user or the source tells them.

use anyhow::{Result, bail};

use super::{CoreSet, Map};

pub struct Shape {
    pub cores: u16,
    /// The numbers of cores that a die may have, ascending. If empty, they are measured.
    pub active: Vec<u16>,
    pub slice_cores: u16,
    /// If `None`, it is measured.
    pub samples_per_day: Option<u32>,
    /// The share of a day's samples that a core must exceed to be fully sampled.
    pub threshold: f64,
    /// Positions that the source never records.
    pub unobserved: CoreSet,
}

impl Shape {
    /// The map in which exactly these cores report.
    pub(super) fn map(&self, reporting: CoreSet, unobserved: CoreSet) -> Map {
        let unobserved = unobserved.without(reporting);
        let disabled = CoreSet::first(self.cores).without(reporting).without(unobserved);
        Map { cores: self.cores, disabled, unobserved }
    }

    /// These cores and the others of their slices.
    pub(super) fn whole_slices(&self, cores: CoreSet) -> CoreSet {
        let width = self.slice_cores;
        let slice = |core: u8| (0..width).map(move |place| (u16::from(core) / width * width + place) as u8);
        cores.iter().flat_map(slice).collect()
    }

    /// As in "active is 16 or 18".
    pub(super) fn active_in_words(&self) -> String {
        self.active.iter().map(u16::to_string).collect::<Vec<_>>().join(" or ")
    }

    pub(super) fn check_positions(&self, cores: CoreSet) -> Result<()> {
        match cores.without(CoreSet::first(self.cores)).iter().last() {
            Some(core) => bail!(
                "core {core} is past the {} positions of a die, which count from 0; raise cores to at least {}",
                self.cores,
                u16::from(core) + 1
            ),
            None => Ok(()),
        }
    }
}
