"""The same answer from any ordinary Parquet."""

import base64
import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from pyarrow.parquet import encryption

from archive.trees import SMALL, counts, file_of, presence, replace, samples, write, write_month

TABLE = samples(slots=400)
ROWS = len(TABLE)
SHUFFLED = TABLE.take(np.random.default_rng(0).permutation(ROWS))
EVERY_THIRD = np.arange(ROWS) % 3 == 0


def encoded(**encodings):
    return {"use_dictionary": False, "column_encoding": encodings}


def cast(column, kind):
    return replace(TABLE, **{column: TABLE[column].cast(kind)})


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize(
    "options",
    [
        *({"compression": codec} for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]),
        {"use_dictionary": False},
        {"dictionary_pagesize_limit": 8, "write_batch_size": 100, "data_page_size": 64},
        encoded(timestamp="DELTA_BINARY_PACKED", value="DELTA_BINARY_PACKED", node="DELTA_BYTE_ARRAY"),
        encoded(timestamp="BYTE_STREAM_SPLIT", value="BYTE_STREAM_SPLIT", node="DELTA_LENGTH_BYTE_ARRAY"),
        {"write_statistics": False},
        {"write_page_checksum": True, "write_page_index": True},
        {"row_group_size": 7},
        {"version": "1.0"},
        {"use_deprecated_int96_timestamps": True},
    ],
    ids=str,
)
def test_pyarrow_layouts(con, tmp_path, version, options):
    write_month(tmp_path, TABLE, data_page_version=version, **options)
    assert presence(con, tmp_path) == counts(con, TABLE)


