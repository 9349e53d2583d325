use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use proptest::prelude::*;

use super::*;
use crate::archive::testing::{self, DAY_MS, FIRST_DAY, Layout, Row};
use crate::archive::{Gate, InMemory, Node, OnIncomplete, Result, Rows, Scan, Step, list, lock};
use crate::simd::InstructionSet;

/// Month, node, core, day and samples.
type Counted = (String, i32, u16, i32, u64);

fn count(storage: &InMemory, cores: u16, threads: usize) -> Result<Vec<Counted>> {
    let mut gate = Gate::new(1, cores, &[])?;
    gate.on_incomplete = OnIncomplete::Allow;
    let counting = Counting::new(gate.node_type, InstructionSet::best());
    let scan = Scan::new(gate, list(storage, &storage.paths(), &|_| true)?, counting);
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

/// Stores the files, and counts their distinct samples with a set.
fn archive(files: &[(&str, u16, Vec<Row>, Layout)]) -> (InMemory, Vec<Counted>) {
    let (mut storage, mut times) = (InMemory::default(), BTreeMap::<_, BTreeSet<i64>>::new());
    for (index, (month, core, rows, layout)) in files.iter().enumerate() {
        storage.insert(&testing::path(month, *core, index), layout.write(rows));
        for row in rows.iter().filter(|row| row.value.is_some()) {
            times
                .entry((*month, row.node, *core, row.millis.div_euclid(DAY_MS) as i32))
                .or_default()
                .insert(row.millis);
        }
    }
    let counted = times
        .into_iter()
        .map(|((month, node, core, day), times)| (month.into(), node, core, day, times.len() as u64));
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
    fn strides_count_as_their_rows_do(rows in testing::fleet_rows(), layout in testing::short_cut_layout()) {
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
    let batch = crate::archive::Decoder::BATCH_ROWS as i64;
    assert_counts_distinct(samples(1, (0..batch).chain(batch - 1..batch + 50)).collect());
}

#[test]
fn a_sample_off_the_guessed_grid_still_counts() {
    let half_day = || (0..2160).map(|slot| FIRST_DAY * DAY_MS + slot * 20_000);
    let late = half_day().enumerate().map(|(slot, millis)| millis + i64::from(slot == 700));
    assert_counts_distinct(samples(1, half_day().chain(late)).collect());
}

#[test]
fn rows_in_no_order_outgrow_the_separate_spans() {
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
