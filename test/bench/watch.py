"""One more day for `harvest watch`, against a whole run."""

import contextlib
import datetime as dt
import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from bench import inputs
from bench.harness import Case, Contender, costs_at_most
from duckdb_harvest import pipeline, watch
from duckdb_harvest.shell import Shell

LAST_DAY = dt.date(2022, 9, 28)
OPTIONS = watch.Options(today=LAST_DAY)
Folder = tempfile.TemporaryDirectory[str]


def quiet_folder() -> Folder:
    # A contender has its process to itself.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return tempfile.TemporaryDirectory()


def all_but_the_last_day(tables: Path) -> Folder:
    """A folder with the baseline under out/, and the last day's count tables under day/."""
    folder = quiet_folder()
    root = Path(folder.name)
    for file in tables.glob("*/*.parquet"):
        earlier, last = (root / part / file.relative_to(tables) for part in ("earlier", "day"))
        earlier.parent.mkdir(parents=True, exist_ok=True)
        if not file.stem.endswith(f"{LAST_DAY:%y-%m}"):
            earlier.symlink_to(file)
            continue
        last.parent.mkdir(parents=True)
        for target, comparison in ((earlier, "<"), (last, ">=")):
            rows = f"FROM read_parquet($file) WHERE day {comparison} TIMESTAMPTZ '{LAST_DAY} 00:00+00'"
            duckdb.execute(f"COPY ({rows}) TO $target", {"file": str(file), "target": str(target)})
    with contextlib.redirect_stderr(None):
        watch.watch(Shell(), [root / "earlier"], root / "out", OPTIONS)
    return folder


def one_more_day(folder: Folder) -> Folder:
    with contextlib.redirect_stderr(None):
        watch.watch(Shell(), [Path(folder.name, "day")], Path(folder.name, "out"), OPTIONS)
    return folder


def whole_run(tables: Path, folder: Folder) -> Folder:
    pipeline.run(Shell(), tables, Path(folder.name, "out"))
    return folder


def record(folder: Folder) -> list[list[tuple[Any, ...]]]:
    with folder, duckdb.connect(f"{folder.name}/out/{pipeline.DATABASE}", read_only=True) as results:
        return [results.execute(f"FROM {table} ORDER BY ALL").fetchall() for table in ("dies", "incidents")]


def case_day() -> Case:
    tables = inputs.shared("m100")
    return Case(
        about="the last day of Marconi100's count tables, added to the 31 months before it",
        contenders=[
            Contender("whole run", partial(whole_run, tables), quiet_folder, read_back=record),
            Contender("one more day", one_more_day, partial(all_but_the_last_day, tables), read_back=record),
        ],
        targets=[costs_at_most("one more day", "whole run", 0.25)],
        repeats=1,
    )
