//! The state of each position of a die.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::CoreSet;
use crate::MAX_CORES;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Map {
    pub cores: u16,
    pub disabled: CoreSet,
    pub unobserved: CoreSet,
}

impl Map {
    const ACTIVE: u8 = b'1';
    const DISABLED: u8 = b'0';
    const UNOBSERVED: u8 = b'?';

    /// One character per position, from core 0 on.
    pub fn pattern(&self) -> String {
        let mut marks = vec![Self::ACTIVE; usize::from(self.cores)];
        self.disabled.iter().for_each(|core| marks[usize::from(core)] = Self::DISABLED);
        self.unobserved.iter().for_each(|core| marks[usize::from(core)] = Self::UNOBSERVED);
        marks.into_iter().map(char::from).collect()
    }

    /// Reads a pattern from a user's table.
    pub fn parse(pattern: &[u8]) -> Result<Self> {
        let (mut disabled, mut unobserved) = (CoreSet::default(), CoreSet::default());
        let mut is_valid = (1..=usize::from(MAX_CORES)).contains(&pattern.len());
        for (core, mark) in (0..=u8::MAX).zip(pattern) {
            match *mark {
                Self::DISABLED => disabled.insert(core),
                Self::UNOBSERVED => unobserved.insert(core),
                mark => is_valid &= mark == Self::ACTIVE,
            }
        }
        ensure!(
            is_valid,
            "column pattern must hold text with a 1, 0 or ? for each of up to {MAX_CORES} positions, but it has '{:.300}'",
            String::from_utf8_lossy(pattern)
        );
        Ok(Self { cores: pattern.len() as u16, disabled, unobserved })
    }

    pub fn active(&self) -> CoreSet {
        CoreSet::first(self.cores).without(self.disabled).without(self.unobserved)
    }

    /// The slices whose cores are all disabled.
    pub fn disabled_slices(&self, slice_cores: u16) -> CoreSet {
        let is_disabled = |slice: &u16| {
            (slice * slice_cores..(slice + 1) * slice_cores).all(|core| self.disabled.contains(core as u8))
        };
        (0..self.cores / slice_cores).filter(is_disabled).map(|slice| slice as u8).collect()
    }
}
