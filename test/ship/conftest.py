import shutil
import tempfile
from pathlib import Path

import duckdb
import pytest

from duckdb_harvest import cli
from simulated_fleet import Fleet


@pytest.fixture(scope="session")
def quick():
    """Settings for runs that test the plumbing, not the statistics."""
    return ["--set", "draws=200"]


@pytest.fixture(scope="session")
def small_tables(tmp_path_factory):
    """Count tables of a few nodes with Marconi100's dies."""
    return Fleet(nodes=6, days=4).write(tmp_path_factory.mktemp("small"))


@pytest.fixture
def edited(demo_out, tmp_path):
    """Makes a copy of the demo's results in a folder of its own, changed by statements."""

    def edit(*statements):
        database = Path(tempfile.mkdtemp(dir=tmp_path)) / "results.duckdb"
        shutil.copyfile(demo_out / "results.duckdb", database)
        with duckdb.connect(str(database)) as con:
            for statement in statements:
                con.execute(statement)
        return database

    return edit


@pytest.fixture
def released(edited, demo_results):
    """The demo's results with only the tables and columns that the first release wrote."""
    lines = Path(__file__).with_name("released_columns.txt").read_text().splitlines()
    kept = {table: columns for table, *columns in map(str.split, lines)}
    return edited(
        "DROP SCHEMA IF EXISTS fleet CASCADE",
        *(
            f"CREATE OR REPLACE TABLE {table} AS SELECT COLUMNS({kept[table]}) FROM {table}"
            if table in kept
            else f"DROP TABLE {table}"
            for (table,) in demo_results.execute("SHOW TABLES").fetchall()
        ),
    )


@pytest.fixture
def command(capsys):
    """Runs `harvest` in this process, and gives its status and all that it printed."""

    def run(*arguments):
        try:
            status = cli.main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return run
