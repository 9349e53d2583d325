"""Runs the queries that feed the page."""

from pathlib import Path
from typing import Any

import duckdb

QUERIES = Path(__file__).with_name("queries")

Rows = list[dict[str, Any]]


def read_tables(database: Path) -> dict[str, Rows]:
    """The rows of each query, by its file's name."""
    with duckdb.connect(str(database), read_only=True) as con:
        return {path.stem: _rows(con, path.read_text(encoding="utf-8")) for path in QUERIES.glob("*.sql")}


def _rows(con: duckdb.DuckDBPyConnection, query: str) -> Rows:
    try:
        result = con.execute(query)
    except duckdb.CatalogException:
        return []  # The scripts that write this table did not run; the page says "not available".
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
