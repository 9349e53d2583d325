//! Joins one socket's series over a window, slot by slot, into a census.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::census::Census;
use super::moments::Moments;
use super::sampling::Window;
use super::series::{SILENT, Series};
use crate::maps::CoreSet;
use crate::simd::{InstructionSet, prefetch};

/// A core with two different values at one time.
#[derive(Debug, PartialEq)]
pub struct Conflict {
    pub core: u8,
    pub time: i64,
}

/// `cores` ascend. Moments are taken for `winner` alone if it is known, or else for the leading sets.
pub fn fold(
    cores: Vec<(u8, Series)>,
    window: Window,
    winner: Option<CoreSet>,
    isa: InstructionSet,
) -> Result<Census, Conflict> {
    let as_bytes = cores.iter().map(|(core, series)| match series {
        Series::Bytes(bytes) if window.sampling.grid.is_none() => Some((*core, decimated(bytes, window))),
        _ => None,
    });
    if let Some(cores) = as_bytes.collect::<Option<Vec<_>>>() {
        return Ok(fold_bytes(&cores, winner, isa));
    }
    let as_slots = cores.into_iter().map(|(core, series)| match series.into_slots(window) {
        Ok(slots) => Ok((core, slots)),
        Err(time) => Err(Conflict { core, time }),
    });
    Ok(fold_slots(&as_slots.collect::<Result<Vec<_>, _>>()?, winner))
}

fn decimated(bytes: &[i8], window: Window) -> Cow<'_, [i8]> {
    match window.sampling.decimate {
        1 => bytes.into(),
        step => {
            let skipped = (-window.first_slot).rem_euclid(step);
            bytes.iter().skip(skipped as usize).step_by(step as usize).copied().collect()
        }
    }
}

/// The reporting set rarely changes, so this works on the stretches between changes.
fn fold_bytes(cores: &[(u8, Cow<[i8]>)], winner: Option<CoreSet>, isa: InstructionSet) -> Census {
    let slots = cores.first().map_or(0, |(_, bytes)| bytes.len());
    let mut last_of_stretch = vec![0u8; slots];
    isa.run(
        #[inline(always)]
        || mark_changes(cores, &mut last_of_stretch),
    );
    let mut census = Census::default();
    let mut stretches: FxHashMap<CoreSet, Vec<Range<usize>>> = FxHashMap::default();
    let mut start = 0;
    while start < slots {
        let last = first_mark(&last_of_stretch[start..]).map_or(slots - 1, |offset| start + offset);
        let set: CoreSet =
            cores.iter().filter(|(_, bytes)| bytes[start] != SILENT).map(|(core, _)| *core).collect();
        if set.count() > 0 {
            *census.slots.entry(set).or_default() += (last + 1 - start) as u64;
            stretches.entry(set).or_default().push(start..last + 1);
        }
        start = last + 1;
    }
    for set in census.sets_to_measure(winner) {
        let series = cores.iter().filter(|(core, _)| set.contains(*core)).map(|(_, bytes)| &bytes[..]);
        census.moments.push((set, Moments::of_bytes(&Vec::from_iter(series), &stretches[&set], isa)));
    }
    census
}

/// Marks each slot after which some core starts or stops reporting.
#[inline(always)]
fn mark_changes(cores: &[(u8, Cow<[i8]>)], marks: &mut [u8]) {
    /// The series are not in the cache, and memory serves them quicker side by side than in turn.
    const PIECE: usize = 256;
    for (start, marks) in (0..).step_by(PIECE).zip(marks.chunks_mut(PIECE)) {
        for (_, bytes) in cores {
            for (mark, (&now, &next)) in marks.iter_mut().zip(bytes[start..].iter().zip(&bytes[start + 1..]))
            {
                *mark |= u8::from((now == SILENT) != (next == SILENT));
            }
            if let Some(later) = bytes.get(start + 2 * PIECE..).and_then(<[i8]>::first_chunk::<PIECE>) {
                prefetch(later);
            }
        }
    }
}

fn first_mark(marks: &[u8]) -> Option<usize> {
    let clear = 32 * marks.as_chunks().0.iter().take_while(|&&chunk| chunk == [0; 32]).count();
    marks[clear..].iter().position(|&mark| mark != 0).map(|offset| clear + offset)
}

fn fold_slots(cores: &[(u8, Vec<(i64, f64)>)], winner: Option<CoreSet>) -> Census {
    let mut census = Census::default();
    for_each_slot(cores, |set, _| *census.slots.entry(set).or_default() += 1);
    census.moments =
        census.sets_to_measure(winner).map(|set| (set, Moments::new(set.count().into()))).collect();
    for_each_slot(cores, |set, row| {
        if let Some((_, moments)) = census.moments.iter_mut().find(|(wanted, _)| *wanted == set) {
            moments.push(row);
        }
    });
    census
}

/// Shows each slot's reporting cores, and their values, to `visit`.
fn for_each_slot(cores: &[(u8, Vec<(i64, f64)>)], mut visit: impl FnMut(CoreSet, &[f64])) {
    let mut rests: Vec<_> = cores.iter().map(|(core, slots)| (*core, &slots[..])).collect();
    let mut row = Vec::new();
    while let Some(slot) = rests.iter().filter_map(|(_, rest)| Some(rest.first()?.0)).min() {
        let mut set = CoreSet::default();
        row.clear();
        for (core, rest) in &mut rests {
            if let [(next, value), later @ ..] = *rest
                && *next == slot
            {
                set.insert(*core);
                row.push(*value);
                *rest = later;
            }
        }
        visit(set, &row);
    }
}
