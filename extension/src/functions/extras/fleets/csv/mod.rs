//! `harvest_csv(path, ...)`: a table as people save it. Every `source` that names a CSV file is read by it.
//!
//! DuckDB reads the rows. While a query binds, a sample of each file decides what `read_csv` is told and
//! how each column is cast, and the macro runs that statement.

mod cells;
mod group;
mod plain;
mod quoting;
mod rows;
mod statement;

use anyhow::{Context as _, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use harvest_kernels::fleets::csv_layout::{self, Hints, Sample};
use harvest_kernels::fleets::sensor_names::SensorNames;
use harvest_kernels::fleets::text::expand;
use harvest_kernels::storage::Storage;

use self::group::Group;
use crate::ffi::{Context, Literal, Registry, Signature, sql_struct};

const NAME: &str = "harvest_csv";

pub fn register(registry: &Registry) -> Result<()> {
    cells::register(registry)?;
    plain::register(registry)?;
    let internal = |name| Signature::internal(name, NAME);
    registry.scalar(&internal("_harvest_csv_statement").required(&["paths", "options"]), statement)?;
    let with_options = |signature: Signature| {
        let options = ["decimal_mark", "date_order", "filename", "encoding", "text_columns"];
        options
            .into_iter()
            .fold(signature.required(&["path"]), |signature, name| signature.optional(name, Literal::Null))
    };
    let with_node = with_options(internal("_harvest_csv")).optional("node_column", Literal::Null);
    registry.table_macro(&with_node, include_str!("csv.sql"))?;
    let signature = Signature::public(
        NAME,
        "A CSV file, or a glob of them, as people save it: any delimiter, titles above the header, decimal commas and \
         other date spellings. What is ambiguous is an error, unless decimal_mark ('.' or ',') or date_order ('dmy', \
         'mdy' or 'ymd') settles it. encoding names a code page such as 'windows-1252'. filename names a column to \
         hold each row's file. The text_columns stay as they were typed.",
        "COPY (SELECT 7 AS node, '31.08.2022' AS day, '38,5' AS value) TO 'saved.csv' (DELIMITER ';'); FROM harvest_csv('saved.csv')",
    );
    let body = "FROM _harvest_csv(path, decimal_mark, date_order, filename, encoding, text_columns)";
    registry.table_macro(&with_options(signature), body)
}

sql_struct! {
    struct Options {
        mark: Option<String>,
        dates: Option<String>,
        file_column: Option<String>,
        code_page: Option<String>,
        texts: Vec<Option<String>>,
        node: Option<String>,
    }
}

fn statement(context: &Context, (paths, options): (Vec<Option<String>>, Options)) -> Result<String> {
    let paths: Vec<_> = paths.into_iter().collect::<Option<_>>().context("path is NULL; name a file")?;
    ensure!(!paths.is_empty(), "path is an empty list; give at least one");
    let hints = Hints {
        decimal_mark: options.mark.as_deref().map(str::parse).transpose()?,
        date_order: options.dates.as_deref().map(str::parse).transpose()?,
        node_column: options.node.as_deref(),
        text_columns: options.texts.iter().flatten().map(String::as_str).collect(),
    };
    let (label, sensors) = (options.code_page.as_deref(), SensorNames::new(None)?);
    let encoding = label.map_or(Ok(UTF_8), encoding_named)?;
    let mut groups = Vec::new();
    for path in expand(context, &paths)? {
        context.check_interrupt()?;
        let file = context.open(&path).with_context(|| path.clone())?;
        let sample = Sample::take(&*file, encoding).with_context(|| path.clone())?;
        let fields = csv_layout::fields(&sample, &hints, &sensors).with_context(|| path.clone())?;
        Group::add(&mut groups, path, sample, fields, label);
    }
    Ok(statement::reading(&groups, options.file_column.as_deref()))
}

/// DuckDB writes `latin-1` where the web's standard has `latin1`.
fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.to_ascii_lowercase().replace("latin-", "latin").as_bytes())
        .with_context(|| {
            format!("encoding must be a code page such as 'windows-1252' or 'utf-16le', not '{label}'")
        })
}
