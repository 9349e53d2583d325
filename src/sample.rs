//! What counts as a sample. Archives and tables of readings both go by this.
//!
//! A sample is a finite value of one sensor at one time, however often it was delivered. Some
//! collectors write a *filler* for a sensor that gives no reading, so a filler proves nothing: it is
//! counted only on a day on which the sensor also gave a temperature, and it is never correlated.

/// What collectors write for no reading: nothing, and a byte of all ones, signed or not.
pub const FILLERS: [i32; 3] = [0, -1, 255];

#[inline(always)]
pub fn is_sample(value: f64) -> bool {
    value.is_finite()
}

/// A value as a file or a table holds it.
pub trait Value: Copy + Into<f64> {
    fn is_filler(self) -> bool;

    /// A sample that proves its core alive.
    #[inline(always)]
    fn is_temperature(self) -> bool {
        is_sample(self.into()) & !self.is_filler()
    }
}

impl Value for u8 {
    #[inline(always)]
    fn is_filler(self) -> bool {
        // A byte's 255 is the filler -1 too.
        FILLERS.iter().fold(false, |found, &filler| found | (self == filler as u8))
    }
}

impl Value for i32 {
    #[inline(always)]
    fn is_filler(self) -> bool {
        FILLERS.iter().fold(false, |found, &filler| found | (self == filler))
    }
}

impl Value for f64 {
    #[inline(always)]
    fn is_filler(self) -> bool {
        FILLERS.iter().fold(false, |found, &filler| found | (self == f64::from(filler)))
    }
}

/// A table of readings names a sensor by `socket * MAX_CORES + core`. Gives the socket and the core.
pub fn position(number: i32) -> (u16, u8) {
    ((number / i32::from(crate::MAX_CORES)) as u16, (number % i32::from(crate::MAX_CORES)) as u8)
}

/// Has no early exit, so that it vectorises.
#[inline(always)]
pub fn any_filler<T: Value>(values: &[T]) -> bool {
    values.iter().fold(false, |found, value| found | value.is_filler())
}
