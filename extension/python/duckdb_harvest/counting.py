"""From DATA, of whatever kind, to count tables."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from duckdb_harvest import ingest, masks, readings
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input, Kind, is_emptied_archive
from duckdb_harvest.shell import Shell


@dataclasses.dataclass(frozen=True)
class Ingestion:
    """How a raw archive becomes count tables."""

    scheduler: str | None = None
    forget: Collection[str] = ()
    """Months to remove from the store."""
    home: Path | None = None
    """The folder that holds the store, if that is not the output folder."""


def count_tables(shell: Shell, data: Input, out: Path, ingestion: Ingestion) -> tuple[Shell, Path]:
    """The parameters to go on with, and the count tables: `data` itself, or what we derive from it."""
    home = ingestion.home or out
    if data.kind is Kind.ARCHIVE:
        if data.urls or not is_emptied_archive(data.paths[0], home):
            shell.run("ingest/fit/archive_misfit.sql", "ingest/fit/print_misfit.sql", data=data.source)
        sources: list[Path | str] = [*data.paths, *data.urls]
        archive = data.paths[0] if len(data.paths) == 1 and not data.urls else sources
        return shell, ingest.update_store(shell, archive, home, ingestion.scheduler, ingestion.forget)
    if ingestion.forget:
        raise HarvestError(f"--forget removes a month from the store of a raw archive, but {data} is none")
    if data.kind in masks.KINDS:
        return masks.count(shell, data, out)
    shell, tables = readings.count(shell, data, out)
    if data.kind is Kind.READINGS:
        readings.correlate(shell, data, out, tables)
    return shell, tables
