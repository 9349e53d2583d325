//! `harvest_chi_squared_tail` and `harvest_wald_test`.

use anyhow::Result;
use harvest_kernels::statistics::linear::{chi_squared_tail, wald_test};

use super::count;
use crate::ffi::{Registry, Signature, sql_struct};

sql_struct! { struct WaldTest { statistic: f64, f: f64, p_value: f64 } }

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_chi_squared_tail",
        "The chance that a chi-squared variable with df degrees of freedom is at least x.",
        "SELECT harvest_chi_squared_tail(3.84, df := 1)",
    );
    registry.scalar(&signature.required(&["x", "df"]), |_, (x, df): (f64, f64)| chi_squared_tail(x, df))?;

    let signature = Signature::public(
        "harvest_wald_test",
        "Tests that several estimates are all zero, given their covariance matrix and the number of clusters that \
         it was estimated from. Gives {statistic, f, p_value}, or NULL if the matrix is singular.",
        "SELECT harvest_wald_test(estimates := [1, 2], covariance := [[2, 1], [1, 2]], clusters := 30)",
    );
    registry.scalar(
        &signature.required(&["estimates", "covariance", "clusters"]),
        |_, (estimates, covariance, clusters): (Vec<f64>, Vec<Vec<f64>>, f64)| {
            let test = wald_test(&estimates, &covariance, count("clusters", clusters)?)?;
            Ok(test.map(|test| WaldTest { statistic: test.statistic, f: test.f, p_value: test.p_value }))
        },
    )
}
