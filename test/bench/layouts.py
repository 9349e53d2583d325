"""The same samples as different collectors and writers would store them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from bench.inputs import cached, core_files, raw_archive, shared
from duckdb_harvest.shell import literal

MONTH = "year_month=22-08"
Layout = Callable[[pa.Table, Path], object]


def usual() -> Path:
    return raw_archive(days=3, nodes=200) / MONTH


def real_month() -> Path:
    """The one real file of the archive, which holds node power, under the name of each core's sensor."""
    [file] = shared("real/exadata").rglob("*.parquet")

    def link(folder: Path) -> None:
        for socket, core in np.ndindex(2, 24):
            target = folder / f"year_month=20-04/plugin=ipmi_pub/metric=p{socket}_core{core}_temp/a_0.parquet"
            target.parent.mkdir(parents=True)
            target.write_bytes(file.read_bytes())

    return cached("real", link) / "year_month=20-04"


def rewritten(layout: str) -> Path:
    """The usual month with each file written anew in one of `LAYOUTS`."""
    source = usual()

    def make(folder: Path) -> None:
        for file in core_files(source):
            target = folder / MONTH / file.relative_to(source)
            target.parent.mkdir(parents=True)
            LAYOUTS[layout](pq.ParquetFile(file).read(), target)

    return cached(layout.replace(" ", "_").replace(",", ""), make) / MONTH


def _as_the_archive(table: pa.Table, target: Path, row_group_size: int = 215_000) -> None:
    options: dict[str, Any] = {"compression": "zstd", "compression_level": 9, "use_dictionary": ["node"]}
    options |= {"data_page_version": "2.0", "data_page_size": 2 << 20, "max_rows_per_page": 1 << 30}
    pq.write_table(table, target, row_group_size=row_group_size, **options)


def _millis(table: pa.Table) -> npt.NDArray[np.int64]:
    return np.asarray(table["timestamp"].cast(pa.int64()))


def _chance(table: pa.Table, below: int) -> npt.NDArray[np.int64]:
    """A number for each row that depends on node and time alone, so that a node's sensors share it."""
    mixed = (_millis(table) + np.asarray(table["node"].cast(pa.int64()))).astype(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed >> np.uint64(32)) % below, np.int64)


def _with(table: pa.Table, column: str, values: object) -> pa.Table:
    return table.set_column(table.column_names.index(column), column, values)


def _late(resolution_ms: int, write: Layout, table: pa.Table, target: Path) -> None:
    """Each of a node's samples comes from 0 to 3 s late, whatever the one before it did."""
    times = _millis(table) + resolution_ms * _chance(table, 3000 // resolution_ms + 1)
    write(_with(table, "timestamp", pa.array(times, table["timestamp"].type)), target)


def _in_batches(rows: int, table: pa.Table) -> pa.Table:
    batch = np.arange(len(table)) // rows
    place = np.random.default_rng(len(table)).permutation(batch[-1] + 1)
    return table.take(place[batch].argsort(kind="stable"))


def _pyarrow_defaults(table: pa.Table, target: Path) -> None:
    types = {"timestamp": pa.timestamp("ns", "UTC"), "value": pa.float64(), "node": pa.string()}
    pq.write_table(table.cast(pa.schema(types)), target)


def _fractions(table: pa.Table, target: Path) -> None:
    tenths = np.random.default_rng(len(table) + int(np.asarray(table["value"]).sum())).integers(
        0, 10, len(table)
    )
    _as_the_archive(_with(table, "value", pa.array(np.asarray(table["value"]) + tenths / 10)), target)


def _duckdb(table: pa.Table, target: Path) -> None:
    with duckdb.connect() as connection:
        connection.register("samples", table)
        connection.execute(f"COPY samples TO {literal(target)}")


def _polars(table: pa.Table, target: Path) -> None:
    import polars as pl

    pl.DataFrame(table).write_parquet(target)


def _with_nulls(table: pa.Table, target: Path) -> None:
    values = pa.array(np.asarray(table["value"]), mask=_chance(table, 100) == 0)
    _as_the_archive(_with(table, "value", values), target)


def _with_zeros(table: pa.Table, target: Path) -> None:
    values = np.asarray(table["value"]) * (_chance(table, 1000) > 0)
    _as_the_archive(_with(table, "value", pa.array(values)), target)


LAYOUTS: dict[str, Layout] = {
    "pyarrow defaults": _pyarrow_defaults,
    "sorted by time": lambda table, target: _as_the_archive(table.sort_by("timestamp"), target),
    "late by seconds": partial(_late, 1000, _as_the_archive),
    "late, pyarrow defaults": partial(_late, 1000, _pyarrow_defaults),
    "late by milliseconds": partial(_late, 1, _as_the_archive),
    "fractions": _fractions,
    "DuckDB COPY": _duckdb,
    "Polars": _polars,
    "no dictionaries": partial(pq.write_table, use_dictionary=False),
    "batches of 1,000": lambda table, target: _as_the_archive(_in_batches(1000, table), target),
    "a tenth dropped": lambda table, target: _as_the_archive(table.filter(_chance(table, 10) > 0), target),
    "groups of 10,000": partial(_as_the_archive, row_group_size=10_000),
    "some NULLs": _with_nulls,
    "some zeros": _with_zeros,
    "no order": lambda table, target: _as_the_archive(_in_batches(1, table), target),
    "delivered twice": lambda table, target: _as_the_archive(pa.concat_tables([table, table]), target),
}
