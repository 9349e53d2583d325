//! Which sets of cores report together on one socket, how often, and with what moments.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::moments::Moments;
use crate::maps::CoreSet;

/// Sporadic dropouts make thousands of sets. All are counted, but only the leaders so far keep their
/// moments. Should the final winner have been missed, the month is read again for it.
const SETS_WITH_MOMENTS: usize = 4;

#[derive(Clone, Default)]
pub struct Census {
    /// The number of slots in which exactly this set reports.
    pub slots: FxHashMap<CoreSet, u64>,
    pub moments: Vec<(CoreSet, Moments)>,
}

impl Census {
    /// Sorts the commonest set first. Ties go to the larger set, and then to the lower cores.
    fn rank(slots: &FxHashMap<CoreSet, u64>, set: CoreSet) -> impl Ord + use<> {
        (Reverse((slots.get(&set).copied(), set.count())), set.iter().collect::<Vec<_>>())
    }

    /// Of a window's sets, `winner` alone if it is known, or else the leaders.
    pub fn sets_to_measure(&self, winner: Option<CoreSet>) -> impl Iterator<Item = CoreSet> + use<> {
        let mut sets: Vec<_> =
            self.slots.keys().copied().filter(|&set| winner.is_none_or(|w| w == set)).collect();
        sets.sort_by_cached_key(|&set| Self::rank(&self.slots, set));
        sets.into_iter().take(SETS_WITH_MOMENTS)
    }

    pub fn commonest(&self) -> Option<CoreSet> {
        self.slots.keys().copied().min_by_key(|&set| Self::rank(&self.slots, set))
    }

    /// The moments of a set, if they cover all its slots.
    pub fn whole_moments(&self, set: CoreSet) -> Option<&Moments> {
        let (_, moments) = self.moments.iter().find(|(kept, _)| *kept == set)?;
        (self.slots.get(&set) == Some(&moments.rows())).then_some(moments)
    }

    pub fn missed_its_winner(&self) -> bool {
        self.commonest().is_some_and(|set| self.whole_moments(set).is_none())
    }

    /// By how many slots the commonest set leads the next.
    pub fn lead(&self) -> Option<u64> {
        let mut counts: Vec<u64> = self.slots.values().copied().collect();
        counts.sort_unstable();
        Some(counts.pop()? - counts.pop().unwrap_or(0))
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<(CoreSet, u64)>()
            + self.moments.iter().map(|(_, own)| own.bytes()).sum::<usize>()
    }

    /// Adds another window.
    pub fn merge(&mut self, other: Self) {
        for (set, slots) in other.slots {
            *self.slots.entry(set).or_default() += slots;
        }
        for (set, moments) in other.moments {
            match self.moments.iter_mut().find(|(kept, _)| *kept == set) {
                Some((_, ours)) => ours.merge(&moments),
                None => self.moments.push((set, moments)),
            }
        }
        if self.moments.len() > 2 * SETS_WITH_MOMENTS {
            self.moments.sort_by_cached_key(|(set, _)| Self::rank(&self.slots, *set));
            self.moments.truncate(2 * SETS_WITH_MOMENTS);
        }
    }
}
