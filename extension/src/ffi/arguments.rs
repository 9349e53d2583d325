//! The arguments of a table function, by name, with errors that name them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result, bail, ensure};

use super::context::Context;
use super::handle::{Value, text};
use super::sys::{self, DUCKDB_V2_LOGICAL_TYPE_ID as Kind};
use super::types::FromSql;

pub struct Arguments<'a> {
    pub(super) info: sys::duckdb_v2_function_bind_info_handle,
    pub(super) context: &'a Context,
}

impl Arguments<'_> {
    /// An argument, cast to `T`. Ask for an `Option` where NULL is allowed.
    pub fn get<T: FromSql>(&self, name: &str) -> Result<T> {
        self.context
            .convert(&self.value(name)?)
            .with_context(|| format!("{name} must be of type {}", T::sql_type()))
    }

    /// A whole number. A cast alone would round 2.5.
    pub fn integer<T>(&self, name: &str, range: RangeInclusive<T>) -> Result<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let is_whole = self.get::<f64>(name).is_ok_and(|number| number.fract() == 0.0);
        match self.get::<i64>(name).ok().and_then(|number| T::try_from(number).ok()) {
            Some(number) if is_whole && range.contains(&number) => Ok(number),
            _ => {
                let given = self.get::<Option<String>>(name)?.unwrap_or_else(|| "NULL".to_owned());
                bail!("{name} must be a whole number from {} to {}, not {given}", range.start(), range.end())
            }
        }
    }

    /// A [`NoTime`](super::Literal::NoTime) parameter, in microseconds since 1970. The macro in front of the
    /// function passes those and what the user typed.
    pub fn time(&self, name: &str) -> Result<Option<i64>> {
        match &self.get::<Vec<Option<String>>>(name)?[..] {
            [Some(micros), _] => Ok(Some(micros.parse()?)),
            [None, Some(typed)] => {
                bail!("{name} must be a date or a time such as '2022-08-10 12:00:00', not '{typed}'")
            }
            _ => Ok(None),
        }
    }

    /// One text or a list of them, as `read_parquet` takes its paths.
    pub fn texts(&self, name: &str) -> Result<Vec<String>> {
        let value = self.value(name)?;
        let texts = match value.kind()? {
            Kind::DUCKDB_V2_LOGICAL_TYPE_ID_LIST | Kind::DUCKDB_V2_LOGICAL_TYPE_ID_ARRAY => self.get(name)?,
            _ => vec![self.get(name)?],
        };
        ensure!(!texts.is_empty(), "{name} is an empty list; give at least one");
        Ok(texts)
    }

    /// The meaning of an argument that is one of a few words, in any letter case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let given = self.get::<Option<String>>(name)?.unwrap_or_else(|| "NULL".to_owned());
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
        found.map(|(_, meaning)| *meaning).with_context(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("'{word}'")).collect();
            format!("{name} must be one of {}, not '{given}'", words.join(", "))
        })
    }

    fn value(&self, name: &str) -> Result<Value> {
        let mut index = 0;
        let found = call!(duckdb_v2_function_bind_get_arg_index(self.info, &text(name), &mut index) -> _)?;
        ensure!(found, "the signature has no parameter {name}");
        create!(duckdb_v2_function_bind_get_arg_value(self.info, index))
    }
}
