import csv
from pathlib import Path

import pytest

from duckdb_harvest.operations import ANALYSES
from operations.health_logs import event, write_log
from pipeline import harvest, open_results
from simulated_fleet import Fleet

PLAIN_TYPES = {"BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP", "INTEGER[]"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The demo, on a smaller fleet."""
    folder = tmp_path_factory.mktemp("it's a demo")
    settings = ("demo_nodes=14", "demo_days=6", "nodes=[2,4,5,6,9]")
    process = harvest("operations", "demo", "--out", folder, *(f"--set={setting}" for setting in settings))
    assert process.returncode == 0, process.stderr
    assert "WARNING" not in process.stdout
    (folder / "printed.txt").write_text(process.stdout)
    return folder


def rows(out, name, query):
    with open_results(out / f"{name.replace('-', '_')}.duckdb") as results:
        return results.execute(query).fetchall()


def test_the_demo_finds_what_was_planted(out):
    confirmed = "SELECT die_id, events, whereabouts, socket FROM core_ledger WHERE state = 'confirmed'"
    assert rows(out, "health", confirmed) == [
        ("12/0/2022-08-01", 3, "die removed", None),
        ("3/1/2022-08-01", 6, "in service", 1),
        ("7/0/2022-08-01", 6, "in service", 1),
    ]
    assert rows(out, "health", "SELECT DISTINCT signature FROM bad_batches") == [
        ("vector_f64_multiply: bit 31",)
    ]
    assert rows(out, "drift", "SELECT node, socket, rank FROM drift_cores WHERE hard_alerts > 0") == [
        (2, 0, 1)
    ]
    odd_nodes = "SELECT node, lazy, zero_readings FROM power_nodes WHERE lazy OR zero_readings > 0"
    assert rows(out, "power", odd_nodes) == [(5, True, 0), (6, True, 0), (9, False, 6)]
    assert rows(out, "quarter-hours", "SELECT DISTINCT node FROM quarter_hour_labels WHERE value > 0") == [
        (4,)
    ]
    assert rows(out, "anomalies", "SELECT node FROM anomaly_nodes LIMIT 1") == [(4,)]
    assert rows(out, "heat", "SELECT DISTINCT period FROM heat_windows WHERE hazard ORDER BY 1") == [
        ("test",),
        ("training",),
    ]


def test_the_demo_prints_what_it_planted_beside_what_it_found(out):
    printed = (out / "printed.txt").read_text().split("Planted and found")[1]
    assert (printed.count("true"), printed.count("false")) == (9, 0)
    assert "drifting core" in printed and "7: uncertain" in printed


@pytest.mark.parametrize(("events", "status"), [(9, 0), (10, 3)])
def test_health_exits_3_on_a_critical_alert(tmp_path, events, status):
    tables = Fleet(nodes=10, days=3).write(tmp_path / "tables")
    (log,) = write_log(tmp_path / "events[1].jsonl", [event(1, 0, 0, 1, minute) for minute in range(events)])
    process = harvest("operations", "health", tables, "--events", log, "--out", tmp_path / "out")
    assert process.returncode == status, process.stderr
    assert ("Node 1: critical alert" in process.stdout) == (status == 3)
    assert rows(tmp_path / "out", "health", "SELECT count(*) FROM sdc_events") == [(events,)]


@pytest.mark.parametrize("name", ANALYSES)
def test_each_database_is_commented_plain_and_versioned(out, name):
    tables = rows(out, name, "SELECT table_name, comment FROM duckdb_tables()")
    assert [table for table, comment in tables if not (comment or "").startswith("One row")] == []
    columns = rows(
        out,
        name,
        "SELECT table_name, column_name, data_type, comment FROM duckdb_columns() WHERE NOT internal",
    )
    assert [column for column in columns if column[2] not in PLAIN_TYPES or not column[3]] == []
    assert rows(out, name, "SELECT value FROM provenance WHERE name = 'format_version'") == [("1",)]


def test_every_table_begins_with_its_columns_of_format_1(out):
    promised = list(csv.DictReader(Path(__file__).with_name("format_1_columns.csv").read_text().splitlines()))
    assert {table["analysis"] for table in promised} == ANALYSES.keys()
    for table in promised:
        described, expected = (
            rows(out, table["analysis"], f"DESCRIBE {table['table']}"),
            table["columns"].split(),
        )
        assert [f"{name}:{kind}" for name, kind, *_ in described[: len(expected)]] == expected


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["quarter-hours", "troubled_events.jsonl"], 1, "reads a raw archive, but"),
        (["power", "absent.csv"], 1, "absent.csv does not exist"),
        (["power", "troubled", "--set", "nodes=[99]"], 1, "has no power reading of the nodes and period"),
        (["heat", "troubled", "--set", "train_share=1"], 1, "train_share must be above 0 and below 1"),
        (["heat", "troubled", "--set", "heat_window=0s"], 1, "heat_window must be longer than 0"),
        (["health", "troubled"], 2, "required: --events"),
    ],
)
def test_a_wrong_call_says_why(out, arguments, status, message):
    process = harvest("operations", *arguments, "--out", ".", cwd=out)
    assert process.returncode == status and message in process.stderr
