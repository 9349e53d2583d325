//! `harvest_draw(pattern, ...)`: a die as text.

use anyhow::{Result, bail, ensure};
use harvest_kernels::{MAX_CORES, marconi100};

use crate::ffi::{Context, Literal, Registry, Signature};

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::public(
        "harvest_draw",
        "Draws a die from the pattern of disable_map: a block for an active core, a dot for a disabled one and ? \
         for an unobserved one, with a space between slices. slices_per_line above 0 breaks it into lines.",
        "SELECT harvest_draw('000011111100111111110011')",
    );
    let signature = signature
        .required(&["pattern"])
        .optional("slice_cores", Literal::Integer(marconi100::SLICE_CORES.into()))
        .optional("slices_per_line", Literal::Integer(0));
    registry.scalar(&signature, draw)
}

fn draw(_: &Context, (pattern, slice_cores, slices_per_line): (String, i64, i64)) -> Result<String> {
    ensure!(
        pattern.len() <= MAX_CORES.into(),
        "a pattern has at most {MAX_CORES} cores, not {}; give it the pattern column of disable_map",
        pattern.len()
    );
    ensure!(slice_cores >= 1, "slice_cores must be at least 1, not {slice_cores}");
    ensure!(slices_per_line >= 0, "slices_per_line must be at least 1, or 0 for one line");
    let slices_per_line = if slices_per_line == 0 { usize::MAX } else { slices_per_line as usize };
    let cores = pattern.chars().map(glyph).collect::<Result<Vec<_>>>()?;
    let slices: Vec<_> = cores.chunks(slice_cores as usize).map(String::from_iter).collect();
    let lines: Vec<_> = slices.chunks(slices_per_line).map(|line| line.join(" ")).collect();
    Ok(lines.join("\n"))
}

fn glyph(state: char) -> Result<char> {
    Ok(match state {
        '1' => '█',
        '0' => '·',
        '?' => '?',
        other => {
            bail!("a pattern holds 1, 0 and ?, not {other:?}; give it the pattern column of disable_map")
        }
    })
}
