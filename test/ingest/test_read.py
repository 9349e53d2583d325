"""harvest_read against DuckDB's own Parquet reader, and on the faults of real archives."""

import datetime
import decimal
import shutil

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pytest

from ingest.partitions import moment, put, readings, spoil


def read(con, root, arguments, select="*", tail=""):
    return con.sql(f"SELECT {select} FROM harvest_read('{root}', {arguments}) {tail}")


def values(con, root, arguments="'m'", tail=""):
    return [value for (value,) in read(con, root, arguments, "value", tail).fetchall()]


def types(relation):
    return dict(zip(relation.columns, map(str, relation.types), strict=True))


def pack(root, month="22-08"):
    return shutil.make_archive(str(root / month), "tar", root, f"year_month={month}")


def wide_table(rows, seed):
    """Every type that is read, with NULLs in most columns."""
    rng = np.random.default_rng(seed)

    def column(cells, kind, nulls=0.1):
        return pa.array(cells, mask=rng.random(rows) < nulls).cast(kind)

    return pa.table(
        {
            "timestamp": column(1_660_089_600_000 + 1000 * np.arange(rows), pa.timestamp("ms", "UTC"), 0),
            "value": column(rng.normal(size=rows).astype(np.float32), pa.float32()),
            "node": column(np.repeat(rng.integers(0, 999, rows), 50)[:rows], pa.string(), 0),
            "note": column(rng.choice(["", "é", "a text longer than twelve bytes"], rows), pa.string()),
            "unique": column(rng.integers(0, 2**62, rows), pa.string(), 0),
            "flag": column(rng.random(rows) < 0.5, pa.bool_()),
            "tiny": column(rng.integers(-128, 128, rows), pa.int8()),
            "unsigned": column(rng.integers(0, 2**32, rows), pa.uint32()),
            "huge": column(rng.integers(0, 2**64, rows, dtype=np.uint64), pa.uint64()),
            "big": column(rng.integers(-(2**62), 2**62, rows), pa.int64(), 0),
            "double": column(rng.normal(size=rows), pa.float64()),
            "day": column(rng.integers(-999, 20_000, rows, dtype=np.int32), pa.date32()),
        }
    )


WRITERS = {
    "exadata": {"compression": "zstd", "data_page_version": "2.0", "use_dictionary": ["node"]},
    "defaults": {},
    "small pages": {"data_page_size": 300, "write_batch_size": 70, "row_group_size": 2500},
    "dictionary overflows": {"dictionary_pagesize_limit": 2000, "write_batch_size": 100},
    "gzip, no statistics": {"compression": "gzip", "write_statistics": False, "row_group_size": 999},
    "int96": {"use_deprecated_int96_timestamps": True, "compression": "lz4"},
    "delta": {
        "use_dictionary": False,
        "column_encoding": {
            "timestamp": "DELTA_BINARY_PACKED",
            "node": "DELTA_BYTE_ARRAY",
            "value": "BYTE_STREAM_SPLIT",
        },
    },
    "polars": {},
    "duckdb": {},
}


@pytest.mark.parametrize("writer", WRITERS)
def test_rows_and_their_order_are_those_written(con, tmp_path, writer):
    written = wide_table(6000, seed=len(writer))
    path = put(tmp_path, "m", written, **WRITERS[writer])
    if writer == "polars":
        polars.from_arrow(written).write_parquet(path)
    elif writer == "duckdb":
        con.execute(f"COPY written TO '{path}'")
    con.execute("SET threads = 4")
    for start, stop in [(0, 6000), (2047, 4100)]:
        first, end = (moment("2022-08-10") + datetime.timedelta(seconds=row) for row in (start, stop))
        arguments = f"'m', '{first}', '{end}', node_type := 'VARCHAR'"
        con.execute(f"CREATE OR REPLACE TABLE got AS {read(con, tmp_path, arguments).sql_query()}")
        got = con.sql("FROM got").to_arrow_table()
        assert got.column_names == ["metric", *written.column_names, "plugin", "year_month"]
        assert got.select(written.column_names).cast(written.schema).equals(written[start:stop])


