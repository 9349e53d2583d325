//! Tuples as the arguments of a function.

use anyhow::Result;

use super::types::FromSql;
use super::vector::Input;

/// One row of the arguments of a scalar or an aggregate.
pub trait Row: Sized {
    const COUNT: usize;

    fn sql_types() -> Vec<String>;

    /// `None` if an argument that is no `Option` is NULL.
    fn read(columns: &[Input], row: usize) -> Result<Option<Self>>;

    /// Every row, converted a column at a time. It is the faster way, but holds all the values at once.
    fn read_all(columns: &[Input], rows: usize) -> Result<impl Iterator<Item = Option<Self>>>;
}

fn read_column<T: FromSql>(column: &Input, rows: usize) -> Result<std::vec::IntoIter<Option<T>>> {
    let mut values = Vec::with_capacity(rows);
    for row in 0..rows {
        values.push(T::read(column, row)?);
    }
    Ok(values.into_iter())
}

macro_rules! rows {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: FromSql, $($rest: FromSql),*> Row for ($first, $($rest,)*) {
            const COUNT: usize = [stringify!($first), $(stringify!($rest)),*].len();

            fn sql_types() -> Vec<String> {
                vec![$first::sql_type(), $($rest::sql_type()),*]
            }

            #[inline]
            #[allow(non_snake_case, reason = "the type parameters name the values too")]
            fn read(columns: &[Input], row: usize) -> Result<Option<Self>> {
                let [$first, $($rest),*] = columns else { anyhow::bail!("the arguments do not fit the signature") };
                let Some($first) = $first::read($first, row)? else { return Ok(None) };
                $(let Some($rest) = $rest::read($rest, row)? else { return Ok(None) };)*
                Ok(Some(($first, $($rest,)*)))
            }

            #[inline]
            #[allow(non_snake_case, reason = "the type parameters name the values too")]
            fn read_all(columns: &[Input], rows: usize) -> Result<impl Iterator<Item = Option<Self>>> {
                let [$first, $($rest),*] = columns else { anyhow::bail!("the arguments do not fit the signature") };
                $(let mut $rest = read_column::<$rest>($rest, rows)?;)*
                Ok(read_column::<$first>($first, rows)?.map(move |$first| {
                    $(let $rest = $rest.next().flatten();)*
                    Some(($first?, $($rest?,)*))
                }))
            }
        }
        rows!($($rest)*);
    };
}

rows!(A B C D E F G H I J K L);
