//! The node files of Blue Waters: lines of integers, whose names stand in separate, dated header files.

mod counters;
mod headers;
mod lines;
#[cfg(test)]
mod tests;

pub use counters::{COUNTERS, CounterRows, Groups};
pub use headers::{Header, Headers};
pub use lines::{Block, Line, Malformed};
