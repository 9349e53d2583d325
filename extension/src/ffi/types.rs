//! How Rust values map to SQL values. `Option` is the only way to take or give a NULL.

use anyhow::{Context as _, Result};

use super::sys;
use super::vector::{Input, Output};

pub trait SqlType {
    /// The type as SQL spells it.
    fn sql_type() -> String;
}

pub trait FromSql: SqlType + Sized {
    /// `None` if the row is NULL.
    fn read(column: &Input, row: usize) -> Result<Option<Self>>;
}

pub trait ToSql: SqlType {
    fn write(values: &[Option<&Self>], column: &Output) -> Result<()>;
}

/// A `DATE`: days since 1970-01-01.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(pub i32);

/// A `TIMESTAMPTZ`: microseconds since 1970-01-01 UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub i64);

/// An `INTERVAL`, with `months`, `days` and `micros`.
pub type Interval = sys::duckdb_v2_interval_t;

#[derive(Clone, Debug)]
pub struct Blob(pub Vec<u8>);

/// An argument of any type, for a function that reads the column itself.
pub struct Any;

impl SqlType for Any {
    fn sql_type() -> String {
        "ANY".to_owned()
    }
}

impl FromSql for Any {
    fn read(_: &Input, _: usize) -> Result<Option<Self>> {
        Ok(Some(Self))
    }
}

macro_rules! fixed_width {
    ($($rust:ty as $name:literal: $stored:ty, $load:expr, $store:expr;)*) => {$(
        impl SqlType for $rust {
            fn sql_type() -> String {
                $name.to_owned()
            }
        }

        impl FromSql for $rust {
            #[inline]
            fn read(column: &Input, row: usize) -> Result<Option<Self>> {
                Ok(column.get::<$stored>(row).copied().map($load))
            }
        }

        impl ToSql for $rust {
            fn write(values: &[Option<&Self>], column: &Output) -> Result<()> {
                column.fill::<$stored>(values.iter().map(|value| value.copied().map($store)))
            }
        }
    )*};
}

fixed_width! {
    bool as "BOOLEAN": u8, |byte| byte != 0, u8::from;
    i32 as "INTEGER": i32, i32::from, i32::from;
    i64 as "BIGINT": i64, i64::from, i64::from;
    u64 as "UBIGINT": u64, u64::from, u64::from;
    f32 as "FLOAT": f32, f32::from, f32::from;
    f64 as "DOUBLE": f64, f64::from, f64::from;
    Date as "DATE": i32, Date, |date| date.0;
    Timestamp as "TIMESTAMPTZ": i64, Timestamp, |time| time.0;
    Interval as "INTERVAL": Interval, Interval::from, Interval::from;
}

macro_rules! variable_width {
    ($($rust:ty as $name:literal: $bytes:expr $(, $load:expr)?;)*) => {$(
        impl SqlType for $rust {
            fn sql_type() -> String {
                $name.to_owned()
            }
        }

        impl ToSql for $rust {
            fn write(values: &[Option<&Self>], column: &Output) -> Result<()> {
                let bytes: fn(&Self) -> &[u8] = $bytes;
                column.fill_bytes(values.iter().map(|value| value.map(bytes)))
            }
        }

        $(impl FromSql for $rust {
            fn read(column: &Input, row: usize) -> Result<Option<Self>> {
                Ok(column.bytes(row).map($load))
            }
        })?
    )*};
}

variable_width! {
    String as "VARCHAR": String::as_bytes, |bytes| String::from_utf8_lossy(bytes).into_owned();
    &str as "VARCHAR": |text| text.as_bytes();
    Blob as "BLOB": |blob| &blob.0, |bytes| Blob(bytes.to_vec());
}

impl<T: SqlType> SqlType for Option<T> {
    fn sql_type() -> String {
        T::sql_type()
    }
}

impl<T: FromSql> FromSql for Option<T> {
    #[inline]
    fn read(column: &Input, row: usize) -> Result<Option<Self>> {
        T::read(column, row).map(Some)
    }
}

impl<T: ToSql> ToSql for Option<T> {
    fn write(values: &[Option<&Self>], column: &Output) -> Result<()> {
        T::write(&values.iter().map(|value| value.and_then(Option::as_ref)).collect::<Vec<_>>(), column)
    }
}

impl<T: SqlType> SqlType for Vec<T> {
    fn sql_type() -> String {
        format!("{}[]", T::sql_type())
    }
}

impl<T: FromSql> FromSql for Vec<T> {
    #[inline]
    fn read(column: &Input, row: usize) -> Result<Option<Self>> {
        if column.is_null(row) {
            return Ok(None);
        }
        let mut list = Vec::with_capacity(column.elements(row).len());
        for element in column.elements(row) {
            let element = T::read(column.child(0), element)?;
            list.push(element.context("a list holds a NULL; filter it out first")?);
        }
        Ok(Some(list))
    }
}

impl<T: ToSql> ToSql for Vec<T> {
    fn write(values: &[Option<&Self>], column: &Output) -> Result<()> {
        let elements: Vec<_> = values.iter().flatten().copied().flatten().map(Some).collect();
        let (child, mut end) = column.append_elements(elements.len())?;
        T::write(&elements, &child)?;
        column.fill(values.iter().map(|list| {
            let (offset, length) = (end, (*list)?.len());
            end += length;
            Some(sys::duckdb_v2_list_entry { offset: offset as u64, length: length as u64 })
        }))
    }
}

/// Declares a Rust struct that is also a SQL `STRUCT`, with the same field names.
///
/// ```ignore
/// sql_struct! { struct Limits { low: f64, high: Option<f64> } }
/// ```
macro_rules! sql_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type),*
        }

        const _: () = {
            use anyhow::{Context as _, Result};
            use $crate::ffi::{FromSql, Input, Output, SqlType, ToSql};

            impl SqlType for $name {
                fn sql_type() -> String {
                    let fields = [$(
                        format!("\"{}\" {}", stringify!($field).trim_start_matches("r#"), <$type>::sql_type())
                    ),*];
                    format!("STRUCT({})", fields.join(", "))
                }
            }

            impl FromSql for $name {
                fn read(column: &Input, row: usize) -> Result<Option<Self>> {
                    if column.is_null(row) {
                        return Ok(None);
                    }
                    let mut index = 0..;
                    Ok(Some(Self {$(
                        $field: <$type>::read(column.child(index.next().unwrap_or_default()), row)?
                            .context(concat!(stringify!($field), " is NULL; filter such rows out first"))?
                    ),*}))
                }
            }

            impl ToSql for $name {
                fn write(values: &[Option<&Self>], column: &Output) -> Result<()> {
                    let mut index = 0..;
                    $(
                        let fields: Vec<_> = values.iter().map(|value| value.map(|value| &value.$field)).collect();
                        <$type>::write(&fields, &column.field(index.next().unwrap_or_default())?)?;
                    )*
                    (0..values.len()).filter(|&row| values[row].is_none()).try_for_each(|row| column.set_null(row))
                }
            }
        };
    };
}
pub(crate) use sql_struct;
