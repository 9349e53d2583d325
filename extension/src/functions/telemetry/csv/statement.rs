//! The statement that reads some files: `read_csv` gives text, and each column is then cast.
//!
//! DuckDB's casts would round `2.6` to an integer, take `01/02/22` for the year 1, and drop an offset from UTC.
//! So a cell is first tried in its plain spelling, and goes to `cells.rs` if it has another.

use std::collections::HashMap;

use encoding_rs::{UTF_8, UTF_16LE};
use harvest_kernels::telemetry::columns::NODE;
use harvest_kernels::telemetry::csv_layout::spelling::{Kind, Spelling};
use harvest_kernels::telemetry::csv_layout::{Field, Header, Sample};
use harvest_kernels::telemetry::dates::DateOrder;
use harvest_kernels::telemetry::numbers::DecimalMark;

/// A table of Flux may have tags that the sample did not show.
const SPARE_FLUX_COLUMNS: usize = 32;

/// All that decides how a file is read. Files that agree in it share one `read_csv`.
#[derive(PartialEq)]
pub struct Layout {
    /// `Ok` for an encoding that DuckDB has.
    encoding: Result<&'static str, &'static str>,
    delimiter: String,
    header: Header,
    fields: Vec<Field>,
    /// DuckDB then refuses a row that is too wide or a stray quote itself, which is faster than we can.
    is_strict: bool,
    is_parallel: bool,
}

impl Layout {
    /// `label` is the encoding as the user named it.
    pub fn new(sample: Sample, fields: Vec<Field>, label: Option<&str>) -> Self {
        let encoding = match sample.encoding {
            encoding if encoding == UTF_8 => Ok("utf-8"),
            encoding if encoding == UTF_16LE => Ok("utf-16"),
            _ if label.is_some_and(|label| label.eq_ignore_ascii_case("latin-1")) => Ok("latin-1"),
            encoding => Err(encoding.name()),
        };
        Self {
            encoding,
            delimiter: literal(&char::from(sample.delimiter).to_string()),
            is_strict: sample.is_regular && !sample.is_whole && encoding.is_ok() && !sample.header.is_flux(),
            is_parallel: !sample.has_quoted_line_ends,
            header: sample.header,
            fields,
        }
    }

    /// The rows of data, as the text columns `c0`, `c1`, ... and `file`.
    fn rows(&self, paths: &[&str]) -> String {
        let width = self.header.names.len();
        if self.header.is_flux() {
            let width = width + SPARE_FLUX_COLUMNS;
            let by_name = |field: &Field| {
                format!("cells[list_position(names, {})] AS c{}", literal(&field.name), field.index)
            };
            return format!(
                include_str!("flux.sql"),
                columns = joined(self.fields.iter().map(by_name)),
                cells = joined((0..width).map(|index| format!("c{index}"))),
                records = self.records(paths, width),
                unseen = list(
                    &NODE
                        .iter()
                        .filter(|name| !self.header.names.iter().any(|own| own == *name))
                        .collect::<Vec<_>>()
                ),
            );
        }
        // A row whose first number or date starts with a digit, and that is as wide as the header, is data.
        let witness =
            self.fields.iter().find(|field| !matches!(field.spelling.kind, Kind::Empty | Kind::Text));
        let mut is_plain =
            witness.map_or("false".to_owned(), |field| format!("c{0} >= '0' AND c{0} < ':'", field.index));
        let last = self.header.names.iter().rposition(|name| !name.is_empty()).unwrap_or(0);
        is_plain += &format!(" AND c{last} IS NOT NULL");
        if !self.is_strict {
            is_plain += &format!(" AND coalesce(c{width}, '') = ''");
        }
        // Unless a title or the header itself starts so.
        let numeric = self
            .header
            .headings
            .iter()
            .flatten()
            .filter(|cell| cell.starts_with(|first: char| first.is_ascii_digit()));
        if let (Some(field), numeric @ [_, ..]) = (witness, &numeric.collect::<Vec<_>>()[..]) {
            is_plain += &format!(
                " AND trim(c{}) NOT IN ({})",
                field.index,
                joined(numeric.iter().map(|cell| literal(cell)))
            );
        }
        let width = width + usize::from(!self.is_strict);
        format!(
            "FROM {} WHERE CASE WHEN {is_plain} THEN true ELSE _harvest_csv_is_data([{}], file, {}, [{}]) END",
            self.records(paths, width),
            joined((0..width).map(|index| format!("c{index}"))),
            list(&self.header.names),
            joined(self.header.headings.iter().map(|heading| list(heading))),
        )
    }

