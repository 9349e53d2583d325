//! The source's lists, as `lists.sql` gathers them.

use anyhow::{Context as _, Result};
use harvest_kernels::curveball::{Rows, Stratum};

use crate::ffi::{FromSql, Input, SqlType, sql_struct};

/// Matches the type of a list or an array of text.
const TEXT_LIST: &str = r"(?s)(VARCHAR[^\[]*|ENUM\(.*\))\[\d*\]";

/// The start of a macro's body. `id` is what orders the source's rows that have equal lists.
pub fn sql(id: &str, materialized: &str) -> String {
    let body = include_str!("lists.sql").replace("{text_list}", TEXT_LIST);
    body.replace("{id}", id).replace("{materialized}", materialized)
}

sql_struct! {
    struct List {
        id: i64,
        stratum: Stratum,
        numbers: Option<Vec<Option<i64>>>,
        names: Option<Vec<Option<String>>>,
    }
}

/// Read one list at a time, so that this copy stays smaller than DuckDB's, which counts against
/// `memory_limit`. An error waits here until the function that it should name is known.
pub struct Lists(pub Result<Rows>);

impl SqlType for Lists {
    fn sql_type() -> String {
        Vec::<List>::sql_type()
    }
}

impl FromSql for Lists {
    fn read(column: &Input, row: usize) -> Result<Option<Self>> {
        let mut rows = Rows::default();
        let read = column.elements(row).try_for_each(|element| {
            let List { id, stratum, numbers, names } =
                List::read(column.child(0), element)?.context("a row is NULL")?;
            match (numbers, names) {
                (Some(numbers), _) => rows.push(stratum, id as u64, without_nulls(numbers)?),
                (_, Some(names)) => rows.push_names(stratum, id as u64, without_nulls(names)?),
                (None, None) => Ok(()),
            }
        });
        Ok(Some(Self(read.map(|()| rows))))
    }
}

fn without_nulls<T>(list: Vec<Option<T>>) -> Result<Vec<T>> {
    list.into_iter()
        .collect::<Option<_>>()
        .context("a list holds a NULL item; drop the item, or make the whole list NULL")
}
