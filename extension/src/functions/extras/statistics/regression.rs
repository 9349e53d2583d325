//! `harvest_cross_products` sums up rows, and `harvest_regression` fits and bootstraps the sums.

use std::collections::HashSet;

use anyhow::Result;
use harvest_kernels::statistics::regression::{self, CrossProducts, Regression};
use harvest_kernels::statistics::resampling::stream;

use super::Fit;
use super::draws::{each_draw, with_draws};
use crate::ffi::{Aggregate, Context, GroupedRows, Registry, Signature, sql_struct};
use crate::host::memory::afford;

sql_struct! { struct Cell { cluster: i64, level: i64, products: Vec<f64> } }

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        CrossProducts::SERVES,
        "An aggregate: the sums of squares and products of a response and a list of regressors, for \
         harvest_regression. Values are rounded to about seven decimals and summed exactly, in any order of the rows.",
        "SELECT harvest_cross_products(response := 2 * x + 1, regressors := [x]) FROM range(5) AS data(x)",
    );
    registry.aggregate::<CrossProducts>(&signature.required(&["response", "regressors"]))?;

    let signature = Signature::public(
        "harvest_regression",
        "Least squares with an intercept per level. Takes cells {cluster, level, products}, with products from \
         harvest_cross_products, and gives {estimates, draws}: the slope of each regressor, and the same for each \
         bootstrap sample of the clusters.",
        "SELECT harvest_regression(list(cells)).estimates FROM (SELECT x % 4 AS cluster, 0 AS level, \
         harvest_cross_products(response := 2 * x + 1, regressors := [x]) AS products \
         FROM range(20) AS data(x) GROUP BY ALL) AS cells",
    );
    registry.scalar(&with_draws(signature.required(&["cells"]), 0), fit)
}

fn fit(context: &Context, (cells, draws, seed): (Vec<Cell>, i64, i64)) -> Result<Fit> {
    let convert = |Cell { cluster, level, products }| regression::Cell { cluster, level, products };
    let cells: Vec<_> = cells.into_iter().map(convert).collect();
    let distinct = |key: fn(&regression::Cell) -> i64| cells.iter().map(key).collect::<HashSet<_>>().len();
    let (clusters, levels) = (distinct(|cell| cell.cluster), distinct(|cell| cell.level));
    let columns = Regression::columns(&cells);
    afford(
        context,
        &[clusters, columns + levels, columns + 1, size_of::<f64>()],
        "use fewer clusters or levels",
    )?;
    let model = Regression::new(cells)?;
    let draws = each_draw(context, ("draws", draws), columns - 1, |draw| {
        Some(model.redrawn_slopes(&mut stream(seed, draw)))
    })?;
    Ok(Fit { estimates: model.slopes(), draws })
}

impl Aggregate for CrossProducts {
    const SERVES: &str = "harvest_cross_products";
    type Arguments = (f64, Vec<f64>);
    type Result = Vec<f64>;

    fn update(rows: GroupedRows<Self>) -> Result<()> {
        rows.try_for_each(|products, (response, regressors)| products.add(response, &regressors))
    }

    fn combine(&mut self, other: &Self) -> Result<()> {
        self.merge(other)
    }

    fn finish(&self) -> Result<Vec<f64>> {
        Ok(self.to_vec())
    }
}
