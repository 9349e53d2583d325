"""From DATA, of whatever kind, to count tables."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from duckdb_harvest import fleets, ingest, inputs, readings
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input, Kind
from duckdb_harvest.shell import Shell


@dataclasses.dataclass(frozen=True)
class Ingestion:
    """How a raw archive becomes count tables."""

    scheduler: str | None = None
    forget: Collection[str] = ()
    """Months to remove from the store."""
    home: Path | None = None
    """The folder that holds the store, if that is not the output folder."""


def count_tables(shell: Shell, data: Input | Path, out: Path, ingestion: Ingestion) -> tuple[Shell, Path]:
    """The parameters to go on with, and the count tables: `data` itself, or what we derive from it."""
    home = ingestion.home or out
    if isinstance(data, Path):
        data = inputs.find(shell, [data], home)
    if data.kind is Kind.ARCHIVE:
        archive = data.paths[0] if len(data.paths) == 1 else list(data.paths)
        return shell, ingest.update_store(shell, archive, home, ingestion.scheduler, ingestion.forget)
    if ingestion.forget:
        raise HarvestError(f"--forget removes a month from the store of a raw archive, but {data} is none")
    shell, tables = readings.count(shell, data, out)
    fleets.check_fit(shell, tables)
    if data.kind is Kind.READINGS:
        readings.correlate(shell, data, tables)
    return shell, tables
