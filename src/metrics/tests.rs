use proptest::prelude::*;

use super::Kind::*;
use super::*;
use crate::calendar::Period;

const KINDS: [Kind; 9] = [Boolean, Integer, Bigint, Ubigint, Float, Double, Date, Timestamp, Text];

#[test]
fn the_common_kind_does_not_depend_on_the_order_of_files() {
    for (a, b) in KINDS.into_iter().flat_map(|a| KINDS.map(|b| (a, b))) {
        assert_eq!(a.widen(b), b.widen(a));
        for c in KINDS {
            assert_eq!(a.widen(b).widen(c), a.widen(b.widen(c)), "{a:?} {b:?} {c:?}");
        }
    }
}

#[test]
fn widening_gives_the_kind_that_was_planned() {
    for (a, b) in KINDS.into_iter().flat_map(|a| KINDS.map(|b| (a, b))) {
        assert_eq!(Values::nulls(a, 2).widen(a.widen(b)).unwrap(), Values::nulls(a.widen(b), 2));
    }
}

#[test]
fn a_period_meets_a_month_up_to_its_last_microsecond() {
    let leap_march = 1_583_020_800_000_000;
    let from = |start| Period { start: Some(start), stop: None };
    let until = |stop| Period { start: None, stop: Some(stop) };
    assert!(from(leap_march - 1).meets_month("20-02"));
    assert!(!from(leap_march).meets_month("20-02"));
    assert!(from(leap_march).is_near_month("20-02"));
    assert!(until(leap_march + 1).meets_month("20-03"));
    assert!(!until(leap_march).meets_month("20-03"));
    assert!(until(0).meets_month("no date"));
}

proptest! {
    #[test]
    fn a_float_reads_back_from_its_text(bits: u32) {
        let float = f32::from_bits(bits);
        let texts = Values::Float(vec![Some(float)]).into_texts();
        let back: f32 = texts.iter().next().flatten().unwrap().parse().unwrap();
        prop_assert!(back.to_bits() == bits || (back.is_nan() && float.is_nan()));
    }

    #[test]
    fn a_bigint_becomes_a_double_exactly_or_not_at_all(number: i64, shift in 0..20_u32) {
        let number: i64 = number >> shift;
        let digits = 64 - number.unsigned_abs().leading_zeros() - number.trailing_zeros().min(63);
        match Values::Bigint(vec![Some(number)]).widen(Double) {
            Ok(doubles) => prop_assert!(digits <= 53 && doubles == Values::Double(vec![Some(number as f64)])),
            Err(_) => prop_assert!(digits > 53),
        }
    }
}
