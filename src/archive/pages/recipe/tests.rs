//! Recipes, followed a byte at a time, against what libzstd compressed.

use proptest::prelude::*;
use proptest::sample::select;
use zstd::zstd_safe::CParameter;

use super::*;
use crate::archive::testing;

fn follow(stored: &[u8], size: usize) -> Option<Vec<u8>> {
    let [bytes, alike] = [false, true].map(|alike| {
        let mut bytes = Vec::new();
        let followed =
            Recipe::default().follow(stored, size, &mut Decompressor::default(), |literals, sequences| {
                let mut literals = &literals[..literals.len() - SLACK];
                while let Some(sequence) =
                    if alike { sequences.take_next_of_alike() } else { sequences.take_next() }
                {
                    bytes.extend(literals.split_off(..sequence.literals as usize)?);
                    for _ in 0..sequence.length {
                        bytes.push(*bytes.get(bytes.len().checked_sub(sequence.distance as usize)?)?);
                    }
                }
                bytes.extend(literals);
                Some(bytes.len())
            });
        followed.then_some(bytes)
    });
    assert!(bytes == alike, "both ways to take sequences must agree");
    bytes
}

/// Noise of few or many different bytes, and copies of any length and distance. Some stretches outlast
/// a block, so that every kind of block, literals and table comes up.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    let lengths = || select(vec![1_u64, 5, 40, 3000, 140_000]);
    let stretch = (any::<u64>(), select(vec![1_u64, 3, 40, 256]), lengths(), lengths(), lengths());
    prop::collection::vec(stretch, 1..6).prop_map(|stretches| {
        let mut bytes = vec![0; 300];
        for (mut state, kinds, most_noise, most_copied, length) in stretches {
            let mut below = |limit| testing::below(&mut state, limit);
            let end = bytes.len() + length as usize;
            while bytes.len() < end {
                (0..below(most_noise)).for_each(|_| bytes.push(below(kinds) as u8));
                let distance = [7, 8, 9, 1 + below(bytes.len() as u64)][below(4)];
                (0..4 + below(most_copied)).for_each(|_| bytes.push(bytes[bytes.len() - distance]));
            }
        }
        bytes
    })
}

proptest! {
    #![proptest_config(testing::config(300))]

    #[test]
    fn a_recipe_gives_the_bytes_at_any_level(bytes in bytes(), level in select(vec![-5, 1, 3, 9, 16]), streamed: bool) {
        let stored = if streamed { zstd::encode_all(&bytes[..], level) } else { zstd::bulk::compress(&bytes, level) };
        let (stored, size) = (stored.unwrap(), bytes.len());
        // A frame that saves nothing is left to libzstd.
        prop_assert!(follow(&stored, size) == (stored.len() <= size).then_some(bytes));
        prop_assert!(follow(&stored, size + 1).or(follow(&stored, size - 1)).is_none());
    }
}

#[test]
fn a_block_may_have_more_sequences_than_two_bytes_count() {
    let bytes: Vec<u8> =
        (0..BLOCK_BYTES as u32 / 4).flat_map(|row| [(row * row / 7) as u8, 1, 2, 3]).collect();
    let stored = zstd::bulk::compress(&bytes, 19).unwrap();
    assert!(follow(&stored, bytes.len()) == Some(bytes));
}

#[test]
fn what_only_libzstd_can_check_is_left_to_it() {
    let mut compressor = zstd::bulk::Compressor::new(3).unwrap();
    let plain = compressor.compress(&[7; 1000]).unwrap();
    compressor.set_parameter(CParameter::ChecksumFlag(true)).unwrap();
    assert_eq!(follow(&plain, 1000), Some(vec![7; 1000]));
    assert_eq!(follow(&compressor.compress(&[7; 1000]).unwrap(), 1000), None);
    assert_eq!(follow(&plain.repeat(2), 2000), None);
}

#[test]
fn no_damage_is_read_that_libzstd_would_refuse_or_read_otherwise() {
    let times = (0..3000_i64).map(|row| 1_660_000_000_000 + (row % 310 + row / 700) * 20_000);
    let bytes: Vec<u8> = times.flat_map(i64::to_le_bytes).collect();
    testing::assert_no_damage_is_misread(&zstd::bulk::compress(&bytes, 9).unwrap(), |stored| {
        follow(stored, bytes.len())
    });
}
