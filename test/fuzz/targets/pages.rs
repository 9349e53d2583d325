//! Any bytes as a sensor's file. Nothing may panic, the fast and the general path must agree
//! wherever both succeed, and the count must be that of the distinct samples.

#![no_main]

use std::collections::BTreeSet;
use std::sync::Arc;

use harvest_kernels::archive::{self, InMemory, Node, NodeType, Nodes};
use harvest_kernels::scan::{Decoder, Gate, Reading, Scan, SensorFile, Step, Values};
use harvest_kernels::presence::{Counting, SharedDays};
use harvest_kernels::sample::Value;
use harvest_kernels::simd::InstructionSet;

/// A few bytes of run-length code can honestly hold billions of rows.
const MOST_ROWS: u64 = 20_000;

/// The `parquet` crate's panics are caught and reported as damage, so only uncaught ones may abort.
fn tolerate_caught_panics() {
    std::panic::set_hook(Box::new(|panic| {
        if !panic.location().is_some_and(|place| place.file().contains("registry")) {
            eprintln!("{panic}");
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: tolerate_caught_panics(), |bytes: &[u8]| {
    let mut storage = InMemory::default();
    storage.insert("year_month=22-08/metric=p0_core0_temp/a.parquet", bytes.to_vec());
    let months = archive::list(&storage, &storage.paths(), &|_| true).unwrap();
    let Ok(Some(file)) = SensorFile::read(&storage, &months[0].copies[0].files[0]) else { return };
    if file.rows() > MOST_ROWS {
        return;
    }
    let file = Arc::new(file);
    let (fast, general) = (decode(&storage, &file, false), decode(&storage, &file, true));
    if let (Ok(fast), Ok(general)) = (&fast, &general) {
        assert_eq!(fast, general);
    }
    if let (Ok(rows), Ok(counted)) = (fast, count(&storage, months)) {
        let day = |time: &i64| file.unit.day(*time);
        let temperatures = rows.iter().filter(|(.., value)| f64::from_bits(*value).is_temperature());
        let alive: BTreeSet<_> = temperatures.map(|(node, time, _)| (node, day(time))).collect();
        let samples = rows.iter().filter(|(node, time, _)| alive.contains(&(node, day(time))));
        let distinct: BTreeSet<_> = samples.map(|(node, time, _)| (node, time)).collect();
        assert_eq!(counted, distinct.len() as u64);
    }
});

fn decode(
    storage: &InMemory,
    file: &Arc<SensorFile>,
    general: bool,
) -> archive::Result<Vec<(Node, i64, u64)>> {
    let nodes = Arc::new(Nodes::new(NodeType::Varchar));
    let decoder = Decoder::new(nodes.clone(), Reading::Values, InstructionSet::best());
    let mut decoder = if general { decoder.general_only() } else { decoder };
    let mut rows = Vec::new();
    for group in 0..file.row_groups.len() {
        decoder.start(storage, file, group)?;
        while let Some(batch) = decoder.next_batch()? {
            let value = |row: usize| match batch.values {
                Values::Integers(values) => f64::from(values[row]).to_bits(),
                Values::Bytes(values) => f64::from(values[row]).to_bits(),
                Values::Floats(values) => values[row].to_bits(),
                Values::Unread => unreachable!(),
            };
            let keys = batch.nodes.iter().zip((0..).map_while(|row| batch.times.get(row)));
            rows.extend(keys.enumerate().map(|(row, (node, time))| (node, time, value(row))));
        }
    }
    let nodes = nodes.to_vec();
    Ok(rows.into_iter().map(|(node, time, value)| (nodes[node as usize].clone(), time, value)).collect())
}

fn count(storage: &InMemory, months: Vec<archive::Month>) -> archive::Result<u64> {
    let mut gate = Gate::new(1, 1, &[])?;
    gate.node_type = NodeType::Varchar;
    let counting = Counting::new(&gate, Vec::new(), SharedDays::Once, InstructionSet::best());
    let (scan, mut samples) = (Scan::new(gate, months, counting), 0);
    loop {
        match scan.step(storage, usize::MAX)?.1 {
            Step::Rows(rows) => samples += rows.month.counts(rows.range).iter().map(|count| count.samples).sum::<u64>(),
            Step::Working => {}
            Step::Done => return Ok(samples),
        }
    }
}
