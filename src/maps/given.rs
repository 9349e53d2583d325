//! What the user says about a fleet, and how the source fills in the rest.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{CoreSet, Record, Shape};
use crate::marconi100;

/// A [`Shape`] in which `None` stands for `'auto'`.
#[derive(Serialize, Deserialize)]
pub struct Given {
    pub cores: Option<u16>,
    pub active: Vec<u16>,
    pub slice_cores: Option<u16>,
    pub samples_per_day: Option<u32>,
    pub threshold: f64,
    pub unobserved: CoreSet,
}

/// What a source tells of the number of positions on a die.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Width {
    #[default]
    Untold,
    /// Untold as well, and no sensor's name says that the dies are Marconi100's.
    OfMasks,
    OfListings {
        at_least: u16,
    },
    OfPatterns {
        longest: u16,
        shortest: u16,
    },
}

impl Width {
    pub fn of_pattern(length: u16) -> Self {
        Self::OfPatterns { longest: length, shortest: length }
    }

    /// What two parts of one source tell together.
    pub fn join(self, other: Self) -> Self {
        match (self.max(other), self.min(other)) {
            (Self::OfPatterns { longest, shortest }, Self::OfPatterns { shortest: other, .. }) => {
                Self::OfPatterns { longest, shortest: shortest.min(other) }
            }
            (wider, _) => wider,
        }
    }
}

impl Given {
    pub fn shape(&self, width: Width) -> Result<Shape> {
        let cores = self.cores.unwrap_or(match width {
            Width::Untold | Width::OfMasks => marconi100::CORES,
            Width::OfListings { at_least } => at_least,
            Width::OfPatterns { longest, .. } => longest,
        });
        let is_unpaired = width != Width::Untold && !cores.is_multiple_of(marconi100::SLICE_CORES);
        let slice_cores = self.slice_cores.unwrap_or(if is_unpaired { 1 } else { marconi100::SLICE_CORES });
        ensure!(
            cores.is_multiple_of(slice_cores),
            "slice_cores must divide cores ({cores}); use 1 for single cores"
        );
        ensure!(self.unobserved.end() <= cores, "unobserved must list positions from 0 to {}", cores - 1);
        if let Some(active) = self.active.last() {
            ensure!(*active <= cores, "active must be at most cores ({cores}), not {active}");
        }
        let Self { samples_per_day, threshold, unobserved, .. } = *self;
        let shape =
            Shape { cores, active: self.active.clone(), slice_cores, samples_per_day, threshold, unobserved };
        match width {
            Width::Untold | Width::OfMasks => {}
            Width::OfListings { at_least } => shape.check_positions(CoreSet::first(at_least))?,
            Width::OfPatterns { longest, shortest } => {
                ensure!(
                    shortest == longest,
                    "the patterns have from {shortest} to {longest} characters; restore any leading zeros that a \
                     spreadsheet dropped, and give it one kind of chip at a time"
                );
                shape.check_positions(CoreSet::first(longest))?;
            }
        }
        Ok(shape)
    }

    /// A stated map may be of any chip, so Marconi100's defaults hold only where the maps bear them out.
    pub fn fit_to_stated_maps(&self, shape: &mut Shape, width: Width, records: &[Record]) -> Result<()> {
        let maps =
            || records.iter().flat_map(|record| record.runs.iter().map(move |run| (record, run.cores)));
        if width == Width::OfMasks && self.cores.is_none() {
            let end = maps().map(|(_, cores)| cores.end()).max().unwrap_or(shape.cores);
            ensure!(
                end == shape.cores,
                "a mask does not say how many positions a die has; set cores, which is at least {end} here"
            );
        }
        // One POWER9 machine is too small a sample to overrule what is known of its die.
        let is_power9 = width == Width::OfListings { at_least: marconi100::CORES };
        if self.slice_cores.is_none() && !is_power9 {
            let (mut partial, mut split) = (0, 0);
            for (record, cores) in maps() {
                let disabled = shape.map(cores, record.unobserved).disabled;
                partial += usize::from(!disabled.is_empty());
                split += usize::from(!shape.whole_slices(cores).intersection(disabled).is_empty());
            }
            if 2 * split > partial {
                shape.slice_cores = 1;
            }
        }
        Ok(())
    }
}
