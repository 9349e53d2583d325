//! Any bytes as a zstd frame of values or times. What is decoded to low bytes, libzstd must read as the
//! same numbers.

#![no_main]

use harvest_kernels::parquet::{Narrow, NarrowDecoder};
use harvest_kernels::simd::InstructionSet;
use zstd::bulk::{Decompressor, decompress};

/// That of August 2022 in milliseconds, which the seeds have.
const UPPER_HALF: i32 = 386;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [low, high, frame @ ..] = bytes else { return };
    let rows = usize::from(u16::from_le_bytes([*low, *high]));
    for narrow in [Narrow::Bytes, Narrow::Times { upper_half: UPPER_HALF }] {
        let mut decoder = NarrowDecoder::new(InstructionSet::best());
        if decoder.decode(frame, rows, narrow, &mut Decompressor::default()) {
            let number = |row: usize| match narrow {
                Narrow::Bytes => i64::from(decoder.output::<u8>()[row]),
                Narrow::Times { .. } => i64::from(UPPER_HALF) << 32 | i64::from(decoder.output::<u32>()[row]),
            };
            let ours = (0..rows).flat_map(|row| number(row).to_le_bytes().into_iter().take(narrow.row_bytes()));
            assert!(ours.eq(decompress(frame, rows * narrow.row_bytes()).unwrap()));
        }
    }
});
