//! The layout of a telemetry archive: Hive trees and tars of `year_month=YY-MM/plugin=…/metric=…/*.parquet`.
//!
//! [`list`] finds the [`Month`]s, each month's [`MonthCopy`]s and their [`FileEntry`]s, of any plugin and metric.

mod error;
mod file;
mod in_memory;
pub mod limits;
mod listing;
mod nodes;
mod partition;
mod patterns;
mod remote;
pub mod tar;

pub use error::{ArchiveError, Fault, FaultKind, Problem, Refusal, Result};
pub use file::{FileEntry, Slice};
pub use in_memory::InMemory;
pub use listing::{Month, MonthCopy, list, list_metrics};
pub use nodes::{Node, NodeType, Nodes};
pub use partition::{escape, in_month, is_hidden, is_url, plugin_and_metric, tar_stem};
pub use patterns::Patterns;
