//! Any bytes as a zstd frame of timestamps. What is read as strides, libzstd must read as the same times.

#![no_main]

use harvest_kernels::archive::pages::StrideReader;
use zstd::bulk::{Decompressor, decompress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [low, high, stored @ ..] = bytes else { return };
    let rows = usize::from(u16::from_le_bytes([*low, *high]));
    let (mut reader, mut strides) = (StrideReader::default(), Vec::new());
    if reader.read(stored, rows, &mut Decompressor::default()) {
        reader.slice(0..rows, &mut strides);
        let ours = strides.iter().flat_map(|stride| stride.times()).flat_map(i64::to_le_bytes);
        assert!(ours.eq(decompress(stored, rows * 8).unwrap()));
        assert!(strides.iter().all(|stride| stride.times().is_sorted_by(|a, b| a < b)));
    }
});
