import os
from pathlib import Path

import duckdb
import pytest

import duckdb_harvest

REPOSITORY = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared():
    """The real Marconi100 tables and the study's results, which are not part of the repository."""
    folder = Path(os.environ.get("HARVEST_SHARED", REPOSITORY.parent / "shared"))
    if not (folder / "m100").is_dir():
        pytest.skip(f"skipped: no real data under {folder}")
    return folder.resolve()


@pytest.fixture
def con():
    """A fresh in-memory database with the extension loaded."""
    with duckdb.connect(config={"allow_unsigned_extensions": True}) as connection:
        yield duckdb_harvest.load(connection)