@pytest.mark.parametrize(
    ("metrics", "kind", "expected"),
    [
        (["int"], "INTEGER", [16_777_217]),
        (["float"], "FLOAT", [float(np.float32(22.6))]),
        (["text"], "VARCHAR", ["Linux"]),
        (["decimal"], "DOUBLE", [22.6]),
        (["big", "int"], "BIGINT", [2**53 + 1, 16_777_217]),
        (["float", "int"], "DOUBLE", [float(np.float32(22.6)), 16_777_217]),
        (["big", "float", "int", "text"], "VARCHAR", [str(2**53 + 1), "22.6", "16777217", "Linux"]),
    ],
)
def test_value_takes_a_type_that_holds_every_file(con, tmp_path, metrics, kind, expected):
    put(tmp_path, "int", readings([16_777_217]))
    put(tmp_path, "big", readings(pa.array([2**53 + 1])))
    put(tmp_path, "float", readings(pa.array([22.6], pa.float32())))
    put(tmp_path, "decimal", readings(pa.array([decimal.Decimal("22.6")])))
    put(tmp_path, "text", readings(pa.array(["Linux"])))
    assert types(read(con, tmp_path, metrics))["value"] == kind
    assert values(con, tmp_path, metrics) == expected


def test_a_metric_may_change_type_between_months(con, tmp_path):
    put(tmp_path, "m", readings([22], start="2022-07-10"), month="22-07")
    put(tmp_path, "m", readings(pa.array([22.6])))
    put(tmp_path, "m", readings(pa.array([], pa.string())), name="a_1.parquet")
    put(tmp_path, "m", readings(pa.nulls(1)), name="a_2.parquet")
    assert values(con, tmp_path) == [22, 22.6, None]


@pytest.mark.parametrize("value", [2**53 + 1, decimal.Decimal("1234567890.1234567")])
def test_a_number_is_refused_rather_than_rounded(con, tmp_path, value):
    put(tmp_path, "exact", readings(pa.array([value])))
    put(tmp_path, "float", readings(pa.array([22.6])))
    with pytest.raises(duckdb.Error, match=r"metric=exact/a_0.parquet.*DOUBLE would round"):
        values(con, tmp_path, "'*'")


@pytest.mark.parametrize(
    ("nodes", "kind", "ordered"),
    [
        (["100", "9", "10"], "INTEGER", [9, 10, 100]),
        ([100, 9, 10], "INTEGER", [9, 10, 100]),
        (["9", "10", "9000000000"], "BIGINT", [9, 10, 9_000_000_000]),
        (["9", "login1", "10"], "VARCHAR", ["10", "9", "login1"]),
        (["7", "007", "8"], "VARCHAR", ["007", "7", "8"]),
    ],
)
def test_nodes_are_numbers_where_they_are_numbers(con, tmp_path, nodes, kind, ordered):
    put(tmp_path, "m", readings([1, 2, 3], nodes))
    relation = read(con, tmp_path, "'m'", "node", "ORDER BY node")
    assert types(relation) == {"node": kind}
    assert [node for (node,) in relation.fetchall()] == ordered


@pytest.mark.parametrize("nodes", [["1", "1a", "9"], ["7", "07", "8"]])
def test_a_name_that_the_footer_hides_is_an_error(con, tmp_path, nodes):
    put(tmp_path, "m", readings([1, 2, 3], nodes), write_statistics=False)
    with pytest.raises(duckdb.Error, match=f"'{nodes[1]}'.*node_type := 'VARCHAR'"):
        values(con, tmp_path)
    assert values(con, tmp_path, "'m', node_type := 'VARCHAR'") == [1, 2, 3]


def test_plugins_keep_their_own_columns(con, tmp_path):
    put(tmp_path, "s21.totals.cpus_config", readings([256], None, partition=["0"]), "slurm_pub")
    put(tmp_path, "state", readings([2], description=["ssh"]), "nagios_pub")
    assert read(con, tmp_path, "'*'", "* EXCLUDE (timestamp)").fetchall() == [
        ("state", 2, 7, "ssh", None, "nagios_pub", "22-08"),
        ("s21.totals.cpus_config", 256, None, None, "0", "slurm_pub", "22-08"),
    ]


def test_jobs_are_selected_by_their_end(con, tmp_path):
    ends = pa.array([moment("2022-08-10"), moment("2022-08-11"), None], pa.timestamp("s", "UTC"))
    jobs = pa.table({"end_time": ends, "job_id": [1, 2, 3], "nodes": ["[12, 13]", "[4]", None]})
    put(tmp_path, "job_info_marconi100", jobs, "job_table")
    arguments = "'job_*', stop := '2022-08-11', columns := ['nodes']"
    assert read(con, tmp_path, arguments).fetchall() == [
        ("job_info_marconi100", None, None, "[12, 13]", "job_table", "22-08")
    ]
    put(tmp_path, "job_info_marconi100", jobs.drop_columns("end_time"), "job_table")
    with pytest.raises(duckdb.Error, match="has no timestamp or end_time"):
        values(con, tmp_path, arguments)


