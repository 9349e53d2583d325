//! `_harvest_cross_products(values)` sums up rows, and `_harvest_regression` fits and bootstraps the sums.

use std::collections::HashSet;

use anyhow::Result;
use harvest_kernels::statistics::regression::{self, CrossProducts, Regression};

use super::Fit;
use super::bootstrap::each_draw;
use crate::ffi::{Aggregate, Context, GroupedRows, Registry, Signature, sql_struct};
use crate::host::memory::afford;

const SERVES: &str = "the regression";

sql_struct! { struct Cell { cluster: i64, level: i64, products: Vec<f64> } }

pub fn register(registry: &Registry) -> Result<()> {
    let products = Signature::internal("_harvest_cross_products", SERVES).required(&["values"]);
    registry.aggregate::<CrossProducts>(&products)?;
    let parameters = ["cells", "response", "regressors", "draws", "seed"];
    registry.scalar(&Signature::internal("_harvest_regression", SERVES).required(&parameters), fit)
}

fn fit(
    context: &Context,
    (cells, response, regressors, draws, seed): (Vec<Cell>, u64, Vec<u64>, i64, i64),
) -> Result<Fit> {
    let distinct = |key: fn(&Cell) -> i64| cells.iter().map(key).collect::<HashSet<_>>().len();
    let (clusters, levels, columns) =
        (distinct(|cell| cell.cluster), distinct(|cell| cell.level), regressors.len() + 2);
    afford(
        context,
        &[clusters, columns + levels, columns, size_of::<f64>()],
        "use fewer clusters or levels",
    )?;
    let cells = cells.into_iter().map(|Cell { cluster, level, products }| regression::Cell {
        cluster,
        level,
        products,
    });
    let regressors: Vec<_> = regressors.into_iter().map(|column| column as usize).collect();
    let model = Regression::new(cells.collect(), response as usize, &regressors)?;
    let redrawn = each_draw(context, draws, regressors.len(), |draw| model.redrawn_slopes(seed, draw))?;
    Ok(Fit { estimates: model.slopes(), redrawn })
}

impl Aggregate for CrossProducts {
    const SERVES: &str = SERVES;
    type Arguments = (Vec<f64>,);
    type Result = Vec<f64>;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        rows.try_for_each(|products, (values,)| products.add(&values))
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        self.merge(other)
    }

    fn finish(&self) -> Result<Vec<f64>> {
        Ok(self.to_vec())
    }
}
