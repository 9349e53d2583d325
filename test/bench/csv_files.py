"""`disable_map` on a CSV file, against the same call through DuckDB's own reader."""

from pathlib import Path

import duckdb

from bench.harness import Case, costs_at_most, sql
from bench.inputs import cached
from duckdb_harvest.shell import literal

ROWS = 3_000_000


def _write(folder: Path) -> None:
    duckdb.execute(f"""COPY (
        SELECT row // 3200 AS node, row // 1600 % 2 AS socket, row // 100 % 16 + 4 AS core,
            DATE '2022-01-01' + (row % 100)::INTEGER AS day, 4320 AS n
        FROM range({ROWS}) AS rows(row)
    ) TO {literal(folder / "counts.csv")}""")


def case_maps() -> Case:
    file = literal(cached("csv", _write) / "counts.csv")
    view = f"CREATE VIEW counts AS FROM read_csv({file})"
    ours = sql("the file's name", f"SELECT node, socket, pattern FROM disable_map({file})")
    plain = sql("a read_csv view", "SELECT node, socket, pattern FROM disable_map('counts')", view)
    return Case(
        f"{ROWS:,} simulated daily counts", [ours, plain], [costs_at_most(ours.name, plain.name, 1.5)]
    )
