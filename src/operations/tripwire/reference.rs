//! The right answers, from shifts, comparisons and integer sums alone. No multiplier, divider,
//! floating-point or vector unit is asked, so a fault in one cannot spoil both sides alike.
//!
//! Floating-point words must be positive and normal, within 2^±30. Results round to nearest, ties to even.

const FRACTION_BITS: u32 = 52;
const HIDDEN_BIT: u64 = 1 << FRACTION_BITS;
/// A word is its significand times 2 to the power of its exponent field less this.
const BIAS: i32 = 1023 + FRACTION_BITS as i32;

/// A wrapping sum without the adder.
pub fn add(mut sum: u64, mut carries: u64) -> u64 {
    while carries != 0 {
        (sum, carries) = (sum ^ carries, (sum & carries) << 1);
    }
    sum
}

pub fn multiply(a: u64, b: u64) -> u128 {
    (0..64).filter(|bit| b >> bit & 1 == 1).map(|bit| u128::from(a) << bit).sum()
}

/// The quotient and the remainder.
pub fn divide(dividend: u128, divisor: u64) -> (u128, u128) {
    let (mut quotient, mut remainder) = (0, 0);
    for bit in (0..128 - dividend.leading_zeros()).rev() {
        remainder = remainder << 1 | dividend >> bit & 1;
        if remainder >= u128::from(divisor) {
            remainder -= u128::from(divisor);
            quotient |= 1 << bit;
        }
    }
    (quotient, remainder)
}

pub fn float_add(a: u64, b: u64) -> u64 {
    let ((large, high), (small, low)) = (unpack(a.max(b)), unpack(a.min(b)));
    pack((u128::from(large) << (high - low)) + u128::from(small), low, false)
}

pub fn float_multiply(a: u64, b: u64) -> u64 {
    let ((a, a_power), (b, b_power)) = (unpack(a), unpack(b));
    pack(multiply(a, b), a_power + b_power, false)
}

pub fn float_divide(a: u64, b: u64) -> u64 {
    let ((a, a_power), (b, b_power)) = (unpack(a), unpack(b));
    let (quotient, remainder) = divide(u128::from(a) << 64, b);
    pack(quotient, a_power - b_power - 64, remainder != 0)
}

pub fn float_sqrt(a: u64) -> u64 {
    let (significand, power) = unpack(a);
    let shift = 64 + (power & 1);
    let (mut remainder, mut root) = (u128::from(significand) << shift, 0);
    for digit in (0..64).rev().map(|place| 1_u128 << (place << 1)) {
        let trial = root + digit;
        root >>= 1;
        if remainder >= trial {
            remainder -= trial;
            root += digit;
        }
    }
    pack(root, (power - shift) >> 1, remainder != 0)
}

fn unpack(word: u64) -> (u64, i32) {
    (word & (HIDDEN_BIT - 1) | HIDDEN_BIT, (word >> FRACTION_BITS) as i32 - BIAS)
}

/// The word nearest to `value` × 2^`power`, or to a little more if `inexact`. `value` has over 53 bits.
fn pack(value: u128, power: i32, inexact: bool) -> u64 {
    let excess = value.ilog2() - FRACTION_BITS;
    let (kept, rest, half) = ((value >> excess) as u64, value & ((1 << excess) - 1), 1 << (excess - 1));
    let rounds_up = rest > half || (rest == half && (inexact || kept & 1 == 1));
    // A carry out of the fraction raises the exponent, as it should.
    (((power + excess as i32 + BIAS) as u64) << FRACTION_BITS) + (kept - HIDDEN_BIT) + u64::from(rounds_up)
}
