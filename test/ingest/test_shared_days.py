"""A run on an archive whose months follow Rome's time gives the tables of one in UTC."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from duckdb_harvest.shell import Shell
from ingest import fleet
from ingest.partitions import put, readings

VIEWS = ("presence", "os_days", "node_days", "power_days")
HOURS = 96


def write(root, cut, repeated=0):
    """Four days around the start of August, of which the first `cut` hours are filed under July."""
    hour = np.arange(HOURS)
    metrics = {f"p0_core{core}_temp": 40 + hour % (core + 2) for core in range(4)}
    metrics |= {"p0_power": 50 + hour, "ambient": hour / 4, "cpu_num": hour * 0 + 128}
    metrics["boottime"] = 1.6e9 + hour // 47
    for metric, values in metrics.items():
        table = readings(pa.array(values), "9", "2022-07-30", 3600)
        put(root, metric, table[: cut + repeated * ("core" in metric)], month="22-07")
        put(root, metric, table[cut:], month="22-08")
    return root


def tables(sources, store):
    for month, data in zip(("22-07", "22-08"), sources, strict=True):
        Shell(fleet.FLEET).run("ingest/month.sql", data=data, tables=store, month=month)
    union = " UNION ALL BY NAME ".join(f"SELECT '{view}' AS view, * FROM {view}" for view in VIEWS)
    rows = Shell(fleet.FLEET).rows("inputs/run.sql", f"FROM ({union}) ORDER BY ALL", tables=store)
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def in_utc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("utc")
    expected = tables([write(folder / "data", 48)] * 2, folder / "store")
    assert set(expected.query("view == 'presence'").n) == {24}
    return expected


@pytest.mark.parametrize(
    ("alone", "repeated"), [((), 3), (("22-07",), 3), (("22-08",), 3), (("22-07", "22-08"), 0)]
)
def test_the_shared_day_is_whole_whichever_month_was_read_alone(in_utc, tmp_path, alone, repeated):
    data = write(tmp_path / "data", 46, repeated)
    sources = [data / f"year_month={month}" if month in alone else data for month in ("22-07", "22-08")]
    pd.testing.assert_frame_equal(tables(sources, tmp_path / "store"), in_utc)
