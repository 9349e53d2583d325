"""Fits the parameters to a fleet's data, or says what to set. The scripts in sql/suggest/ do the work."""

import contextlib
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from duckdb_harvest import inputs, readings
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell

STORED_COUNTS = ("inputs/input_files.sql", "inputs/presence.sql")
SUGGEST = ("suggest/run.sql", "FROM suggestion")


def suggest(shell: Shell, paths: Sequence[str]) -> None:
    """`harvest suggest`: print a fleet file. All else goes to standard error, so the output can be saved."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        data = inputs.find(shell, paths)
        if data.kind is inputs.Kind.ARCHIVE:
            lines = shell.rows("suggest/archive_presence.sql", *SUGGEST, data=data.source)
        else:
            shell, tables = readings.count(shell.spilling_to(Path(scratch, "spill")), data, Path(scratch))
            lines = shell.rows(*STORED_COUNTS, *SUGGEST, tables=tables)
    if not lines:
        raise HarvestError(f"{data} has no sample of any core, so there is nothing to suggest from")
    print(_fleet_file(lines))


def check_fit(shell: Shell, tables: Path) -> None:
    """Say what to set if the fleet does not fit the parameters. Stop, unless the user has chosen them."""
    # The newest file alone settles it cheaply for a fleet that fits.
    if not _misfits(
        shell.rows(
            "inputs/input_files.sql",
            "suggest/newest_file.sql",
            "inputs/presence.sql",
            *SUGGEST,
            tables=tables,
        )
    ):
        return
    lines = shell.rows(*STORED_COUNTS, *SUGGEST, tables=tables)
    if not (misfits := _misfits(lines)):
        return
    message = (
        f"the data do not fit the value of {', '.join(misfits)}, so few sockets or none would get a map. "
        f"Save these lines in a file, and pass it with --fleet:\n\n{_fleet_file(lines)}\n"
    )
    if not shell.fleet and not set(misfits).issubset(shell.settings):
        raise HarvestError(
            f"{message}\nIf the fleet is as Marconi100's and the data are damaged, pass --fleet marconi100."
        )
    print(f"Warning: {message}", flush=True)


def _misfits(lines: list[dict[str, Any]]) -> list[str]:
    return [line["name"] for line in lines if not line["fits"]]


def _fleet_file(lines: list[dict[str, Any]]) -> str:
    return "\n".join(line["statement"] for line in lines)
