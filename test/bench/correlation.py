"""`residual_corr` against pyarrow and NumPy, and against decompression alone."""

from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from bench.harness import (
    Case,
    Contender,
    connect,
    contests,
    costs_at_most,
    faster,
    memory_below,
    memory_growth,
    sql,
)
from bench.inputs import SIMULATED, core_files, raw_archive, rows_of, whole_month
from bench.layouts import LAYOUTS, MONTH, rewritten, usual
from bench.presence_pages import decompression
from bench.scaling import on_two_threads
from duckdb_harvest.shell import literal

Table = npt.NDArray[np.float64]
SOCKETS, CORES, SLOT_NS = 2, 24, 20 * 10**9
NODES = 200
NAME, PEER = "residual_corr", "pyarrow and NumPy"
TUNED_LAYOUTS = ["fractions", "late by seconds", "late by milliseconds", "sorted by time"]


def query(path: Path) -> str:
    """A few nodes may leave a position unused, which the gate would refuse."""
    pairs = f"residual_corr({literal(path)}, on_incomplete := 'allow')"
    return f"SELECT node, socket, core_a, core_b, r FROM {pairs}"


def fingerprint(path: Path) -> str:
    """For inputs whose whole result would weigh on the memory figure."""
    return f"SELECT count(r), bit_xor(hash(node, socket, core_a, core_b, r)) FROM ({query(path)})"


def socket_grid(month: Path, socket: int, nodes: int, cell: type) -> npt.NDArray[Any]:
    """Degrees by core, node and slot, 0 where silent. The peer is told if they fit a byte."""
    paths = [month / f"plugin=ipmi_pub/metric=p{socket}_core{core}_temp/a_0.parquet" for core in range(CORES)]
    files = [pq.ParquetFile(path, read_dictionary=["node"]) for path in paths]
    times = [f.metadata.row_group(g).column(0).statistics for f in files for g in range(f.num_row_groups)]
    slot = SLOT_NS // {"ms": 10**6, "us": 10**3, "ns": 1}[files[0].schema_arrow.field("timestamp").type.unit]
    first, last = min(time.min_raw for time in times) // slot, max(time.max_raw for time in times) // slot
    slots = last - first + 1
    grid: npt.NDArray[Any] = np.zeros((CORES, nodes * slots), cell)
    for cells, file in zip(grid, files, strict=True):
        for batch in file.iter_batches(batch_size=1 << 16, use_threads=False):
            node, value = batch["node"], batch["value"]
            starts = node.dictionary.cast(pa.int64()).to_numpy() * slots - first
            index = batch["timestamp"].cast(pa.int64()).to_numpy() // slot
            index += starts.take(node.indices.to_numpy())
            cells[index] = (value.fill_null(0) if value.null_count else value).to_numpy()
    return grid.reshape(CORES, nodes, slots)


def residual_correlations(values: npt.NDArray[Any], reports: npt.NDArray[np.bool_]) -> Table:
    """Rows of `core_a, core_b, r` from one socket's degrees by core and slot."""
    reporting = np.flatnonzero(reports.any(axis=1))
    sets = (1 << np.arange(len(reporting), dtype=np.int32)) @ reports[reporting]
    if not sets.any():
        return np.empty((0, 3))
    distinct, counts = np.unique(sets[sets > 0], return_counts=True)
    commonest = distinct[counts.argmax()]
    cores = reporting[np.flatnonzero(commonest >> np.arange(len(reporting)) & 1)]
    centring = np.eye(len(cores)) - 1 / len(cores)
    covariance = centring @ np.cov(values[cores].compress(sets == commonest, axis=1)) @ centring
    r = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    a, b = np.triu_indices(len(cores), 1)
    return np.column_stack([cores[a], cores[b], r[a, b]])


def numpy_pipeline(month: Path, cell: type, nodes: int) -> Table:
    tables = {}
    for socket in range(SOCKETS):
        grid = socket_grid(month, socket, nodes, cell)
        for node in range(nodes):
            pairs = residual_correlations(grid[:, node], grid[:, node] > 0)
            tables[node, socket] = np.column_stack([np.broadcast_to([node, socket], (len(pairs), 2)), pairs])
    return np.concatenate([tables[key] for key in sorted(tables)])


def small_month() -> Path:
    """Each contender first does a tenth of the job, so that no timing includes loading the code."""
    return raw_archive(days=3, nodes=NODES // 10) / MONTH


def warm_connection(small: Path) -> duckdb.DuckDBPyConnection:
    connection = connect()
    extension(small, connection)
    return connection


def warm_numpy(small: Path) -> int:
    numpy_pipeline(small, np.uint8, NODES // 10)
    return NODES


def extension(month: Path, connection: duckdb.DuckDBPyConnection) -> Table:
    return np.column_stack(list(connection.execute(query(month)).fetchnumpy().values()))


def close(ours: Table, theirs: Table) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=0, atol=1e-9)


def ours_and_peer(month: Path, cell: type = np.uint8) -> tuple[Contender, Contender]:
    small, rows = small_month(), rows_of(month)
    return (
        Contender(NAME, partial(extension, month), partial(warm_connection, small), rows),
        Contender(PEER, partial(numpy_pipeline, month, cell), partial(warm_numpy, small), rows),
    )


def case_speed() -> Case:
    month = usual()
    floor = decompression(
        "decompression alone", core_files(month), ["timestamp", "value", "node"], rows_of(month)
    )
    targets = [faster(NAME, PEER, 6), costs_at_most(NAME, floor.name, 1.6)]
    about = f"3 days of {NODES} nodes at native cadence; {SIMULATED}"
    return Case(about, [*ours_and_peer(month), floor], targets, close, unit="row")


def case_layouts() -> Case:
    def job(layout: str) -> tuple[Contender, Contender, float]:
        ours, peer = ours_and_peer(rewritten(layout), np.float64 if layout == "fractions" else np.uint8)
        return ours, peer, 2 if layout in TUNED_LAYOUTS else 1

    jobs = contests({layout: job(layout) for layout in LAYOUTS})
    return Case(f"the same samples in other layouts; {SIMULATED}", *jobs, close, unit="row")


def case_tenfold() -> Case:
    sizes = {"3 days, 20 nodes": (3, 20), "30 days": (30, 20), "200 nodes": (3, 200)}
    base, days, nodes = sizes
    contenders = [
        sql(name, f"SELECT count(r) > 0 FROM ({query(raw_archive(*size) / MONTH)})")
        for name, size in sizes.items()
    ]
    targets = [costs_at_most(days, base, 11), costs_at_most(nodes, base, 11), memory_growth(days, base, 8)]
    return Case(f"ten times the days, and ten times the nodes; {SIMULATED}", contenders, targets)


def case_threads() -> Case:
    return on_two_threads(f"30 days of 20 nodes; {SIMULATED}", query(raw_archive(days=30, nodes=20) / MONTH))


def case_month() -> Case:
    root = whole_month()
    contenders = [
        sql(name, fingerprint(root / path), threads=2)
        for name, path in [("tree", MONTH), ("tar", "22-08.tar")]
    ]
    targets = [memory_below(contender.name, 1024) for contender in contenders]
    return Case(f"a whole month on two threads; {SIMULATED}", contenders, targets, repeats=1)
