"""`harvest suggest`. The scripts in sql/ingest/fit/ do the work."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from duckdb_harvest import inputs, readings
from duckdb_harvest.arguments import add_data, add_fleet, add_settings, shell_for
from duckdb_harvest.errors import HarvestError

SUMMARY = "print a fleet file that fits the data"
SUGGEST = ("SET VARIABLE fit_days = NULL", "ingest/fit/suggest.sql", "FROM suggestion ORDER BY place")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_fleet(parser)
    add_settings(parser)


def main(given: argparse.Namespace) -> None:
    """All but the fleet file goes to standard error, so that the output can be saved."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        shell = shell_for(given).spilling_to(Path(scratch, "spill"))
        data = inputs.find(shell, given.paths)
        if data.kind is inputs.Kind.ARCHIVE:
            lines = shell.rows("ingest/fit/archive_presence.sql", *SUGGEST, data=data.source)
        else:
            shell, tables = readings.count(shell, data, Path(scratch))
            lines = shell.rows("inputs/input_files.sql", "inputs/presence.sql", *SUGGEST, tables=tables)
    if not lines:
        raise HarvestError(f"{data} has no sample of any core, so there is nothing to suggest from")
    print("\n".join(line["statement"] for line in lines))
