//! The one loop that makes the draws of every statistical function.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::ffi::{Context, Literal, Signature};
use crate::host::memory::afford_draws;

/// The most numbers that one call may return, which is 160 MB of them.
const MAX_VALUES: usize = 20_000_000;
const INTERRUPT_CHECKS_APART: Duration = Duration::from_millis(10);

/// Adds the parameters `draws` and `seed`.
pub fn with_draws(signature: Signature, default: i32) -> Signature {
    signature.optional("draws", Literal::Integer(default)).optional("seed", Literal::Integer(0))
}

/// Calls `draw` with each number below `draws`, and hears Ctrl-C meanwhile. A draw gives up to `width` numbers,
/// or `None` to be left out. `name` is the argument that `draws` came from.
pub fn each_draw<T>(
    context: &Context,
    (name, draws): (&str, i64),
    width: usize,
    mut draw: impl FnMut(usize) -> Option<T>,
) -> Result<Vec<T>> {
    let most = MAX_VALUES / width.max(1);
    ensure!((0..=most as i64).contains(&draws), "{name} must be from 0 to {most}, not {draws}");
    afford_draws(context, draws as usize, width)?;
    let (mut results, mut checked) = (Vec::new(), None::<Instant>);
    for number in 0..draws as usize {
        if checked.is_none_or(|checked| checked.elapsed() > INTERRUPT_CHECKS_APART) {
            context.check_interrupt()?;
            checked = Some(Instant::now());
        }
        results.extend(draw(number));
    }
    Ok(results)
}
