"""Cases that read the same for every kernel."""

import os
import tempfile
from functools import partial
from pathlib import Path

import duckdb

from bench.harness import Case, Contender, Unavailable, connect, faster
from duckdb_harvest.shell import literal

STATEMENTS = {
    "SELECT": "{query}",
    "CREATE TABLE AS": "CREATE TABLE result AS {query}; FROM result",
    "COPY": "COPY ({query}) TO {file}; FROM {file}",
}


def _through(statement: str, query: str, connection: duckdb.DuckDBPyConnection) -> object:
    with tempfile.TemporaryDirectory() as folder:
        file = literal(Path(folder) / "result.parquet")
        return connection.sql(statement.format(query=query, file=file)).to_arrow_table()


def on_two_threads(about: str, query: str, setup: str = "") -> Case:
    """One thread against two, under each kind of statement. All must give the same rows in the same order."""
    if (os.cpu_count() or 1) < 2:
        raise Unavailable("this machine has one core")
    contenders = [
        Contender(
            f"{kind} on {threads}", partial(_through, statement, query), partial(connect, setup, threads)
        )
        for kind, statement in STATEMENTS.items()
        for threads in (1, 2)
    ]
    return Case(
        about, contenders, [faster(f"{kind} on 2", f"{kind} on 1", 1.7, "wall") for kind in STATEMENTS]
    )
