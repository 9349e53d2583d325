//! The curveball null. Each public function is a macro, put together from the SQL files here:
//!
//! | Function | Reads the source | Plans | Then |
//! |---|---|---|---|
//! | `curveball_pvalue` | `lists.sql` | `batches.sql` | `parts.sql`, `conclude.sql` |
//! | `curveball_share` | `lists.sql` | `batches.sql` | `parts.sql` |
//! | `curveball_combine` | | | `conclude.sql` |
//! | `curveball_null` | `lists.sql` | `batches.sql` | `null.sql` |
//! | `curveball_draws` | `lists.sql` | `batches.sql` | `draws.sql` |
//! | `curveball_trace` | `lists.sql` | | one call |

mod call;
mod conclude;
mod draws;
mod lists;
mod null;
mod plan;
mod pvalue;
mod trace;

use anyhow::Result;

use crate::ffi::Registry;

pub fn register(registry: &Registry) -> Result<()> {
    plan::register(registry)?;
    conclude::register(registry)?;
    pvalue::register(registry)?;
    null::register(registry)?;
    draws::register(registry)?;
    trace::register(registry)
}
