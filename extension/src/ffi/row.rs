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
        }
        rows!($($rest)*);
    };
}

rows!(A B C D E F G H I J K L);
