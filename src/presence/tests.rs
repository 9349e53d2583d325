use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use proptest::prelude::*;

use super::recount::Recount;
use super::spans::Spans;
use super::tally::Tally;
use super::*;
use crate::archive::{InMemory, Node, Result, list};
use crate::calendar::TimeUnit;
use crate::lock::lock;
use crate::parquet::Run;
use crate::sample::FILLERS;
use crate::scan::{Batch, Gate, NodeIds, OnIncomplete, Rows, Scan, Step, Times, Values};
use crate::simd::InstructionSet;
use crate::testing::{self, DAY_MS, FIRST_DAY, Layout, Row};

/// Month, node, core, day and samples.
type Counted = (String, i32, u16, i32, u64);

fn count(storage: &InMemory, cores: u16, threads: usize) -> Result<Vec<Counted>> {
    let mut gate = Gate::new(1, cores, &[])?;
    gate.on_incomplete = OnIncomplete::Allow;
    let months = list(storage, &storage.paths(), &|_| true)?;
    let counting = Counting::new(&gate, months.clone(), SharedDays::Once, InstructionSet::best());
    let scan = Scan::new(gate, months, counting);
    let steps = Mutex::new(BTreeMap::new());
    let work = || -> Result<()> {
        loop {
            match scan.step(storage, 5)? {
                (number, Step::Rows(rows)) => assert!(lock(&steps).insert(number, rows).is_none()),
                (_, Step::Working) => {}
                (_, Step::Done) => return Ok(()),
            }
        }
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;
    assert_eq!(scan.progress(), 1.0);
    let mut counted = Vec::new();
    for Rows { month, range } in steps.into_inner().unwrap().into_values() {
        for count in month.counts(range) {
            let Node::Integer(node) = month.nodes[count.node as usize] else { unreachable!() };
            counted.push((month.label.clone(), node, count.core, count.day, count.samples));
        }
    }
    Ok(counted)
}

/// Stores the files, and counts their distinct samples with a set. All rows fall in August 2022, so
/// that month takes them from its neighbours if it has any of its own.
fn archive(files: &[(&str, u16, Vec<Row>, Layout)]) -> (InMemory, Vec<Counted>) {
    let (mut storage, mut days) = (InMemory::default(), BTreeMap::<_, (BTreeSet<i64>, bool)>::new());
    let has_august = files.iter().any(|(month, ..)| *month == "22-08");
    for (index, (month, core, rows, layout)) in files.iter().enumerate() {
        storage.insert(&testing::path(month, *core, index), layout.write(rows));
        for (row, value) in rows.iter().filter_map(|row| Some((row, row.value?))) {
            let key = (
                if has_august { "22-08" } else { month },
                row.node,
                *core,
                row.millis.div_euclid(DAY_MS) as i32,
            );
            let (times, is_alive) = days.entry(key).or_default();
            times.insert(row.millis);
            *is_alive |= !FILLERS.contains(&value);
        }
    }
    let alive = days.into_iter().filter(|(_, (_, is_alive))| *is_alive);
    let counted = alive
        .map(|((month, node, core, day), (times, _))| (month.into(), node, core, day, times.len() as u64));
    (storage, counted.collect())
}

fn samples(node: i32, millis: impl IntoIterator<Item = i64>) -> impl Iterator<Item = Row> {
    millis.into_iter().map(move |millis| Row { node, millis, value: Some(40) })
}

fn assert_counts_distinct(rows: Vec<Row>) {
    let (storage, expected) = archive(&[("22-08", 0, rows, Layout::plain())]);
    assert_eq!(count(&storage, 1, 2).unwrap(), expected);
}

proptest! {
    #![proptest_config(testing::config(200))]

    #[test]
    fn counts_are_the_distinct_samples_in_order_on_any_number_of_threads(
        files in prop::collection::vec(
            (prop::sample::select(vec!["22-07", "22-08", "22-09"]), 0_u16..2, testing::rows(), testing::layout()),
            1..8,
        ),
        threads in 1_usize..6,
    ) {
        let (storage, expected) = archive(&files);
        prop_assert_eq!(count(&storage, 2, threads).unwrap(), expected);
    }
}

proptest! {
    #![proptest_config(testing::config(30))]

    #[test]
    fn narrow_times_count_as_their_rows_do(rows in testing::fleet_rows(), layout in testing::short_cut_layout()) {
        let (storage, expected) = archive(&[("22-08", 0, rows, layout)]);
        prop_assert_eq!(count(&storage, 1, 2).unwrap(), expected);
    }
}

#[test]
fn a_repeat_is_seen_wherever_it_falls_in_a_run() {
    for at in [1, 15, 16, 63, 99] {
        assert_counts_distinct(
            samples(1, (0..100).map(|row| if row == at { row - 1 } else { row })).collect(),
        );
    }
    let batch = crate::scan::Decoder::BATCH_ROWS as i64;
    assert_counts_distinct(samples(1, (0..batch).chain(batch - 1..batch + 50)).collect());
}

#[test]
fn a_sample_off_the_grid_still_counts() {
    let half_day = || (0..2160).map(|slot| FIRST_DAY * DAY_MS + slot * 20_000);
    let late = half_day().enumerate().map(|(slot, millis)| millis + i64::from(slot == 700));
    assert_counts_distinct(samples(1, half_day().chain(late)).collect());
}

#[test]
fn rows_in_no_order_are_counted_without_spans() {
    let slots = (0..60_000_i64).map(|row| row * 7919 % 50_000 * 20_000);
    assert_counts_distinct(samples(1, slots).collect());
}

#[test]
fn days_before_1970_round_down() {
    assert_counts_distinct(samples(1, (-50..50).map(|slot| slot * 20_000)).collect());
}

#[test]
fn absurd_times_are_an_error() {
    for extreme in [i64::MIN, i64::MAX - 40] {
        let (storage, _) =
            archive(&[("22-08", 0, samples(1, extreme..=extreme + 40).collect(), Layout::plain())]);
        assert!(count(&storage, 1, 1).unwrap_err().to_string().contains("outside the years"));
    }
}

/// How many days the first pass leaves to the second.
fn tangles(rows: &[Row]) -> usize {
    let (nodes, times): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row.node as u32, row.millis)).unzip();
    let runs = nodes.chunk_by(|a, b| a == b).map(|run| Run { id: run[0], rows: run.len() as u32 });
    let runs: Vec<_> = runs.collect();
    let each = [NodeIds::Runs(&runs), NodeIds::Each(&nodes)].map(|nodes| {
        let (mut tally, mut spans) = (Tally::new(InstructionSet::best()), Spans::default());
        tally.add(&Batch { times: Times::Whole(&times), values: Values::Unread, nodes }, TimeUnit::Millis);
        assert!(!tally.is_disordered());
        spans.add(tally, 0, &(i32::MIN..i32::MAX));
        spans.settle(1).1.days.values().map(Vec::len).sum()
    });
    assert_eq!(each[0], each[1]);
    each[0]
}

