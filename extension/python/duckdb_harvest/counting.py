"""From DATA, of whatever kind, to count tables."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from duckdb_harvest import fleets, ingest
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import is_archive, is_emptied_archive, refuse_dangling_links
from duckdb_harvest.shell import Shell


@dataclasses.dataclass(frozen=True)
class Ingestion:
    """How a raw archive becomes count tables."""

    scheduler: str | None = None
    forget: Collection[str] = ()
    """Months to remove from the store."""
    home: Path | None = None
    """The folder that holds the store, if that is not the output folder."""


def count_tables(shell: Shell, data: Path, out: Path, ingestion: Ingestion) -> tuple[Shell, Path]:
    """The parameters to go on with, and the count tables: `data` itself, or what we derive from it."""
    refuse_dangling_links(data)
    home = ingestion.home or out
    if is_archive(data) or is_emptied_archive(data, home):
        return shell, ingest.update_store(shell, data, home, ingestion.scheduler, ingestion.forget)
    if ingestion.forget:
        raise HarvestError(f"--forget removes a month from the store of a raw archive, but {data} is none")
    return fleets.prepare(shell, data, out)
