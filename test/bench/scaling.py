"""Cases that read the same for every kernel."""

import os
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from bench.harness import Case, Contender, Unavailable, connect, faster
from duckdb_harvest.shell import literal

SIDE_BY_SIDE = "two SELECTs, each on 1"
Connection = duckdb.DuckDBPyConnection


def _select(query: str, connection: Connection) -> object:
    return connection.sql(query).to_arrow_table()


def _create_table(query: str, connection: Connection) -> Connection:
    return connection.execute(f"CREATE TABLE result AS {query}")


def _copy(query: str, connection: Connection) -> Path:
    file = Path(tempfile.mkdtemp()) / "result.parquet"
    connection.execute(f"COPY ({query}) TO {literal(file)}")
    return file


def _read_copy(file: Path) -> object:
    rows = _select(f"FROM {literal(file)}", duckdb.connect())
    shutil.rmtree(file.parent)
    return rows


# Each statement, and how its rows are read back to compare them.
STATEMENTS: dict[str, tuple[Callable[[str, Connection], object], Callable[[Any], object] | None]] = {
    "SELECT": (_select, None),
    "CREATE TABLE AS": (_create_table, partial(_select, "FROM result")),
    "COPY": (_copy, _read_copy),
}


def _warm(setup: str, threads: int) -> Connection:
    """The first fetch imports pyarrow and the first `COPY` loads its code, neither of which is the job."""
    connection = connect(setup, threads)
    _read_copy(_copy("SELECT 1", connection))
    return connection


def _two_databases(setup: str) -> list[Connection]:
    return [_warm(setup, threads=1) for _ in range(2)]


def _side_by_side(query: str, connections: list[Connection]) -> object:
    with ThreadPoolExecutor(len(connections)) as threads:
        return list(threads.map(partial(_select, query), connections)).pop()


def on_two_threads(about: str, query: str, setup: str = "") -> Case:
    """One thread against two, under each kind of statement. All must give the same rows in the same order.

    Two whole queries side by side share nothing, so they show what the machine's second core is worth.
    """
    if (os.cpu_count() or 1) < 2:
        raise Unavailable("this machine has one core")
    contenders = [
        Contender(
            f"{kind} on {threads}", partial(run, query), partial(_warm, setup, threads), read_back=read_back
        )
        for kind, (run, read_back) in STATEMENTS.items()
        for threads in (1, 2)
    ]
    ceiling = Contender(SIDE_BY_SIDE, partial(_side_by_side, query), partial(_two_databases, setup), work=2)
    targets = [faster(f"{kind} on 2", f"{kind} on 1", 1.7, "wall") for kind in STATEMENTS]
    shown = replace(faster(SIDE_BY_SIDE, "SELECT on 1", 0, "wall"), at_least=None)
    return Case(about, [*contenders, ceiling], [*targets, shown])
