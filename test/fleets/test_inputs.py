"""What the commands take DATA for, and that none of it is left out or misread in silence."""

import datetime
import gzip
import json
import os

import duckdb
import pandas as pd
import pytest

from duckdb_harvest import inputs
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from fleets.test_runs import maps, run, write_wide
from ingest.partitions import put, readings
from pipeline import harvest, open_results, run_scripts
from simulated_fleet import Fleet

WIDE = "time,p0_core0_temp\n2023-01-01 00:00:00,40\n"
COUNTS = "node,socket,core,day,n\n7,0,0,2023-01-01,5\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return folder


def wide_frame(fleet, folder):
    """The fleet's readings, with the number of each row's day."""
    frame = pd.read_parquet(file := write_wide(fleet, folder / "wide.parquet"))
    file.unlink()
    return frame, (frame.timestamp - frame.timestamp.min()).dt.days


def test_every_form_of_file_is_read_and_the_rest_is_named(tmp_path):
    fleet = Fleet(nodes=4, days=7, samples_per_day=24)
    planted = [list(slices) for slices in fleet.maps]
    fleet.replace(node=1, socket=0, day=5)
    frame, day = wide_frame(fleet, tmp_path)
    frame["hostname"] = frame.hostname.map(dict(enumerate(["1.1", "1.10", "1e1", "sum"])))
    packed = frame.assign(timestamp=frame.timestamp.dt.strftime("%Y%m%d%H%M%S"))
    data, elsewhere = tmp_path / "node=all" / "data", tmp_path / "elsewhere"
    write(
        data, {"README.txt": "Readings, as exported\n", "old/racks.csv": "node,rack\na,1\n", ".x.csv": WIDE}
    )
    (data / "parquet").mkdir()
    elsewhere.mkdir()
    (data / "linked").symlink_to(elsewhere)
    packed[day == 0].to_csv(data / "a.csv", index=False)
    frame[day == 1].to_csv(data / "b.csv.gz", index=False)
    frame[day == 2].to_csv(data / "c.txt", index=False, sep="\t")
    frame[day == 3].to_parquet(data / "d.pq", index=False)
    frame[day == 4].to_csv(elsewhere / "e.csv", index=False)
    frame[day == 5].to_parquet(data / "parquet/f.parquet", index=False)
    frame[day == 6].to_csv(tmp_path / "g.csv", index=False)

    results, printed = run([data, tmp_path / "g*.csv"], data)
    assert "Used 54 of 56 socket-days" in printed and maps(results) == planted
    assert results.sql("SELECT node, socket FROM transitions").fetchall() == [("1.10", 0)]
    assert "as a table of core temperatures (7 files). Node names come from the column hostname" in printed
    left_out = [line for line in printed.splitlines() if line.startswith("Left out")]
    assert [line.split(": ")[0].removeprefix(f"Left out {data}/") for line in left_out] == [
        ".x.csv",
        "README.txt",
        "old/",
    ]
    # The results now lie among the input.
    again = harvest("suggest", data, tmp_path / "g.csv").stderr
    assert "(7 files)" in again and again.count("Left out") == 3 and "results" not in again


def test_a_named_node_among_integers_is_read_wherever_it_stands(tmp_path):
    rows = [f"{node},0,0,2023-01-01,5\n" for node in range(100_000)]
    rows.insert(2_000, "login1,0,0,2023-01-01,5\n")
    write(tmp_path, {"counts.csv": "".join(["node,socket,core,day,n\n", *rows])})
    _, tables = count_tables(
        Shell(), inputs.find(Shell(), tmp_path / "counts.csv"), tmp_path / "out", Ingestion()
    )
    assert duckdb.sql(f"SELECT count(*), max(node) FROM '{tables}/daily/*.parquet'").fetchall() == [
        (100_001, "login1")
    ]


