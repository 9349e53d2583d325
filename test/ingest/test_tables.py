"""The tables that sql/ingest/ derives, against pandas."""

import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from duckdb_harvest import inputs, locations
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from ingest import fleet
from ingest.partitions import put, readings

AVERAGED = ("ambient", "total_power", "cpu_speed", "cpu_user", "load_one")


def derive(data, tables, month="22-08", **variables):
    steps = ("SET TimeZone = 'Europe/Rome'", "ingest/month.sql")
    Shell(fleet.FLEET).run(*steps, data=data, tables=tables, month=month, **variables)
    return tables


def stored(tables, folder):
    frame = pd.read_parquet(tables / folder)
    return frame.assign(day=frame.day.astype(str)) if "day" in frame else frame


def by_day(table):
    frame = table.to_pandas().dropna().drop_duplicates()
    frame = frame[frame.node.str.isdigit()].astype({"node": int, "value": float})
    return frame.assign(day=frame.timestamp.dt.strftime("%Y-%m-%d"))


def assert_same(got, wanted):
    pd.testing.assert_frame_equal(got[wanted.columns], wanted, check_dtype=False, rtol=0, atol=1e-7)


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    """Every metric, with NULLs, NaNs, a login node, two samples a slot and rows that arrived twice."""
    root, rng = tmp_path_factory.mktemp("month"), np.random.default_rng(1)
    fleet.write_month(root / "data", "22-08")
    nodes = (*fleet.NODES, "login1")

    def gappy(count):
        return pa.array(rng.choice([np.nan, *rng.normal(50, 9, 9)], count), mask=rng.random(count) < 0.1)

    written = {metric: fleet.hourly("22-08", gappy, nodes) for metric in AVERAGED}
    written["ambient"] = readings(pa.array(rng.normal(22, 2, 90), pa.float32()), "9", step=1800)
    written["cpu_num"] = fleet.hourly("22-08", lambda count: rng.choice([124, 128], count), nodes)
    written["boottime"] = fleet.hourly("22-08", lambda count: 1.66e9 + np.arange(count) // 30, ("9", "1160"))
    written["p0_power"] = fleet.hourly("22-08", lambda count: rng.integers(40, 200, count))
    for metric, table in written.items():
        put(root / "data", metric, table)
        put(root / "data", metric, table[:12], name="a_1.parquet")
    totals = readings([256, 1280, 1280, 256, 1280, 1280, 256, 1152, 1152], None, partition=list("abc") * 3)
    put(root / "data", "s21.totals.cpus_config", totals, "slurm_pub")
    return written, derive(root / "data", root / "tables")


def test_os_all(month):
    written, tables = month
    wanted = by_day(written["cpu_num"]).groupby(["node", "day", "value"]).size().reset_index(name="n")
    assert_same(stored(tables, "os_all"), wanted)


def test_power_all(month):
    written, tables = month
    wanted = by_day(written["p0_power"]).groupby(["node", "day"]).value.agg(["mean", "count"])
    assert_same(stored(tables, "power_all"), wanted.reset_index().assign(socket=0))


def test_cov_all(month):
    written, tables = month
    days = {metric: by_day(table).groupby(["node", "day"]).value for metric, table in written.items()}
    parts = [days[name].agg(mean="mean", max="max", n="count").add_prefix(f"{name}_") for name in AVERAGED]
    parts.append(
        days["boottime"].agg(min="min", max="max", ndistinct="nunique", n="count").add_prefix("boot_")
    )
    assert_same(stored(tables, "cov_all"), pd.concat(parts, axis=1).sort_index().reset_index())


def test_partitions_with_the_same_total_count_once(month):
    assert stored(month[1], "configured_cpus").values.tolist() == [["2022-08-10", 256 + 1280]]


@pytest.mark.parametrize("folder", ["daily", "os_all", "cov_all", "power_all"])
def test_tables_have_the_names_and_columns_of_the_study(month, shared, folder):
    [ours] = (month[1] / folder).iterdir()
    assert set(pd.read_parquet(ours)) - {"complete"} == set(
        pd.read_parquet(shared / "m100" / folder / ours.name)
    )


def test_correlations_are_those_of_the_residuals(finished):
    cores = [
        pd.read_parquet(fleet.file_of(finished / "data", "22-08", f"p0_core{core}_temp"))
        for core in (1, 2, 3)
    ]
    degrees = np.array([core[core.node == "9"].value for core in cores], float)
    got = pd.read_parquet(finished / "out/store/thermal/thermal_22-08.parquet").query("node == 9")
    assert got.r.tolist() == pytest.approx(np.corrcoef(degrees - degrees.mean(0))[np.triu_indices(3, 1)])


def test_core_samples_that_arrived_twice_change_no_table(finished, expected, tmp_path):
    data = shutil.copytree(finished / "data", tmp_path / "data")
    original = fleet.file_of(data, "22-08", "p0_core1_temp")
    shutil.copy(original, original.with_name("a_1.parquet"))
    assert fleet.tables(derive(data, tmp_path / "tables")) == {
        name: content for name, content in expected.items() if "22-08" in name
    }


def test_absent_metrics_give_no_table(finished, tmp_path):
    data = shutil.copytree(
        finished / "data", tmp_path / "data", ignore=shutil.ignore_patterns("*power", "*ambient")
    )
    tables = derive(data, tmp_path / "tables", thermal_months=["21-*", "22-07"])
    assert sorted(fleet.tables(tables)) == ["daily/daily_22-08.parquet", "months/months_22-08.parquet"]


def test_host_names_are_kept_as_text(tmp_path):
    fleet.write_month(tmp_path / "data", "22-08")
    put(tmp_path / "data", "cpu_num", readings([4, 4], ["login1", "9"]), "ganglia_pub")
    tables = derive(tmp_path / "data", tmp_path / "tables", node_type="VARCHAR")
    assert stored(tables, "os_all").node.tolist() == ["9", "login1"]


def test_a_month_that_is_not_there_is_an_error(finished, tmp_path):
    with pytest.raises(HarvestError, match="has no month 22-01"):
        derive(finished / "data", tmp_path, "22-01")


def test_the_bare_shell_makes_the_same_tables_from_tars(finished, expected, tmp_path, monkeypatch):
    for month in fleet.MONTHS:
        shutil.make_archive(str(tmp_path / "tars" / month), "tar", finished / "data", f"year_month={month}")
    scripts = shutil.copytree(locations.scripts(), tmp_path / "sql")
    monkeypatch.setattr(locations, "scripts", lambda: scripts)
    Shell(fleet.FLEET).run("ingest/run.sql", data=tmp_path / "tars", tables=tmp_path / "tables")
    assert fleet.tables(tmp_path / "tables") == expected


@pytest.mark.parametrize(
    ("files", "data", "is_archive"),
    [
        (["year_month=22-08/a"], ".", True),
        (["year_month=22-08/plugin=ipmi_pub/a"], "year_month=22-08/plugin=ipmi_pub", True),
        (["22-08/year_month=22-08/a"], ".", True),
        (["22-08.tar"], ".", True),
        (["22-08.tar.gz"], "22-08.tar.gz", True),
        (["22-08.tar", "daily/a.parquet"], ".", False),
        (["._22-08.tar", "summit.parquet"], ".", False),
        (["summit.parquet"], "summit.parquet", False),
    ],
)
def test_which_inputs_are_archives(tmp_path, files, data, is_archive):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert inputs.is_archive(tmp_path / data) == is_archive
