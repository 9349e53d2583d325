import datetime

import duckdb
import numpy as np
import pytest

from fleets.blue_waters_files import CPUS, MSR_COLUMNS, VALIDATION, write_msr


@pytest.mark.parametrize("threads", [1, 4])
def test_valid_groups_keep_their_order_and_invalid_ones_are_counted(con, tmp_path, threads):
    lines = write_msr(tmp_path, np.random.default_rng(1), nodes=50, minutes=20, invalid_share=0.1)
    columns = [name for name in MSR_COLUMNS if "_c" in name]
    groups = np.repeat(np.arange(10), [len(cpus) for cpus in CPUS])
    valid = lines[:, [MSR_COLUMNS.index(f"Ctr{group}") for group in range(10)]] == VALIDATION
    kept = valid[:, groups]
    con.execute(f"SET threads = {threads}")
    con.execute("CREATE TABLE counters AS FROM harvest_blue_waters_msr(?)", [str(tmp_path / "*")])
    found = con.sql("SELECT *, epoch_us(timestamp) AS micros FROM counters WHERE status = 'ok'").fetchnumpy()
    for column, expected in {
        "value": lines[:, [MSR_COLUMNS.index(name) for name in columns]],
        "micros": lines[:, :1] * 10**6 + 4670,
        "node": lines[:, 2:3],
        "counter": groups,
        "cpu": np.concatenate(CPUS),
    }.items():
        assert np.array_equal(found[column], np.broadcast_to(expected, kept.shape)[kept]), column
    invalid = con.execute("SELECT count(*), count(value) FROM counters WHERE status = 'invalid'").fetchone()
    assert invalid == ((~valid).sum(), 0)


@pytest.fixture
def node_files(tmp_path):
    """The columns change order and grow on 15 January."""
    (tmp_path / "HEADER.20140101-20160115").write_text("#Time, Time_usec, CompId, free, load(x100)\n")
    (tmp_path / "HEADER.20160115-").write_bytes(
        "#Time, Time_usec, CompId, gpu, load(x100), free\r\n".encode("utf-16")
    )
    (tmp_path / "20160114").write_text("1452772800.000100, 100, 5, 1, 2\n")
    (tmp_path / "20160115").write_bytes(
        b"\xef\xbb\xbf1452859200.5, 500000, 5, 3, 4, 18446744073709551615\r\n\r\n"
    )
    return tmp_path


def test_each_file_takes_the_header_of_its_day(con, node_files):
    query = """
        SELECT make_timestamp(epoch_us(timestamp)), node, free, "load(x100)", gpu
        FROM harvest_blue_waters(?)"""
    assert con.execute(query, [str(node_files / "*")]).fetchall() == [
        (datetime.datetime(2016, 1, 14, 12, 0, 0, 100), 5, 1, 2, None),
        (datetime.datetime(2016, 1, 15, 12, 0, 0, 500_000), 5, 2**64 - 1, 4, 3),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("20130101", "1357041600.0, 0, 5, 1, 2\n", "no header file covers 2013-01-01"),
        (
            "20160113",
            "1452686400.0, 0, 5, 1, 2\n1452686460.0, 0, 5, 1",
            "byte 25 has 4 fields where its header has 5",
        ),
        ("20160113", "Node data\n1452686400.0, 0, 5, 1, 2\n", "delete any title"),
        ("20160113", "", "it is empty"),
    ],
)
def test_refusals_name_the_file_and_the_cause(con, node_files, name, text, cause):
    (node_files / name).write_text(text)
    with pytest.raises(duckdb.InvalidInputException, match=f"harvest_blue_waters: .*{name}: .*{cause}"):
        con.execute("SELECT count(*) FROM harvest_blue_waters(?)", [str(node_files / name)]).fetchall()


def test_malformed_lines_can_be_counted(con, node_files):
    (node_files / "20160113").write_text("1452686400.0, 0, 5, 1, 2\n14526\n1452686460.0, 0, 5, 7, 2\n")
    query = "SELECT free FROM harvest_blue_waters(?, ignore_errors := true)"
    assert con.execute(query, [str(node_files / "20160113")]).fetchall() == [(1,), (None,), (7,)]
