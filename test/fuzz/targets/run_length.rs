//! Any bytes as run-length codes. Reading them whole, in pieces and as runs must agree.

#![no_main]

use harvest_kernels::parquet::Hybrid;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [width, low, high, piece, bytes @ ..] = bytes else { return };
    let Ok(start) = Hybrid::new(*width) else { return };
    let (count, piece) = (usize::from(u16::from_le_bytes([*low, high % 16])), usize::from(*piece) + 1);

    let mut whole = Vec::new();
    let whole = start.clone().read_each(bytes, count, &mut whole).ok().map(|()| whole);

    let (mut codes, mut runs, mut pieces) = (start.clone(), Vec::new(), Vec::new());
    let read = (0..count).step_by(piece).try_for_each(|done| {
        codes.read_runs(bytes, piece.min(count - done) as u32, &mut runs).ok()?;
        assert!(runs.windows(2).all(|pair| pair[0].id != pair[1].id));
        pieces.extend(runs.iter().flat_map(|run| std::iter::repeat_n(run.id, run.rows as usize)));
        Some(())
    });
    assert_eq!(whole, read.map(|()| pieces));

    let all_ones = start.clone().all_equal(bytes, count, 1).ok();
    assert_eq!(all_ones, whole.as_ref().map(|codes| codes.iter().all(|&code| code == 1)));
    assert!(whole.is_none_or(|codes| codes.len() == count));
});
