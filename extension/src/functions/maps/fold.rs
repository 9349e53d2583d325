//! `_harvest_fold(...)`: writes the query that folds a source into `node, socket, evidence`.

use anyhow::{Context as _, Result, ensure};
use harvest_kernels::fleets::columns::Named;
use harvest_kernels::fleets::sensor_names::SensorNames;
use harvest_kernels::fleets::survey::{self, Kind};
use harvest_kernels::marconi100;

use super::options::Function;
use super::source::{self, Source};
use crate::ffi::{Context, Registry, Signature};
use crate::host::columns::columns_of;
use crate::host::quoting::{list, literal};

const COUNTS: &[&str] = &["node", "socket", "core", "day", "n"];
const LISTING: &[&str] = &["node", "socket", "core", "state", "numbering"];
const SOCKET_DAYS: &[&str] = &["node", "socket", "day", "pattern", "min_n", "max_n", "unobserved"];

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry
        .scalar_macro(&internal("_harvest_whole_number", &["number"]), include_str!("whole_number.sql"))?;
    let parameters = ["caller", "names", "rule", "cores", "unobserved", "columns"];
    registry.scalar(&internal("_harvest_fold", &parameters), statement)
}

type Arguments = (String, Vec<Option<String>>, String, Option<i32>, Option<Vec<i32>>, Option<Vec<String>>);

fn statement(
    context: &Context,
    (caller, names, rule, cores, unobserved, columns): Arguments,
) -> Result<String> {
    let function = Function::named(&caller)?;
    let names: Vec<_> = names.into_iter().flatten().collect();
    ensure!(!names.is_empty(), "{caller}: source is an empty list; name a table or a file");
    let unobserved = unobserved.unwrap_or_default();
    let fold = Fold { function, names, rule, cores, unobserved, memory_limit: context.memory_limit()? };
    fold.statement(context, columns).context(caller)
}

struct Fold {
    function: Function,
    names: Vec<String>,
    rule: String,
    cores: Option<i32>,
    unobserved: Vec<i32>,
    memory_limit: u64,
}

/// A relation in SQL, and its columns in lower case.
struct Rows {
    sql: String,
    columns: Vec<String>,
}

impl Rows {
    fn new(sql: String, columns: &[&[&str]]) -> Self {
        Self { sql, columns: columns.concat().into_iter().map(str::to_lowercase).collect() }
    }

    fn has(&self, columns: &[&str]) -> bool {
        columns.iter().all(|wanted| self.columns.iter().any(|column| column == wanted))
    }

    /// An optional column.
    fn or<'a>(&self, column: &'a str, default: &'a str) -> &'a str {
        if self.has(&[column]) { column } else { default }
    }
}

impl Fold {
    fn statement(&self, context: &Context, columns: Option<Vec<String>>) -> Result<String> {
        match source::find(context, &self.names)? {
            Source::Archive { sockets, cores } => {
                let (names, unobserved) = (texts(&self.names), &self.unobserved);
                let cores = self.cores.unwrap_or_default().max(cores.into());
                let sql = format!(
                    "harvest_presence({names}, sockets := {sockets}, cores := {cores}, unobserved := {unobserved:?}::INTEGER[])"
                );
                self.of_counts(&Rows::new(sql, &[COUNTS]))
            }
            Source::Listings(files) => {
                Ok(self.of_listing(&Rows::new(format!("harvest_sensors({})", texts(&files)), &[LISTING])))
            }
            // Not `harvest_table`, which a view may use as well.
            Source::Relations => {
                self.of_table(format!("query_table({}, true)", list(&self.names)), &self.names, &[], columns)
            }
            Source::Tables { files, months } => {
                self.of_table(format!("harvest_table({})", texts(&files)), &files, &months, columns)
            }
        }
    }

    fn of_table(
        &self,
        sql: String,
        names: &[String],
        months: &[String],
        columns: Option<Vec<String>>,
    ) -> Result<String> {
        let Some(columns) = columns else { return Ok(self.again_with_columns(&sql)) };
        let rows = Rows::new(sql, &[&columns.iter().map(String::as_str).collect::<Vec<_>>()]);
        if rows.has(&["state", "numbering"]) {
            self.require(&rows, LISTING, "give it the rows of harvest_sensors")?;
            Ok(self.of_listing(&rows))
        } else if rows.has(&["core", "n"]) {
            self.of_counts(&with_shared_days_joined(rows, months))
        } else if rows.has(&["pattern", "min_n"]) || rows.has(&["pattern", "n_cores"]) {
            self.require(&rows, SOCKET_DAYS, "keep those columns of harvest_socket_days")?;
            let sampled = "NULL, _harvest_whole_number(min_n), coalesce(pattern::VARCHAR, ''), _harvest_whole_number(max_n)";
            Ok(self.of_samples(&rows, "day", sampled))
        } else if let Some(column) = ["mask", "pattern"].into_iter().find(|column| rows.has(&[column])) {
            self.require(
                &rows,
                &["node"],
                "name each chip's host in a column node, and number its chips in socket",
            )?;
            Ok(self.of_statements(&rows, &format!("'{column}', {column}::VARCHAR, typeof({column}), NULL")))
        } else if survey::of_columns(&columns, &Named::default(), &SensorNames::new(None)?).kind
            == Kind::Readings
        {
            self.of_readings(names)
        } else {
            self.of_counts(&rows)
        }
    }

