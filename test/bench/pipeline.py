"""The whole pipeline on the real tables, against one plain SQL roll-up of them into socket-days."""

import os
import tempfile
from functools import partial
from pathlib import Path

from bench import inputs
from bench.harness import Case, Contender, costs_at_most, memory_below, sql
from duckdb_harvest import pipeline
from duckdb_harvest.shell import Shell, literal

ROLL_UP = """
    CREATE TEMP TABLE socket_days AS
    SELECT node, socket, day, count(*) AS n_cores, min(n) AS min_n, bit_or(1::BIGINT << core) AS cores
    FROM read_parquet({files})
    GROUP BY node, socket, day;
    SELECT NULL
"""


def run(tables: Path) -> None:
    # The shell prints each step to this process's output. A contender has its process to itself.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with tempfile.TemporaryDirectory() as out:
        pipeline.run(Shell(), tables, Path(out))


def run_to_lifecycle(tables: Path) -> None:
    """As a run does it, with the working tables stored."""
    with tempfile.TemporaryDirectory() as out:
        database = Path(out) / pipeline.DATABASE
        Shell().rows("open.sql", *pipeline.RECORD, "publish/close.sql", tables=tables, database=database)


def case_reproduce() -> Case:
    tables = inputs.shared("m100")
    roll_up = ROLL_UP.format(files=literal(tables / "daily/*.parquet"))
    return Case(
        about="the stages of `make reproduce` on Marconi100's 31 months",
        contenders=[
            sql("roll-up", roll_up, threads=os.cpu_count() or 1),
            Contender("up to lifecycle", partial(run_to_lifecycle, tables)),
            Contender("whole run", partial(run, tables)),
        ],
        targets=[
            costs_at_most("up to lifecycle", "roll-up", 5),
            costs_at_most("whole run", "roll-up", 13),
            memory_below("whole run", 4096),
        ],
        repeats=1,
    )
