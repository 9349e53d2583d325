//! Memory that DuckDB does not count. Rust aborts the host when an allocation fails, so a function whose needs
//! grow faster than its arguments asks first.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::ffi::Context;

const MEBIBYTE: u64 = 1 << 20;

/// Refuses unless there is room to work on one row. `factors` multiply to a number of bytes.
pub fn afford(context: &Context, factors: &[usize], remedy: &str) -> Result<()> {
    check(context, context.hold(0).saturating_add(product(factors)), remedy)
}

/// The same for a result, which is held until every row of the chunk has one.
pub fn afford_result(context: &Context, factors: &[usize], remedy: &str) -> Result<()> {
    check(context, context.hold(product(factors)), remedy)
}

/// For draws that give `width` numbers each. Those are held here, listed for DuckDB, and copied by it.
pub fn afford_draws(context: &Context, draws: usize, width: usize) -> Result<()> {
    afford_result(context, &[draws, width + 2, 32], "ask for fewer draws")
}

fn product(factors: &[usize]) -> u64 {
    factors.iter().fold(1, |bytes, &factor| bytes.saturating_mul(factor as u64))
}

fn check(context: &Context, bytes: u64, remedy: &str) -> Result<()> {
    if bytes < MEBIBYTE {
        return Ok(());
    }
    let needed = bytes.div_ceil(MEBIBYTE);
    ensure!(
        bytes <= context.memory_limit()?,
        "it needs about {needed} MiB, which is more than memory_limit; {remedy}, or raise that setting"
    );
    // The system may allow less, as under `ulimit -v`. Untouched pages cost nothing.
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes as usize).is_ok();
    std::hint::black_box(&probe);
    ensure!(is_granted, "it needs about {needed} MiB, which the system refuses; {remedy}");
    Ok(())
}

/// The sum of all reservations.
static RESERVED_BYTES: AtomicU64 = AtomicU64::new(0);

/// Memory that grows with the rows, as an aggregate's state does. All of it together must fit `memory_limit`.
#[derive(Default)]
pub struct Reservation(u64);

impl Reservation {
    #[inline]
    pub fn resize(&mut self, bytes: usize, limit: u64) -> Result<()> {
        ensure!(
            bytes as u64 == self.0 || self.record(bytes) <= limit,
            "it needs more memory than memory_limit ({} MiB); give it fewer days or nodes at a time, or raise \
             memory_limit",
            limit / MEBIBYTE
        );
        Ok(())
    }

    /// Resizes without a check, for a caller that does not know the limit. Returns the sum of all reservations.
    pub fn record(&mut self, bytes: usize) -> u64 {
        let growth = (bytes as u64).wrapping_sub(std::mem::replace(&mut self.0, bytes as u64));
        RESERVED_BYTES.fetch_add(growth, Relaxed).wrapping_add(growth)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.record(0);
    }
}
