//! `harvest_csv(path, ...)`: a table as people save it. Every `source` that names a CSV file is read this way.
//!
//! DuckDB reads the rows. While a query binds, a sample of each file decides what `read_csv` is told and
//! how each column is cast, and the macro runs that statement.

mod statement;

use anyhow::{Context as _, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use harvest_kernels::fleets::csv::column::{self, Kind, MARKS, ORDERS};
use harvest_kernels::fleets::csv::{
    Header, Hints, Row, Sample, StringRecord, fields, plain_integer, records,
};
use harvest_kernels::fleets::files;
use harvest_kernels::fleets::sensor_names::SensorNames;
use harvest_kernels::fleets::text::{clean, expand};

pub use self::statement::{File, reading};
use crate::ffi::{Context, FromSql, Input, Literal, Registry, Signature, SqlType, sql_struct};
use crate::host::memory::afford_result;

pub const NAME: &str = "harvest_csv";
const NODE_TYPE: &str = "harvest_node_type";
const MAX_DECODED_BYTES: u64 = 64 << 20;

type Texts = Vec<String>;
type Argument = Option<String>;

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, NAME).required(parameters);
    registry.setting(
        NODE_TYPE,
        "auto",
        "The type of node and rack names in CSV files: VARCHAR, or auto for BIGINT where a sample shows only integers",
    )?;
    let options = ["decimal_mark", "date_order", "filename", "encoding", "text_columns"];
    registry.scalar(&internal("_harvest_csv_integer", &["cell"]), |_, (PlainInteger(number),)| Ok(number))?;
    registry
        .scalar(&internal("_harvest_csv_cell", &["cell", "file", "column", "kind", "conventions"]), cell)?;
    registry.scalar(&internal("_harvest_csv_is_data", &["cells", "file", "headings"]), is_data)?;
    registry.scalar(&internal("_harvest_csv_decoded", &["file", "encoding", "delimiter"]), decoded)?;
    let signature = Signature::public(
        NAME,
        "A CSV file, or a glob of them, as people save it: any delimiter, titles above the header, decimal commas and \
         other date spellings, perhaps compressed. What is ambiguous is an error, unless decimal_mark ('.' or ',') or \
         date_order ('dmy', 'mdy' or 'ymd') settles it. encoding names a code page such as 'windows-1252'. filename \
         names a column to hold each row's file. The text_columns stay as they were typed.",
        "COPY (SELECT 7 AS node, '31.08.2022' AS day, '38,5' AS value) TO 'saved.csv' (DELIMITER ';'); FROM harvest_csv('saved.csv')",
    );
    registry.table_macro(
        &options.into_iter().fold(signature.required(&["path"]), |all, name| all.optional(name, Literal::Null)),
        "FROM query(_harvest_source_statement(_harvest_names(path), {
            'decimal_mark': decimal_mark::VARCHAR, 'date_order': date_order::VARCHAR, 'filename': filename::VARCHAR,
            'encoding': encoding::VARCHAR, 'text_columns': _harvest_names(text_columns)
        }, NULL))",
    )
}

pub fn judge(
    context: &Context,
    paths: &[String],
    hints: &Hints,
    encoding: &'static Encoding,
) -> Result<Vec<File>> {
    let sensors = SensorNames::new(None)?;
    let names_are_text = match context.setting::<String>(NODE_TYPE)?.to_ascii_lowercase().as_str() {
        "auto" => false,
        "varchar" => true,
        other => bail!("{NODE_TYPE} must be 'auto' or 'VARCHAR', not '{other}'"),
    };
    let judge = |path: &String| {
        context.check_interrupt()?;
        let sample = Sample::take(context, path, encoding)?;
        let search = |index, settles: &mut dyn FnMut(&str) -> bool| {
            let mut last = String::new();
            let found = sample.search(
                context,
                path,
                || context.check_interrupt(),
                |record| {
                    let cell = record.get(index).unwrap_or_default();
                    cell != last && {
                        cell.clone_into(&mut last);
                        settles(&clean(cell))
                    }
                },
            );
            found.map(drop)
        };
        let fields = fields(&sample, hints, names_are_text, &sensors, search)?;
        anyhow::Ok(File {
            path: path.clone(),
            node: None,
            dialect: sample.dialect,
            header: sample.header,
            fields,
        })
    };
    paths.iter().map(|path| judge(path).with_context(|| path.clone())).collect()
}

