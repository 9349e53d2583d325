use proptest::prelude::*;

use super::*;
use crate::testing;

fn varint(mut value: u64, bytes: &mut Vec<u8>) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// Encodes each stretch as one repeated run, or a bit at a time as packed groups of eight.
fn encode(width: u8, stretches: &[(bool, Vec<u32>)]) -> (Vec<u8>, Vec<u32>) {
    let (mut bytes, mut codes) = (Vec::new(), Vec::new());
    for (repeated, values) in stretches {
        let values: Vec<u32> = values.iter().map(|&value| (u64::from(value) % (1 << width)) as u32).collect();
        if *repeated {
            varint(values.len() as u64 * 2, &mut bytes);
            bytes.extend(&values[0].to_le_bytes()[..width.div_ceil(8).into()]);
            codes.extend(values.iter().map(|_| values[0]));
        } else {
            let groups = &values[..values.len() / 8 * 8];
            varint(groups.len() as u64 / 8 * 2 + 1, &mut bytes);
            let bits: Vec<_> =
                groups.iter().flat_map(|value| (0..width).map(move |bit| (value >> bit & 1) as u8)).collect();
            bytes.extend(bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit)));
            codes.extend(groups);
        }
    }
    (bytes, codes)
}

proptest! {
    #![proptest_config(testing::config(300))]

    #[test]
    fn codes_of_any_width_come_back_in_pieces_of_any_length(
        width in 0_u8..=32,
        stretches in prop::collection::vec((any::<bool>(), prop::collection::vec(any::<u32>(), 1..90)), 1..6),
        piece in 1_usize..100,
    ) {
        let (bytes, codes) = encode(width, &stretches);
        let (mut as_each, mut as_runs) = (Hybrid::new(width).unwrap(), Hybrid::new(width).unwrap());
        let (mut each, mut runs) = (Vec::new(), Vec::new());
        for expected in codes.chunks(piece) {
            as_each.read_each(&bytes, expected.len(), &mut each).unwrap();
            prop_assert_eq!(&each, expected);
            as_runs.read_runs(&bytes, expected.len() as u32, &mut runs).unwrap();
            let expected = expected.chunk_by(|a, b| a == b).map(|run| Run { id: run[0], rows: run.len() as u32 });
            prop_assert_eq!(&runs, &expected.collect::<Vec<_>>());
        }
        prop_assert!(as_each.read_each(&bytes, 1, &mut each).is_err());
    }
}

/// A dictionary page's header with these claims, followed by 16 bytes.
fn first_header(expanded: u64, stored: u64, entries: u64) -> Result<Option<PageHeader>, Problem> {
    let mut bytes = Vec::new();
    for (tags, value) in
        [(&[0x15][..], 2), (&[0x15], expanded), (&[0x15], stored), (&[0x4c, 0x15], entries), (&[0x15], 0)]
    {
        bytes.extend(tags);
        varint(value * 2, &mut bytes);
    }
    bytes.extend([0; 2 + 16]);
    let mut pages = RawPages::default();
    pages.start(0..bytes.len() as u64, 0);
    pages.next_header(&bytes)
}

#[test]
fn claimed_sizes_are_refused_from_the_header_alone() {
    assert_eq!(first_header(64, 16, 8).unwrap().unwrap().expanded_bytes, 64);
    assert!(matches!(
        first_header(2_000_000_000, 16, 8),
        Err(Problem::TooLarge { claimed: 2_000_000_000, .. })
    ));
    assert!(matches!(
        first_header(1 << 27, 16, 1 << 25),
        Err(Problem::TooLarge { what: "dictionary entries", .. })
    ));
    assert!(matches!(first_header(64, 17, 8), Err(Problem::Damaged(_))));
    assert!(matches!(first_header(64, 16, 1 << 20), Err(Problem::Damaged(_))));
}

#[test]
fn endless_nesting_is_no_header() {
    assert!(PageHeader::take(&mut &[0x1c; 100_000][..]).is_none());
    assert!(PageHeader::take(&mut &[0x19; 100_000][..]).is_none());
}
