//! Users' text in a statement stays text.

use harvest_kernels::archive::escape;

pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn list(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    format!("[{}]", joined(texts.into_iter().map(|text| literal(text.as_ref()))))
}

/// Paths that DuckDB will not take for globs.
pub fn paths(paths: impl IntoIterator<Item: AsRef<str>>) -> String {
    list(paths.into_iter().map(|path| escape(path.as_ref())))
}

pub fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The rows of all, matched by their columns' names. In halves, since DuckDB limits how deep a statement nests.
pub fn union(selects: &[String]) -> String {
    match selects.split_at(selects.len() / 2) {
        ([], only) => only.concat(),
        (first, second) => format!("({}) UNION ALL BY NAME ({})", union(first), union(second)),
    }
}
