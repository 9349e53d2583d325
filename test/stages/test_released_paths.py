"""The scripts that the manual of release 0.1.0 names still run as it describes.

ship/test_scaffold.py runs from_tables.sql and from_archive.sql, and docs/ingest.md runs ingest/month.sql.
"""

import pytest

from duckdb_harvest import locations
from duckdb_harvest.shell import literal
from ingest import fleet
from pipeline import open_results
from stages.runs import in_bare_shell
from study.runs import FEW_DRAWS


def settings(**variables):
    return [f"SET VARIABLE {name} = {literal(value)}" for name, value in variables.items()]


def test_the_files_that_it_points_to_exist():
    for path in ("fleets/marconi100.sql", "inputs/node_days.sql"):
        assert (locations.scripts() / path).is_file()


def test_an_archive_is_counted_and_analysed(tmp_path):
    data, database = fleet.write_archive(tmp_path / "data", ["22-06"]), tmp_path / "results.duckdb"
    variables = settings(data=data, tables=tmp_path / "tables", database=database, **FEW_DRAWS)
    steps = (".read parameters.sql", fleet.FLEET, *variables, ".read ingest/run.sql", ".read run.sql")
    process = in_bare_shell(tmp_path, *steps)
    assert process.returncode == 0, process.stderr
    with open_results(database) as results:
        assert results.sql("SELECT node, disabled_cores FROM maps").fetchall() == [
            (9, [0]),
            (10, [1]),
            (100, [2]),
        ]


@pytest.mark.parametrize(
    ("analysis", "reader", "table"),
    [
        ("power", "power/from_archive", "power_nodes"),
        ("quarter_hours", "common/means_from_archive", "quarter_hours"),
    ],
)
def test_an_operations_analysis_runs(exadata, tmp_path, analysis, reader, table):
    database = tmp_path / "analysis.duckdb"
    scripts = (
        "operations/common/open",
        f"operations/{reader}",
        f"operations/{analysis}/run",
        "publish/close",
    )
    process = in_bare_shell(
        tmp_path,
        *(".read parameters.sql", ".read operations/parameters.sql"),
        *settings(data=exadata, tables=exadata, database=database, files=tmp_path),
        *(f".read {script}.sql" for script in scripts),
    )
    assert process.returncode == 0, process.stderr
    with open_results(database) as results:
        assert results.sql(f"SELECT count(DISTINCT node) FROM {table}").fetchall() == [(14,)]
