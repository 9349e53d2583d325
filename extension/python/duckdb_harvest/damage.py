"""Names a damaged count table, which DuckDB's own error for a corrupt page does not."""

import contextlib
import glob
from collections.abc import Iterator
from pathlib import Path

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input


@contextlib.contextmanager
def blamed_on_damaged_file(data: Input | Path) -> Iterator[None]:
    """If the block fails and a Parquet table under `data` cannot be read, report that instead."""
    try:
        yield
    except HarvestError:
        import duckdb

        files = [file for file in getattr(data, "files", ()) if file.suffix in (".parquet", ".pq")]
        for file in files or sorted(getattr(data, "paths", [data])[0].glob("*/[!._]*.parquet")):
            try:
                with duckdb.connect() as con:
                    con.execute(
                        "SELECT max(hash(COLUMNS(*))) FROM read_parquet(?)", [glob.escape(str(file))]
                    ).fetchall()
            except (duckdb.Error, UnicodeDecodeError) as error:
                raise HarvestError(f"{file} is damaged ({error}); copy or download it again") from error
        raise