def test_a_date_is_never_a_node(tmp_path):
    fleet = Fleet(nodes=4, days=3, samples_per_day=24)
    frame, day = wide_frame(fleet, tmp_path)
    layouts = ["cn0_{:%Y-%m-%d}.csv", "cn1/{:%Y-%m-%d}.csv", "{:%Y%m%d}/cn2.csv", "cn3/{:%Y/%m/%d}.csv"]
    for (node, number), rows in frame.groupby(["hostname", day]):
        write(
            tmp_path / "data",
            {layouts[node].format(fleet.date(number)): rows.drop(columns="hostname").to_csv(index=False)},
        )
    results, printed = run(tmp_path / "data", tmp_path / "out")
    assert "Node names come from the files' paths: cn0, cn1, cn2, cn3" in printed
    assert maps(results) == fleet.maps


@pytest.mark.parametrize(
    ("files", "nodes"),
    [
        ("cn0_2023-01-01T12-00.csv.gz cn1-20230101_1200.csv 2023-01_cn2.csv", "cn0 cn1 cn2"),
        ("a_31.01.2023.csv b.1672531200.csv c_202301.csv d_2023-01-01_2023-01-31.csv", "a b c d"),
        ("a/temps_2023-01-01.csv b/temps_2023-01-02.csv", "a b"),
        ("a/jan.csv a/22-08.csv b/part-0001.csv c/year=2023/data_0.csv host=d/x.csv", "a a b c d"),
        (
            "cn200101.csv 10.0.0.7.csv 2023.csv r2019-03.csv c10-01.csv 1.10.csv",
            "cn200101 10.0.0.7 2023 r2019-03 c10-01 1.10",
        ),
        ("old/cn0.csv new/cn0.csv", "cn0 cn0"),
        ("2023-01/10.csv 2023-01/11.csv", "10 11"),
    ],
)
def test_the_node_that_a_path_names(con, tmp_path, files, nodes):
    paths = [str(write(tmp_path, {name: WIDE}) / name) for name in files.split()]
    found = dict(con.execute("SELECT source_file, node FROM harvest_sensor_table(?)", [paths]).fetchall())
    assert [found[path] for path in paths] == nodes.split()


def test_a_folders_key_adds_a_column_but_overrides_none(con, tmp_path):
    con.execute(
        "CREATE TABLE t AS SELECT 7 AS node, 0 AS socket, 0 AS core, DATE '2023-01-01' AS day, 5 AS n"
    )
    for top in ("plain", "n=1000"):
        con.execute(f"COPY t TO '{tmp_path}/{top}' (FORMAT parquet, PARTITION_BY day)")
        query = f"SELECT node, day::DATE, n FROM harvest_table('{tmp_path}/{top}/*/*.parquet')"
        assert con.sql(query).fetchall() == [(7, datetime.date(2023, 1, 1), 5)]
    assert "samples_per_day = 5;" in harvest("suggest", tmp_path / "n=1000").stdout


def test_formats_agree_on_a_time_in_any_time_zone(con, tmp_path):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    write(tmp_path, {"a.csv": "instance,time,name,value\na,2025-03-01 00:00:00,p0_core0_temp,40\n"})
    con.execute(
        f"COPY (SELECT * REPLACE (time AT TIME ZONE 'UTC' AS time) FROM '{tmp_path}/a.csv') "
        f"TO '{tmp_path}/b.parquet'"
    )
    rows = con.sql(f"SELECT epoch(timestamp) FROM harvest_readings('{tmp_path}/*')").fetchall()
    assert rows == [(1740787200,)] * 2


SERIES = {"metric": {"instance": "a", "name": "p0_core0_temp"}, "values": [[1740787200, "40"]]}
PROMETHEUS = json.dumps({"status": "success", "data": {"resultType": "matrix", "result": [SERIES]}})
TOPIC = "org/cineca/cluster/m100/node/r255n18/plugin/ipmi_pub/chnl/data/p0_core3_temp"


