//! One node's month in a table of readings, whose rows come in any order and perhaps twice.
//!
//! A row of a wide table is normally a whole slot, so a first pass folds rows as they come and keeps
//! none. That is wrong for a *crowded* slot, which has several rows, and it may have measured the wrong
//! sets. It then gives a [`Plan`] for a second pass, which holds the crowded slots as an archive's
//! samples are held. A long table has only crowded slots, and starts there.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::census::Census;
use super::fixed::Reading;
use super::fold::{Conflict, fold};
use super::report::Correlations;
use super::sampling::{Sampling, Window};
use super::series::Series;
use super::wide_rows::WideRows;
use crate::calendar::NANOS_PER_DAY;
use crate::maps::CoreSet;
use crate::sample::{Value, position};
use crate::simd::InstructionSet;

/// How to read a month.
#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Plan {
    /// Fold each row as it comes, and see whether that was right.
    Try,
    /// Hold these slots and fold the other rows, for each socket's winning set.
    Mend { crowded: Slots, winners: BTreeMap<u16, CoreSet> },
    #[default]
    HoldAll,
}

/// A set of slots, as words of 64.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Slots(FxHashMap<i64, u64>);

impl Slots {
    fn contains(&self, slot: i64) -> bool {
        self.0.get(&(slot >> 6)).is_some_and(|word| word >> (slot & 63) & 1 == 1)
    }

    /// Adds slots, and gives those of them that were there.
    fn add(&mut self, index: i64, bits: u64) -> u64 {
        let word = self.0.entry(index).or_default();
        std::mem::replace(word, *word | bits) & bits
    }

    fn count(&self) -> u64 {
        self.0.values().map(|word| u64::from(word.count_ones())).sum()
    }
}

pub struct TableMonth {
    /// In nanoseconds since 1970.
    start: i64,
    sampling: Sampling,
    isa: InstructionSet,
    plan: Plan,
    /// The sockets with a temperature, even if no slot is used.
    sockets: BTreeSet<u16>,
    /// This thread's rows, and those that other threads have folded.
    folding: Vec<WideRows>,
    folded: BTreeMap<u16, Census>,
    /// What [`Plan::Try`] has seen.
    rows: u64,
    seen: Slots,
    crowded: Slots,
    /// By the number of the window, and then of the sensor.
    held: BTreeMap<i64, (Window, FxHashMap<i32, Series>)>,
}

impl TableMonth {
    pub fn new(start: i64, sampling: Sampling, plan: Plan, isa: InstructionSet) -> Self {
        let (sockets, folding, folded, rows, seen, crowded, held) = Default::default();
        Self { start, sampling, isa, plan, sockets, folding, folded, rows, seen, crowded, held }
    }

    /// An empty month of the same kind.
    pub fn blank(&self) -> Self {
        Self::new(self.start, self.sampling, self.plan.clone(), self.isa)
    }

    /// Adds up to [`WIDE_BLOCK_ROWS`](super::WIDE_BLOCK_ROWS) rows that lie end to end, each with a value
    /// for the sensors of these [numbers](position). Unless all slots are held, those are always the same.
    pub fn add(&mut self, times: &[i64], numbers: &[i32], values: &[f64]) {
        let mut to_fold = Vec::new();
        for (&time, values) in times.iter().zip(values.chunks(numbers.len())) {
            let slot = (time - self.start) / self.sampling.slot_length();
            let is_used = self.sampling.decimate == 1 || slot % self.sampling.decimate == 0;
            let is_held = match &self.plan {
                Plan::Try => false,
                Plan::Mend { crowded, .. } => crowded.contains(slot),
                Plan::HoldAll => true,
            };
            if is_held || self.folding.is_empty() || self.sockets.len() < self.folding.len() {
                self.meet(numbers, values, is_held);
            }
            if is_used && is_held {
                self.hold(time, slot, numbers, values);
            } else if is_used && values.iter().any(|value| value.is_temperature()) {
                self.rows += 1;
                self.see(slot >> 6, 1 << (slot & 63));
                to_fold.push(values);
            }
        }
        for socket in &mut self.folding {
            self.isa.run(
                #[inline(always)]
                || socket.add(&to_fold, self.isa),
            );
        }
    }

    /// Notes the sockets that a row has.
    fn meet(&mut self, numbers: &[i32], values: &[f64], is_held: bool) {
        let reporting = numbers.iter().zip(values).filter(|(_, value)| value.is_temperature());
        self.sockets.extend(reporting.map(|(&number, _)| position(number).0));
        if !is_held && self.folding.is_empty() {
            let mut columns: Vec<_> = numbers.iter().map(|&number| position(number)).zip(0..).collect();
            columns.sort_unstable();
            for own in columns.chunk_by(|a, b| a.0.0 == b.0.0) {
                let (socket, cores) = (own[0].0.0, own.iter().map(|&((_, core), column)| (core, column)));
                self.folding.push(WideRows::new(socket, cores.collect(), self.winner(socket)));
            }
        }
    }

