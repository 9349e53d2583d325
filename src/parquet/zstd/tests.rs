//! Sequences executed a byte at a time, and the narrow outputs, against what libzstd compressed.

use ::zstd::zstd_safe::CParameter;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing;

fn decode(stored: &[u8], size: usize) -> Option<Vec<u8>> {
    let [bytes, alike] = [false, true].map(|alike| {
        let mut bytes = Vec::new();
        let is_decoded = BlockDecoder::default().decode(
            stored,
            size,
            &mut Decompressor::default(),
            |literals, sequences| {
                let mut literals = &literals[..literals.len() - SPARE_LITERALS];
                while let Some(sequence) =
                    if alike { sequences.decode_next_of_alike() } else { sequences.decode_next() }
                {
                    bytes.extend(literals.split_off(..sequence.literals_length as usize)?);
                    for _ in 0..sequence.match_length {
                        bytes.push(*bytes.get(bytes.len().checked_sub(sequence.offset as usize)?)?);
                    }
                }
                bytes.extend(literals);
                Some(bytes.len())
            },
        );
        is_decoded.then_some(bytes)
    });
    assert!(bytes == alike, "both ways to take sequences must agree");
    bytes
}

/// Noise of few or many different bytes, and copies of any length and offset. Some stretches outlast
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
                let offset = [7, 8, 9, 1 + below(bytes.len() as u64)][below(4)];
                (0..4 + below(most_copied)).for_each(|_| bytes.push(bytes[bytes.len() - offset]));
            }
        }
        bytes
    })
}

proptest! {
    #![proptest_config(testing::config(300))]

    #[test]
    fn the_sequences_give_the_bytes_at_any_level(bytes in bytes(), level in select(vec![-5, 1, 3, 9, 16]), streamed: bool) {
        let stored = if streamed { ::zstd::encode_all(&bytes[..], level) } else { ::zstd::bulk::compress(&bytes, level) };
        let (stored, size) = (stored.unwrap(), bytes.len());
        // A frame that saves nothing is left to libzstd.
        prop_assert!(decode(&stored, size) == (stored.len() <= size).then_some(bytes));
        prop_assert!(decode(&stored, size + 1).or(decode(&stored, size - 1)).is_none());
    }
}

#[test]
fn a_block_may_have_more_sequences_than_two_bytes_count() {
    let bytes: Vec<u8> =
        (0..BLOCK_MAXIMUM_SIZE as u32 / 4).flat_map(|row| [(row * row / 7) as u8, 1, 2, 3]).collect();
    let stored = ::zstd::bulk::compress(&bytes, 19).unwrap();
    assert!(decode(&stored, bytes.len()) == Some(bytes));
}

#[test]
fn what_only_libzstd_can_check_is_left_to_it() {
    let mut compressor = ::zstd::bulk::Compressor::new(3).unwrap();
    let plain = compressor.compress(&[7; 1000]).unwrap();
    compressor.set_parameter(CParameter::ChecksumFlag(true)).unwrap();
    assert_eq!(decode(&plain, 1000), Some(vec![7; 1000]));
    assert_eq!(decode(&compressor.compress(&[7; 1000]).unwrap(), 1000), None);
    assert_eq!(decode(&plain.repeat(2), 2000), None);
}

#[test]
fn no_damage_is_read_that_libzstd_would_refuse_or_read_otherwise() {
    let times = (0..3000_i64).map(|row| 1_660_000_000_000 + (row % 310 + row / 700) * 20_000);
    let bytes: Vec<u8> = times.flat_map(i64::to_le_bytes).collect();
    testing::assert_no_damage_is_misread(&::zstd::bulk::compress(&bytes, 9).unwrap(), |stored| {
        decode(stored, bytes.len())
    });
}

fn compress(values: &[i32], level: i32) -> Vec<u8> {
    ::zstd::bulk::compress(&Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())), level)
        .unwrap()
}

/// Starts from a dirty buffer, as after another frame.
fn narrow(stored: &[u8], rows: usize, narrow: Narrow, isa: InstructionSet) -> Option<NarrowDecoder> {
    let mut decoder = NarrowDecoder { output: vec![0xeeee_eeee; 99], ..NarrowDecoder::new(isa) };
    decoder.decode(stored, rows, narrow, &mut Decompressor::default()).then_some(decoder)
}

/// On the portable path too, which a processor without AVX2 would otherwise leave untested.
fn read(stored: &[u8], rows: usize) -> Option<Vec<i32>> {
    let mut kept = vec![0xee; rows + SPARE_BYTES];
    let (mut output, level) = (Output::new(&mut kept, 0), InstructionSet::best().level());
    let suits = BlockDecoder::default().decode(
        stored,
        4 * rows,
        &mut Decompressor::default(),
        |literals, sequences| dispatch!(level, simd => output.execute_bytes(simd, literals, sequences)),
    );
    suits.then(|| kept[..rows].iter().map(|&value| value.into()).collect())
}

