//! `harvest_threshold_n` and `harvest_choose_map`: two steps of `disable_map`, for a script that tries many
//! thresholds and rules in one pass.

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::maps::{Rule, cutoff};

use super::count;
use crate::ffi::{Context, Date, Literal, Registry, Signature, sql_struct};

sql_struct! { struct Candidate { pattern: String, days: f64, first_day: Date, last_day: Date } }

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_threshold_n",
        "The number of samples that a core must exceed on a clean day: threshold times expected_n, rounded down as \
         disable_map does.",
        "SELECT harvest_threshold_n(threshold := 0.57, expected_n := 100)",
    );
    registry.scalar(
        &signature.required(&["threshold", "expected_n"]),
        |_, (threshold, expected_n): (f64, f64)| {
            ensure!(
                (0.0..1.0).contains(&threshold),
                "threshold must be at least 0 and below 1, not {threshold}"
            );
            Ok(i64::from(cutoff(threshold, count("expected_n", expected_n)?)))
        },
    )?;

    let signature = Signature::public(
        "harvest_choose_map",
        "The pattern that disable_map's rule 'modal', 'first', 'last' or 'strict' chooses among the candidates \
         {pattern, days, first_day, last_day} of one socket's clean days. NULL if it chooses none.",
        "SELECT harvest_choose_map([\
         {pattern: '1100', days: 2, first_day: DATE '2024-01-01', last_day: DATE '2024-01-02'}, \
         {pattern: '0011', days: 5, first_day: DATE '2024-01-03', last_day: DATE '2024-01-07'}], rule := 'first')",
    );
    registry.scalar(&signature.required(&["candidates"]).optional("rule", Literal::Text("modal")), choose)
}

fn choose(_: &Context, (candidates, name): (Vec<Candidate>, String)) -> Result<Option<String>> {
    let (_, rule) = (Rule::NAMES.into_iter())
        .find(|&(known, rule)| known.eq_ignore_ascii_case(&name) && rule != Rule::Any)
        .with_context(|| format!("rule must be 'modal', 'first', 'last' or 'strict', not '{name}'"))?;
    // A map can return, so each appears at both of its ends, with its days at the first.
    let mut runs = Vec::new();
    for Candidate { pattern, days, first_day, last_day } in &candidates {
        runs.extend([(first_day, pattern, count::<u32>("days", *days)?), (last_day, pattern, 0)]);
    }
    runs.sort_unstable();
    let runs: Vec<_> = runs.into_iter().map(|(_, pattern, days)| (pattern, days as usize)).collect();
    Ok(rule.choose(&runs).cloned())
}
