//! Limits on the sizes that headers claim. Each is checked before anything is allocated.

use super::Problem;

/// A Parquet footer.
pub const FOOTER_BYTES: u64 = 64 << 20;
/// A page header, statistics included.
pub const PAGE_HEADER_BYTES: u64 = 1 << 20;
/// A page, before and after decompression.
pub const PAGE_BYTES: u64 = 256 << 20;
/// The entries of a dictionary page.
pub const DICTIONARY_ENTRIES: u64 = 1 << 24;
/// The headers of one tar member, long names and pax records included.
pub const TAR_HEADER_BYTES: u64 = 1 << 20;
/// The members of a tar.
pub const TAR_MEMBERS: u64 = 1_000_000;
/// A node's name.
pub const NODE_NAME_BYTES: u64 = 1024;

pub(crate) fn check(what: &'static str, claimed: u64, limit: u64) -> Result<(), Problem> {
    if claimed > limit { Err(Problem::TooLarge { what, claimed, limit }) } else { Ok(()) }
}
