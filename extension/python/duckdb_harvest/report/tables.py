"""Runs the queries that feed the page and the figures.

They must work on the results of every release. One that names a missing table gives no rows, and one that
wants a later column adds it as NULL with `UNION ALL BY NAME`.
"""

import contextlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

from duckdb_harvest import results
from duckdb_harvest.results import Connection

QUERIES = Path(__file__).with_name("queries")
DEFINITIONS = QUERIES / "shared/definitions.sql"
# Tables that add to a query without being its subject. Results that lack one get an empty one,
# with these columns. Nodes and racks take their types from `maps`.
OPTIONAL = {
    "lots": "rack, '' AS lot",
    "lifecycle_figures": "'' AS figure, 0::DOUBLE AS value",
    "day_usage": "'' AS verdict, 0 AS socket_days",
    "current_sockets": "node, socket, '' AS state, NULL::DATE AS since",
}

Row = dict[str, Any]
Rows = list[Row]


def read_tables(con: Connection, queries: Iterable[Path]) -> dict[str, Rows]:
    """The rows of each query, by its file's name."""
    for table in OPTIONAL.keys() - results.tables(con).keys():
        con.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS SELECT {OPTIONAL[table]} FROM maps LIMIT 0")
    for statement in con.extract_statements(DEFINITIONS.read_text(encoding="utf-8")):
        with contextlib.suppress(duckdb.CatalogException):
            con.execute(statement)
    return {path.stem: _rows(con, path.read_text(encoding="utf-8")) for path in queries}


def _rows(con: Connection, query: str) -> Rows:
    try:
        result = con.execute(query)
    except duckdb.CatalogException:
        return []
    names = [name for name, *_ in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def grouped(rows: Rows, key: str) -> dict[Any, Rows]:
    """The rows of each value of `key`, in order of first appearance."""
    groups: dict[Any, Rows] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def lower_triangle(rows: Rows, value: str, blank: object = None) -> list[list[Any]]:
    """A symmetric matrix, from rows that have a < b."""
    size = max(column(rows, "b")) + 1
    cells: list[list[Any]] = [[blank] * size for _ in range(size)]
    for row in rows:
        cells[row["b"]][row["a"]] = row[value]
    return cells
