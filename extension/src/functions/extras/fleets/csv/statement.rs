//! The statement that reads some files: `read_csv` gives text, and each column is then cast.
//!
//! DuckDB converts a cell that is spelled as the sample suggests. Any other is first respelled, or refused, by
//! `_harvest_csv_cell`. A clean file never calls that.

use std::collections::HashMap;

use encoding_rs::{UTF_8, UTF_16LE};
use harvest_kernels::fleets::columns::NODE;
use harvest_kernels::fleets::csv::column::{COMMA, Kind, MARKS, POINT};
use harvest_kernels::fleets::csv::{Dialect, Field, Header};

use super::super::source::NODE_BY_PATH;
use crate::host::quoting::{identifier, joined, list, literal, paths, union};

/// A table of Flux may have tags that the sample did not show.
const SPARE_FLUX_COLUMNS: usize = 32;
/// About the year 1000. `strptime` takes `22` for a year of four digits.
const EARLIEST_MICROS: i64 = -30_000_000_000_000_000;

pub struct File {
    pub path: String,
    /// If given, it becomes a column.
    pub node: Option<String>,
    pub dialect: Dialect,
    pub header: Header,
    pub fields: Vec<Field>,
}

impl File {
    /// Whether one `read_csv` can serve both.
    fn reads_like(&self, other: &Self) -> bool {
        let layout = |field: &Field| (field.index, field.conventions);
        (self.dialect, &self.header) == (other.dialect, &other.header)
            && self.fields.iter().map(layout).eq(other.fields.iter().map(layout))
    }
}

/// The files' columns are matched by name, and each takes a type that holds its values in all of them.
pub fn reading(files: &[File], file_column: Option<&str>) -> String {
    let (mut places, mut columns) = (HashMap::new(), Vec::<Vec<&Field>>::new());
    for field in files.iter().flat_map(|file| &file.fields) {
        let place = *places.entry(field.name.to_ascii_lowercase()).or_insert(columns.len());
        columns.resize(places.len(), Vec::new());
        columns[place].push(field);
    }
    let groups: Vec<_> = files.chunk_by(File::reads_like).map(|group| data_rows(group, &places)).collect();
    let times =
        columns.iter().enumerate().filter(|(_, fields)| kind_of(fields).is_time()).map(|(place, fields)| {
            let format = common(fields, |field| &field.time_format).and_then(Option::as_deref);
            let micros =
                format.map(|format| format!("epoch_us(try_strptime(v{place}, {}))", literal(format)));
            format!(", {}::BIGINT AS micros{place}", micros.as_deref().unwrap_or("NULL"))
        });
    let casts = columns.iter().enumerate().map(|(place, fields)| cast(place, fields));
    let file = file_column.map(|name| format!("file AS {}", identifier(name)));
    let node = files[0].node.as_ref().map(|_| NODE_BY_PATH.to_owned());
    let times: String = times.collect();
    format!(
        "SELECT {} FROM (SELECT *{times} FROM ({}))",
        joined(casts.chain(file).chain(node)),
        union(&groups)
    )
}

fn kind_of(fields: &[&Field]) -> Kind {
    fields.iter().fold(Kind::Empty, |kind, field| kind.join(field.kind))
}

/// A property that a column has in every file whose sample shows a value.
fn common<'a, T: PartialEq>(fields: &[&'a Field], property: impl Fn(&'a Field) -> T) -> Option<T> {
    let mut all = fields.iter().filter(|field| field.kind != Kind::Empty).map(|field| property(field));
    all.next().filter(|first| all.all(|other| other == *first))
}

fn cast(place: usize, fields: &[&Field]) -> String {
    let (cell, name, kind) = (format!("v{place}"), &fields[0].name, kind_of(fields));
    let is_typed = common(fields, |field| field.conventions) == Some(0);
    // Silent sensors fill a third of a wide table.
    let missing = if is_typed { "''" } else { "'', 'NaN', 'nan', 'NA'" };
    let respelled = format!(
        "CASE WHEN {cell} NOT IN ({missing}) THEN _harvest_csv_cell({cell}, file, {}, {}, conventions[{place} + 1]) END",
        literal(name),
        kind as u8
    );
    let micros = format!("if(micros{place} > {EARLIEST_MICROS}, micros{place}, {respelled}::BIGINT)");
    let value = match kind {
        Kind::Whole => format!("coalesce(_harvest_csv_integer({cell}), {respelled}::BIGINT)"),
        Kind::Real => {
            let digits = match common(fields, |field| field.conventions & MARKS) {
                Some(POINT) => cell.clone(),
                Some(COMMA) => format!("if(contains({cell}, '.'), NULL, replace({cell}, ',', '.'))"),
                _ => format!("if(contains({cell}, '.'), NULL, {cell})"),
            };
            // A cast would let NaN and infinities through, but they start with no digit.
            format!(
                "coalesce(CASE WHEN {cell} BETWEEN '0' AND ':' OR {cell} BETWEEN '-0' AND '-:' \
                 THEN TRY_CAST({digits} AS DOUBLE) END, {respelled}::DOUBLE)"
            )
        }
        Kind::Date => format!("make_timestamp({micros})::DATE"),
        Kind::Timestamp => format!("make_timestamp({micros})"),
        Kind::Instant => format!("make_timestamptz({micros})"),
        // Plain text is ASCII without padding, and starts with no #.
        Kind::Text if is_typed => format!(
            "if({cell} >= '$' AND NOT suffix({cell}, ' ') AND NOT suffix({cell}, chr(9)) \
             AND strlen({cell}) = length({cell}), {cell}, {respelled})"
        ),
        Kind::Empty | Kind::Text => respelled,
    };
    format!("{value} AS {}", identifier(name))
}

