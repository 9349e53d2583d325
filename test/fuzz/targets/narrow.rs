//! Any bytes as a zstd frame of integers. What is read at a byte each, libzstd must read as the same values.

#![no_main]

use harvest_kernels::archive::pages::NarrowReader;
use harvest_kernels::simd::InstructionSet;
use zstd::bulk::{Decompressor, decompress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [low, high, stored @ ..] = bytes else { return };
    let rows = usize::from(u16::from_le_bytes([*low, *high]));
    let mut reader = NarrowReader::new(InstructionSet::best()).expect("this target needs AVX2");
    if reader.read(stored, rows, &mut Decompressor::default()) {
        let ours = reader.values()[..rows].iter().flat_map(|&value| i32::from(value).to_le_bytes());
        assert!(ours.eq(decompress(stored, rows * 4).unwrap()));
    }
});
