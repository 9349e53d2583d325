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

# The fewest draws with which every step still runs. The lot scan keeps enough to find its boundary.
TOKEN_DRAWS = {
    "lot_permutations": "199",
    **dict.fromkeys(
        [
            *("draws", "mixing_steps", "rhat_steps", "sequential_draws", "overlap_shuffles", "lot_rescans"),
            *("pairwise_refits", "pairwise_simulations", "thermal_bootstraps", "floorplan_shuffles"),
            *(
                "rate_draws",
                "hazard_draws",
                "concordance_partitions",
                "concordance_permutations",
                "power_draws",
            ),
        ],
        "2",
    ),
}


def run(tables: Path, settings: dict[str, str]) -> None:
    # The shell prints each step to this process's output. A contender has its process to itself.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with tempfile.TemporaryDirectory() as out:
        pipeline.run(Shell(settings=settings), tables, Path(out))


def case_reproduce() -> Case:
    tables = inputs.shared("m100")
    roll_up = ROLL_UP.format(files=literal(tables / "daily/*.parquet"))
    return Case(
        about="every step of `make reproduce` on Marconi100's 31 months",
        contenders=[
            sql("roll-up", roll_up, threads=os.cpu_count() or 1),
            Contender("deterministic steps", partial(run, tables, TOKEN_DRAWS)),
            Contender("whole run", partial(run, tables, {})),
        ],
        targets=[
            costs_at_most("deterministic steps", "roll-up", 15),
            costs_at_most("whole run", "roll-up", 50),
            memory_below("whole run", 4096),
        ],
        repeats=1,
    )
