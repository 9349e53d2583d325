//! The statistical pieces that SQL lacks.
