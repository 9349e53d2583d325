//! Text files as people save and paste them: any line end, and terminal debris.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use encoding_rs::UTF_8;
use regex::Regex;

use crate::storage::Storage;

/// Compiles a pattern that is written in this crate.
pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// The files that paths and globs name, each once, in order of name within a pattern.
pub fn expand(storage: &dyn Storage, patterns: &[String]) -> Result<Vec<String>> {
    let mut seen = std::collections::HashSet::new();
    let mut paths = Vec::new();
    for pattern in patterns {
        let mut matches = storage.glob(pattern).with_context(|| format!("cannot list {pattern}"))?;
        ensure!(
            !matches.is_empty(),
            "no file matches {pattern}; name a file, or a folder's files as folder/*"
        );
        matches.sort();
        paths.extend(matches.into_iter().filter(|path| seen.insert(path.clone())));
    }
    Ok(paths)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).nth(1).unwrap_or(path)
}

/// The node that a file is named after. Only known extensions go, so that `10.0.0.7` stays whole.
pub fn node_of_file(path: &str) -> &str {
    const EXTENSIONS: [&str; 14] = [
        "txt", "log", "out", "prom", "json", "csv", "tsv", "parquet", "parq", "pq", "sdr", "sensors",
        "cpuinfo", "lst",
    ];
    let name = file_name(super::files::without_compression(path));
    match name.rsplit_once('.') {
        Some((stem, end)) if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(end)) => stem,
        _ => name,
    }
}

/// One line or cell as it looked on screen, without padding.
pub fn clean(text: &str) -> Cow<'_, str> {
    static TERMINAL_CODES: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07]*\x07"));
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.trim_ascii().into();
    }
    let plain = |character: char| match character {
        '\0' | '\x1a' | '\u{200b}' | '\u{feff}' => None,
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '\u{3000}' => Some(' '),
        '\u{2212}' => Some('-'),
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(character) - 0xfee0),
        _ => Some(character),
    };
    let text: String = TERMINAL_CODES.replace_all(text, "").chars().filter_map(plain).collect();
    text.trim().to_owned().into()
}

/// A small file or a pipe, which is UTF-8 unless a byte-order mark says otherwise. Other bytes become U+FFFD.
pub fn read_text(storage: &dyn Storage, path: &str, max_bytes: u64) -> Result<String> {
    let bytes = storage.read_start(path, max_bytes + 1)?;
    ensure!(bytes.len() as u64 <= max_bytes, "it is past the limit of {} KiB", max_bytes >> 10);
    Ok(UTF_8.decode(&bytes).0.into_owned())
}

/// Lines that end in LF, CR LF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// The start of a file, without the line that was cut.
pub fn whole_lines(text: &str) -> &str {
    text[..text.rfind(['\n', '\r']).unwrap_or(0)].trim_end_matches('\r')
}

/// Whether a cell says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 9] = ["", "na", "n/a", "nan", "null", "none", "#n/a", "<na>", "-"];
    cell.len() <= 4 && WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}