SAME_SAMPLES = {
    "by time": TABLE.sort_by("timestamp"),
    "backwards": TABLE.sort_by([("timestamp", "descending")]),
    "shuffled": SHUFFLED,
    "twice": pa.concat_tables([TABLE, TABLE]),
    "twice, side by side": TABLE.take(np.arange(2 * ROWS) // 2),
    "twice, shuffled": pa.concat_tables([SHUFFLED, TABLE]),
    "reordered": TABLE.select(["node", "value", "timestamp"]),
    "capitals": TABLE.rename_columns(["Timestamp", "VALUE", "Node"]),
    "extra columns": TABLE.add_column(0, "nested", pa.array([{"node": [1], "value": "x"}] * ROWS)),
    "required": TABLE.cast(pa.schema([field.with_nullable(False) for field in TABLE.schema])),
    "categorical": replace(
        TABLE,
        node=pa.DictionaryArray.from_arrays(np.arange(ROWS) // 400 % 3 + 1, ["unused", "9", "10", "100"]),
    ),
    **{
        f"{unit} in {zone}": cast("timestamp", pa.timestamp(unit, zone))
        for unit in ["s", "ms", "us", "ns"]
        for zone in [None, "Europe/Rome"]
    },
    **{
        f"{kind} nodes": cast("node", kind) for kind in ["int16", "uint32", "int64", "large_string", "binary"]
    },
    **{f"{kind} values": cast("value", kind) for kind in ["uint8", "int64", "float32", "float64", "string"]},
    "half values": replace(TABLE, value=np.full(ROWS, 40.5, np.float16)),
    "decimal values": replace(TABLE, value=pa.array([Decimal("22.6")] * ROWS)),
}


@pytest.mark.parametrize("name", SAME_SAMPLES)
def test_orders_columns_and_types(con, tmp_path, name):
    con.execute("SET TimeZone = 'Europe/Rome'")
    write_month(tmp_path, SAME_SAMPLES[name])
    assert presence(con, tmp_path) == counts(con, TABLE)


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(
    "values",
    [
        pa.array(np.full(ROWS, 40, np.int32), mask=EVERY_THIRD),
        pa.array(np.where(EVERY_THIRD, np.nan, 22.6).astype(np.float32)),
        pa.array(np.where(EVERY_THIRD, np.nan, 22.6).astype(np.float16)),
        pa.array(np.resize([None, "0", "-1.5", "NaN", " 40 ", "1e1", "na", "7", "7", "", "7", "7"], ROWS)),
    ],
    ids=["null", "nan", "half nan", "text"],
)
def test_null_and_nan_are_not_samples(con, tmp_path, values, statistics):
    write_month(tmp_path, replace(TABLE, value=values), write_statistics=statistics)
    assert presence(con, tmp_path) == counts(con, TABLE.filter(~EVERY_THIRD))


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_delta_coded_text_with_whole_pages_of_nulls(con, tmp_path, version):
    silent = np.arange(ROWS) % 400 < 250
    table = replace(TABLE, value=pa.array(np.arange(ROWS).astype(str), mask=silent))
    pages = {"data_page_version": version, "write_batch_size": 100, "max_rows_per_page": 100}
    write_month(tmp_path, table, **pages, **encoded(value="DELTA_BYTE_ARRAY"))
    assert presence(con, tmp_path) == counts(con, TABLE.filter(~silent))


@pytest.mark.parametrize("codec", ["zstd", "snappy", "lz4", "gzip", "uncompressed"])
@pytest.mark.parametrize("statistics", [True, False])
def test_polars(con, tmp_path, codec, statistics):
    for core, table in enumerate([TABLE, SHUFFLED, cast("value", "float32")]):
        frame = pl.from_arrow(table)
        frame.write_parquet(file_of(tmp_path, core), compression=codec, statistics=statistics)
    assert presence(con, tmp_path) == counts(con, TABLE)


@pytest.mark.parametrize("version", ["V1", "V2"])
@pytest.mark.parametrize("codec", ["snappy", "zstd", "lz4_raw", "brotli"])
@pytest.mark.parametrize(
    "columns", ["*", "timestamp::TIMESTAMP_NS AS timestamp, 22.6 AS value, node::INT AS node"]
)
def test_duckdb(con, tmp_path, version, codec, columns):
    con.execute("SET TimeZone = 'UTC'")
    con.register("raw", TABLE)
    con.execute(
        f"""
        COPY (SELECT {columns}, '22-08' AS year_month, 'ipmi_pub' AS plugin,
                     'p0_core' || range || '_temp' AS metric
              FROM raw, range(3))
        TO '{tmp_path}' (FORMAT parquet, PARTITION_BY (year_month, plugin, metric), PARQUET_VERSION {version},
                         COMPRESSION {codec})
        """
    )
    assert presence(con, tmp_path) == counts(con, TABLE)


def test_files_of_one_partition_may_differ_and_overlap(con, tmp_path):
    write_month(tmp_path, TABLE.slice(0, 1000))
    for core in range(3):
        later = cast("timestamp", pa.timestamp("ns")).slice(700)
        later = replace(later, node=later["node"].cast("int64"), value=later["value"].cast("float64"))
        write(file_of(tmp_path, core, name="part-0001.snappy.parquet"), later, compression="snappy")
        write(file_of(tmp_path, core, name="a_2.parquet"), TABLE.slice(0, 0))
    assert presence(con, tmp_path) == counts(con, TABLE)


def test_a_day_split_with_its_later_half_first_is_one_row(con, tmp_path):
    day = samples(nodes=["7"], days=[0], slots=4320)
    write_month(
        tmp_path, pa.concat_tables([day.slice(2160), samples(nodes=["8"], days=[0]), day.slice(0, 2160)])
    )
    assert [row[5] for row in presence(con, tmp_path, tail="WHERE node = 7")] == [4320] * 3


def test_half_a_day_that_arrives_twice_stays_half_a_day(con, tmp_path):
    half = samples(days=[0], slots=2160)
    write_month(tmp_path, half)
    write(file_of(tmp_path, 1, name="a_0 (copy).parquet"), half)
    assert {row[5] for row in presence(con, tmp_path)} == {2160}


def test_nodes_are_numbers_unless_asked_for_as_text(con, tmp_path):
    write_month(tmp_path)
    for kind, order in [("INTEGER", [9, 10, 100]), ("bigint", [9, 10, 100]), ("VARCHAR", ["10", "100", "9"])]:
        rows = presence(con, tmp_path, f"{SMALL}, node_type := '{kind}'")
        assert list(dict.fromkeys(row[1] for row in rows)) == order


@pytest.mark.parametrize(
    "nodes", [["r205n01", "r205n01.m100", "r205n02.m100"], ["3000000000"], ["7", "07"], [""], ["1.5"]]
)
def test_nodes_that_are_not_integers_suggest_text(con, tmp_path, nodes):
    write_month(tmp_path, samples(nodes))
    with pytest.raises(duckdb.Error, match="a_0.parquet.*node_type := 'VARCHAR'"):
        presence(con, tmp_path, f"{SMALL}, on_incomplete := 'skip'")
    assert {row[1] for row in presence(con, tmp_path, f"{SMALL}, node_type := 'VARCHAR'")} == set(nodes)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.drop_columns("node"), "no column 'node'"),
        (cast("timestamp", "int64"), "'timestamp' stored as INT64 that is not a timestamp"),
        (cast("node", "float64"), "'node' stored as DOUBLE"),
        (cast("value", "bool"), "'value' stored as BOOLEAN"),
        (replace(TABLE, value=["hot"] * ROWS), "'hot', which is not a number"),
        (replace(TABLE, node=pc.if_else(EVERY_THIRD, None, TABLE["node"])), "node is NULL"),
        (replace(TABLE, timestamp=pc.if_else(EVERY_THIRD, None, TABLE["timestamp"])), "timestamp is NULL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_hold_something_else_are_named(con, tmp_path, table, message):
    write_month(tmp_path, TABLE)
    write(file_of(tmp_path, 1), table)
    with pytest.raises(duckdb.Error, match=f"p0_core1_temp/a_0.parquet.*{message}"):
        presence(con, tmp_path, f"{SMALL}, on_incomplete := 'skip'")


def odd_file(root, name):
    shutil.copy(Path(__file__).with_name("files") / name, file_of(root, 0))
    return [
        f"SELECT sum(n) FROM harvest_presence('{root}', sockets := 1, cores := 1)",
        f"SELECT count(value) FROM harvest_read('{root}', 'p0_core0_temp')",
        f"SELECT sum(n_rows) FROM residual_corr('{root}', sockets := 1, cores := 1)",
    ]


def test_a_page_of_no_values_is_no_damage(con, tmp_path):
    for query in odd_file(tmp_path, "empty_page.parquet"):
        assert con.sql(query).fetchall() == [(85_945,)]


def test_bit_packed_levels_are_refused_and_never_skipped_as_damage(con, tmp_path):
    for query in odd_file(tmp_path, "bit_packed_levels.parquet"):
        with pytest.raises(
            duckdb.Error, match="a_0.parquet' has .*bit-packed.* not supported; write it again"
        ):
            con.sql(query.replace("cores := 1", "cores := 1, on_incomplete := 'skip'")).fetchall()


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip"])
def test_a_row_group_of_nulls_has_an_empty_dictionary(con, tmp_path, version, codec):
    nulls = replace(TABLE, value=pa.nulls(ROWS, pa.int32()))
    options = {"row_group_size": ROWS, "data_page_version": version, "compression": codec}
    write_month(tmp_path, pa.concat_tables([nulls, TABLE]), **options)
    assert presence(con, tmp_path) == counts(con, TABLE)


def test_what_is_valid_but_unknown_is_not_called_damage(con, tmp_path):
    write_month(tmp_path, TABLE, compression="zstd")
    file, sound = file_of(tmp_path, 1), file_of(tmp_path, 1).read_bytes()
    # In the footer, a column's name is followed by its codec: zstd, and then LZO or one yet to come.
    for codec in (3, 20):
        file.write_bytes(sound.replace(b"timestamp\x15\x0c", b"timestamp\x15" + bytes([2 * codec])))
        with pytest.raises(
            duckdb.Error, match="p0_core1_temp/a_0.parquet' has .* not supported; write it again"
        ):
            presence(con, tmp_path, f"{SMALL}, on_incomplete := 'skip'")


def test_columns_encrypted_under_a_plain_footer_are_not_called_damage(con, tmp_path):
    class Keys(encryption.KmsClient):
        def wrap_key(self, key, _):
            return base64.b64encode(key)

    columns = {"column": ["timestamp"]}
    wanted = encryption.EncryptionConfiguration("footer", column_keys=columns, plaintext_footer=True)
    factory = encryption.CryptoFactory(lambda _: Keys())
    write_month(tmp_path, TABLE)
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), wanted)
    write(file_of(tmp_path, 1), TABLE, encryption_properties=properties)
    with pytest.raises(duckdb.Error, match="p0_core1_temp/a_0.parquet' is encrypted"):
        presence(con, tmp_path)


def test_the_real_file_is_counted_as_plain_sql_counts_it(con, shared, tmp_path):
    [real] = (shared / "real/exadata").rglob("*.parquet")
    shutil.copy(real, file_of(tmp_path, 0, month="20-04"))
    found = presence(con, tmp_path, "sockets := 1, cores := 1")
    assert found == counts(con, pq.ParquetFile(real).read(), "20-04", cores=1)
    assert sum(row[5] for row in found) == 4_750_202
