//! Reads the rows of any metric of an archive, whatever its columns.
//!
//! A [`Selection`] picks [`Metric`]s from the archive's listing. A [`Plan`] reads their footers and
//! settles one [`Kind`] for each column, which holds every file's values. Its [`Piece`]s are the
//! row groups that a period of time leaves in, and a [`Reader`] turns each into [`Values`].

mod catalog;
mod cells;
mod footer;
mod kind;
mod plan;
mod reader;
#[cfg(test)]
mod tests;
mod values;

pub use catalog::{Metric, Selection, metrics, unlisted};
pub use footer::MetricFile;
pub use kind::Kind;
pub use plan::{OnMissing, Piece, Plan, Request};
pub use reader::Reader;
pub use values::{Texts, Values};

const TIMESTAMP: &str = "timestamp";
const VALUE: &str = "value";
const NODE: &str = "node";
/// The job table has no `timestamp`, and is filed by this.
const JOB_END: &str = "end_time";
/// The keys of a file's path. Some tools copy them into the file, where they are ignored.
const PATH_KEYS: [&str; 3] = ["metric", "plugin", "year_month"];
