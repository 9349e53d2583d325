use proptest::prelude::*;

use super::*;

fn lines(text: &str, metrics: usize) -> Vec<Result<Vec<u64>, String>> {
    let (file, mut block, mut line, mut found) =
        (text.as_bytes().to_vec(), Block::default(), Line::default(), Vec::new());
    for index in 0..Block::count_in(text.len() as u64) {
        block.load(&file, index).unwrap();
        while let Some(outcome) = block.next_line(metrics, &mut line).unwrap() {
            found.push(outcome.map(|()| line.values.clone()).map_err(|malformed| malformed.to_string()));
        }
    }
    found
}

#[test]
fn every_line_is_read_once_wherever_a_block_ends() {
    const LINE: &str = "1.5, 500000, 7, 9\n";
    let count = Block::BYTES as usize / LINE.len() + 10;
    for padding in 0..LINE.len() {
        let found = lines(&(" ".repeat(padding) + &LINE.repeat(count)), 1);
        assert_eq!(found, vec![Ok(vec![9]); count], "{padding}");
    }
}

#[test]
fn a_malformed_line_says_where_and_why() {
    let found = lines("1, 0, 7, 9\r\n\r\n1, 0, 7\n1, 0, 7, -9\n1, 0, 7, 18446744073709551616", 1);
    assert_eq!(found[1], Err("the line at byte 14 has 3 fields where its header has 4".to_owned()));
    assert!(
        found[2..]
            .iter()
            .all(|line| line.as_ref().is_err_and(|cause| cause.contains("no unsigned whole number")))
    );
    assert_eq!((found.len(), &found[0]), (4, &Ok(vec![9])));
}

#[test]
fn only_the_first_line_may_be_a_header() {
    let found =
        lines("\n#Time, Time_usec, CompId, a\n1, 0, 7, 9\n#Time, Time_usec, CompId, b\n#REF!, 0, 7, 9", 1);
    assert_eq!(found.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, false]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn integers_of_every_length_are_exact(parts in prop::collection::vec((any::<u64>(), 0..64_u32), 1..30)) {
        let values: Vec<_> = parts.iter().map(|(bits, shift)| bits >> shift).collect();
        let fields: String = values.iter().map(|value| format!(",{}{value}", " ".repeat(*value as usize % 3))).collect();
        prop_assert_eq!(lines(&format!("1480996440.004670, 4670, 8672{fields}"), values.len()), [Ok(values)]);
    }
}
