"""Ten real nodes in August 2022, when node 145 lost core 6 of socket 1 and got a new processor."""

import datetime as dt
import json
import subprocess

import duckdb
import pytest

from duckdb_harvest.pipeline import RECORD
from pipeline import harvest, open_results, run_scripts
from watch.feeding import call, feed
from watch.servers import program

FILES = {"daily": "daily", "os_all": "os", "cov_all": "cov", "power_all": "pw"}
DAYS = range(6, 16)
LOSS = "core 6 lost on 2022-08-11, as the OS confirms"
ID = "2022-08-11/145/1"


@pytest.fixture(scope="module")
def deliver(shared):
    """Writes some days of the count tables, as a site's export would."""
    con = duckdb.connect()
    con.execute("SET TimeZone = 'UTC'")
    for table, prefix in FILES.items():
        file = str(shared / f"m100/{table}/{prefix}_22-08.parquet")
        con.execute(f"CREATE TABLE {table} AS FROM read_parquet(?) WHERE node BETWEEN 140 AND 149", [file])

    def write(folder, days, where="true"):
        for table in FILES:
            (folder / table).mkdir(parents=True, exist_ok=True)
            rows = con.sql(f"FROM {table} WHERE day(day) IN {list(days)} AND {where}")
            rows.write_parquet(str(folder / table / f"{len(list((folder / table).iterdir()))}.parquet"))
        return folder

    return write


def record(results):
    return [
        results.sql(f"FROM {table} ORDER BY ALL").fetchall()
        for table in ("dies", "incidents", "current_sockets", "cpu_map")
    ]


@pytest.fixture(scope="module")
def one_run(deliver, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one_run")
    with run_scripts(folder, RECORD, tables=deliver(folder / "data", DAYS)) as results:
        return record(results)


def test_each_morning_brings_that_days_news_once(deliver, one_run, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    assert call(out, deliver(data, range(6, 11)), "2022-08-11") == []
    assert call(out, deliver(data, [11]), "2022-08-12") == [f"node 145 socket 1: {LOSS} [{ID}]"]
    metrics = (out / "harvest.prom").read_text()
    assert 'harvest_lost_cores{node="145",socket="1",cores="6",confirmed="true"} 1\n' in metrics

    # Through the command, for its exit status. The clock is years ahead of these days.
    command = ("watch", data, "--out", out, "--stale-days", 10**5, "--json")
    deliver(data, [11, 12])
    process = harvest(*command)
    assert (process.returncode, process.stdout) == (0, ""), process.stderr
    deliver(data, [13, 14, 15])
    process = harvest(*command)
    [news] = map(json.loads, process.stdout.splitlines())
    assert process.returncode == 3
    assert news["text"] == f"node 145 socket 1: die replaced by 2022-08-13 ({LOSS})"
    assert (news["number"], news["incident_ids"], news["state"], news["cores"]) == (2, [ID], "replaced", [6])
    with open_results(out / "results.duckdb") as results:
        assert record(results) == one_run
        log = results.sql("SELECT incident_id, first_reported, die_id FROM incident_log").fetchall()
        assert log == [(ID, dt.date(2022, 8, 12), "145/1/2022-08-13")]

    metrics += (out / "harvest.prom").read_text()
    for text in filter(None, metrics.split("# harvest metrics, format 1\n")):
        check = subprocess.run(
            [program("promtool"), "check", "metrics"], input=text, capture_output=True, text=True
        )
        assert check.returncode == 0, check.stderr


def test_any_order_ends_as_one_run_does(deliver, one_run, tmp_path):
    out = tmp_path / "out"
    call(out, deliver(tmp_path / "first", [7, 8, 9, 14]), "2022-08-15")
    portions = [([15, 12, 14], "true"), ([11, 13], "node % 2 = 0"), ([6, 10, 12], "true")]
    for number, portion in enumerate(portions):
        feed(out, deliver(tmp_path / str(number), *portion))
    lines = call(out, deliver(tmp_path / "last", [11, 13], "node % 2 = 1"), "2022-08-16")
    # What looked like a bare swap turns out to follow a loss, and keeps its id.
    assert lines == [f"node 145 socket 1: die replaced by 2022-08-13 ({LOSS}) [2022-08-10/145/1]"]
    with open_results(out / "results.duckdb") as results:
        assert record(results) == one_run
