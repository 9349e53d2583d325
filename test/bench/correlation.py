"""`residual_corr` against pyarrow and NumPy, and against decompression alone."""

from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from bench.harness import Case, Contender, connect, costs_at_most, faster, memory_below, memory_growth, sql
from bench.inputs import SIMULATED, raw_archive, whole_month
from bench.presence_pages import decompression
from bench.scaling import on_two_threads
from duckdb_harvest.shell import literal

Table = npt.NDArray[np.float64]
SOCKETS, CORES, SLOT_MS = 2, 24, 20_000
MONTH = "year_month=22-08"
NAME = "residual_corr"


def query(path: Path) -> str:
    """A few nodes may leave a position unused, which the gate would refuse."""
    pairs = f"residual_corr({literal(path)}, on_incomplete := 'allow')"
    return f"SELECT node, socket, core_a, core_b, r FROM {pairs}"


def fingerprint(path: Path) -> str:
    """For inputs whose whole result would weigh on the memory figure."""
    return f"SELECT count(r), bit_xor(hash(node, socket, core_a, core_b, r)) FROM ({query(path)})"


def socket_grid(month: Path, socket: int, nodes: int) -> npt.NDArray[np.uint8]:
    """Whole degrees by core, node and slot, 0 where silent. The peer may assume that they fit a byte."""
    paths = [month / f"plugin=ipmi_pub/metric=p{socket}_core{core}_temp/a_0.parquet" for core in range(CORES)]
    files = [pq.ParquetFile(path, read_dictionary=["node"]) for path in paths]
    times = [f.metadata.row_group(g).column(0).statistics for f in files for g in range(f.num_row_groups)]
    first, last = min(time.min_raw for time in times), max(time.max_raw for time in times)
    slots = (last - first) // SLOT_MS + 1
    grid = np.zeros((CORES, nodes * slots), np.uint8)
    for cells, file in zip(grid, files, strict=True):
        for batch in file.iter_batches(batch_size=1 << 16, use_threads=False):
            node = batch["node"]
            starts = node.dictionary.cast(pa.int64()).to_numpy() * slots - first // SLOT_MS
            index = batch["timestamp"].cast(pa.int64()).to_numpy() // SLOT_MS
            index += starts.take(node.indices.to_numpy())
            cells[index] = batch["value"].to_numpy()
    return grid.reshape(CORES, nodes, slots)


def numpy_pipeline(month: Path, nodes: int) -> Table:
    rows = []
    for socket in range(SOCKETS):
        grid = socket_grid(month, socket, nodes)
        for node in range(nodes):
            reporting = np.flatnonzero(grid[:, node].any(axis=1))
            values = grid[reporting, node]
            sets = (1 << np.arange(len(reporting), dtype=np.int32)) @ (values > 0)
            if not sets.any():
                continue
            distinct, counts = np.unique(sets[sets > 0], return_counts=True)
            commonest = distinct[counts.argmax()]
            kept = np.flatnonzero(commonest >> np.arange(len(reporting)) & 1)
            centring = np.eye(len(kept)) - 1 / len(kept)
            covariance = centring @ np.cov(values[kept].compress(sets == commonest, axis=1)) @ centring
            r = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
            a, b = np.triu_indices(len(kept), 1)
            cores = reporting[kept]
            rows.append(
                (
                    node,
                    socket,
                    np.column_stack(np.broadcast_arrays(node, socket, cores[a], cores[b], r[a, b])),
                )
            )
    return np.concatenate([table for *_, table in sorted(rows, key=lambda row: row[:2])])


def warm_connection(small: Path) -> duckdb.DuckDBPyConnection:
    """Each contender first does a tenth of the job, so that no timing includes loading the code."""
    connection = connect()
    extension(small, connection)
    return connection


def warm_numpy(small: Path, nodes: int) -> int:
    numpy_pipeline(small, nodes // 10)
    return nodes


def extension(month: Path, connection: duckdb.DuckDBPyConnection) -> Table:
    return np.column_stack(list(connection.execute(query(month)).fetchnumpy().values()))


def close(ours: Table, theirs: Table) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=0, atol=1e-9)


def case_speed() -> Case:
    nodes = 200
    month, small = (raw_archive(days=3, nodes=count) / MONTH for count in (nodes, nodes // 10))
    contenders = [
        Contender(NAME, partial(extension, month), partial(warm_connection, small)),
        Contender("pyarrow and NumPy", partial(numpy_pipeline, month), partial(warm_numpy, small, nodes)),
        decompression(
            "decompression alone", sorted(month.rglob("*.parquet")), ["timestamp", "value", "node"], 1
        ),
    ]
    targets = [faster(NAME, "pyarrow and NumPy", 5), costs_at_most(NAME, "decompression alone", 1.6)]
    return Case(f"3 days of {nodes} nodes at native cadence; {SIMULATED}", contenders, targets, close)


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