    /// Every record, titles and headers too. A cell is NULL only where its row has ended.
    fn records(&self, paths: &[&str], width: usize) -> String {
        let Self { delimiter, is_strict, is_parallel, .. } = self;
        match self.encoding {
            Ok(encoding) => format!(
                "read_csv({}, auto_detect = false, header = false, columns = {{{}}}, delim = {delimiter}, quote = '\"', \
                 escape = '\"', encoding = '{encoding}', compression = 'none', nullstr = chr(1), null_padding = true, \
                 strict_mode = {is_strict}, parallel = {is_parallel}, filename = 'file', hive_partitioning = false)",
                list(&paths.iter().map(|path| without_wildcards(path)).collect::<Vec<_>>()),
                joined((0..width).map(|index| format!("c{index}: 'VARCHAR'"))),
            ),
            Err(encoding) => format!(
                "(SELECT file, {} FROM (SELECT file, unnest(_harvest_csv_decoded(file, '{encoding}', {delimiter})) AS cells \
                 FROM unnest({}) AS files(file)))",
                joined((0..width).map(|index| format!("cells[{}] AS c{index}", index + 1))),
                list(paths),
            ),
        }
    }
}

/// The files' columns are matched by name, and each takes a type that holds its values in all of them.
pub fn reading(files: &[(Layout, String)], file_column: Option<&str>) -> String {
    let (mut kinds, mut names) = (HashMap::new(), Vec::new());
    for Field { name, spelling, .. } in files.iter().flat_map(|(layout, _)| &layout.fields) {
        let kind = kinds.entry(name.to_ascii_lowercase()).or_insert_with(|| {
            names.push(identifier(name));
            Kind::Empty
        });
        *kind = spelling.kind.join(*kind);
    }
    let select = |alike: &[(Layout, String)]| {
        let (layout, paths) = (&alike[0].0, alike.iter().map(|(_, path)| path.as_str()).collect::<Vec<_>>());
        let cast = |field: &Field| cast(field, kinds[&field.name.to_ascii_lowercase()]);
        let file = file_column.map(|name| format!("file AS {}", identifier(name)));
        format!(
            "SELECT {} FROM ({})",
            joined(layout.fields.iter().map(cast).chain(file)),
            layout.rows(&paths)
        )
    };
    let selects: Vec<_> = files.chunk_by(|a, b| a.0 == b.0).map(select).collect();
    names.extend(file_column.map(identifier));
    format!("SELECT {} FROM ({})", names.join(", "), union(&selects))
}

/// In halves, since DuckDB limits how deep a statement nests.
fn union(selects: &[String]) -> String {
    match selects.split_at(selects.len() / 2) {
        ([], only) => only.concat(),
        (first, second) => format!("({}) UNION ALL BY NAME ({})", union(first), union(second)),
    }
}

/// A field as a column of the given kind.
fn cast(Field { index, name, spelling }: &Field, kind: Kind) -> String {
    let (cell, Spelling { is_name, mark, order, .. }) = (format!("c{index}"), *spelling);
    let slowly = |function: &str, spelling: Option<&str>| {
        // Silent sensors fill a third of a wide table.
        let missing = if is_name { "''" } else { "'', 'NaN', 'nan', 'NA'" };
        let (name, spelling) = (literal(name), spelling.map_or("NULL".to_owned(), literal));
        format!(
            "CASE WHEN {cell} NOT IN ({missing}) THEN _harvest_csv_{function}({cell}, file, {name}, {spelling}) END"
        )
    };
    let (mark_text, order_text) = (mark.map(DecimalMark::as_str), order.map(DateOrder::as_str));
    let value = match kind {
        Kind::Whole => {
            let otherwise = slowly(if is_name { "id" } else { "whole" }, mark_text);
            format!("coalesce(_harvest_plain_integer({cell}), {otherwise})")
        }
        Kind::Real => {
            let digits = match mark {
                Some(DecimalMark::Point) => cell.clone(),
                Some(DecimalMark::Comma) => {
                    format!("if(contains({cell}, '.'), NULL, replace({cell}, ',', '.'))")
                }
                None => format!("if(contains({cell}, '.'), NULL, {cell})"),
            };
            // A cast would let NaN and infinities through, but they start with no digit.
            format!(
                "coalesce(CASE WHEN {cell} BETWEEN '0' AND ':' OR {cell} BETWEEN '-0' AND '-:' THEN TRY_CAST({digits} AS DOUBLE) END, {})",
                slowly("real", mark_text)
            )
        }
        Kind::Date => format!(
            "coalesce(_harvest_plain_date({cell}), make_timestamp({})::DATE)",
            slowly("day", order_text)
        ),
        Kind::Timestamp | Kind::Instant => {
            let make = if kind == Kind::Instant { "make_timestamptz" } else { "make_timestamp" };
            format!("{make}(coalesce(_harvest_plain_time({cell}), {}))", slowly("time", order_text))
        }
        // Plain text is ASCII without padding, and starts with no #.
        Kind::Text if is_name && spelling.kind == Kind::Text => format!(
            "CASE WHEN {cell} >= '$' AND NOT suffix({cell}, ' ') AND NOT suffix({cell}, chr(9)) \
             AND strlen({cell}) = length({cell}) THEN {cell} ELSE {} END",
            slowly("word", None)
        ),
        Kind::Empty | Kind::Text if is_name => slowly("word", None),
        Kind::Empty | Kind::Text => slowly("mixed", mark_text),
    };
    format!("{value} AS {}", identifier(name))
}

fn without_wildcards(path: &str) -> String {
    path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn list(texts: &[impl AsRef<str>]) -> String {
    format!("[{}]", joined(texts.iter().map(|text| literal(text.as_ref()))))
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
