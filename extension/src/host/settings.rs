//! harvest's own DuckDB settings.

use anyhow::Result;
use harvest_kernels::simd::InstructionSet;

use crate::ffi::{Context, Registry};

const SIMD: &str = "harvest_simd";

pub fn register(registry: &Registry) -> Result<()> {
    registry.setting(
        SIMD,
        "auto",
        "The vector instructions that harvest uses: auto, portable, avx2 or avx512",
    )
}

/// The instructions that `SET harvest_simd` asks for. They change the speed and never a result.
pub fn instruction_set(context: &Context) -> Result<InstructionSet> {
    InstructionSet::choose(&context.setting::<String>(SIMD)?)
}
