//! A table function of one row that checks a macro's arguments when it binds, and packs them.

use anyhow::Result;
use serde::Serialize;

use super::blobs::pack;
use crate::ffi::{Arguments, Blob, Chunk, Column, Context, Filters, Step, TableFunction};

pub trait FromArguments: Serialize + Send + Sync + Sized + 'static {
    fn parse(arguments: &Arguments) -> Result<Self>;
}

pub struct Packed<T>(T);

impl<T: FromArguments> TableFunction for Packed<T> {
    type Scan = ();
    type Worker = ();

    fn bind(_: &Context, arguments: &Arguments) -> Result<Self> {
        T::parse(arguments).map(Self)
    }

    fn columns(&self) -> Vec<Column> {
        vec![Column::of::<Blob>("options")]
    }

    fn cardinality(&self) -> Option<u64> {
        Some(1)
    }

    fn start(&self, _: &Context, _: &Filters) -> Result<()> {
        Ok(())
    }

    fn step(&self, _: &Context, (): &(), (): &mut (), chunk: &mut Chunk) -> Result<Step> {
        chunk.column([pack(&self.0)?])?;
        Ok(Step::Done)
    }
}
