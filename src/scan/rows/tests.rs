use proptest::prelude::*;

use super::*;
use crate::archive::{InMemory, Node, NodeType, list};
use crate::testing::{self, Layout, Row};

fn decode(bytes: &[u8], general: bool, ticks_per_milli: i64) -> Result<Vec<Row>> {
    let mut storage = InMemory::default();
    storage.insert(&testing::path("22-08", 0, 0), bytes.to_vec());
    let entry = &list(&storage, &storage.paths(), &|_| true)?[0].copies[0].files[0];
    let Some(file) = SensorFile::read(&storage, entry).map_err(|problem| entry.error(problem))? else {
        return Ok(Vec::new());
    };
    let (file, nodes) = (Arc::new(file), Arc::new(Nodes::new(NodeType::Integer)));
    let decoder = Decoder::new(nodes.clone(), Reading::Values, InstructionSet::best());
    let mut decoder = if general { decoder.general_only() } else { decoder };
    let mut rows = Vec::new();
    for group in 0..file.row_groups.len() {
        decoder.start(&storage, &file, group)?;
        while let Some(batch) = decoder.next_batch()? {
            let (names, times) = (nodes.to_vec(), batch.times.whole(&mut Vec::new()).to_vec());
            batch.nodes.for_each_run(|id, run| {
                let Node::Integer(node) = names[id as usize] else { unreachable!() };
                rows.extend(run.map(|row| {
                    let value = match batch.values {
                        Values::Integers(values) => Some(values[row]),
                        Values::Bytes(values) => Some(values[row].into()),
                        Values::Floats(values) => Some(values[row] as i32),
                        Values::Unread => None,
                    };
                    Row { node, millis: times[row] / ticks_per_milli, value }
                }));
            });
        }
    }
    Ok(rows)
}

fn assert_both_paths_give_back(rows: Vec<Row>, layout: &Layout) {
    let bytes = layout.write(&rows);
    let samples: Vec<_> = rows.into_iter().filter(|row| row.value.is_some()).collect();
    for general in [false, true] {
        assert_eq!(decode(&bytes, general, layout.ticks_per_milli).unwrap(), samples);
    }
}

proptest! {
    #![proptest_config(testing::config(400))]

    #[test]
    fn both_paths_give_back_the_samples_written(rows in testing::rows(), layout in testing::layout()) {
        assert_both_paths_give_back(rows, &layout);
    }
}

proptest! {
    #![proptest_config(testing::config(30))]

    #[test]
    fn short_cuts_give_back_the_samples_written(rows in testing::fleet_rows(), layout in testing::short_cut_layout()) {
        assert_both_paths_give_back(rows, &layout);
    }
}

#[test]
fn runs_and_pages_longer_than_a_batch_are_read_whole() {
    let rows: Vec<_> = (0..50_000)
        .map(|row| Row { node: row / 20_011, millis: row.into(), value: Some(row % 90) })
        .collect();
    assert_eq!(decode(&Layout::plain().write(&rows), false, 1).unwrap(), rows);
}

#[test]
fn no_damaged_byte_panics_or_loses_a_row_in_silence() {
    let rows: Vec<_> =
        (0..120).map(|row| Row { node: row / 60, millis: (row % 4).into(), value: Some(40) }).collect();
    let sound = Layout::plain().write(&rows);
    for (at, flip) in (0..sound.len()).flat_map(|at| [(at, 0x01), (at, 0x80), (at, 0xff)]) {
        let mut bytes = sound.clone();
        bytes[at] ^= flip;
        match decode(&bytes, false, 1) {
            Ok(decoded) => assert_eq!(decoded.len(), rows.len(), "byte {at} ^ {flip:#x}"),
            Err(error) => assert!(error.to_string().contains("p0_core0_temp/a_0.parquet"), "{error}"),
        }
    }
}
