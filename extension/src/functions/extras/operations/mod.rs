//! The tripwire, and the pieces that the operations scripts need.

mod harvest_tripwire;

use anyhow::{Context as _, Result};
use harvest_kernels::fleets::text;
use harvest_kernels::operations::{classifier, ewma};

use crate::ffi::{Context, Registry, Signature, sql_struct};
use crate::host::memory::{afford, afford_result};

const MAX_LOG_BYTES: u64 = 256 << 20;
const BYTES_PER_LINE: usize = 200;
/// What the classifier may keep for each pair of examples.
const KERNEL_CACHE_BYTES: usize = 24;

sql_struct! { struct Baseline { mean: f64, sd: f64 } }
sql_struct! { struct Line { file: String, line: i64, text: String } }

type Rows = Vec<Vec<f64>>;

pub fn register(registry: &Registry) -> Result<()> {
    harvest_tripwire::register(registry)?;

    let baselines = Signature::internal("_harvest_ewma", "harvest operations drift");
    registry.scalar(&baselines.required(&["values", "alpha"]), |_, (values, alpha): (Vec<f64>, f64)| {
        let baselines = ewma::baselines(&values, alpha)?.into_iter();
        Ok(baselines.map(|at| Baseline { mean: at.mean, sd: at.variance.sqrt() }).collect::<Vec<_>>())
    })?;

    let classify = Signature::internal("_harvest_classify", "harvest operations heat");
    registry.scalar(
        &classify.required(&["examples", "labels", "queries", "penalty", "seed"]),
        |context, (examples, labels, queries, penalty, seed): (Rows, Vec<bool>, Rows, f64, i64)| {
            let rows = examples.len().min(classifier::MAX_TRAINING_ROWS);
            afford(context, &[rows, rows, KERNEL_CACHE_BYTES], "lengthen heat_window or set start")?;
            classifier::classify(&examples, &labels, &queries, penalty, seed.cast_unsigned())
        },
    )?;

    let log = Signature::internal("_harvest_lines", "harvest operations health");
    registry.scalar(&log.required(&["paths"]), lines)
}

/// The lines that are not blank, numbered from 1 in each file. DuckDB's own readers give no line numbers.
fn lines(context: &Context, (paths,): (Vec<String>,)) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for file in text::expand(context, &paths)? {
        context.check_interrupt()?;
        let log =
            text::read_text(context, &file, MAX_LOG_BYTES).with_context(|| format!("cannot read {file}"))?;
        let bytes = 3 * log.len() + text::lines(&log).count() * (BYTES_PER_LINE + 2 * file.len());
        afford_result(context, &[bytes], "name fewer or shorter logs").with_context(|| file.clone())?;
        let numbered = (1..).zip(text::lines(&log).map(text::clean)).filter(|(_, text)| !text.is_empty());
        lines.extend(numbered.map(|(line, text)| Line { file: file.clone(), line, text: text.into_owned() }));
    }
    Ok(lines)
}
