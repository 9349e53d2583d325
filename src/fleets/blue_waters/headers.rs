//! Finds the names of a node file's columns.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, NaiveDate};
use regex::Regex;

use super::lines::MAX_LINE_BYTES;
use crate::fleets::text::{clean, expand, file_name, lines, read_text, regex};
use crate::storage::{ReadAt, Storage};

const LEADING: [&str; 3] = ["Time", "Time_usec", "CompId"];

/// The names of the fields that follow the time and the node.
#[derive(Debug, PartialEq)]
pub struct Header {
    pub metrics: Vec<String>,
}

impl Header {
    fn parse(text: &str) -> Result<Self> {
        let names =
            text.trim_start_matches('#').split([',', '\n']).map(str::trim).filter(|name| !name.is_empty());
        let names: Vec<_> = names.map(str::to_owned).collect();
        let leads =
            names.len() > LEADING.len() && LEADING.iter().zip(&names).all(|(a, b)| a.eq_ignore_ascii_case(b));
        ensure!(leads, "the header does not start '#Time, Time_usec, CompId,' with commas between the names");
        let mut seen = std::collections::HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(name.to_ascii_lowercase())) {
            bail!("the header names {name} twice");
        }
        Ok(Self { metrics: names[LEADING.len()..].to_vec() })
    }
}

struct Dated {
    path: String,
    first: NaiveDate,
    last: NaiveDate,
    header: Arc<Header>,
}

/// The header files that have been read, by the pattern that found them.
#[derive(Default)]
pub struct Headers {
    given: Option<Vec<String>>,
    found: HashMap<Vec<String>, Vec<Dated>>,
}

impl Headers {
    /// Without `given` paths, header files are sought beside each node file.
    pub fn new(given: Option<Vec<String>>) -> Self {
        Self { given, found: HashMap::new() }
    }

    /// A glob of a whole folder also matches its header files.
    pub fn is_header_file(path: &str) -> bool {
        file_name(path).starts_with("HEADER")
    }

    /// The file's own first line if that is a header, or else the header file whose dates cover it.
    pub fn of(&mut self, storage: &dyn Storage, path: &str, file: &dyn ReadAt) -> Result<Arc<Header>> {
        let mut start = vec![0; file.size().min(MAX_LINE_BYTES) as usize];
        file.read_at(0, &mut start)?;
        let (start, encoding, _) = encoding_rs::UTF_8.decode(&start);
        ensure!(encoding == encoding_rs::UTF_8, "it is in UTF-16; save it as UTF-8");
        let first =
            start.lines().map(clean).find(|line| !line.is_empty()).context("it is empty; fetch it again")?;
        ensure!(!first.contains('\r'), "its lines end in a bare carriage return; save it with line feeds");
        if !first.starts_with(|character: char| character.is_ascii_digit()) {
            return Header::parse(&first)
                .map(Arc::new)
                .context("line 1 is neither numbers nor a header; unpack the file, or delete any title");
        }
        let seconds = first.split(['.', ',']).next().and_then(|seconds| seconds.parse().ok());
        let day =
            dates_in(file_name(path)).first().copied().or(seconds
                .and_then(|seconds| DateTime::from_timestamp(seconds, 0).map(|time| time.date_naive())));
        let day = day.context("neither its name nor its first field gives a date")?;
        let folder = &path[..path.len() - file_name(path).len()];
        let patterns =
            self.given.clone().unwrap_or_else(|| vec![format!("{}HEADER*", globset::escape(folder))]);
        if !self.found.contains_key(&patterns) {
            let paths = expand(storage, &patterns)
                .context("it has no header line; name its header files with headers")?;
            let read = |path: &String| read_dated(storage, path).with_context(|| path.clone());
            self.found.insert(patterns.clone(), paths.iter().map(read).collect::<Result<_>>()?);
        }
        let mut covering: Vec<_> =
            self.found[&patterns].iter().filter(|dated| (dated.first..=dated.last).contains(&day)).collect();
        // Ranges share the day on which the columns changed.
        let metrics = first.split(',').count().saturating_sub(LEADING.len());
        if covering.iter().any(|dated| dated.header.metrics.len() == metrics) {
            covering.retain(|dated| dated.header.metrics.len() == metrics);
        }
        let chosen = covering
            .first()
            .with_context(|| format!("no header file covers {day}; add its HEADER.<first day>-<last day>"))?;
        if let Some(other) = covering.iter().find(|dated| dated.header != chosen.header) {
            bail!("both {} and {} cover {day}; name one with headers", chosen.path, other.path);
        }
        Ok(chosen.header.clone())
    }
}

fn dates_in(name: &str) -> Vec<NaiveDate> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| regex(r"(20[0-9]{2})-?([0-9]{2})-?([0-9]{2})"));
    let date = |parts: regex::Captures| {
        NaiveDate::from_ymd_opt(parts[1].parse().ok()?, parts[2].parse().ok()?, parts[3].parse().ok()?)
    };
    DATE.captures_iter(name).filter_map(date).collect()
}

/// `HEADER.20140101-20160114`, `HEADER.20160115-` and `HEADER.-20131231`. One with no date covers all days.
fn read_dated(storage: &dyn Storage, path: &str) -> Result<Dated> {
    let name = file_name(path);
    let (first, last) = match dates_in(name)[..] {
        [first, last, ..] => (first, last),
        [last] if name.contains(".-") => (NaiveDate::MIN, last),
        [first] => (first, NaiveDate::MAX),
        [] => (NaiveDate::MIN, NaiveDate::MAX),
    };
    let text = read_text(storage, path, 1 << 20)?;
    let header = Header::parse(lines(&text).map(clean).collect::<Vec<_>>().join("\n").trim())?;
    Ok(Dated { path: path.to_owned(), first, last, header: Arc::new(header) })
}
