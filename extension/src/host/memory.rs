//! The guard on memory that DuckDB does not count. Rust aborts the host when an allocation fails, so a function whose
//! needs can outgrow its arguments asks first.
//!
//! What lasts for one call is asked for with [`afford`], and what outlasts it with a [`Reservation`]. Either is
//! admitted only if it fits `memory_limit` together with all reservations, and the system would grant it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::ffi::Context;

const MEBIBYTE: u64 = 1 << 20;
/// Reservations grow by little at a time, so the system is asked only when their sum passes a multiple of this.
const STEP_BYTES: u64 = 16 * MEBIBYTE;

/// The sum of all reservations in this process.
static RESERVED_BYTES: AtomicU64 = AtomicU64::new(0);

/// `total` must fit the limit, and the system must have `fresh` bytes to spare.
fn admit(total: u64, fresh: u64, limit: u64, remedy: &str) -> Result<()> {
    let needed = total.div_ceil(MEBIBYTE);
    ensure!(
        total <= limit,
        "it needs about {needed} MiB, which is more than memory_limit; {remedy}, or raise that setting"
    );
    // The system may allow less, as under `ulimit -v`. Untouched pages cost nothing.
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(fresh as usize).is_ok();
    std::hint::black_box(&probe);
    ensure!(is_granted, "it needs about {needed} MiB, which the system refuses; {remedy}");
    Ok(())
}

/// Refuses unless there is room to work on one row. `factors` multiply to a number of bytes.
pub fn afford(context: &Context, factors: &[usize], remedy: &str) -> Result<()> {
    let bytes = product(factors).saturating_add(context.hold(0));
    if bytes < MEBIBYTE {
        return Ok(());
    }
    admit(bytes.saturating_add(RESERVED_BYTES.load(Relaxed)), bytes, context.memory_limit()?, remedy)
}

/// The same for a result, which is held until every row of the chunk has one.
pub fn afford_result(context: &Context, factors: &[usize], remedy: &str) -> Result<()> {
    afford(context, factors, remedy)?;
    context.hold(product(factors));
    Ok(())
}

/// For draws that give `width` numbers each. Those are held here, listed for DuckDB, and copied by it.
pub fn afford_draws(context: &Context, draws: usize, width: usize) -> Result<()> {
    afford_result(context, &[draws, width + 2, 32], "ask for fewer draws")
}

fn product(factors: &[usize]) -> u64 {
    factors.iter().fold(1, |bytes, &factor| bytes.saturating_mul(factor as u64))
}

/// Memory that grows with the rows, as an aggregate's state does.
#[derive(Default)]
pub struct Reservation(u64);

impl Reservation {
    #[inline]
    pub fn resize(&mut self, bytes: usize, limit: u64) -> Result<()> {
        let growth = (bytes as u64).saturating_sub(self.0);
        if bytes as u64 == self.0 {
            return Ok(());
        }
        let total = self.record(bytes);
        if growth == 0 || (total <= limit && total % STEP_BYTES >= growth) {
            return Ok(());
        }
        // Room for the next step, and for this state to double, as a vector does.
        admit(total, 2 * (STEP_BYTES + self.0), limit, "give it fewer days or nodes at a time")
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
