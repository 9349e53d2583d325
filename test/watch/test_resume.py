"""`harvest run` on readings reads only the months that have changed, and counts as a first run would."""

import datetime as dt
import re

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from duckdb_harvest import inputs, reading_store
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.shell import Shell
from watch.feeding import ONE_THREAD

START = int(dt.datetime(2024, 1, 30, tzinfo=dt.UTC).timestamp())


def write(path, first, stop, cores=(0, 1, 3), node="a"):
    """Hourly readings. Hour 48 begins February, and hour 744 March."""
    times = START + 3600 * np.arange(first, stop)
    columns = {f"p0_core{core}_temp": 40 + (times // 3600) ** (core + 1) % 7 for core in cores}
    path.parent.mkdir(parents=True, exist_ok=True)
    named = {"node": [node] * len(times)} if node else {}
    pq.write_table(pa.table({**named, "timestamp": times, **columns}), path)


@pytest.fixture
def count(tmp_path, capsys, con):
    """Counts data/, checks the tables against one pass over it, and gives how many months each step read."""

    def run(cores=4, **settings):
        data, out = tmp_path / "data", tmp_path / "it's [an] out"
        shell = Shell(
            settings={"cores": str(cores), "readings_min_rows": "10", **settings}, options=ONE_THREAD
        )
        _, tables = count_tables(shell, inputs.find(shell, data), out, Ingestion())
        source, rows = f"'{data}/**/*.parquet'", settings.get("readings_min_rows", 10)
        for folder, whole in {
            "daily": f"harvest_counts({source}, cores := {cores})",
            "thermal": f"harvest_reading_corr({source}, cadence := INTERVAL 1 HOUR, min_rows := {rows})",
        }.items():
            ours = pa.concat_tables(pq.read_table(file) for file in (tables / folder).iterdir())
            expected = con.sql(f"FROM {whole} ORDER BY ALL").fetchall()
            assert duckdb.from_arrow(ours).order("ALL").fetchall() == expected != []
        return [int(n) for n in re.findall(r"readings: (\d+) of", capsys.readouterr().out)]

    return run


def test_only_the_months_of_new_files_are_read(count, tmp_path):
    write(tmp_path / "data/1.parquet", 0, 60)
    assert count() == [2, 2]
    assert count(lot_alpha="0.05") == [0, 0]
    # It overlaps the first file, and has a sensor that January lacks.
    write(tmp_path / "data/2.parquet", 55, 100, cores=(0, 1, 2, 3))
    assert count() == [1, 1]
    assert count(readings_min_rows="50") == [0, 2]
    (tmp_path / "data/2.parquet").unlink()
    assert count() == [2, 2]
    assert count(cores=6) == [2, 2]


def test_a_killed_run_keeps_the_months_that_it_finished(count, tmp_path, monkeypatch):
    write(tmp_path / "data/1.parquet", 0, 48)
    write(tmp_path / "data/2.parquet", 48, 100)
    monkeypatch.setattr(reading_store, "BATCH_BYTES", 1)
    rows = Shell.rows

    def die_in_february(shell, *steps, **variables):
        if "SET VARIABLE month = '24-02'" in steps:
            raise KeyboardInterrupt
        return rows(shell, *steps, **variables)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Shell, "rows", die_in_february)
        count()
    assert count() == [2, 1, 2]


def test_a_file_that_is_read_alone_keeps_its_nodes_name(count, tmp_path):
    for node in ("cn1", "cn2"):
        write(tmp_path / f"data/{node}/temps_2024-01-30.parquet", 0, 48, node=None)
    count()
    write(tmp_path / "data/cn1/temps_2024-02-01.parquet", 48, 72, node=None)
    assert count() == [1, 1]
