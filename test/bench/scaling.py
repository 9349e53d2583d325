"""Cases that read the same for every kernel."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb

from bench.harness import Case, Contender, Unavailable, connect, faster
from duckdb_harvest.shell import literal

SIDE_BY_SIDE = "two SELECTs, each on 1"
STATEMENTS = {
    "SELECT": "{query}",
    "CREATE TABLE AS": "CREATE TABLE result AS {query}; FROM result",
    "COPY": "COPY ({query}) TO {file}; FROM {file}",
}


def _through(statement: str, query: str, connection: duckdb.DuckDBPyConnection) -> object:
    with tempfile.TemporaryDirectory() as folder:
        file = literal(Path(folder) / "result.parquet")
        return connection.sql(statement.format(query=query, file=file)).to_arrow_table()


def _warm(setup: str, threads: int) -> duckdb.DuckDBPyConnection:
    """The first fetch imports pyarrow and the first `COPY` loads its code, neither of which is the job."""
    connection = connect(setup, threads)
    _through(STATEMENTS["COPY"], "SELECT 1", connection)
    return connection


def _two_databases(setup: str) -> list[duckdb.DuckDBPyConnection]:
    return [_warm(setup, threads=1) for _ in range(2)]


def _side_by_side(query: str, connections: list[duckdb.DuckDBPyConnection]) -> object:
    with ThreadPoolExecutor(len(connections)) as threads:
        return list(threads.map(partial(_through, STATEMENTS["SELECT"], query), connections)).pop()


def on_two_threads(about: str, query: str, setup: str = "") -> Case:
    """One thread against two, under each kind of statement. All must give the same rows in the same order.

    Two whole queries side by side share nothing, so they show what the machine's second core is worth.
    """
    if (os.cpu_count() or 1) < 2:
        raise Unavailable("this machine has one core")
    contenders = [
        Contender(f"{kind} on {threads}", partial(_through, statement, query), partial(_warm, setup, threads))
        for kind, statement in STATEMENTS.items()
        for threads in (1, 2)
    ]
    ceiling = Contender(SIDE_BY_SIDE, partial(_side_by_side, query), partial(_two_databases, setup), work=2)
    targets = [faster(f"{kind} on 2", f"{kind} on 1", 1.7, "wall") for kind in STATEMENTS]
    shown = replace(faster(SIDE_BY_SIDE, "SELECT on 1", 0, "wall"), at_least=None)
    return Case(about, [*contenders, ceiling], [*targets, shown])
