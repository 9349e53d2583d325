//! Filler rows, which keep Ctrl-C and the progress bar alive while a table function works without results.
//!
//! DuckDB attends to both only between chunks, and takes an empty chunk for the end of a scan. So after a few
//! milliseconds without rows, a scan gives one flagged row, which a macro of the public name drops again.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::constants::given_constants;
use super::quoting::{identifier, joined};
use crate::ffi::{
    Arguments, Chunk, Column, Context, Filters, Literal, Registry, Signature, Step, TableFunction,
};

const FLAG: &str = "_harvest_filler";
/// Each filler is a batch, for which a parallel `COPY` sets up buffers, so short steps share one.
const LEAST_BETWEEN_FILLERS: Duration = Duration::from_millis(5);

impl Registry {
    /// A table function that may work for long without giving a row.
    pub fn table<T: TableFunction>(&self, signature: &Signature) -> Result<()> {
        let scan = signature.behind_macro();
        self.bare_table::<WithFiller<T>>(&scan)?;
        let arguments = signature.parameters.iter().map(|(name, default)| match default {
            // Converted in SQL, so that there is one rule for what a time is.
            Some(Literal::NoTime) => {
                format!("[epoch_us(TRY(harvest_timestamp({name})))::VARCHAR, {name}::VARCHAR]")
            }
            _ => identifier(name),
        });
        let call = format!("{}({})", scan.name, joined(arguments));
        let names = joined(signature.parameters.iter().map(|(name, _)| identifier(name)));
        let rows = format!("SELECT * EXCLUDE ({FLAG}) FROM {call} WHERE NOT {FLAG}");
        self.table_macro(signature, &given_constants(&names, &rows))
    }
}

struct WithFiller<T>(T);

impl<T: TableFunction> TableFunction for WithFiller<T> {
    type Scan = T::Scan;
    type Worker = T::Worker;

    fn bind(context: &Context, arguments: &Arguments) -> Result<Self> {
        T::bind(context, arguments).map(Self)
    }

    fn columns(&self) -> Vec<Column> {
        self.0.columns().into_iter().chain([Column::of::<bool>(FLAG)]).collect()
    }

    fn cardinality(&self) -> Option<u64> {
        self.0.cardinality()
    }

    fn start(&self, context: &Context, filters: &Filters) -> Result<T::Scan> {
        self.0.start(context, filters)
    }

    fn max_threads(scan: &T::Scan) -> usize {
        T::max_threads(scan)
    }

    fn step(
        &self,
        context: &Context,
        scan: &T::Scan,
        worker: &mut T::Worker,
        chunk: &mut Chunk,
    ) -> Result<Step> {
        let started = Instant::now();
        loop {
            let step = self.0.step(context, scan, worker, chunk)?;
            if chunk.rows() > 0 {
                return chunk.constant(false, chunk.rows()).map(|_| step);
            } else if step == Step::Done {
                return Ok(step);
            }
            chunk.clear();
            if started.elapsed() >= LEAST_BETWEEN_FILLERS {
                self.0.columns().iter().try_for_each(|_| chunk.nulls(1).map(drop))?;
                return chunk.column([true]).map(|_| step);
            }
        }
    }

    fn batch_index(worker: &T::Worker) -> u64 {
        T::batch_index(worker)
    }

    fn progress(scan: &T::Scan) -> f64 {
        T::progress(scan)
    }
}
