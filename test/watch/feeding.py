"""Feeds a history, or a whole `harvest watch`, in tests."""

import contextlib
import datetime as dt
import glob
import io
from pathlib import Path

import duckdb

from duckdb_harvest import watch
from duckdb_harvest.shell import Shell
from duckdb_harvest.watch.history import History
from duckdb_harvest.watch.sources import Query

ONE_THREAD = {"threads": 1}


def feed(out, source, forget=(), **settings):
    """Add a path or a query to the history under `out`, without analysing it."""
    with History(out / "history") as history:
        shell = Shell(settings=settings, options=ONE_THREAD)
        watch.add(shell, history, source if isinstance(source, Query) else [source], forget)
        history.commit()


def call(out, data, today="2021-01-01", **settings):
    """The lines that one call prints."""
    options = watch.Options(today=dt.date.fromisoformat(str(today)))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        count = watch.watch(Shell(settings=settings, options=ONE_THREAD), [data], out, options)
    lines = printed.getvalue().splitlines()
    assert count == len(lines)
    return lines


def stored(out, table="daily", columns="node::VARCHAR, socket, core, day, n"):
    files = [glob.escape(str(file)) for file in Path(out).glob(f"history/{table}/*.parquet")]
    query = f"SELECT {columns} FROM read_parquet(?, union_by_name := true) ORDER BY ALL"
    return duckdb.connect().execute(query, [files]).fetchall()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
