"""`harvest_counts` and `harvest_reading_corr` on a simulated wide table in Summit's layout."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from bench.correlation import Table, close
from bench.harness import Case, Contender, connect, contests, memory_below, sql
from bench.inputs import cached
from duckdb_harvest.shell import literal

NODES, SLOTS, SLOT_SECONDS = 4626, 360, 10
POSITIONS = [core for core in range(24) if core != 13]
COLUMNS = [[f"p{socket}_core{core}_temp" for core in POSITIONS] for socket in range(2)]
READINGS = NODES * SLOTS * 2 * len(POSITIONS)
ABOUT = f"{NODES:,} nodes every {SLOT_SECONDS} s, as 32-bit floats in Snappy Parquet; simulated"
FORMS = ["by time", "by node", "NaN for silence"]
CORRELATE = f"harvest_reading_corr('wide', cadence := INTERVAL {SLOT_SECONDS} SECOND)"


def _write_hour(folder: Path) -> None:
    """Means in tenths of a degree. A socket has a disabled core, and a node misses one poll in a hundred."""
    rng = np.random.default_rng(0)
    slot, node = np.divmod(np.arange(SLOTS * NODES), NODES)
    columns = {
        "timestamp": pa.array(1_600_041_600 + slot * SLOT_SECONDS, pa.timestamp("s")),
        "hostname": pa.array([f"n{number:04}" for number in range(NODES)]).take(node),
    }
    missed = rng.random(len(node)) < 0.01
    for names in COLUMNS:
        load, disabled = rng.normal(45, 5, len(node)), rng.integers(0, len(names), NODES)[node]
        for index, name in enumerate(names):
            degrees = (load + rng.normal(0, 1, len(node))).round(1).astype(np.float32)
            columns[name] = pa.array(np.where(missed | (disabled == index), np.float32("nan"), degrees))
    table = pa.table(columns)
    pq.write_table(table, folder / "NaN for silence.parquet")
    # pandas stores NaN as NULL.
    table = pa.Table.from_pandas(table.to_pandas())
    pq.write_table(table, folder / "by time.parquet")
    pq.write_table(table.sort_by("hostname"), folder / "by node.parquet")


def hour(form: str) -> Path:
    return cached("wide", _write_hour) / f"{form}.parquet"


def view(file: Path, hours: int = 1, repeated: str = "false") -> str:
    """The file again for each hour. Rows for which `repeated` holds come twice."""
    rows = f"""SELECT * REPLACE (timestamp + to_hours(file_index::BIGINT) AS timestamp)
               FROM read_parquet([{", ".join([literal(file)] * hours)}])"""
    rows = rows if hours > 1 else f"FROM read_parquet({literal(file)}, can_have_nan := true)"
    return f"CREATE VIEW wide AS {rows} UNION ALL FROM ({rows}) WHERE {repeated}"


def case_counts() -> Case:
    ours = "SELECT count(*), sum(n) FROM harvest_counts('wide')"
    jobs = {}
    for form in FORMS:
        # count() would take NaN for a sample, and DuckDB would then not even read the columns.
        count = "count_if(NOT isnan(COLUMNS('_temp$')))" if "NaN" in form else "count(COLUMNS('_temp$'))"
        plain = f"""SELECT count(*), sum(n) FROM (
            SELECT unnest(counts) AS n FROM (
                SELECT list_value(UNPACK(COLUMNS(* EXCLUDE (hostname, day)))) AS counts
                FROM (SELECT hostname, timestamp::DATE AS day, {count} FROM wide GROUP BY ALL)
            )) WHERE n > 0"""
        run = partial(sql, setup=view(hour(form)), work=READINGS)
        jobs[form] = run("harvest_counts", ours), run("plain SQL", plain), 0.5
    return Case(f"an hour of {ABOUT}", *contests(jobs), unit="reading")


def _extension(connection: duckdb.DuckDBPyConnection) -> Table:
    pairs = connection.execute(f"SELECT core_a, core_b, r FROM {CORRELATE}").fetchnumpy()
    return np.column_stack(list(pairs.values()))


def _socket_correlations(values: npt.NDArray[np.float32]) -> Table:
    """From degrees by node, core and slot, a matrix for each node that is NaN where a core is left out."""
    reports = values == values
    sets = (1 << np.arange(values.shape[1], dtype=np.int32)) @ reports
    ordered = np.sort(sets, axis=1)
    # The middle one is the commonest, as the peer may assume.
    commonest = ordered[:, [ordered.shape[1] // 2]]
    cores, slots = (commonest >> np.arange(values.shape[1]) & 1).astype(bool), sets == commonest
    kept = np.where(cores[:, :, None] & slots[:, None], values, 0).astype(np.float64)
    sums = kept.sum(axis=2, keepdims=True)
    covariance = kept @ kept.mT - sums @ sums.mT / slots.sum(axis=1)[:, None, None]
    both = cores[:, :, None] & cores[:, None]
    centring = both * (np.eye(values.shape[1]) - 1 / cores.sum(axis=1)[:, None, None])
    residual = centring @ covariance @ centring
    sd = np.sqrt(np.where(cores, residual.diagonal(axis1=1, axis2=2), np.nan))
    return np.asarray(residual / (sd[:, :, None] * sd[:, None]))


def _numpy(file: Path) -> Table:
    """Many nodes at a time. It may assume a row for each node and slot, and none twice."""
    table = pq.read_table(file, use_threads=False, read_dictionary=["hostname"]).unify_dictionaries()
    names = table["hostname"].combine_chunks()
    node = np.argsort(np.argsort(names.dictionary.to_pylist())).astype(np.int16)[names.indices.to_numpy()]
    rows = node.argsort(kind="stable").reshape(NODES, SLOTS)
    a, b = np.triu_indices(len(POSITIONS), 1)
    r = np.empty((NODES, len(COLUMNS), len(a)))
    for socket, own in enumerate(COLUMNS):
        columns = [table[name].to_numpy() for name in own]
        for start in range(0, NODES, 64):
            values = np.stack([column[rows[start : start + 64]] for column in columns], axis=1)
            r[start : start + 64, socket] = _socket_correlations(values)[:, a, b]
    pair = np.broadcast_to(np.arange(len(a)), r.shape)[r == r]
    return np.column_stack([np.take(POSITIONS, a)[pair], np.take(POSITIONS, b)[pair], r[r == r]])


def case_correlation() -> Case:
    jobs = {}
    for form in FORMS:
        ours = Contender("harvest_reading_corr", _extension, partial(connect, view(hour(form))), READINGS)
        jobs[form] = ours, Contender("NumPy", partial(_numpy, hour(form)), work=READINGS), 1.0
    return Case(f"an hour of {ABOUT}", *contests(jobs), close, unit="reading")


def case_day() -> Case:
    def day(name: str, query: str, repeated: str = "false") -> Contender:
        return sql(name, query, view(hour("by time"), 24, repeated), threads=2, work=24 * READINGS)

    pairs = f"SELECT count(r), bit_xor(hash(node, socket, core_a, core_b, r, n_rows)) FROM {CORRELATE}"
    contenders = [
        replace(day("harvest_counts", "SELECT sum(n) FROM harvest_counts('wide')"), job="counts"),
        day("harvest_reading_corr", pairs),
        day("the same, with a row repeated each hour", pairs, "epoch(timestamp) % 3600 = 0"),
    ]
    targets = [memory_below(contender.name, 1024) for contender in contenders]
    return Case(
        f"that hour 24 times, on two threads; {ABOUT}", contenders, targets, unit="reading", repeats=1
    )
