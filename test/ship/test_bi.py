"""results.duckdb as BI tools see it: through an older DuckDB, without the extension."""

import contextlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from duckdb_harvest.shell import literal
from manual import REPOSITORY, sql_blocks
from pipeline import harvest, open_results

PLAIN_TYPES = {"BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP"}
PLAIN_TYPES |= {"TIMESTAMP WITH TIME ZONE"}
TABLE = "concat_ws('.', nullif(schema_name, 'main'), table_name)"
COUNT_NODES = "SELECT count(DISTINCT node) FROM maps"


@contextlib.contextmanager
def client_of(out):
    python = REPOSITORY / "build/venv-bi/bin/python"
    assert python.exists(), "the BI clients are not installed; `make test-python` does that"
    command = [python, "-I", Path(__file__).with_name("bi_client.py"), out / "results.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(*request):
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            assert answer, f"the client failed on {request}"
            return json.loads(answer)

        yield ask


@pytest.fixture(scope="module", params=["demo_out", "real_out"])
def out(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def client(out):
    with client_of(out) as ask:
        yield ask


@pytest.fixture(scope="module")
def columns(client):
    return client(
        "duckdb",
        f"SELECT {TABLE}, column_name, data_type, comment FROM duckdb_columns() WHERE NOT internal",
    )


def test_duckdb_1_4_finds_only_tables(client):
    assert client("duckdb", "SELECT version()")[0][0].startswith("v1.4.")
    assert client("duckdb", "SELECT view_name FROM duckdb_views() WHERE NOT internal") == []
    assert client("duckdb", "SELECT function_name FROM duckdb_functions() WHERE NOT internal") == []


def test_every_table_states_its_grain(client):
    tables = dict(client("duckdb", f"SELECT {TABLE}, coalesce(comment, '') FROM duckdb_tables()"))
    assert {"maps", "fleet.dies", "provenance"} <= tables.keys()
    assert [name for name, comment in tables.items() if not comment.startswith("One row")] == []


def test_every_column_is_commented(columns):
    assert [f"{table}.{column}" for table, column, _, comment in columns if not comment] == []


def test_every_column_is_plain_typed(columns):
    """A list is allowed beside text that says the same: a pattern, or its own `_text` column."""
    names = {(table, column) for table, column, *_ in columns}
    with_pattern = {table for table, column in names if column.startswith("pattern")}
    unusual = []
    for table, column, type_, _ in columns:
        has_text = table in with_pattern or (table, f"{column}_text") in names
        if (type_.removesuffix("[]") if has_text else type_) not in PLAIN_TYPES:
            unusual.append(f"{table}.{column} {type_}")
    assert not unusual, ", ".join(unusual)


def test_the_long_form_agrees_with_the_maps(client):
    rebuilt = """
        SELECT node, socket, coalesce(list(core ORDER BY core) FILTER (disabled), []) FROM map_cores
        WHERE state <> 'unknown' GROUP BY node, socket ORDER BY node, socket
    """
    lists = client(
        "duckdb", "SELECT node, socket, disabled_cores FROM maps WHERE pattern IS NOT NULL ORDER BY 1, 2"
    )
    assert lists and client("duckdb", rebuilt) == lists


def test_provenance_has_the_format_the_inputs_and_the_seed(client):
    facts = {(kind, name): value for kind, name, value in client("duckdb", "FROM provenance")}
    assert facts["format", "format_version"] == "1"
    assert facts["parameter", "seed"] == "0"
    assert Path(facts["input", "daily"]).is_file()


def test_each_parquet_copy_equals_its_table(client, columns, out):
    copies = {table: out / f"parquet/{table.replace('.', '_')}.parquet" for table, *_ in columns}
    assert sorted((out / "parquet").iterdir()) == sorted(copies.values())
    with_copies = [(table, literal(copy)) for table, copy in copies.items()]
    differing = " UNION ALL ".join(
        f"SELECT '{table}' FROM (FROM {one} EXCEPT ALL FROM {other})"
        for table, copy in with_copies
        for one, other in [(table, copy), (copy, table)]
    )
    assert client("duckdb", f"SELECT DISTINCT * FROM ({differing})") == []


@pytest.mark.parametrize("out", ["demo_out"], indirect=True)
def test_sqlalchemy_reflects_every_type_and_comment(client, columns):
    tables = client("reflect")
    assert tables["map_cores"]["preview"] == 100
    for table, column, type_, comment in columns:
        reflected_type, reflected_comment = tables[table]["columns"][column]
        assert reflected_comment == comment and tables[table]["comment"]
        assert reflected_type != "NULL" or type_.endswith("[]"), f"{table}.{column}"


def test_the_queries_of_the_docs_give_rows_through_sqlalchemy(client):
    _attach, *queries = sql_blocks(REPOSITORY / "docs/bi.md").items()
    assert queries
    for place, sql in queries:
        assert client("sqlalchemy", sql), f"{place} gives no row"


@pytest.fixture
def earlier(demo_out, tmp_path):
    """An output folder that holds the results of an earlier run."""
    return shutil.copytree(demo_out, tmp_path / "out", ignore=shutil.ignore_patterns("simulated", "store"))


def test_a_run_replaces_the_file_under_an_open_reader(earlier, small_tables, quick):
    with open_results(earlier / "results.duckdb") as con:
        (old_cores,), (old_nodes,) = (
            con.execute("SELECT sum(core) FROM map_cores").fetchone(),
            con.execute(COUNT_NODES).fetchone(),
        )
    with client_of(earlier) as client:
        assert client("hold", COUNT_NODES) == [[old_nodes]]
        process = harvest("run", small_tables, "--out", earlier, *quick)
        assert process.returncode == 0, process.stderr
        # A table that the reader has not touched yet, so it comes from the old file and not from a cache.
        assert client("hold", "SELECT sum(core) FROM map_cores") == [[old_cores]]
        # Connections of one process share the open file.
        assert client("sqlalchemy", COUNT_NODES) == [[old_nodes]]
        client("release")
        assert client("sqlalchemy", COUNT_NODES) == [[6]]


def test_a_run_that_fails_midway_leaves_the_old_results_whole(earlier, small_tables, quick, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in earlier.rglob("*") if path.is_file()}

    # The footer is sound, so the fault shows only when the rows are read, after the maps are written.
    (damaged,) = shutil.copytree(small_tables, tmp_path / "tables").glob("power_all/*.parquet")
    with damaged.open("r+b") as file:
        file.seek(4)
        file.write(b"\xff" * 200)
    before = contents()
    process = harvest("run", tmp_path / "tables", "--out", earlier, *quick)
    assert process.returncode == 1 and "Recovering the disable maps" in process.stdout
    assert contents() == before
