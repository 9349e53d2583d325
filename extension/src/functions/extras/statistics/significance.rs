//! Wald's statistic, and the upper tails of the distributions that test statistics are held against.

use anyhow::Result;
use harvest_kernels::statistics::linear::{chi_squared_tail, f_tail, wald};

use super::monte_carlo::signature;
use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    registry.scalar(
        &signature("_harvest_wald", &["deviation", "covariance"]),
        |_, (deviation, covariance): (Vec<f64>, Vec<Vec<f64>>)| wald(&deviation, &covariance),
    )?;
    registry.scalar(&signature("_harvest_chi_squared_tail", &["x", "df"]), |_, (x, df): (f64, f64)| {
        Ok(chi_squared_tail(x, df))
    })?;
    registry
        .scalar(&signature("_harvest_f_tail", &["x", "df1", "df2"]), |_, (x, df1, df2): (f64, f64, f64)| {
            Ok(f_tail(x, df1, df2))
        })
}
