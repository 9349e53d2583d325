//! Users' text in a statement stays text.

pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn list(texts: &[impl AsRef<str>]) -> String {
    format!("[{}]", joined(texts.iter().map(|text| literal(text.as_ref()))))
}

pub fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
