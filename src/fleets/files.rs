//! The formats in which tables are saved, and what a file's path and first bytes say.

use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};

use super::columns::{NODE, is_among};
use crate::archive::Slice;
use crate::parquet::ParquetFile;
use crate::storage::Storage;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Csv,
    Parquet,
    Json,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        match without_compression(path).rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "txt" => Some(Self::Csv),
            "parquet" | "parq" | "pq" => Some(Self::Parquet),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// The endings by which DuckDB knows a compressed file.
pub fn without_compression(path: &str) -> &str {
    path.strip_suffix(".gz").or(path.strip_suffix(".zst")).unwrap_or(path)
}

pub fn is_compressed(path: &str) -> bool {
    without_compression(path) != path
}

pub fn unpacked(storage: &dyn Storage, path: &str) -> Result<Box<dyn Read>> {
    let file = Slice::whole(storage.open(path)?);
    Ok(match &path[without_compression(path).len()..] {
        ".gz" => Box::new(flate2::read::MultiGzDecoder::new(file)),
        ".zst" => Box::new(zstd::Decoder::new(file)?),
        _ => Box::new(file),
    })
}

/// The first `limit` bytes of a file, unpacked if it is compressed.
pub fn read_start(storage: &dyn Storage, path: &str, limit: u64) -> Result<Vec<u8>> {
    if !is_compressed(path) {
        return Ok(storage.read_start(path, limit)?);
    }
    let mut bytes = Vec::new();
    let outcome = unpacked(storage, path)?.take(limit).read_to_end(&mut bytes);
    outcome.map_err(|error| anyhow!("it cannot be unpacked ({error}); copy it again"))?;
    Ok(bytes)
}

pub fn parquet_columns(storage: &dyn Storage, path: &str) -> Result<Vec<String>> {
    let file =
        ParquetFile::read(Slice::whole(storage.open(path)?)).map_err(|problem| anyhow!("{problem}"))?;
    let fields = file.metadata.file_metadata().schema().get_fields();
    Ok(fields.iter().map(|field| field.name().to_owned()).collect())
}

/// The folders of a path that are named `key=value`, innermost first.
pub fn folder_keys(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.rsplit(['/', '\\'])
        .skip(1)
        .filter_map(|folder| folder.split_once('='))
        .filter(|(key, _)| !key.is_empty())
}

/// Whether a folder's `key` would displace the column that names the nodes in a file of sensors.
pub fn hides_nodes(key: &str, columns: &[String]) -> bool {
    is_among(key, NODE) && columns.iter().any(|column| is_among(column, NODE))
}

/// The labels of the first series, if this is the `start` of an answer of Prometheus's HTTP API.
pub fn prometheus_labels(start: &str) -> Result<Option<Vec<String>>> {
    let start: String = start.split_whitespace().collect();
    if ![r#""resultType":"#, r#""result":[{"metric":"#, r#""errorType":"#]
        .iter()
        .any(|sign| start.contains(sign))
    {
        return Ok(None);
    }
    const NO_SERIES: &str = "it holds no series over time; save the answer of a query_range that finds some";
    ensure!(!start.contains(r#""resultType":"vector""#), NO_SERIES);
    let (_, series) = start.split_once(r#""metric":"#).context(NO_SERIES)?;
    let labels = serde_json::Deserializer::from_str(series).into_iter::<serde_json::Map<_, _>>().next();
    Ok(Some(labels.context(NO_SERIES)??.into_iter().map(|(label, _)| label).collect()))
}
