"""The count of `harvest_presence` in DuckDB's SQL, Polars and pandas, each on one thread.

Each peer takes a file at a time, groups on whole numbers, and reads
only `timestamp` and `node`. Unlike ours, none of them looks for repeated samples or missing metrics.
"""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from duckdb_harvest.shell import literal

DAY_MS = 86_400_000
Digest = list[tuple[int, int, int]]


def _position(file: Path) -> int:
    socket, core = map(int, re.findall(r"\d+", file.parent.name))
    return socket * 256 + core


def digest(counts: str) -> str:
    """Rows, samples and a checksum of `node, position, day, n`: an answer that costs nothing to fetch."""
    return f"SELECT count(*), sum(n), sum(n * (node * 7919 + position * 31 + day % 64)) FROM ({counts})"


def _digest(counts: Sequence[tuple[object, int, object, object]]) -> Digest:
    totals = np.zeros(3, np.int64)
    for node, position, day, n in counts:
        node, day, n = (np.asarray(column).astype(np.int64) for column in (node, day, n))
        totals += [len(n), n.sum(), (n * (node * 7919 + position * 31 + day % 64)).sum()]
    rows, samples, checksum = totals.tolist()
    return [(rows, samples, checksum)]


def group_by(files: list[Path], count: str = "count(*)") -> str:
    """One GROUP BY a file, so that the metric's name is no part of the key."""
    return digest(
        " UNION ALL ".join(
            f"""SELECT node::INTEGER AS node, {_position(file)} AS position, day, n
                FROM (SELECT node, epoch_us(timestamp::TIMESTAMPTZ) // {DAY_MS * 1000} AS day, {count} AS n
                      FROM read_parquet({literal(file)}, hive_partitioning = false) GROUP BY ALL)"""
            for file in files
        )
    )


def warm_up_on_one_thread(count: Callable[[list[Path]], Digest], files: list[Path]) -> list[Path]:
    # Polars reads this on import, which is why it is imported late.
    os.environ["POLARS_MAX_THREADS"] = "1"
    pa.set_cpu_count(1)
    count(files[:1])
    return files


def with_polars(files: list[Path]) -> Digest:
    import polars as pl

    counts = []
    for file in files:
        day = (pl.col("timestamp").to_physical() // DAY_MS).alias("day")
        frame = pl.scan_parquet(file).group_by("node", day).len().collect(engine="streaming")
        counts.append((frame["node"].cast(pl.Int64), _position(file), frame["day"], frame["len"]))
    return _digest(counts)


def with_pandas(files: list[Path]) -> Digest:
    import pandas as pd

    counts = []
    for file in files:
        frame = pd.read_parquet(
            file, columns=["timestamp", "node"], read_dictionary=["node"], use_threads=False
        )
        frame["day"] = frame["timestamp"].astype("int64") // DAY_MS
        sizes = frame.groupby(["node", "day"], observed=True, sort=False).size().reset_index(name="n")
        counts.append((sizes["node"], _position(file), sizes["day"], sizes["n"]))
    return _digest(counts)
