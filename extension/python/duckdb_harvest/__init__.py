"""Recover processor disable maps from core temperatures, in DuckDB."""

from duckdb_harvest.connection import load

__all__ = ["load"]
