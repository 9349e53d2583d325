//! Correlates the cores of a socket once their common temperature is removed.
