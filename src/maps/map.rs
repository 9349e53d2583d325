//! The state of each position of a die.

use serde::{Deserialize, Serialize};

use super::CoreSet;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Map {
    pub cores: u16,
    pub disabled: CoreSet,
    pub unobserved: CoreSet,
}

impl Map {
    const ACTIVE: u8 = b'1';
    const DISABLED: u8 = b'0';
    const UNOBSERVED: u8 = b'?';

    /// A character a position, from core 0 on.
    pub fn pattern(&self) -> String {
        let mut marks = vec![Self::ACTIVE; usize::from(self.cores)];
        self.disabled.iter().for_each(|core| marks[usize::from(core)] = Self::DISABLED);
        self.unobserved.iter().for_each(|core| marks[usize::from(core)] = Self::UNOBSERVED);
        marks.into_iter().map(char::from).collect()
    }

    pub fn from_pattern(pattern: &str) -> Self {
        let marks = || (0..=u8::MAX).zip(pattern.bytes());
        let marked = |wanted| marks().filter(|(_, mark)| *mark == wanted).map(|(core, _)| core).collect();
        Self {
            cores: marks().count() as u16,
            disabled: marked(Self::DISABLED),
            unobserved: marked(Self::UNOBSERVED),
        }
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
