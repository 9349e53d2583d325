//! Reads the rows of any metric of an archive.
