//! What the scripts still call.

use anyhow::Result;
use harvest_kernels::maps;

use crate::ffi::{Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry
        .scalar(&internal("_harvest_cutoff", &["threshold", "samples"]), |_, (share, n): (f64, i64)| {
            Ok(i64::from(maps::cutoff(share, u32::try_from(n)?)))
        })?;
    registry.scalar_macro(
        &internal("_harvest_active_cores", &["pattern"]),
        "_harvest_positions(pattern, NULL)",
    )?;
    let slices = internal("_harvest_disabled_slices", &["pattern", "width"]);
    registry.scalar_macro(&slices, "_harvest_positions(pattern, width)")?;
    let parameters =
        ["caller", "source", "threshold", "cores", "active", "slice_cores", "samples_per_day", "unobserved"];
    registry.table_macro(
        &internal("_harvest_socket_days", &parameters),
        "SELECT * EXCLUDE (n_full) FROM harvest_socket_days(source, threshold, cores, active, slice_cores, samples_per_day, unobserved)",
    )?;
    registry.table_macro(&internal("_harvest_clean_steps", &["days"]), include_str!("clean_steps.sql"))?;
    let classify = internal("_harvest_classify_steps", &["steps", "slice_cores"]);
    registry.table_macro(&classify, include_str!("classify_steps.sql"))
}
