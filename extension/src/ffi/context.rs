//! The connection that a callback runs for.

use std::cell::Cell;
use std::ptr::null;

use anyhow::{Context as _, Result};

use super::handle::{LogicalType, Owned, Value, text};
use super::sys::{self, DUCKDB_V2_LOGICAL_TYPE_ID as Kind};
use super::types::FromSql;
use super::vector::Input;

/// Valid during one callback, so it is only ever lent. It is also DuckDB's file system, as a [`Storage`].
pub struct Context {
    pub(super) handle: sys::duckdb_v2_context_handle,
    held_bytes: Cell<u64>,
}

impl Context {
    /// # Safety
    /// `handle` is that of the running callback, which the result does not outlive.
    pub(super) unsafe fn new(handle: sys::duckdb_v2_context_handle) -> Self {
        Self { handle, held_bytes: Cell::new(0) }
    }

    /// Adds to the bytes that this callback holds until it returns, and gives their total.
    pub fn hold(&self, bytes: u64) -> u64 {
        self.held_bytes.update(|held| held.saturating_add(bytes));
        self.held_bytes.get()
    }

    /// The value of a DuckDB setting.
    pub fn setting<T: FromSql>(&self, name: &str) -> Result<T> {
        let config = call!(duckdb_v2_context_get_config(self.handle) -> _)?;
        let mut value = std::ptr::null_mut();
        call!(duckdb_v2_config_get_option_value(config, &text(name), &mut value) -> _)?;
        // SAFETY: the call has just handed it over.
        self.convert(&unsafe { Owned::new(value) })
    }

    /// `SET threads`.
    pub fn threads(&self) -> Result<usize> {
        Ok(self.setting::<u64>("threads")?.max(1) as usize)
    }

    /// `SET memory_limit`, in bytes.
    pub fn memory_limit(&self) -> Result<u64> {
        const UNITS: [&str; 6] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
        let limit: String = self.setting("memory_limit")?;
        let bytes = limit.split_once(' ').and_then(|(number, unit)| {
            let power = UNITS.iter().position(|known| *known == unit)?;
            Some(number.parse::<f64>().ok()? * 1024_f64.powi(power as i32))
        });
        Ok(bytes.map_or(u64::MAX, |bytes| bytes as u64))
    }

    pub(super) fn factory(&self) -> Result<sys::duckdb_v2_factory_handle> {
        call!(duckdb_v2_context_get_factory(self.handle) -> _)
    }

    /// The common types go by their id, since parsing a name takes a quarter of a millisecond.
    pub(super) fn logical_type(&self, name: &str) -> Result<LogicalType> {
        let kind = match name {
            "ANY" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_ANY,
            "BOOLEAN" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_BOOLEAN,
            "INTEGER" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER,
            "BIGINT" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT,
            "UBIGINT" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_UBIGINT,
            "DOUBLE" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_DOUBLE,
            "VARCHAR" => Kind::DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR,
            _ => {
                let factory = self.factory()?;
                return create!(duckdb_v2_factory_create_type_from_text(factory, &text(name)));
            }
        };
        self.plain_type(kind)
    }

    /// A type that takes no parameters.
    pub(super) fn plain_type(&self, kind: Kind) -> Result<LogicalType> {
        let factory = self.factory()?;
        create!(duckdb_v2_factory_create_type_from_id(factory, kind, null(), null(), 0))
    }

    /// Casts a single value to `T`. It goes through a one-row vector, so that there is one way to read.
    pub(super) fn convert<T: FromSql>(&self, value: &Value) -> Result<T> {
        let (factory, target) = (self.factory()?, self.logical_type(&T::sql_type())?);
        let cast = create!(duckdb_v2_value_cast(factory, value.get(), target.get()))?;
        let chunk = create!(duckdb_v2_data_chunk_create(factory, &target.get(), 1))?;
        let vector = call!(duckdb_v2_data_chunk_get_vector(chunk.get(), 0) -> _)?;
        call!(duckdb_v2_vector_set_size(vector, 1))?;
        call!(duckdb_v2_vector_set_value(vector, 0, cast.get()))?;
        // SAFETY: the vector belongs to `chunk`, and has one row.
        T::read(&unsafe { Input::new(vector, 1) }?, 0)?.context("it is NULL")
    }
}
