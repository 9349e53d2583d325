"""Made-up exports of monitoring tools, each with its known answer."""

from pathlib import Path

import pytest

EXPORTS = Path(__file__).parent / "exports"
TWO_CORES = [(0, [40, 40]), (1, [41, 41])]


def readings(con, source):
    query = "SELECT core, list(value) FROM harvest_readings(?) GROUP BY core ORDER BY core"
    return con.execute(query, [str(source)]).fetchall()


def maps(con, source, samples_per_day, omits_silent=False):
    query = "CREATE TABLE counts AS FROM harvest_counts(?, omits_silent := ?)"
    con.execute(query, [str(source), omits_silent])
    query = "SELECT node, disabled_cores FROM disable_map('counts', samples_per_day := ?)"
    return con.execute(query, [samples_per_day]).fetchall()


@pytest.mark.parametrize("name", ["flux_two_fields.csv"])
def test_two_cores_with_two_readings_each(con, name):
    assert readings(con, EXPORTS / name) == TWO_CORES


@pytest.mark.parametrize(
    "columns",
    [
        "*",
        "* EXCLUDE status_code",
        "* EXCLUDE (status_code, unit), (status_code = 'ok')::INTEGER AS status",
        "time AS _time, value AS _value, 'value' AS _field, 'ipmi_sensor' AS _measurement, host, name",
    ],
)
def test_telegrafs_zero_is_no_reading(con, tmp_path, columns):
    source = tmp_path / "telegraf.parquet"
    con.execute(f"COPY (SELECT {columns} FROM '{EXPORTS}/telegraf_zeros.csv') TO '{source}'")
    assert maps(con, source, 2) == [("alpha", [4, 5, 10, 11, 16, 17, 22, 23])]


def test_a_zero_with_a_unit_is_a_reading(con):
    con.execute("""
        CREATE TABLE t AS
        SELECT now() AS time, 'p0_core0_temp' AS name, 'degrees_c' AS unit, 'nc' AS status_code, 0 AS value
    """)
    assert readings(con, "t") == [(0, [0])]


def test_the_node_is_the_controller_and_not_the_collector(con):
    assert maps(con, EXPORTS / "host_and_server.csv", 2, omits_silent=True) == [
        ("bmc-a", [4, 5, 10, 11, 16, 17, 22, 23]),
        ("bmc-b", [0, 1, 6, 7, 12, 13, 18, 19]),
    ]


def test_a_plain_table_pays_nothing_for_them(con, tmp_path):
    source = tmp_path / "plain.parquet"
    con.execute(f"COPY (SELECT now() AS time, 7 AS node, 'x' AS name, 1 AS value, 2 AS other) TO '{source}'")
    plan = con.execute(
        f"EXPLAIN (FORMAT json) SELECT value FROM _harvest_sensor_table('{source}')"
    ).fetchone()[1]
    assert [word for word in ("CASE", "FILTER", "regexp", "other") if word in plan] == []
