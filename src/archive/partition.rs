//! What a path says about the file or folder that it names.

use crate::calendar::month_start;

const SEPARATORS: &[char] = if cfg!(windows) { &['/', '\\'] } else { &['/'] };
const PARQUET_SUFFIXES: [&str; 3] = [".parquet", ".parq", ".pq"];
/// Tars, and the compressed forms that deserve a message rather than silence.
const TAR_SUFFIXES: [&str; 11] = [
    ".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.lz4",
    ".zip",
];

/// Whether the path is on a server, where each listing and each read is a request.
pub fn is_url(path: &str) -> bool {
    path.split_once("://").is_some_and(|(scheme, _)| scheme != "file" && !scheme.contains(SEPARATORS))
}

/// A URL without its query, such as `?download=1`. Any other path is left as it is.
pub fn without_query(path: &str) -> &str {
    path.split_once('?').filter(|_| is_url(path)).map_or(path, |(address, _)| address)
}

pub fn trim(path: &str) -> &str {
    path.trim_end_matches(SEPARATORS)
}

pub fn name(path: &str) -> &str {
    trim(without_query(path)).rsplit(SEPARATORS).next().unwrap_or(path)
}

/// Hadoop's convention, which also covers checksums, AppleDouble files and unfinished writes.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_']) && name != "." && name != ".."
}

/// A glob that matches this path alone.
pub fn escape(path: &str) -> String {
    path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

/// A path cut at its last `year_month=` folder.
pub struct InMonth<'a> {
    pub folder: &'a str,
    pub label: &'a str,
    pub below: &'a str,
}

pub fn in_month(path: &str) -> Option<InMonth<'_>> {
    const KEY: &str = "year_month=";
    let starts_name = |&(at, _): &(usize, &str)| at == 0 || path[..at].ends_with(SEPARATORS);
    let start = path.rmatch_indices(KEY).find(starts_name)?.0 + KEY.len();
    let end = path[start..].find(SEPARATORS).map_or(path.len(), |length| start + length);
    Some(InMonth { folder: &path[..end], label: &path[start..end], below: &path[end..] })
}

/// The plugin (empty if there is none) and metric of a data file, from its path below the month.
pub fn plugin_and_metric(below: &str) -> Option<(&str, &str)> {
    let file = name(below).to_ascii_lowercase();
    // Hive and Trino number their files and give them no suffix.
    let numbered = file.starts_with(|first: char| first.is_ascii_digit()) && !file.contains('.');
    let is_data = numbered || PARQUET_SUFFIXES.iter().any(|suffix| file.ends_with(suffix));
    if !is_data || below.split(SEPARATORS).any(is_hidden) {
        return None;
    }
    let value = |key| below.rsplit(SEPARATORS).skip(1).find_map(|folder| folder.strip_prefix(key));
    Some((value("plugin=").unwrap_or(""), value("metric=")?))
}

/// A tar's name without its suffix, or `None` for any other file.
pub fn tar_stem(path: &str) -> Option<&str> {
    let name = name(path);
    let lower = name.to_ascii_lowercase();
    let stem = TAR_SUFFIXES.iter().find_map(|suffix| lower.strip_suffix(suffix))?;
    Some(&name[..stem.len()])
}

/// The month that a tar is named after.
pub fn tar_month(path: &str) -> Option<&str> {
    let stem = tar_stem(path)?;
    let label = stem.strip_prefix("year_month=").unwrap_or(stem);
    month_start(label).map(|_| label)
}
