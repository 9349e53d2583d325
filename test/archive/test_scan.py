"""Real counts, threads and interruption."""

import shutil
import subprocess
import sys
import threading

import duckdb
import numpy as np
import pytest

from archive.trees import SMALL, counts, file_of, presence, samples, samples_in, write, write_month


def test_expanded_real_counts_come_back_exactly(con, shared, tmp_path):
    daily = shared / "m100" / "daily" / "daily_22-08.parquet"
    options = ["--first", "2022-08-10", "--days", "2", "--nodes", "24", "--tar"]
    subprocess.run(
        [sys.executable, shared / "tools" / "expand_raw.py", daily, tmp_path, *options], check=True
    )
    expected = con.execute(
        """
        SELECT '22-08', node, socket, core, make_timestamp(epoch_us(day))::DATE AS date, n, true
        FROM read_parquet(?) WHERE node < 24 AND date IN ('2022-08-10', '2022-08-11') ORDER BY ALL
        """,
        [str(daily)],
    ).fetchall()
    assert len(expected) > 1000
    for path in ["year_month=22-08", "22-08.tar"]:
        assert presence(con, tmp_path / path, "") == expected


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_rows_keep_their_order_on_any_number_of_threads(con, tmp_path, threads):
    expected = []
    for month in ["22-06", "22-07", "22-08", "22-09"]:
        table = samples_in(month, nodes=[str(node) for node in range(400)], slots=4)
        write_month(tmp_path, table, month)
        expected += counts(con, table, month)
    scan = f"FROM harvest_presence('{tmp_path}', {SMALL})"
    con.execute(
        f"SET threads = {threads}; CREATE TABLE kept AS {scan}; COPY ({scan}) TO '{tmp_path}/out.parquet'"
    )
    for query in [scan, "FROM kept", f"FROM '{tmp_path}/out.parquet'"]:
        assert con.execute(query).fetchall() == expected


@pytest.mark.parametrize("instructions", ["portable", "avx2", "avx512"])
def test_every_instruction_set_sees_a_repeat_at_any_place_in_a_run(con, tmp_path, instructions):
    # Node k has its kth sample twice.
    table = samples([str(node) for node in range(150)], days=[0], slots=150)
    table = table.take(np.sort(np.r_[np.arange(150 * 150), np.arange(150) * 151]))
    write_month(tmp_path, table)
    con.execute(f"SET harvest_simd = '{instructions}'")
    try:
        assert presence(con, tmp_path) == counts(con, table)
    except duckdb.InvalidInputException as error:
        if "on this processor" not in str(error):
            raise
        pytest.skip(f"skipped: this processor has no {instructions}")


def test_a_scan_reports_progress_and_can_be_interrupted_within_a_month(con, tmp_path):
    # One row group of two million rows, linked until the month has two billion.
    first = file_of(tmp_path, 0)
    write(first, samples([str(node) for node in range(460)], days=[0], slots=4320), row_group_size=1 << 24)
    for socket in range(4):
        for core in range(socket == 0, 256):
            file_of(tmp_path, core, socket).hardlink_to(first)
    con.execute(
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 0"
    )
    ended, seen = threading.Event(), []

    def interrupt_once_under_way():
        while not ended.wait(0.002):
            if (progress := con.query_progress()) > 0:
                seen.append(progress)
                return con.interrupt()
        return None

    watcher = threading.Thread(target=interrupt_once_under_way)
    watcher.start()
    try:
        with pytest.raises(duckdb.InterruptException):
            con.execute(f"CREATE TABLE p AS FROM harvest_presence('{tmp_path}', sockets := 4, cores := 256)")
    finally:
        ended.set()
        watcher.join()
    assert 0 < seen[0] < 100
    shutil.rmtree(tmp_path / "year_month=22-08")
    write_month(tmp_path)
    assert presence(con, tmp_path) == counts(con)
