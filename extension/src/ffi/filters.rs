//! What a query's `WHERE` says about a scan's text columns, so that the scan can skip files.
//!
//! DuckDB still applies every filter itself. Whatever is not understood here simply may match.

use anyhow::Result;

use super::handle::{Value, copy_text};
use super::sys::{self, DUCKDB_V2_EXPRESSION_TYPE as Operator, DUCKDB_V2_LOGICAL_TYPE_ID as Kind};
use super::table::Column;

type Expression = sys::duckdb_v2_expression_handle;
type Pushdown = sys::duckdb_v2_table_function_filter_pushdown_info_handle;
/// Takes the column's value, then the constants.
type Test = fn(&str, &[String]) -> bool;

#[derive(Clone, Default)]
pub struct Filters(Vec<Predicate>);

#[derive(Clone)]
enum Predicate {
    Compare { column: String, test: Test, constants: Vec<String> },
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Unknown,
}

impl Filters {
    /// False only if no row with this `value` in `column` can pass.
    pub fn may_match(&self, column: &str, value: &str) -> bool {
        self.0.iter().all(|predicate| predicate.may_match(column, value))
    }

    /// # Safety
    /// `info` is that of the running callback.
    pub(super) unsafe fn add(&mut self, info: Pushdown, columns: &[Column]) -> Result<()> {
        for index in 0..call!(duckdb_v2_table_function_filter_pushdown_get_filter_count(info) -> _)? {
            let filter = call!(duckdb_v2_table_function_filter_pushdown_get_filter(info, index) -> _)?;
            // SAFETY: the caller's promise, and the filter is one of its own.
            self.0.push(unsafe { Predicate::parse(filter, info, columns) }.unwrap_or(Predicate::Unknown));
        }
        Ok(())
    }
}

impl Predicate {
    fn may_match(&self, name: &str, value: &str) -> bool {
        match self {
            Self::Compare { column, test, constants } => column != name || test(value, constants),
            Self::All(parts) => parts.iter().all(|part| part.may_match(name, value)),
            Self::Any(parts) => parts.iter().any(|part| part.may_match(name, value)),
            Self::Unknown => true,
        }
    }

    /// The API refuses to read an expression as what it is not, which makes the predicate unknown.
    ///
    /// # Safety
    /// `expression` belongs to `info`, which is live.
    unsafe fn parse(expression: Expression, info: Pushdown, columns: &[Column]) -> Result<Self> {
        let children = (0..call!(duckdb_v2_expression_get_child_count(expression) -> _)?)
            .map(|index| call!(duckdb_v2_expression_get_child(expression, index) -> _))
            .collect::<Result<Vec<_>>>()?;
        // SAFETY: the children belong to `info` too.
        let part = |&child| unsafe { Self::parse(child, info, columns) }.unwrap_or(Self::Unknown);
        let parts = || children.iter().map(part).collect();
        let test: Test = match (call!(duckdb_v2_expression_get_type(expression) -> _)?, children.len()) {
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_CONJUNCTION_AND, _) => return Ok(Self::All(parts())),
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_CONJUNCTION_OR, _) => return Ok(Self::Any(parts())),
            (
                Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_EQUAL
                | Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_IN,
                2..,
            ) => |value, list| list.iter().any(|member| member == value),
            (
                Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_NOTEQUAL
                | Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_NOT_IN,
                2..,
            ) => |value, list| list.iter().all(|member| member != value),
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_LESSTHAN, 2) => |value, limit| value < &*limit[0],
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_LESSTHANOREQUALTO, 2) => {
                |value, limit| value <= &*limit[0]
            }
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_GREATERTHAN, 2) => |value, limit| value > &*limit[0],
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_GREATERTHANOREQUALTO, 2) => {
                |value, limit| value >= &*limit[0]
            }
            // The API does not say whether the ends count, so they do.
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_COMPARE_BETWEEN, 3) => {
                |value, ends| (&*ends[0]..=&*ends[1]).contains(&value)
            }
            (Operator::DUCKDB_V2_EXPRESSION_TYPE_BOUND_FUNCTION, 2) => {
                let name = call!(duckdb_v2_expression_function_get_name(expression) -> _)?;
                // SAFETY: the expression has just lent it.
                match unsafe { copy_text(&name) }.as_str() {
                    "prefix" | "starts_with" => |value, start| value.starts_with(&start[0]),
                    _ => return Ok(Self::Unknown),
                }
            }
            _ => return Ok(Self::Unknown),
        };
        let position = call!(duckdb_v2_expression_column_ref_get_index(children[0]) -> _)?;
        let index = call!(duckdb_v2_table_function_filter_pushdown_get_column_index(info, position) -> _)?;
        let constant = |&child| text_of(&create!(duckdb_v2_expression_constant_get_value(child))?);
        let constants = children[1..].iter().map(constant).collect::<Result<Option<_>>>()?;
        Ok(match (columns.get(index as usize), constants) {
            (Some(column), Some(constants)) => Self::Compare { column: column.name.clone(), test, constants },
            _ => Self::Unknown,
        })
    }
}

fn text_of(value: &Value) -> Result<Option<String>> {
    let kind = value.kind()?;
    if kind != Kind::DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR || call!(duckdb_v2_value_is_null(value.get()) -> _)? {
        return Ok(None);
    }
    let text = call!(duckdb_v2_value_get_varchar(value.get()) -> _)?;
    // SAFETY: the value has just lent it.
    Ok(Some(unsafe { copy_text(&text) }))
}
