//! Division by a number that is known in advance, as a multiplication.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divisor {
    pub value: u64,
    multiplier: u64,
    shift: u32,
}

impl Divisor {
    /// `value` is from 1 to 2⁶³.
    pub fn new(value: u64) -> Self {
        let shift = value.next_power_of_two().ilog2();
        Self { value, multiplier: (1_u128 << (63 + shift)).div_ceil(value.into()) as u64, shift }
    }

    /// The quotient and the remainder, exact below 2⁶³ (Granlund and Montgomery, 1994).
    #[inline(always)]
    pub fn divide(self, number: u64) -> (u64, u64) {
        let quotient = ((u128::from(number << 1) * u128::from(self.multiplier)) >> 64) as u64 >> self.shift;
        (quotient, number.wrapping_sub(quotient.wrapping_mul(self.value)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::config(2000))]

        #[test]
        fn it_divides_as_the_processor_does(value: u64, number: u64, value_shift in 1..64_u32, number_shift in 1..64_u32) {
            let (value, number) = ((value >> value_shift).max(1), number >> number_shift);
            let multiple = number / value * value;
            for number in [number, multiple, multiple.saturating_sub(1)] {
                prop_assert_eq!(Divisor::new(value).divide(number), (number / value, number % value));
            }
        }
    }
}
