"""Reading raw rows, deriving a month's tables, and what sending draws to a Dask worker would cost."""

import importlib.util
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from bench.harness import Case, Contender, Unavailable, costs_at_most, sql
from bench.inputs import SIMULATED, cached, raw_archive, shared
from bench.null import real_maps
from duckdb_harvest.shell import Shell, literal

MONTH = "year_month=22-08"
DIGEST = "count(*), sum(value), sum(node::INTEGER), epoch_us(max(timestamp))"


def _rows(folder: Path, metrics: str) -> int:
    return sum(pq.read_metadata(file).num_rows for file in folder.glob(f"*/metric={metrics}/*.parquet"))


def case_read() -> Case:
    month = raw_archive(days=3, nodes=200) / MONTH
    rows = _rows(month, "*")
    return Case(
        f"every column of {rows:,} rows; {SIMULATED}",
        [
            sql("harvest_read", f"SELECT {DIGEST} FROM harvest_read({literal(month)}, '*')", work=rows),
            sql("read_parquet", f"SELECT {DIGEST} FROM {literal(month / '*/*/*.parquet')}", work=rows),
        ],
        [costs_at_most("harvest_read", "read_parquet", 1.5)],
        unit="row",
    )


def _derive(data: Path) -> None:
    with tempfile.TemporaryDirectory() as tables:
        Shell().run("ingest/month.sql", data=data, month="22-08", tables=tables, thermal_months=[])


def case_summaries() -> Case:
    source = raw_archive(days=3, nodes=200) / MONTH
    stand_ins = ["p0_power", "p1_power", "ambient", "total_power", "cpu_speed", "cpu_user", "load_one"]

    def make(folder: Path) -> None:
        plugin = shutil.copytree(source, folder / MONTH) / "plugin=ipmi_pub"
        for metric in stand_ins:
            shutil.copytree(plugin / "metric=p1_core20_temp", plugin / f"metric={metric}")

    rows = len(stand_ins) * _rows(source, "p1_core20_temp")
    return Case(
        f"a month without and with {rows:,} rows of other metrics (copies of a core's); {SIMULATED}",
        [
            Contender("cores alone", partial(_derive, source), work=rows),
            Contender("with the others", partial(_derive, cached("other_metrics", make)), work=rows),
        ],
        unit="row",
    )


def _draw(maps: str, draws: int) -> None:
    Shell().rows("SET threads = 1", maps, f"FROM curveball_pvalue('maps', draws := {draws})")


def _plan(tables: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        Shell().rows(
            "SET threads = 1",
            "cluster/export_maps.sql",
            tables=tables,
            exported_maps=Path(work) / "maps.parquet",
        )


def _local_cluster() -> Any:
    local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    distributed = importlib.import_module("distributed")
    return distributed.LocalCluster(
        n_workers=1, processes=False, dashboard_address=None, protocol="tcp", **local
    )


def _draw_on_worker(maps: str, cluster: Any) -> None:
    with importlib.import_module("distributed").Client(cluster.scheduler_address) as client:
        client.submit(_draw, maps, 1).result()


def case_draws() -> Case:
    if importlib.util.find_spec("distributed") is None:
        raise Unavailable("Dask is not installed")
    maps = real_maps()
    return Case(
        "the null of the 1,962 real maps on one thread, and what sending its draws to Dask costs",
        [
            Contender("100,000 draws here", partial(_draw, maps, 100_000)),
            Contender("maps, lots and plans", partial(_plan, shared("m100"))),
            Contender("one draw on a worker", partial(_draw_on_worker, maps), _local_cluster),
        ],
    )
