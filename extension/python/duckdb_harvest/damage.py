"""Names a damaged count table, which DuckDB's own error for a corrupt page does not."""

import contextlib
import glob
from collections.abc import Iterator

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input


@contextlib.contextmanager
def blamed_on_damaged_file(data: Input) -> Iterator[None]:
    """If the block fails and a Parquet table under `data` cannot be read, report that instead."""
    try:
        yield
    except HarvestError:
        import duckdb

        named = [*data.files, *data.paths]
        tables = [file for folder in named for file in sorted(folder.glob("*/[!._]*.parquet"))]
        for file in [file for file in named if file.suffix in (".parquet", ".pq")] or tables:
            try:
                with duckdb.connect() as con:
                    con.execute(
                        "SELECT max(hash(COLUMNS(*))) FROM read_parquet(?)", [glob.escape(str(file))]
                    ).fetchall()
            except (duckdb.Error, UnicodeDecodeError) as error:
                raise HarvestError(f"{file} is damaged ({error}); copy or download it again") from error
        raise
