"""Opens finished results of this release or an earlier one, read-only and without the extension."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import duckdb

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import literal

DATABASE = "results.duckdb"
NEWEST_FORMAT = 1

Connection = duckdb.DuckDBPyConnection


def database_at(path: Path) -> Path:
    """An output folder stands for the database in it."""
    return path / DATABASE if path.is_dir() else path


@contextlib.contextmanager
def opened(database: Path, needs: str = "provenance") -> Iterator[Connection]:
    """A connection to results that have the table `needs`."""
    remedy = f"name the {DATABASE} of a finished run"
    if not database.is_file():
        raise HarvestError(f"{database} does not exist; {remedy}")
    with duckdb.connect() as con:
        try:
            # Under its own name, a file such as fleet.duckdb would hide a schema.
            con.execute(f"ATTACH {literal(database.resolve())} AS results (READ_ONLY, TYPE duckdb)")
        except duckdb.Error as error:
            raise HarvestError(f"cannot open {database}; {remedy}. DuckDB says: {error}") from None
        con.execute("USE results")
        if lacking := {needs, "provenance"} - tables(con).keys():
            raise HarvestError(f"{database} has no table {min(lacking)}; {remedy}")
        later = "FROM provenance WHERE name = 'format_version' AND value::INTEGER > ?"
        if con.execute(later, [NEWEST_FORMAT]).fetchall():
            raise HarvestError(f"a later release of harvest wrote {database}; upgrade harvest")
        try:
            yield con
        except (duckdb.IOException, duckdb.BinderException) as error:
            raise HarvestError(f"{database} is damaged or altered; {remedy}. DuckDB says: {error}") from None


def tables(con: Connection) -> dict[str, dict[str, str]]:
    """The type of each column of each table. A name outside the main schema reads `schema.table`."""
    found: dict[str, dict[str, str]] = {}
    for table, column, type_ in con.execute("""
        SELECT concat_ws('.', nullif(schema_name, 'main'), table_name) AS name, column_name, data_type
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name)
        WHERE database_name = 'results'
        ORDER BY schema_name <> 'main', name, column_index
    """).fetchall():
        found.setdefault(table, {})[column] = type_
    return found


def named_figures(con: Connection) -> dict[str, float | None]:
    """The rows of the tables of single numbers, by their address, such as `study_figures/entropy`."""
    return {
        f"{table}/{figure}": value
        for table, columns in tables(con).items()
        if table.endswith("_figures") and {"figure", "value"} <= columns.keys()
        for figure, value in con.table(table).select("figure", "value").order("figure").fetchall()
    }


def staleness(con: Connection) -> str | None:
    """A warning, if some stages were run again and those after them were not."""
    stages = [name for (name,) in con.execute("SELECT name FROM provenance WHERE kind = 'stale'").fetchall()]
    return f"Out of date, made with earlier scripts or parameters: {', '.join(stages)}" if stages else None
