//! Counts the samples of every sensor and UTC day.
