"""The Blue Waters MSR reader against a plain `read_csv` and `UNPIVOT`."""

from pathlib import Path

import numpy as np

from bench.harness import Case, faster, memory_below, sql
from bench.inputs import cached
from duckdb_harvest.shell import literal
from fleets.blue_waters_files import MSR_COLUMNS, write_msr

NODES, MINUTES = 2_000, 50


def _simulate(folder: Path) -> None:
    write_msr(folder, np.random.default_rng(0), NODES, MINUTES)


def _day_file() -> str:
    return literal(cached(f"blue_waters_{NODES}_nodes", _simulate) / "20161206")


def _read_csv(path: str) -> str:
    columns = ", ".join(f"'{name}': '{'DOUBLE' if name == '#Time' else 'UBIGINT'}'" for name in MSR_COLUMNS)
    return f"read_csv({path}, header := false, auto_detect := false, columns := {{{columns}}})"


def _plain(path: str) -> str:
    """Does less than our reader: it is given the columns, and does not validate the groups."""
    return f"""
        SELECT count(value), sum(value), max(CompId)
        FROM (UNPIVOT (FROM {_read_csv(path)}) ON COLUMNS('_c') INTO NAME name VALUE value)"""


def case_msr() -> Case:
    path = _day_file()
    ours = f"SELECT count(value), sum(value), max(node) FROM harvest_blue_waters_msr({path})"
    return Case(
        f"{NODES * MINUTES:,} simulated lines of MSR counters, summed in long form on one thread",
        [sql("harvest", ours), sql("read_csv and UNPIVOT", _plain(path))],
        [faster("harvest", "read_csv and UNPIVOT", 1), memory_below("harvest", 100)],
    )


def case_wide() -> Case:
    path = _day_file()
    sums = "SELECT sum(COLUMNS('^Ctr')) FROM "
    return Case(
        f"{NODES * MINUTES:,} simulated lines, every column summed on one thread",
        [sql("harvest", f"{sums} harvest_blue_waters({path})"), sql("read_csv", sums + _read_csv(path))],
        [faster("harvest", "read_csv", 1)],
    )
