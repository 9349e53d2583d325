//! Random sensor files for property tests, written by the `parquet` crate.

use std::sync::Arc;

use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, FloatType, Int32Type, Int64Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub const DAY_MS: i64 = 86_400_000;
/// 2022-08-10.
pub const FIRST_DAY: i64 = 19_214;

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub node: i32,
    pub millis: i64,
    pub value: Option<i32>,
}

/// Runs of one node that cross midnight, overlap, repeat or fall off the grid, in one of four orders.
/// Some are of one filler, and some have a filler now and then.
pub fn rows() -> impl Strategy<Value = Vec<Row>> {
    let step = select(vec![20_000, 20_000, 20_000, 7_001, 3_600_000, 0, -20_000]);
    let run = (
        0..5,
        -2_i64..3,
        -200_i64..20,
        step,
        1_i64..300,
        prop::option::weighted(0.15, 0_i64..300),
        select(vec![0_usize, 0, 0, 0, 1, 2, 3, 4]),
    );
    (prop::collection::vec(run, 1..12), 0..6).prop_map(|(runs, order)| {
        let rows = runs.into_iter().flat_map(|(node, day, slot, step, length, null, kind)| {
            (0..length).map(move |row| Row {
                node: node * 33,
                millis: (FIRST_DAY + day) * DAY_MS + slot * 20_000 + row * step,
                value: (null != Some(row)).then_some(
                    [30 + (row % 50) as i32, 0, -1, 255][kind.min(3) * usize::from(kind < 4 || row % 9 == 0)],
                ),
            })
        });
        let mut rows: Vec<_> = rows.collect();
        match order {
            0 => rows.sort_by_key(|row| row.millis),
            1 => rows.sort_by_key(|row| (row.node, row.millis)),
            2 => rows.sort_by_key(|row| (row.millis as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
            _ => {}
        }
        rows
    })
}

/// Many nodes that sample at the same times around a midnight, with gaps, repeats and at times a NULL.
pub fn fleet_rows() -> impl Strategy<Value = Vec<Row>> {
    let runs = prop::collection::vec((0..50, -500_i64..-300, 0_i64..400, -500_i64..400), 60..80);
    let null = prop::option::weighted(0.3, 0_i64..400);
    (select(vec![20_000, 7_001, 3_600_000]), runs, null).prop_map(|(step, runs, null)| {
        let rows = runs.into_iter().flat_map(|(node, start, end, gap)| {
            (start..end).filter(move |&slot| slot != gap).map(move |slot| Row {
                node,
                millis: FIRST_DAY * DAY_MS + slot * step,
                value: (null != Some(slot)).then_some(40 + (slot % 9) as i32),
            })
        });
        rows.collect()
    })
}

/// Layouts whose times, if they are a fleet's, and whose integers are decoded to their low bytes.
pub fn short_cut_layout() -> impl Strategy<Value = Layout> {
    (layout(), select(vec![20_000, 100_000])).prop_map(|(layout, page_rows)| Layout {
        version: WriterVersion::PARQUET_2_0,
        codec: Compression::ZSTD(ZstdLevel::try_new(9).unwrap()),
        plain_samples: true,
        time_encoding: Encoding::PLAIN,
        page_rows,
        group_rows: 100_000,
        ..layout
    })
}

#[derive(Clone, Debug)]
pub struct Layout {
    version: WriterVersion,
    codec: Compression,
    /// The dictionary's byte limit, past which a writer falls back on the plain encoding.
    dictionary: Option<usize>,
    /// Keeps timestamps and values out of the dictionary, as ExaData does.
    plain_samples: bool,
    time_encoding: Encoding,
    statistics: bool,
    page_rows: usize,
    group_rows: usize,
    pub ticks_per_milli: i64,
    text_nodes: bool,
    /// Floats hold NaN where integers hold NULL.
    float_values: bool,
}

prop_compose! {
    pub fn layout()(
        version in select(vec![WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]),
        codec in select(vec![Compression::UNCOMPRESSED, Compression::SNAPPY, Compression::ZSTD(Default::default()), Compression::LZ4_RAW]),
        dictionary in prop::option::weighted(0.8, select(vec![16, 400, 1 << 20])),
        time_encoding in select(vec![Encoding::PLAIN, Encoding::PLAIN, Encoding::DELTA_BINARY_PACKED]),
        plain_samples: bool,
        statistics: bool,
        page_rows in select(vec![7, 300, 100_000]),
        group_rows in select(vec![50, 700, 100_000]),
        ticks_per_milli in select(vec![1, 1_000, 1_000_000]),
        text_nodes: bool,
        float_values: bool,
    ) -> Layout {
        Layout { version, codec, dictionary, plain_samples, time_encoding, statistics, page_rows, group_rows, ticks_per_milli, text_nodes, float_values }
    }
}

impl Layout {
    /// As ExaData is written, but uncompressed, so that tests can find bytes to damage.
    pub fn plain() -> Self {
        Self {
            version: WriterVersion::PARQUET_2_0,
            codec: Compression::UNCOMPRESSED,
            dictionary: Some(1 << 20),
            plain_samples: false,
            time_encoding: Encoding::PLAIN,
            statistics: true,
            page_rows: 1 << 20,
            group_rows: 1 << 20,
            ticks_per_milli: 1,
            text_nodes: true,
            float_values: false,
        }
    }

    pub fn write(&self, rows: &[Row]) -> Vec<u8> {
        let unit = ["MILLIS", "MICROS", "NANOS"][self.ticks_per_milli.ilog(1000) as usize];
        let value = if self.float_values { "required float value" } else { "optional int32 value" };
        let node = if self.text_nodes { "binary node (STRING)" } else { "int32 node" };
        let schema = format!(
            "message m {{ optional int64 timestamp (TIMESTAMP({unit},true)); {value}; optional {node}; }}"
        );
        let properties = WriterProperties::builder()
            .set_writer_version(self.version)
            .set_compression(self.codec)
            .set_dictionary_enabled(self.dictionary.is_some())
            .set_dictionary_page_size_limit(self.dictionary.unwrap_or(1))
            .set_column_dictionary_enabled(
                "timestamp".into(),
                self.dictionary.is_some() && !self.plain_samples,
            )
            .set_column_encoding("timestamp".into(), self.time_encoding)
            .set_column_dictionary_enabled("value".into(), self.dictionary.is_some() && !self.plain_samples)
            .set_statistics_enabled(if self.statistics {
                EnabledStatistics::Chunk
            } else {
                EnabledStatistics::None
            })
            .set_write_batch_size(self.page_rows.min(100))
            .set_data_page_row_count_limit(self.page_rows);
        let properties = match self.plain_samples {
            true => properties.set_column_encoding("value".into(), Encoding::PLAIN),
            false => properties,
        };
        let schema = Arc::new(parse_message_type(&schema).unwrap());
        let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties.build())).unwrap();
        for rows in rows.chunks(self.group_rows) {
            let mut group = file.next_row_group().unwrap();
            write::<Int64Type>(&mut group, rows, |row| Some(row.millis * self.ticks_per_milli));
            if self.float_values {
                write::<FloatType>(&mut group, rows, |row| {
                    Some(row.value.map_or(f32::NAN, |value| value as f32))
                });
            } else {
                write::<Int32Type>(&mut group, rows, |row| row.value);
            }
            if self.text_nodes {
                write::<ByteArrayType>(&mut group, rows, |row| {
                    Some(ByteArray::from(row.node.to_string().as_str()))
                });
            } else {
                write::<Int32Type>(&mut group, rows, |row| Some(row.node));
            }
            group.close().unwrap();
        }
        file.into_inner().unwrap()
    }
}

