//! `_harvest_curveball_rows(source, items, strata)`: one row, `lists`, with the whole matrix in it.

use anyhow::{Context as _, Result};
use harvest_kernels::curveball::Rows;

use super::NAME;
use crate::ffi::{Aggregate, Blob, GroupedRows, Registry, Signature};
use crate::host::blobs::pack;

pub fn register(registry: &Registry) -> Result<()> {
    let gather = Signature::internal("_harvest_curveball_gather", NAME).required(&["list", "stratum"]);
    registry.aggregate::<Gather>(&gather)?;
    let rows = Signature::internal("_harvest_curveball_rows", NAME).required(&["source", "items", "strata"]);
    registry.table_macro(&rows, include_str!("rows.sql"))
}

#[derive(Default)]
struct Gather(Rows);

impl Aggregate for Gather {
    const SERVES: &str = NAME;
    type Arguments = (Vec<Option<i64>>, Option<String>);
    type Result = Blob;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        rows.try_for_each(|Self(gathered), (list, stratum)| {
            let list: Option<Vec<i64>> = list.into_iter().collect();
            let list =
                list.context("a list holds a NULL item; drop the item, or make the whole list NULL")?;
            gathered.push(stratum, &list)
        })
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        self.0.merge(&other.0);
        Ok(())
    }

    fn finish(&self) -> Result<Blob> {
        pack(&self.0)
    }
}
