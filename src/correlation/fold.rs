//! Joins one socket's series over a window, slot by slot, into a census.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::census::Census;
use super::fixed::{Cell, Cells, Fixed, with_cells};
use super::moments::Moments;
use super::sampling::Window;
use super::series::Series;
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
    window: &Window,
    winner: Option<CoreSet>,
    isa: InstructionSet,
) -> Result<Census, Conflict> {
    let numbers: Vec<u8> = cores.iter().map(|(core, _)| *core).collect();
    let columns = if window.sampling.grid.is_none() && cores.iter().any(|(_, series)| series.has_cells()) {
        each(cores, |series| Ok(decimated(series.into_cells(window)?, window)))?
    } else {
        side_by_side(&each(cores, |series| series.into_slots(window))?)
    };
    let has = |form: fn(&Cells) -> bool| columns.iter().any(form);
    Ok(if has(|cells| matches!(cells, Cells::Double(_))) {
        take_census::<i64>(&numbers, columns, winner, isa, Moments::add_cells)
    } else if has(|cells| matches!(cells, Cells::Single(_))) {
        take_census::<i32>(&numbers, columns, winner, isa, Moments::add_cells)
    } else {
        take_census::<i8>(&numbers, columns, winner, isa, Moments::add_bytes)
    })
}

fn each<T>(cores: Vec<(u8, Series)>, open: impl Fn(Series) -> Result<T, i64>) -> Result<Vec<T>, Conflict> {
    cores.into_iter().map(|(core, series)| open(series).map_err(|time| Conflict { core, time })).collect()
}

fn decimated(mut cells: Cells, window: &Window) -> Cells {
    let step = window.sampling.decimate;
    if step > 1 {
        let skipped = (-window.first_slot).rem_euclid(step) as usize;
        with_cells!(&mut cells, cells => *cells = cells.iter().skip(skipped).step_by(step as usize).copied().collect());
    }
    cells
}

/// A cell for each slot in which any of the cores has a value.
fn side_by_side(cores: &[Vec<(i64, Fixed)>]) -> Vec<Cells> {
    let mut slots: Vec<i64> = cores.iter().flatten().map(|&(slot, _)| slot).collect();
    slots.sort();
    slots.dedup();
    let column = |own: &Vec<(i64, Fixed)>| {
        let mut own = own.iter().peekable();
        let cell = |&slot| own.next_if(|next| next.0 == slot).map_or(Cell::SILENT, |next| next.1);
        Cells::Double(slots.iter().map(cell).collect())
    };
    cores.iter().map(column).collect()
}

/// Adds some stretches of the columns to moments.
type Measure<C> = fn(&mut Moments, &[&[C]], &[Range<usize>], InstructionSet);

/// The reporting set rarely changes, so this works on the stretches between changes.
fn take_census<C: Cell>(
    cores: &[u8],
    columns: Vec<Cells>,
    winner: Option<CoreSet>,
    isa: InstructionSet,
    measure: Measure<C>,
) -> Census {
    let columns: Vec<_> = columns.into_iter().map(C::all_of).collect();
    let columns = &Vec::from_iter(columns.iter().map(Vec::as_slice));
    let slots = columns.first().map_or(0, |cells| cells.len());
    let mut last_of_stretch = vec![0u8; slots];
    isa.run(
        #[inline(always)]
        || mark_changes(columns, &mut last_of_stretch),
    );
    let numbered = || cores.iter().copied().zip(columns.iter().copied());
    let mut stretches: FxHashMap<CoreSet, Vec<Range<usize>>> = FxHashMap::default();
    let mut start = 0;
    while start < slots {
        let last = memchr::memchr(1, &last_of_stretch[start..]).map_or(slots - 1, |offset| start + offset);
        let set: CoreSet =
            numbered().filter(|(_, cells)| cells[start] != C::SILENT).map(|(core, _)| core).collect();
        if set != CoreSet::default() {
            stretches.entry(set).or_default().push(start..last + 1);
        }
        start = last + 1;
    }
    let mut census = Census::default();
    census.slots.extend(
        stretches.iter().map(|(&set, own)| (set, own.iter().map(|own| own.len() as u64).sum::<u64>())),
    );
    for set in census.sets_to_measure(winner) {
        let own: Vec<_> =
            numbered().filter(|(core, _)| set.contains(*core)).map(|(_, cells)| cells).collect();
        let mut moments = Moments::new(own.len());
        measure(&mut moments, &own, &stretches[&set], isa);
        census.moments.push((set, moments));
    }
    census
}

/// Marks each slot after which some core starts or stops reporting.
#[inline(always)]
fn mark_changes<C: Cell>(columns: &[&[C]], marks: &mut [u8]) {
    /// The series are not in the cache, and memory serves them quicker side by side than in turn.
    const PIECE: usize = 256;
    for (start, marks) in (0..).step_by(PIECE).zip(marks.chunks_mut(PIECE)) {
        for cells in columns {
            for (mark, (&now, &next)) in marks.iter_mut().zip(cells[start..].iter().zip(&cells[start + 1..]))
            {
                *mark |= u8::from((now == C::SILENT) != (next == C::SILENT));
            }
            if let Some(later) = cells.get(start + 2 * PIECE..).and_then(<[C]>::first_chunk::<PIECE>) {
                prefetch(later);
            }
        }
    }
}