/// A group's rows of data: `file`, the `conventions` of each place, and the cells as the texts `v0`, `v1`, ...
fn data_rows(group: &[File], places: &HashMap<String, usize>) -> String {
    let File { header, fields, dialect, node, .. } = &group[0];
    let mut conventions = vec![0; places.len()];
    let mut columns = vec!["file".to_owned()];
    for field in fields {
        let place = places[&field.name.to_ascii_lowercase()];
        conventions[place] = field.conventions;
        columns.push(match header.is_flux() {
            true => format!("cells[list_position(names, {})] AS v{place}", literal(&field.name)),
            false => format!("c{} AS v{place}", field.index),
        });
    }
    columns.push(format!("{conventions:?} AS conventions"));
    let nodes = list(group.iter().filter_map(|file| file.node.as_ref()));
    columns.extend(node.iter().map(|_| format!("{nodes}[file_index::BIGINT + 1] AS {NODE_BY_PATH}")));
    let (columns, names) = (joined(columns), &header.names);
    let cells = |width| format!("[{}]", joined((0..width).map(|index| format!("c{index}"))));
    if header.is_flux() {
        let (width, unseen) = (
            names.len() + SPARE_FLUX_COLUMNS,
            NODE.iter().filter(|&node| !names.iter().any(|name| name == node)),
        );
        let (cells, records) = (cells(width), records(group, width, false));
        return format!(
            include_str!("flux.sql"),
            columns = columns,
            cells = cells,
            records = records,
            unseen = list(unseen)
        );
    }
    // When strict, DuckDB refuses a row that is too wide. Otherwise it takes a spare column to see one.
    let is_strict = dialect.is_strict && [UTF_8, UTF_16LE].contains(&dialect.encoding);
    let width = names.len() + usize::from(!is_strict);
    let spare = if is_strict { "NULL".to_owned() } else { format!("c{}", names.len()) };
    let last = names.iter().rposition(|name| !name.is_empty()).unwrap_or(0);
    // A row is data beyond doubt if it is as wide as the header, and has a digit where no heading has one.
    let starts_with_digit = |cell: &String| cell.starts_with(|first: char| first.is_ascii_digit());
    let witness = fields
        .iter()
        .filter(|field| !matches!(field.kind, Kind::Empty | Kind::Text))
        .find(|field| !header.headings.iter().any(|row| row.get(field.index).is_some_and(starts_with_digit)))
        .map_or("NULL".to_owned(), |field| format!("c{}", field.index));
    format!(
        "SELECT {columns} FROM {} WHERE CASE WHEN {witness} >= '0' AND {witness} < ':' AND c{last} IS NOT NULL \
         AND coalesce({spare}, '') = '' THEN true ELSE _harvest_csv_is_data({}, file, [{}]) END",
        records(group, width, is_strict),
        cells(width),
        joined(header.headings.iter().map(list)),
    )
}

/// Every record, titles and headers too, as `file` and `c0`, `c1`, ... A cell is NULL only past its row's end.
fn records(group: &[File], width: usize, is_strict: bool) -> String {
    let Dialect { encoding, delimiter, has_quoted_line_ends, .. } = group[0].dialect;
    let files = group.iter().map(|file| &file.path);
    if ![UTF_8, UTF_16LE].contains(&encoding) {
        return format!(
            "(SELECT file, place - 1 AS file_index, {} FROM (SELECT *, unnest(_harvest_csv_decoded(file, '{}', {delimiter})) \
             AS record FROM unnest({}) WITH ORDINALITY AS files(file, place)))",
            joined((0..width).map(|index| format!("record[{}] AS c{index}", index + 1))),
            encoding.name(),
            list(files),
        );
    }
    format!(
        "read_csv({}, auto_detect = false, header = false, columns = {{{}}}, delim = chr({delimiter}), quote = '\"', \
         escape = '\"', encoding = '{}', nullstr = chr(1), null_padding = true, strict_mode = {is_strict}, \
         parallel = {}, max_line_size = 1000000, buffer_size = 4000000, filename = 'file', hive_partitioning = false)",
        paths(files),
        joined((0..width).map(|index| format!("c{index}: 'VARCHAR'"))),
        if encoding == UTF_8 { "utf-8" } else { "utf-16" },
        !has_quoted_line_ends,
    )
}
