//! The arithmetic kernels. Each result is one operation on 64-bit words, so that a mismatch
//! shows which bits the hardware got wrong.

use std::array;
use std::hint::black_box;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, u32x16};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::reference;
use super::tally::{BATCH, Plan, Tally, Words};

const VECTOR_WORDS: usize = 8;

pub struct Kernel {
    pub name: &'static str,
    /// How many of the two operands it reads.
    pub arity: usize,
    /// Turn random words into operands.
    pub shapes: [fn(u64) -> u64; 2],
    pub hardware: fn(&Words, &Words, &mut Words),
    pub reference: fn(u64, u64) -> u64,
}

impl Kernel {
    /// Repeats one batch of operands. An injected fault flips a bit of an operand or of a result.
    /// Rounding can hide the first kind, as it would a real fault.
    pub fn exercise(&self, plan: Plan) -> Tally {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(plan.seed);
        let operands: [Words; 2] = self.shapes.map(|shape| array::from_fn(|_| shape(random.next_u64())));
        let expected = array::from_fn(|index| (self.reference)(operands[0][index], operands[1][index]));
        let mut actual = [0; BATCH];
        Tally::of(plan, |tally, fault| {
            if let Some(fault) = fault {
                let (site, mut words) = (fault.site % (self.arity + 1), operands);
                if site < self.arity {
                    words[site][fault.index] ^= fault.mask;
                }
                (self.hardware)(&words[0], &words[1], &mut actual);
                if site == self.arity {
                    actual[fault.index] ^= fault.mask;
                }
            } else {
                (self.hardware)(black_box(&operands[0]), &operands[1], &mut actual);
            }
            tally.compare(&expected, &actual, fault);
        })
    }
}

pub static KERNELS: [Kernel; 10] = [
    Kernel {
        name: "int_add",
        arity: 2,
        shapes: [|word| word; 2],
        hardware: |a, b, out| scalar(a, b, out, u64::wrapping_add),
        reference: reference::add,
    },
    Kernel {
        name: "int_multiply",
        arity: 2,
        shapes: [|word| word; 2],
        hardware: |a, b, out| scalar(a, b, out, |a, b| fold(u128::from(a) * u128::from(b))),
        reference: |a, b| fold(reference::multiply(a, b)),
    },
    Kernel {
        name: "int_divide",
        arity: 2,
        // Two set bits, so that no injected flip makes a divisor zero.
        shapes: [|word| word >> 1, |word| word >> 32 | 1 << 31 | 1],
        hardware: |a, b, out| scalar(a, b, out, |a, b| (a / b) << 32 | (a % b)),
        reference: |a, b| {
            let (quotient, remainder) = reference::divide(a.into(), b);
            (quotient << 32 | remainder) as u64
        },
    },
    float("f64_add", 2, |a, b, out| scalar_float(a, b, out, |a, b| a + b), reference::float_add),
    float("f64_multiply", 2, |a, b, out| scalar_float(a, b, out, |a, b| a * b), reference::float_multiply),
    float("f64_divide", 2, |a, b, out| scalar_float(a, b, out, |a, b| a / b), reference::float_divide),
    float(
        "f64_sqrt",
        1,
        |a, b, out| scalar_float(a, b, out, |a, _| a.sqrt()),
        |a, _| reference::float_sqrt(a),
    ),
    Kernel {
        name: "vector_int_multiply",
        arity: 2,
        // An odd factor hides no wrong bit of the other.
        shapes: [|word| word | 1 << 32 | 1; 2],
        hardware: |a, b, out| dispatch!(Level::new(), simd => vector_integers(simd, a, b, out)),
        reference: |a, b| {
            let (a, b): ([u32; 2], [u32; 2]) = (cast(a), cast(b));
            cast([0, 1].map(|lane| reference::multiply(a[lane].into(), b[lane].into()) as u32))
        },
    },
    float(
        "vector_f64_add",
        2,
        |a, b, out| dispatch!(Level::new(), simd => vector_floats::<_, false>(simd, a, b, out)),
        reference::float_add,
    ),
    float(
        "vector_f64_multiply",
        2,
        |a, b, out| dispatch!(Level::new(), simd => vector_floats::<_, true>(simd, a, b, out)),
        reference::float_multiply,
    ),
];

const fn float(
    name: &'static str,
    arity: usize,
    hardware: fn(&Words, &Words, &mut Words),
    reference: fn(u64, u64) -> u64,
) -> Kernel {
    // From 1/2 to 8: exponents on both sides of the bias, yet so close that a sum keeps most bits of each term.
    Kernel { name, arity, shapes: [|word| (word >> 10) + 0.5_f64.to_bits(); 2], hardware, reference }
}

fn fold(product: u128) -> u64 {
    (product >> 64) as u64 ^ product as u64
}

#[inline(always)]
fn scalar(a: &Words, b: &Words, out: &mut Words, operation: impl Fn(u64, u64) -> u64) {
    for ((result, &a), &b) in out.iter_mut().zip(a).zip(b) {
        // Opaque, or the compiler would move the work to the vector unit.
        *result = operation(black_box(a), b);
    }
}

#[inline(always)]
fn scalar_float(a: &Words, b: &Words, out: &mut Words, operation: impl Fn(f64, f64) -> f64) {
    scalar(a, b, out, |a, b| operation(f64::from_bits(a), f64::from_bits(b)).to_bits());
}

fn vectors<'a>(
    a: &'a Words,
    b: &'a Words,
    out: &'a mut Words,
) -> impl Iterator<Item = ((&'a [u64], &'a [u64]), &'a mut [u64])> {
    a.chunks(VECTOR_WORDS).zip(b.chunks(VECTOR_WORDS)).zip(out.chunks_mut(VECTOR_WORDS))
}

#[inline(always)]
fn vector_integers<S: Simd>(simd: S, a: &Words, b: &Words, out: &mut Words) {
    for ((a, b), out) in vectors(a, b, out) {
        let product = u32x16::from_slice(simd, cast_slice(a)) * u32x16::from_slice(simd, cast_slice(b));
        product.store_slice(cast_slice_mut(out));
    }
}

#[inline(always)]
fn vector_floats<S: Simd, const MULTIPLY: bool>(simd: S, a: &Words, b: &Words, out: &mut Words) {
    for ((a, b), out) in vectors(a, b, out) {
        let (a, b) = (f64x8::from_slice(simd, cast_slice(a)), f64x8::from_slice(simd, cast_slice(b)));
        (if MULTIPLY { a * b } else { a + b }).store_slice(cast_slice_mut(out));
    }
}