def test_a_nested_column_is_named_and_can_be_left_out(con, tmp_path):
    put(tmp_path, "m", readings([1], cores=[[1, 2]]))
    with pytest.raises(duckdb.Error, match=r"column 'cores' that is nested.*columns :="):
        values(con, tmp_path)
    assert values(con, tmp_path, "'m', columns := 'node'") == [1]


def test_a_range_reads_no_other_month_file_or_row_group(con, tmp_path):
    put(tmp_path, "m", readings([0], start="2022-07-31"), month="22-07").write_bytes(b"cut")
    (tmp_path / "22-10.tar").write_bytes(b"no tar")
    spoil(put(tmp_path, "m", readings([0], start="2022-08-20"), name="a_1.parquet"))
    path = put(tmp_path, "m", readings([1, 2, 3, 4], start="2022-08-01", step=86400), row_group_size=2)
    spoil(path, row_group=1)
    assert values(con, tmp_path, "'m', '2022-08-01', '2022-08-03'") == [1, 2]
    with pytest.raises(duckdb.Error, match=r"22-08.*a_0.parquet' is damaged"):
        values(con, tmp_path, "'m', '2022-08-01', '2022-08-03 00:00:01'")
    with pytest.raises(duckdb.Error, match=r"22-07.*a_0.parquet' is damaged"):
        values(con, tmp_path, "'m', '2022-07-31 23:59:59', '2022-08-03'")


def test_a_filter_on_the_path_skips_broken_files(con, tmp_path):
    put(tmp_path, "m", readings([1]))
    put(tmp_path, "m", readings([2]), month="22-07").write_bytes(b"")
    put(tmp_path, "n", readings([3])).write_bytes(b"")
    assert values(con, tmp_path, "'*'", "WHERE year_month = '22-08' AND metric = 'm'") == [1]
    with pytest.raises(duckdb.Error, match="metric n"):
        values(con, tmp_path, "'*'", "WHERE year_month = '22-08' LIMIT 1")


def test_a_broken_file_is_named_before_its_columns_are_missed(con, tmp_path):
    put(tmp_path, "m", readings([1], qos=["a"])).write_bytes(b"")
    with pytest.raises(duckdb.Error, match=r"a_0.parquet' is damaged"):
        read(con, tmp_path, "'m'", "qos")


def test_a_month_filed_by_local_time_loses_no_hour(con, tmp_path):
    put(tmp_path, "m", readings([1, 2], start="2022-07-31 23:00", step=3600))
    assert values(con, tmp_path, "'m', stop := '2022-08-01'") == [1]


def test_each_metric_comes_once_from_its_fullest_copy(con, tmp_path):
    paths = [put(tmp_path, metric, readings([1, 2])) for metric in ("a", "b", "c", "d")]
    tar = pack(tmp_path)
    paths[0].unlink()
    paths[1].write_bytes(paths[1].read_bytes()[:-20])
    put(tmp_path, "c", readings([1]))
    assert values(con, tmp_path, "'*'") == values(con, tar, "'*'") == [1, 2] * 4
    listed = con.sql(f"SELECT metric, rows, path = '{tar}' FROM harvest_metrics('{tmp_path}')").fetchall()
    assert listed == [("a", 2, True), ("b", 2, True), ("c", 2, True), ("d", 2, False)]


@pytest.mark.parametrize("arguments", ["'a'", "'z'", "'z', on_missing := 'skip'"])
def test_a_cut_tar_is_never_taken_for_absent_data(con, tmp_path, arguments):
    put(tmp_path, "a", readings([1]))
    put(tmp_path, "z", readings([2]))
    pack(tmp_path)
    tar = tmp_path / "22-08.tar"
    tar.write_bytes(tar.read_bytes()[: tar.read_bytes().index(b"metric=z") // 512 * 512])
    with pytest.raises(duckdb.Error, match=r"22-08.tar' is damaged"):
        values(con, tar, arguments)
    assert con.sql(f"SELECT count(problem) FROM harvest_metrics('{tar}', 'z')").fetchall() == [(1,)]


def test_a_corrupt_byte_gives_rows_or_an_error_that_names_the_file(con, tmp_path):
    path = put(tmp_path, "m", wide_table(40, seed=0), compression="none", store_schema=False)
    sound, rng, errors = path.read_bytes(), np.random.default_rng(0), []
    for place in rng.integers(0, len(sound), 300):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ rng.integers(1, 256)]) + sound[place + 1 :])
        try:
            assert read(con, tmp_path, "'m'", "count(*)").fetchall() == [(40,)]
        except duckdb.Error as error:
            errors.append(str(error))
    assert errors
    assert [error for error in errors if "a_0.parquet" not in error] == []