def test_the_kind_of_each_file(con, tmp_path):
    files = {
        "a.json": (PROMETHEUS, "readings"),
        "b.tsv.gz": (COUNTS.replace(",", "\t"), "counts"),
        "c.csv": ("node,socket,mask\na,0,0xff\n", "maps"),
        "d.csv": ("node,power,nbocc\n1,500,3\n", "table"),
        "e.txt": ("p0_core0_temp | 38.000 | degrees C | ok\n", "listings"),
        "examon.log.1.gz": (f"{TOPIC} 41.0;1660000000.020\n", "examon log"),
        "f.txt": ("Notes, in prose\n", None),
        "g.log": ("", None),
    }
    write(tmp_path, {name: text for name, (text, _) in files.items()})
    kinds = con.sql(f"SELECT kind FROM harvest_files('{tmp_path}/*')").fetchall()
    assert kinds == [(kind,) for _, kind in files.values()]
    assert "samples_per_day = 1;" in harvest("suggest", tmp_path / "a.json").stdout


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"a.csv": WIDE, "b.csv": COUNTS},
            "a.csv is a table of core temperatures, but .*b.csv is a table of daily counts",
        ),
        (
            {"a.csv": WIDE, "b.csv": "time,name,value\n2023-01-01,p0_core0_temp,1\n"},
            "sensor column is none in .*a.csv, but name in",
        ),
        ({"a.csv": WIDE, "b.parquet": "cut off"}, "b.parquet: .*mend it"),
        ({"a.csv": WIDE, "b.csv.xz": "x"}, "b.csv.xz: .*mend it"),
        (
            {"a.csv": "time,gpu0_core_temp\n2023-01-01,1\n"},
            "holds nothing .*a.csv: no column is a core's temperature",
        ),
        ({}, "It has no file"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, files, cause):
    with pytest.raises(HarvestError, match=cause):
        inputs.find(Shell(), write(tmp_path, files))


def test_a_file_is_read_once_however_it_is_reached(tmp_path, capsys):
    write(tmp_path, {"a/x.csv": WIDE})
    (tmp_path / "a/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.csv")
    assert inputs.find(Shell(), [tmp_path, tmp_path / "a/x.csv"]).files == (tmp_path / "a/x.csv",)
    assert capsys.readouterr().out.count("Left out") == 2


def test_a_url_is_an_archive(tmp_path, capsys):
    """Nothing is fetched to decide that."""
    data = inputs.find(Shell(), ["http://127.0.0.1/exadata/22-08.tar"], tmp_path)
    assert (data.kind, data.source) == (inputs.Kind.ARCHIVE, "http://127.0.0.1/exadata/22-08.tar")
    assert "22-08.tar as a raw archive" in capsys.readouterr().out


def test_drift_and_anomalies_find_columns_as_a_run_does(tmp_path):
    fleet = Fleet(nodes=3, days=3, samples_per_day=24)
    frame, day = wide_frame(fleet, tmp_path)
    frame.columns = frame.columns.str.replace(r"p(\d)_core(\d+)_temp", r"cpu\1_c\2", regex=True)
    frame = frame.rename(columns={"hostname": "box", "timestamp": "when"})
    write(
        tmp_path / "data", {f"{number}.csv": rows.to_csv(index=False) for number, rows in frame.groupby(day)}
    )
    settings = [
        "--set=node_column=box",
        "--set=timestamp_column=when",
        r"--set=sensor_pattern=cpu(\d)_c(\d+)",
    ]
    for name, table in [("drift", "drift_cores"), ("anomalies", "anomaly_nodes")]:
        process = harvest("operations", name, tmp_path / "data", "--out", tmp_path / "out", *settings)
        assert process.returncode == 0 and "as a table of core temperatures (3 files)" in process.stdout, (
            process.stderr
        )
        with open_results(tmp_path / f"out/{name}.duckdb") as results:
            assert results.sql(f"SELECT DISTINCT node FROM {table} ORDER BY 1").fetchall() == [
                (0,),
                (1,),
                (2,),
            ]