sql_struct! {
    pub struct Options {
        decimal_mark: Argument,
        date_order: Argument,
        filename: Argument,
        encoding: Argument,
        text_columns: Vec<Argument>,
    }
}

pub fn statement(context: &Context, paths: Option<Texts>, options: Options) -> Result<String> {
    let paths = expand(context, &paths.context("path is NULL or empty; name a file")?)?;
    let hints = Hints {
        conventions: column::allowed(MARKS, "decimal_mark", options.decimal_mark.as_deref())?
            | column::allowed(ORDERS, "date_order", options.date_order.as_deref())?,
        node_column: None,
        text_columns: options.text_columns.iter().flatten().map(String::as_str).collect(),
    };
    let encoding = options.encoding.as_deref().map_or(Ok(UTF_8), encoding_named)?;
    Ok(reading(&judge(context, &paths, &hints, encoding)?, options.filename.as_deref()))
}

/// DuckDB writes `latin-1` where the web's standard has `latin1`.
fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.to_ascii_lowercase().replace("latin-", "latin").as_bytes())
        .with_context(|| {
            format!("encoding must be a code page such as 'windows-1252' or 'utf-16le', not '{label}'")
        })
}

/// Text that reads as NULL unless it is a plain integer. DuckDB's cast would round `2.6` and take `1e1` for `10`.
struct PlainInteger(i64);

impl SqlType for PlainInteger {
    fn sql_type() -> String {
        String::sql_type()
    }
}

impl FromSql for PlainInteger {
    #[inline]
    fn read(column: &Input, row: usize) -> Result<Option<Self>> {
        Ok(column.bytes(row).and_then(plain_integer).map(Self))
    }
}

fn cell(
    context: &Context,
    (text, file, name, kind, conventions): (String, String, String, i32, i32),
) -> Result<Argument> {
    let kind = Kind::ALL.get(kind as usize).context("no such kind")?;
    let respell = |line| column::respell(&text, line, *kind, conventions as u8);
    let has_cell = |header: &Header, record: &StringRecord| {
        header.names.iter().zip(record).any(|(own, cell)| cell == text && own.eq_ignore_ascii_case(&name))
    };
    let found = respell(None).or_else(|_| respell(line_with(context, &file, has_cell)));
    found.with_context(|| format!("{file}: column {name}"))
}

/// `read_csv` pads a short row with NULLs. The last of the `headings` is the header.
fn is_data(context: &Context, (cells, file, headings): (Vec<Argument>, String, Vec<Texts>)) -> Result<bool> {
    let cells = cells.iter().flatten().map(|cell| clean(cell).into_owned()).collect();
    let mut row = Row { line: None, cells };
    let header = Header { names: headings.last().context("no header")?.clone(), headings };
    let found = header.is_data(&row).or_else(|_| {
        row.line = line_with(context, &file, |_, record| {
            record.iter().map(clean).eq(row.cells.iter().map(String::as_str))
        });
        header.is_data(&row)
    });
    found.context(file)
}

/// For a message, since `read_csv` does not say on which line a row stands.
fn line_with(
    context: &Context,
    file: &str,
    is_wanted: impl Fn(&Header, &StringRecord) -> bool,
) -> Option<u64> {
    let sample = Sample::take(context, file, UTF_8).ok()?;
    sample
        .search(context, file, || context.check_interrupt(), |record| is_wanted(&sample.header, record))
        .ok()?
}

/// The records of a file in an encoding that `read_csv` lacks.
fn decoded(context: &Context, (file, label, delimiter): (String, String, i32)) -> Result<Vec<Texts>> {
    let read = || {
        let bytes = files::read_start(context, &file, MAX_DECODED_BYTES + 1)?;
        let is_small = bytes.len() as u64 <= MAX_DECODED_BYTES;
        ensure!(
            is_small,
            "a file in {label} has at most {} MiB; convert it to UTF-8",
            MAX_DECODED_BYTES >> 20
        );
        let (text, delimiter) = (encoding_named(&label)?.decode(&bytes).0, delimiter as u8);
        let cells = text.bytes().filter(|&byte| byte == delimiter || byte < b' ').count();
        afford_result(context, &[4 * text.len() + 100 * cells], "convert it to UTF-8")?;
        Ok(records(&text, delimiter).map(|(_, record)| record.iter().map(str::to_owned).collect()).collect())
    };
    read().with_context(|| file.clone())
}
