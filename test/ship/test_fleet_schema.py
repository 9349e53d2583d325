"""The schema `fleet` against the tables that it comes from, and the dashboard that shows it."""

import zipfile

import pytest
import yaml

from duckdb_harvest import results
from duckdb_harvest.report.tables import QUERIES, read_tables
from manual import REPOSITORY, sql_blocks


@pytest.fixture(scope="module", params=["demo_results", "real_results"])
def con(request):
    return request.getfixturevalue(request.param)


def one(con, query):
    return con.execute(query).fetchone()[0]


def test_each_table_has_a_row_per_thing(con):
    for table, things in {
        "nodes": "SELECT DISTINCT node FROM maps",
        "sockets": "FROM maps",
        "dies": "SELECT DISTINCT die_id FROM dies",
        "stays": "FROM dies",
        "cores": "FROM map_cores",
        "incidents": "FROM incidents",
    }.items():
        assert one(con, f"SELECT count(*) FROM fleet.{table}") == one(
            con, f"SELECT count(*) FROM ({things})"
        ), table
        assert one(con, f"SELECT list(DISTINCT lot ORDER BY lot) FROM fleet.{table}") in (["A"], ["A", "B"])


def test_the_diagram_shows_the_declared_keys(demo_results):
    def declared(kind, columns):
        query = (
            f"SELECT {columns} FROM duckdb_constraints() WHERE schema_name = 'fleet' AND constraint_type = ?"
        )
        return set(demo_results.execute(query, [kind]).fetchall())

    diagram = (REPOSITORY / "docs/bi.md").read_text().partition("erDiagram\n")[2].partition("```")[0]
    drawn = {
        (parent, child, key.strip('",'))
        for parent, _, child, _, key, *_ in map(str.split, diagram.splitlines())
    }
    assert declared("FOREIGN KEY", "referenced_table, table_name, constraint_column_names[1]") == drawn
    assert len(declared("PRIMARY KEY", "table_name")) == 6


def test_the_cores_are_those_of_each_sockets_die(con):
    drawn = """
        SELECT socket_id, string_agg(coalesce((1 - disabled)::VARCHAR, '?'), '' ORDER BY core)
        FROM fleet.cores WHERE state <> 'unknown' GROUP BY socket_id
    """
    held = "SELECT socket_id, pattern FROM fleet.sockets JOIN fleet.dies USING (die_id)"
    assert dict(con.execute(drawn).fetchall()) == dict(con.execute(held).fetchall())
    lost = "SELECT node || '/' || socket, unnest(cores) FROM watchlist"
    assert (
        con.execute("SELECT socket_id, core FROM fleet.cores WHERE state = 'lost'").fetchall()
        == con.execute(lost).fetchall()
    )


def test_events_are_counted_as_in_the_report(real_out):
    with results.opened(real_out / "results.duckdb") as con:
        events = read_tables(con, [QUERIES / "events.sql"])["events"]
        assert one(con, "SELECT count(DISTINCT event_id) FROM fleet.incidents") == len(events)


def test_the_docs_count_new_dies_and_the_repairs_of_lost_cores(real_results):
    (query,) = (sql for sql in sql_blocks(REPOSITORY / "docs/bi.md").values() if "AS replacements" in sql)
    _, replacements, losses, _ = zip(*real_results.execute(query).fetchall(), strict=True)
    assert sum(replacements) == one(real_results, "SELECT count(*) FROM dies WHERE arrival = 'new'")
    assert sum(losses) == 9
    assert (
        one(real_results, "SELECT median(days_to_repair) FROM fleet.incidents WHERE kind = 'core loss'") == 5
    )


def test_the_dashboard_names_only_what_the_results_have(command, demo_out, demo_results, tmp_path):
    target, title = tmp_path / "dashboard.zip", 'Hall: "B"'
    assert command("dashboard", demo_out, target, "--title", title)[0] == 0
    with zipfile.ZipFile(target) as archive:
        files = {name: yaml.safe_load(archive.read(name)) for name in archive.namelist()}
    assert files["harvest/databases/results.yaml"]["sqlalchemy_uri"] == f"duckdb:///{demo_out}/results.duckdb"
    assert files["harvest/dashboards/fleet.yaml"]["dashboard_title"] == title
    datasets = {file["uuid"]: file for name, file in files.items() if "/datasets/" in name}
    charts = [file for name, file in files.items() if "/charts/" in name]
    assert len(datasets) == 6 and charts
    for chart in charts:
        dataset, settings = datasets[chart["dataset_uuid"]], chart["params"]
        metrics = {metric["metric_name"]: metric["expression"] for metric in dataset["metrics"]}
        named = [
            settings[key]
            for key in ("x_axis", "groupby", "all_columns", "metric", "metrics")
            if key in settings
        ]
        cells = [
            metrics.get(name, name)
            for names in named
            for name in ([names] if isinstance(names, str) else names)
        ]
        conditions = [
            "true",
            *(condition["sqlExpression"] for condition in settings.get("adhoc_filters", [])),
        ]
        source = f"fleet.{dataset['table_name']} WHERE {' AND '.join(conditions)}"
        query = f"SELECT {', '.join(cells)} FROM {source} GROUP BY ALL"
        assert demo_results.execute(query).fetchall(), chart["slice_name"]

    status, printed = command("dashboard", demo_out, target)
    assert status == 1 and "exists" in printed


def test_the_dashboard_needs_the_schema(command, released, tmp_path):
    status, printed = command("dashboard", released, tmp_path / "dashboard.zip")
    assert status == 1 and "has no schema fleet" in printed