#[test]
fn the_archives_order_needs_no_second_pass() {
    let mut state = 5;
    let day = |node| samples(node, (0..4320).map(|slot| FIRST_DAY * DAY_MS + slot * 20_000));
    let rows = (0..20).flat_map(day).filter(|_| testing::below(&mut state, 12) > 0);
    // Its converter moves the samples at a local midnight to the end, and its writer shuffles batches.
    let (mut rows, moved): (Vec<_>, Vec<_>) =
        rows.partition(|row| ![22, 23].map(|hour| hour * 3_600_000).contains(&(row.millis % DAY_MS)));
    rows.extend(moved);
    let mut batches: Vec<_> = rows.chunks(700).collect();
    batches.sort_by_cached_key(|_| testing::below(&mut state, 1000));
    let mut rows = batches.concat();
    assert_eq!(tangles(&rows), 0);
    rows.push(rows[1000]);
    assert_eq!(tangles(&rows), 1);
    assert_counts_distinct(rows);
}

#[test]
fn a_recount_that_outgrows_its_memory_goes_on_in_another() {
    let (nodes, times): (Vec<u32>, Vec<i64>) =
        (0..6000).map(|row| (row as u32 % 5, row % 3000 * 99_991)).unzip();
    let batch = Batch { times: Times::Whole(&times), values: Values::Unread, nodes: NodeIds::Each(&nodes) };
    let (mut next, mut passes, mut days) = (Some(Recount::new(None)), 0, BTreeMap::new());
    while let Some(mut recount) = next {
        for _ in 0..8 {
            recount.add(&batch, TimeUnit::Millis, Some(&(0..9)));
            recount.keep_within(1000);
        }
        let counted;
        ((counted, next), passes) = (recount.finish(), passes + 1);
        counted.iter().for_each(|day| assert!(days.insert((day.node, day.day), day.samples).is_none()));
    }
    let mut expected = BTreeMap::new();
    for (&node, time) in nodes.iter().zip(&times).take(3000) {
        *expected.entry((node, (time / DAY_MS) as i32)).or_default() += 1;
    }
    assert!(passes > 1);
    assert_eq!(days, expected);
}

proptest! {
    #![proptest_config(testing::config(200))]

    #[test]
    fn a_tables_day_counts_distinct_times_however_its_rows_are_split(
        rows in prop::collection::vec(
            (0_u64..300, prop::collection::vec(prop::sample::select(vec![40.0, 40.0, 40.0, 0.0, f64::NAN]), 3), 0_usize..3),
            1..400,
        ),
        step in prop::sample::select(vec![1, 20_000_000_000, 280_000_000_000]),
        stray: bool,
        is_wide: bool,
    ) {
        let (mut parts, mut expected) = (<[TableDay; 3]>::default(), <[(BTreeSet<u64>, bool); 4]>::default());
        for (slot, values, part) in rows {
            let (time, values) = (slot * step + u64::from(stray && slot == 7), [values[0], values[1], values[2], 255.0]);
            for (numbers, values) in [0, 1, 2, 3].chunks(if is_wide { 4 } else { 1 }).zip(values.chunks(if is_wide { 4 } else { 1 })) {
                parts[part].add(time, numbers, values);
            }
            for ((times, is_alive), value) in expected.iter_mut().zip(values).filter(|(_, value)| !value.is_nan()) {
                times.insert(time);
                *is_alive |= value == 40.0;
            }
        }
        let mut day = TableDay::default();
        parts.iter().for_each(|part| day.merge(part));
        let expected = expected.map(|(times, is_alive)| if is_alive { times.len() as u64 } else { 0 });
        prop_assert_eq!(Vec::from_iter(day.counts()), Vec::from_iter((0..).zip(expected)));
    }
}