fn read_times(stored: &[u8], rows: usize, first: i64, isa: InstructionSet) -> Option<Vec<i64>> {
    let decoder = narrow(stored, rows, Narrow::Times { upper_half: (first >> 32) as i32 }, isa)?;
    Some(decoder.output::<u32>()[..rows].iter().map(|&low| first >> 32 << 32 | i64::from(low)).collect())
}

fn compress_times(times: &[i64], level: i32) -> Vec<u8> {
    ::zstd::bulk::compress(bytemuck::cast_slice(times), level).unwrap()
}

proptest! {
    #![proptest_config(testing::config(150))]

    #[test]
    fn a_fleets_times_come_back_unless_their_upper_halves_differ(
        first in select(vec![1_660_082_400_000, -7_000_000, 0, (387 << 32) - 9_000_000, i64::MIN]),
        step in select(vec![0, 1, 256, 20_000, 1 << 16]),
        runs in prop::collection::vec((0_i64..400, 400_i64..1000, any::<u64>(), select(vec![30, 1000])), 60..90),
        level in select(vec![-1, 1, 3, 9, 16]),
        isa in select(InstructionSet::available()),
    ) {
        let slots = runs.into_iter().flat_map(|(start, end, mut state, odds)| {
            (start..end).filter(move |_| testing::below(&mut state, odds) > 0)
        });
        let times: Vec<i64> = slots.map(|slot| first + slot * step).collect();
        let read = read_times(&compress_times(&times, level), times.len(), first, isa);
        let fits = times.iter().all(|time| time >> 32 == first >> 32);
        prop_assert!(read.is_some() == fits || (fits && level < 9), "the archive's level must take the short cut");
        prop_assert!(read.is_none_or(|read| read == times));
    }
}

#[test]
fn no_damaged_times_are_read_that_libzstd_would_refuse_or_read_otherwise() {
    let first = 1_660_000_000_000;
    let times =
        Vec::from_iter((0..6000_i64).filter(|row| row * row % 97 > 0).map(|row| first + row % 310 * 20_000));
    testing::assert_no_damage_is_misread(&compress_times(&times, 9), |stored| {
        Some(bytemuck::cast_slice(&read_times(stored, times.len(), first, InstructionSet::best())?).to_vec())
    });
}

/// Stretches that stand still, wander or jump, at 0 too. Some outlast a block.
fn readings() -> impl Strategy<Value = Vec<i32>> {
    let length = select(vec![1, 7, 300, 5000, 40_000]);
    let stretch = (any::<u64>(), select(vec![0, 1, 40, 250]), select(vec![1, 2, 6, 256]), 1..40_u64, length);
    prop::collection::vec(stretch, 1..5).prop_map(|stretches| {
        let mut values = vec![40; 50];
        for (mut state, least, kinds, longest, length) in stretches {
            let end = values.len() + length;
            while values.len() < end {
                let value = (least + testing::below(&mut state, kinds)) % 256;
                values.extend(vec![value as i32; 1 + testing::below(&mut state, longest)]);
            }
        }
        values
    })
}

proptest! {
    #![proptest_config(testing::config(300))]

    #[test]
    fn bytes_come_back_at_any_level(values in readings(), level in select(vec![-5, 1, 3, 9, 16])) {
        let stored = compress(&values, level);
        prop_assert!(read(&stored, values.len() + 1).or(read(&stored, values.len() - 1)).is_none());
        prop_assert!(read(&stored, values.len()) == Some(values));
    }

    #[test]
    fn one_wider_value_leaves_the_page_to_libzstd(
        mut values in readings(),
        at: prop::sample::Index,
        wide in select(vec![-1, 256, 40 << 8, 40 << 16, 40 << 24, 40 | 40 << 16]),
        level in select(vec![1, 9, 16]),
    ) {
        *at.get_mut(&mut values) = wide;
        prop_assert!(read(&compress(&values, level), values.len()).is_none());
    }
}

#[test]
fn a_copy_may_not_start_in_the_higher_bytes_of_a_row_before_the_first() {
    // Eight rows in one block: so many literals, and then a copy from four bytes back.
    let frame = |literals: &[u8]| {
        let count = literals.len() as u8;
        let header = [0x28, 0xb5, 0x2f, 0xfd, 0x20, 32, (7 + count) << 3 | 5, 0, 0, count << 3];
        [&header, literals, &[1, 0x54, count, 2, 29 - count, 0b111]].concat()
    };
    assert_eq!(read(&frame(&[40, 0, 0, 0, 41]), 8), Some(vec![40, 41, 41, 41, 41, 41, 41, 41]));
    assert!(::zstd::bulk::decompress(&frame(&[40]), 32).is_err());
    assert_eq!(read(&frame(&[40]), 8), None);
}

#[test]
fn no_damaged_bytes_are_read_that_libzstd_would_refuse_or_read_otherwise() {
    let mut state = 1;
    let values =
        Vec::from_iter((0..2000).map(|row| (row / 300 * 7 * (1 + testing::below(&mut state, 3))) as i32));
    testing::assert_no_damage_is_misread(&compress(&values, 9), |stored| {
        Some(read(stored, values.len())?.into_iter().flat_map(i32::to_le_bytes).collect())
    });
}