fn write<T: DataType>(
    group: &mut SerializedRowGroupWriter<Vec<u8>>,
    rows: &[Row],
    cell: impl Fn(&Row) -> Option<T::T>,
) {
    let levels: Vec<i16> = rows.iter().map(|row| cell(row).is_some().into()).collect();
    let values: Vec<_> = rows.iter().filter_map(cell).collect();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(&values, Some(&levels), None).unwrap();
    column.close().unwrap();
}

pub fn path(month: &str, core: u16, file: usize) -> String {
    format!("year_month={month}/plugin=ipmi_pub/metric=p0_core{core}_temp/a_{file}.parquet")
}

/// The next number of a seeded series.
pub fn below(state: &mut u64, limit: u64) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    ((*state >> 33) % limit) as usize
}

/// Flips each bit of a zstd frame, and cuts it at each byte. `read` must decline or agree with libzstd.
pub fn assert_no_damage_is_misread(sound: &[u8], read: impl Fn(&[u8]) -> Option<Vec<u8>>) {
    let mut accepted = 0;
    for (at, bit) in (0..sound.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut stored = sound.to_vec();
        stored[at] ^= 1 << bit;
        if let Some(ours) = read(&stored) {
            assert!(zstd::bulk::decompress(&stored, ours.len()).ok() == Some(ours), "bit {bit} of byte {at}");
            accepted += 1;
        }
        assert_eq!(read(&sound[..at]), None);
    }
    assert!(accepted > 0, "a changed literal is no damage that zstd can see");
}
