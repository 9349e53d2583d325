use std::time::Duration;

use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;

use super::arithmetic::{KERNELS, Kernel};
use super::tally::{BATCH, MAX_KEPT};
use super::*;

fn once(inject: f64, seed: u64) -> Plan {
    Plan { duration: Duration::ZERO, inject, seed }
}

fn batches(kernel: &Kernel, count: u64, inject: f64) -> Tally {
    let mut total = Tally::default();
    (0..count).for_each(|seed| total.merge(kernel.exercise(once(inject, seed))));
    total
}

/// Two CPUs take turns of one batch per kernel.
fn turns(count: u64, inject: f64) -> impl Iterator<Item = (&'static str, Tally)> {
    let (kernels, mut totals) = (Kernels::new(2, 1 << 18), vec![Tally::default(); KERNEL_COUNT]);
    for seed in 0..count {
        let tallies = kernels.turn(seed as usize % 2, once(inject, seed));
        totals.iter_mut().zip(tallies).for_each(|(total, tally)| total.merge(tally));
    }
    kernel_names().into_iter().zip(totals)
}

#[test]
fn healthy_hardware_raises_no_alarm() {
    for (kernel, tally) in turns(500, 0.0) {
        assert_eq!((tally.checks, tally.mismatches), (500 * BATCH as u64, 0), "{kernel}");
    }
}

#[test]
fn every_kernel_detects_over_95_percent_of_injected_faults() {
    for (kernel, tally) in turns(1_000, 1.0) {
        assert_eq!(tally.injected, 1_000);
        assert!((951..=1_000).contains(&tally.mismatches), "{kernel}: {}", tally.mismatches);
        assert!(tally.kept.len() == MAX_KEPT && tally.kept.iter().all(|mismatch| mismatch.injected));
    }
}

#[test]
fn a_stuck_bit_shows_as_that_bit_and_outlives_injected_faults() {
    let stuck = Kernel {
        hardware: |a, b, out| {
            (KERNELS[0].hardware)(a, b, out);
            out.iter_mut().for_each(|word| *word |= 1 << 17);
        },
        ..KERNELS[0]
    };
    let mut tally = batches(&KERNELS[0], 200, 1.0);
    tally.merge(batches(&stuck, 10, 0.0));
    assert!(tally.kept.iter().all(|kept| !kept.injected && kept.expected ^ kept.actual == 1 << 17));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::with_cases(2_000) })]

    /// Short significands give the exact results and the ties that random operands never do.
    #[test]
    fn the_reference_rounds_as_ieee_754_does(a in 1..1_u32 << 28, b in 1..1_u32 << 28, shift in -30..0_i32) {
        let (a, b) = (f64::from(a), f64::from(b) * 2_f64.powi(shift));
        let (a_word, b_word) = (a.to_bits(), b.to_bits());
        prop_assert_eq!(reference::float_add(a_word, b_word), (a + b).to_bits());
        prop_assert_eq!(reference::float_multiply(a_word, b_word), (a * b).to_bits());
        prop_assert_eq!(reference::float_divide(a_word, b_word), (a / b).to_bits());
        prop_assert_eq!(reference::float_sqrt(b_word), b.sqrt().to_bits());
    }
}