    fn see(&mut self, index: i64, bits: u64) {
        let again = self.seen.add(index, bits);
        if again != 0 {
            self.crowded.add(index, again);
        }
    }

    fn hold(&mut self, time: i64, slot: i64, numbers: &[i32], values: &[f64]) {
        let slots = (NANOS_PER_DAY / self.sampling.slot_length()).max(1);
        let window = || Window::new(self.start, slot / slots * slots, slots, self.sampling);
        let (window, series) =
            self.held.entry(slot / slots).or_insert_with(|| (window(), FxHashMap::default()));
        for (&number, value) in numbers.iter().zip(values).filter(|(_, value)| value.is_temperature()) {
            series.entry(number).or_default().insert(time - window.start, value.fixed(), window);
        }
    }

    fn winner(&self, socket: u16) -> Option<CoreSet> {
        if let Plan::Mend { winners, .. } = &self.plan { winners.get(&socket).copied() } else { None }
    }

    pub fn merge(&mut self, other: &Self) {
        self.sockets.extend(&other.sockets);
        other
            .censuses()
            .into_iter()
            .for_each(|(socket, census)| self.folded.entry(socket).or_default().merge(census));
        self.rows += other.rows;
        other.seen.0.iter().for_each(|(&index, &bits)| self.see(index, bits));
        other.crowded.0.iter().for_each(|(&index, &bits)| _ = self.crowded.add(index, bits));
        for (&number, (window, theirs)) in &other.held {
            let (_, ours) = self.held.entry(number).or_insert_with(|| (*window, FxHashMap::default()));
            theirs
                .iter()
                .for_each(|(&sensor, series)| ours.entry(sensor).or_default().add_all(series, window));
        }
    }

    /// Of the rows that were folded as they came.
    fn censuses(&self) -> BTreeMap<u16, Census> {
        let mut censuses = self.folded.clone();
        self.folding.iter().for_each(|own| censuses.entry(own.socket).or_default().merge(own.census.clone()));
        censuses
    }

    /// The plan for a second pass, and whether this month needs one.
    pub fn next_plan(&self) -> (Plan, bool) {
        let (censuses, crowded) = (self.censuses(), self.crowded.count());
        let is_needed = matches!(self.plan, Plan::Try)
            && (crowded > 0 || censuses.values().any(Census::missed_its_winner));
        // Each row of a crowded slot may be lost to its set, and each such slot gained by another.
        let doubt = self.rows - self.seen.count() + 2 * crowded;
        let winners = censuses.iter().filter_map(|(&socket, census)| Some((socket, census.commonest()?)));
        match doubt == 0 || censuses.values().all(|census| census.lead().is_none_or(|lead| lead > doubt)) {
            true => (Plan::Mend { crowded: self.crowded.clone(), winners: winners.collect() }, is_needed),
            false => (Plan::HoldAll, is_needed),
        }
    }

    /// Each socket's correlations, unless the month [needs a second pass](Self::next_plan).
    pub fn correlations(&self, min_rows: u64) -> Result<Vec<(u16, Correlations)>, (u16, Conflict)> {
        let mut folded = self.censuses();
        let mut of_socket = |socket| {
            let mut census = folded.remove(&socket).unwrap_or_default();
            self.fold_held(socket, self.winner(socket), &mut census)?;
            if census.missed_its_winner() {
                let winner = std::mem::take(&mut census).commonest();
                self.fold_held(socket, winner, &mut census)?;
            }
            Ok(Correlations::of(&census, min_rows))
        };
        self.sockets
            .iter()
            .map(|&socket| Ok((socket, of_socket(socket).map_err(|conflict| (socket, conflict))?)))
            .collect()
    }

    fn fold_held(&self, socket: u16, winner: Option<CoreSet>, census: &mut Census) -> Result<(), Conflict> {
        for (window, sensors) in self.held.values() {
            let own = sensors.iter().filter(|(number, _)| position(**number).0 == socket);
            let mut cores: Vec<_> =
                own.map(|(&number, series)| (position(number).1, series.clone())).collect();
            cores.sort_by_key(|(core, _)| *core);
            census.merge(fold(cores, window, winner, self.isa)?);
        }
        Ok(())
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let series = self.held.values().flat_map(|(_, sensors)| sensors.values());
        let held = series.map(|series| series.bytes() + size_of::<Series>());
        let folded =
            self.folding.iter().map(|own| own.census.bytes()).chain(self.folded.values().map(Census::bytes));
        held.chain(folded).sum::<usize>()
            + (self.seen.0.capacity() + self.crowded.0.capacity()) * size_of::<(i64, u64)>()
    }
}
