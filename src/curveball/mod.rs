//! Tests a 0/1 matrix against the uniform null with its row and column sums.
