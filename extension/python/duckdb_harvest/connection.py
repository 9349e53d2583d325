"""Loads the extension into a Python connection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def load(con: DuckDBPyConnection) -> DuckDBPyConnection:
    """Load harvest into `con` and return it. The build is unsigned, so the connection must allow that."""
    if con.execute("SELECT current_setting('allow_unsigned_extensions')").fetchall() != [(True,)]:
        raise HarvestError(
            "duckdb_harvest.load: the extension is unsigned; "
            "connect with duckdb.connect(config={'allow_unsigned_extensions': True})"
        )
    con.load_extension(str(locations.extension()))
    return con
