//! Any bytes as a tar. Nothing may panic, and every member that opens must lie within the tar.

#![no_main]

use harvest_kernels::archive::{self, InMemory};
use harvest_kernels::storage::ReadAt;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tar = bytes.to_vec();
    tar.as_chunks_mut().0.iter_mut().for_each(repair_checksum);
    let mut storage = InMemory::default();
    storage.insert("22-08.tar", tar.clone());
    storage.insert("unnamed.tar", tar);
    for path in storage.paths() {
        let months = archive::list(&storage, &[path], &|_| true).unwrap_or_default();
        for file in months.iter().flat_map(|month| &month.copies).flat_map(|copy| &copy.files) {
            if let Ok(member) = file.open(&storage) {
                assert!(member.size() <= bytes.len() as u64);
                member.read_at(0, &mut vec![0; member.size() as usize]).unwrap();
            }
        }
    }
});

/// Without this, hardly a mutation would get past its header's checksum.
fn repair_checksum(block: &mut [u8; 512]) {
    if block[257..].starts_with(b"ustar") {
        block[148..156].fill(b' ');
        let sum: u32 = block.iter().map(|&byte| u32::from(byte)).sum();
        block[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
}
