"""A tiny raw archive of three months, and the store made from it."""

import numpy as np
import pyarrow as pa

from duckdb_harvest import ingest
from duckdb_harvest.shell import Shell
from ingest.partitions import put, readings

MONTHS = ("22-06", "22-07", "22-08")
NODES, DAYS, SLOTS = ("9", "10", "100"), 2, 24
FLEET = """
SET VARIABLE sockets = 1; SET VARIABLE cores = 4; SET VARIABLE active = 3; SET VARIABLE slice_cores = 1;
SET VARIABLE quad_cores = 2; SET VARIABLE samples_per_day = 24; SET VARIABLE thermal_decimate = 1;
"""


def hourly(month, draw, nodes=NODES):
    """Two days of each node, with values from `draw(count)`."""
    start = f"20{month}-10"
    return pa.concat_tables(readings(pa.array(draw(DAYS * SLOTS)), node, start, 3600) for node in nodes)


def write_month(root, month, seed=0):
    """The n-th node lacks core n."""
    rng = np.random.default_rng([seed, int(month[-2:])])

    def degrees(count):
        return rng.integers(30, 70, count, dtype=np.int32)

    for core in range(4):
        nodes = [node for place, node in enumerate(NODES) if place != core]
        put(root, f"p0_core{core}_temp", hourly(month, degrees, nodes), month=month)
    put(root, "p0_power", hourly(month, degrees), month=month)
    put(root, "ambient", hourly(month, lambda count: rng.normal(22, 2, count)), month=month)


def write_archive(root, months=MONTHS):
    for month in months:
        write_month(root, month)
    return root


def file_of(root, month, metric):
    return root / f"year_month={month}/plugin=ipmi_pub/metric={metric}/a_0.parquet"


def update(data, out, scheduler=None, forget=(), **settings):
    return ingest.update_store(Shell(FLEET, settings), data, out, scheduler, forget)


def tables(store):
    """Each table's bytes, by its path in the store."""
    return {str(path.relative_to(store)): path.read_bytes() for path in store.glob("*/*.parquet")}


def months_read(capsys):
    return [line.split()[1] for line in capsys.readouterr().out.splitlines() if line.startswith("Read ")]