    /// Only DuckDB knows the columns of a relation, so it is asked for them, and then asks again.
    fn again_with_columns(&self, relation: &str) -> String {
        let cores = self.cores.map_or("NULL".to_owned(), |cores| cores.to_string());
        format!(
            "FROM query(_harvest_fold('{}', {}, {}, {cores}, {:?}::INTEGER[], {}))",
            self.function.name(),
            list(&self.names),
            literal(&self.rule),
            self.unobserved,
            columns_of(relation)
        )
    }

    fn of_readings(&self, names: &[String]) -> Result<String> {
        let cores = self.cores.unwrap_or(marconi100::CORES.into());
        let sql = format!("harvest_counts({}, cores := {cores})", texts(names));
        self.of_counts(&Rows::new(sql, &[COUNTS, &["unobserved"]]))
    }

    fn of_counts(&self, rows: &Rows) -> Result<String> {
        let is_pooled = self.rule.eq_ignore_ascii_case("any");
        let needed: Vec<_> = COUNTS.iter().copied().filter(|column| !is_pooled || *column != "day").collect();
        let others = "or else core temperatures, the rows of harvest_sensors, or a column mask or pattern";
        let dayless = if self.function == Function::Maps { "; rule := 'any' needs no day" } else { "" };
        self.require(rows, &needed, &format!("give it the columns of harvest_presence, {others}{dayless}"))?;
        let day = if is_pooled { "DATE '1970-01-01'" } else { "day" };
        Ok(self.of_samples(rows, day, "_harvest_whole_number(core), _harvest_whole_number(n), NULL, NULL"))
    }

    /// `sampled` are the arguments `core, n, pattern, max_n`.
    fn of_samples(&self, rows: &Rows, day: &str, sampled: &str) -> String {
        let [complete, unobserved, stated] =
            ["complete", "unobserved", "stated"].map(|column| rows.or(column, "NULL"));
        format!(
            "SELECT node, socket, _harvest_samples(epoch_us(TRY(harvest_timestamp({day}))), {sampled}, {complete}::BOOLEAN, \
             {unobserved}::INTEGER[], {stated}::BOOLEAN, {}, {}) AS evidence FROM {} GROUP BY node, socket",
            self.function == Function::Days,
            self.limit_and_caller(),
            rows.sql
        )
    }

    fn of_listing(&self, rows: &Rows) -> String {
        let day = if rows.has(&["day"]) { ", day" } else { "" };
        let sql = format!(
            "(SELECT node, socket{day}, \
             list({{'core': core::INTEGER, 'state': state::VARCHAR, 'numbering': numbering::VARCHAR}}) AS sensors \
             FROM {} GROUP BY ALL)",
            rows.sql
        );
        self.of_statements(&Rows { sql, columns: rows.columns.clone() }, "'', NULL, '', sensors")
    }

    /// `stated` are the arguments `column, cell, type, sensors`.
    fn of_statements(&self, rows: &Rows, stated: &str) -> String {
        let day = if rows.has(&["day"]) { "true, epoch_us(TRY(harvest_timestamp(day)))" } else { "false, 0" };
        format!(
            "SELECT node, {} AS socket, _harvest_statements({day}, {stated}, {}) AS evidence FROM {} GROUP BY 1, 2",
            rows.or("socket", "0"),
            self.limit_and_caller(),
            rows.sql
        )
    }

    /// An aggregate can ask for neither, so they reach it as arguments.
    fn limit_and_caller(&self) -> String {
        format!("{}::UBIGINT, '{}'", self.memory_limit, self.function.name())
    }

    fn require(&self, rows: &Rows, needed: &[&str], remedy: &str) -> Result<()> {
        let missing: Vec<_> = needed.iter().copied().filter(|column| !rows.has(&[column])).collect();
        ensure!(
            missing.is_empty(),
            "'{}' has no column {} (it has {}); {remedy}",
            self.names.join("', '"),
            missing.join(", "),
            rows.columns.join(", ")
        );
        Ok(())
    }
}

/// A store keeps each month of an archive on its own, so a day that two months share has two rows.
fn with_shared_days_joined(rows: Rows, months: &[String]) -> Rows {
    if months.is_empty() {
        return rows;
    }
    let sql = include_str!("shared_days.sql")
        .replace("{complete}", rows.or("complete", "true"))
        .replace("{unobserved}", rows.or("unobserved", "NULL"));
    // Split first, so that a path is never searched for a placeholder.
    let (start, rest) = sql.split_once("{daily}").unwrap_or_default();
    let (middle, end) = rest.split_once("{months}").unwrap_or_default();
    let sql = format!("({start}{}{middle}harvest_table({}){end})", rows.sql, texts(months));
    Rows::new(sql, &[COUNTS, &["complete", "unobserved"]])
}

/// One literal or a list of them, as the user would have written it.
fn texts(values: &[String]) -> String {
    if let [value] = values { literal(value) } else { list(values) }
}