def test_a_long_table_of_any_sensors_gives_their_means(tmp_path):
    rows = ["a,2023-01-01 00:01,ambient,20", "a,2023-01-01 00:02,ambient,21", "a,2023-01-01 00:02,os,Linux"]
    write(tmp_path, {"long.csv": "\n".join(["host,time,metric,value", *rows])})
    steps = ["operations/common/means_from_table.sql"]
    shell = Shell(defaults=("parameters.sql", "operations/parameters.sql"))
    means = shell.rows(*steps, "SELECT node, sensor, mean FROM sensor_means", data=tmp_path / "long.csv")
    assert means == [{"node": "a", "sensor": "ambient", "mean": 20.5}]


def test_the_bare_shell_checks_that_the_fleet_fits(tmp_path, capfd):
    tables = Fleet(nodes=4, days=40, sockets=1, cores=76, active=68).write(tmp_path / "tables")
    with pytest.raises(HarvestError, match=r"(?s)do not fit the value of cores.*SET VARIABLE cores = 76;"):
        run_scripts(tmp_path, ["inputs/run.sql", "maps/run.sql"], tables=tables)
    run_scripts(tmp_path, ["inputs/run.sql", "maps/run.sql"], tables=tables, cores=76)
    assert "Warning" not in capfd.readouterr().out
    with pytest.raises(HarvestError, match="raise cores to at least 76"):
        run_scripts(tmp_path, ["inputs/run.sql", "maps/run.sql"], tables=tables, cores=48)
    assert "Warning: the data do not fit the value of cores" in capfd.readouterr().out


def test_an_archive_with_more_cores_than_are_read_is_refused(tmp_path):
    for core in (0, 30):
        put(tmp_path / "raw", f"p0_core{core}_temp", readings([40]))
    process = harvest("run", tmp_path / "raw", "--out", tmp_path / "out")
    assert process.returncode == 1 and "SET VARIABLE cores = 31;" in process.stderr
    with pytest.raises(HarvestError, match="SET VARIABLE cores = 31;"):
        Shell().run("ingest/month.sql", data=tmp_path / "raw", month="22-08", tables=tmp_path)


@pytest.mark.parametrize(
    "moment",
    [
        "'2022-09-20T13:15:00Z'",
        "'2022-09-20 13:15'",
        "'2022-09-20 18:45:00.000+05:30'",
        "'2022-09-20 15:15:00 Europe/Rome'",
        "'2022/09/20 09:45:00 -0330'",
        "'9/20/2022 1:15:00 PM'",
        "'20.09.2022, 13:15 UTC'",
        "'20-Sep-22 15:15+02'",
        "'Sept 20, 2022 13:15:00,0'",
        "'1663679700'",
        "1663679700000",
        "1663679700e9",
        "20220920131500",
        "202209201315",
        "TIMESTAMP_NS '2022-09-20 13:15:00'",
        "TIMESTAMPTZ '2022-09-20 22:15:00'",
    ],
)
def test_spellings_of_one_instant_agree(con, moment):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    found = con.sql(f"SELECT harvest_timestamp({moment})").fetchall()
    assert found == [(datetime.datetime(2022, 9, 20, 13, 15),)]


@pytest.mark.parametrize(
    "moment", ["'01/02/2022'", "'2022-09-20 13:15 CEST'", "'2022-02-30'", "44824.5", "true"]
)
def test_what_is_no_clear_time_is_an_error_that_try_catches(con, moment):
    with pytest.raises(duckdb.Error, match="harvest_timestamp: the time"):
        con.sql(f"SELECT harvest_timestamp({moment})").fetchall()
    assert (
        con.sql(f"SELECT TRY(harvest_timestamp(m)) FROM (VALUES ({moment}), (NULL)) AS t(m)").fetchall()
        == [(None,)] * 2
    )
