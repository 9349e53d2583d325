//! The seeded draws of the models.

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::statistics::resampling::{Generator, generator};

use crate::ffi::{Context, Signature};
use crate::host::memory::afford_draws;

const MAX_DRAWS: i64 = 10_000_000;
const DRAWS_PER_POLL: i64 = 64;

pub fn signature(name: &'static str, parameters: &[&'static str]) -> Signature {
    Signature::internal(name, name).required(parameters)
}

/// The results of `draws` seeded draws, less those that have none.
pub fn monte_carlo<T>(
    context: &Context,
    draws: i64,
    seed: i64,
    mut draw: impl FnMut(&mut Generator) -> Option<T>,
) -> Result<Vec<T>> {
    ensure!((0..=MAX_DRAWS).contains(&draws), "draws must be from 0 to {MAX_DRAWS}, not {draws}");
    afford_draws(context, draws as usize, 1)?;
    let (mut rng, mut results) = (generator(seed), Vec::new());
    for number in 0..draws {
        if number % DRAWS_PER_POLL == 0 {
            context.check_interrupt()?;
        }
        results.extend(draw(&mut rng));
    }
    Ok(results)
}

pub fn count<T: TryFrom<i64>>(name: &str, value: i64) -> Result<T> {
    T::try_from(value).ok().with_context(|| format!("{name} must be a count, not {value}"))
}
