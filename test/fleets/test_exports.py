"""Made-up exports of monitoring tools, each with its known answer."""

import json
from pathlib import Path

import duckdb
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


@pytest.mark.parametrize(
    "name", ["flux_two_fields.csv", "flux_annotated.csv", "series_time_value.csv", "prometheus_range.json"]
)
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


def nodes(con, source):
    query = "SELECT node, core, epoch(timestamp), value FROM harvest_readings(?, keep_silent := true)"
    return sorted(con.execute(query, [str(source)]).fetchall())


def test_the_tables_of_one_flux_answer_may_differ_in_their_tags(con, tmp_path):
    lines = [
        "#group,false,false,false,false,true,true,true,true",
        ",result,table,_time,_value,_field,host,name,unit",
        ",_result,0,2025-03-01T00:00:00Z,40,value,a,p0_core0_temp,degrees_c",
        "",
        "#group,false,false,false,false,true,true,true,true",
        ",result,table,_time,_value,_field,entity_id,host,name",
        ",_result,1,2025-03-01T00:00:00Z,0,value,3.1,a,p0_core1_temp",
    ]
    (tmp_path / "flux.csv").write_text("\r\n".join(lines))
    assert nodes(con, tmp_path / "flux.csv") == [("a", 0, 1740787200, 40), ("a", 1, 1740787200, None)]

    # A tag that no sample shows has no column, so its nodes would all be the collector.
    lines[3:3] = [*[lines[2]] * 1500, lines[1].replace("unit", "server"), *[lines[2]] * 100_000]
    (tmp_path / "flux.csv").write_text("\r\n".join(lines))
    with pytest.raises(duckdb.Error, match="another tag for the node"):
        nodes(con, tmp_path / "flux.csv")


def test_a_series_may_be_named_by_its_labels(con, tmp_path):
    names = [
        'ipmi_temperature_celsius{id=""1"", instance=""a"", name=""p0_core0_temp""}',
        'ipmi_temperature_state{id=""1"", instance=""a"", name=""p0_core0_temp""}',
        "ipmi_sensor.mean {host: monitor, name: p0_core1_temp, server: b}",
        "c-1 - P0 Core2 Temp",
    ]
    rows = "".join(f'"{name}";2025-03-01T01:00:00+01:00;40\n' for name in names)
    (tmp_path / "grafana.csv").write_text(f"sep=;\nSeries;Time;Value\n{rows}")
    expected = [(node, core, 1740787200, 40) for core, node in enumerate(["a", "b", "c-1"])]
    assert nodes(con, tmp_path / "grafana.csv") == expected


def test_prometheus_series_may_differ_in_their_labels(con, tmp_path):
    labels = {"__name__": "ipmi_temperature_celsius", "instance": "1.10", "name": "p0_core0_temp"}
    others = [{}, {"__name__": "ipmi_temperature_state"}, {"instance": "1.1", "job": "ipmi"}]
    result = [{"metric": labels | other, "values": [[1740787200.5, "40"]]} for other in others]
    answer = {"status": "success", "data": {"resultType": "matrix", "result": result}}
    (tmp_path / "range.json").write_text(json.dumps(answer, indent=2))
    assert nodes(con, tmp_path / "range.json") == [(node, 0, 1740787200.5, 40) for node in ("1.1", "1.10")]
    result.clear()
    (tmp_path / "range.json").write_text(json.dumps(answer))
    with pytest.raises(duckdb.Error, match="range.json: it holds no series over time"):
        nodes(con, tmp_path / "range.json")


def test_other_json_is_a_table(con, tmp_path):
    (tmp_path / "t.json").write_text('{"node": "a", "time": 20250301000000, "p0_core0_temp": 40}')
    assert nodes(con, tmp_path / "t.json") == [("a", 0, 1740787200, 40)]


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
        f"EXPLAIN (FORMAT json) SELECT value FROM harvest_sensor_table('{source}')"
    ).fetchone()[1]
    assert [word for word in ("CASE", "FILTER", "regexp", "other", "_harvest_series(") if word in plan] == []
