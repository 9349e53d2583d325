"""From other fleets' files to count tables. The scripts in sql/ingest/ do the work."""

import dataclasses
from pathlib import Path

from duckdb_harvest import output
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input, Kind
from duckdb_harvest.shell import Shell, literal

NODE_TYPE = "harvest_node_type"


def count(shell: Shell, data: Input, out: Path) -> tuple[Shell, Path]:
    """The count tables of anything but a raw archive, derived under `out` if need be. Hold `locked(out)`.

    Returns their folder, and a shell whose defaults are what the files showed. The user's settings still win.
    """
    if data.kind is Kind.COUNT_TABLES:
        return shell, data.paths[0]
    tables = output.scratch(out, "counts")
    (tables / "daily").mkdir()
    counter = {
        Kind.READINGS: _count_readings,
        Kind.COUNTS: _copy_counts,
        Kind.BLUE_WATERS: _count_blue_waters,
    }
    try:
        return counter[data.kind](shell, data, tables), tables
    except HarvestError as error:
        # A large CSV file is typed from a sample, which may show integer nodes alone.
        if NODE_TYPE not in str(error) or NODE_TYPE in shell.options:
            raise
        print("Not every node name is an integer, so all are read as text", flush=True)
        return count(dataclasses.replace(shell, options={**shell.options, NODE_TYPE: "VARCHAR"}), data, out)


def correlate(shell: Shell, data: Input, tables: Path) -> None:
    """Add thermal/ to the tables that `count` made from readings."""
    print("Correlating the readings", flush=True)
    (tables / "thermal").mkdir()
    shell.run("ingest/readings/thermal.sql", data=data.source, tables=tables)


def _with_defaults(shell: Shell, *steps: str) -> Shell:
    return dataclasses.replace(shell, defaults=(*shell.defaults, *steps))


def _copy_counts(shell: Shell, data: Input, tables: Path) -> Shell:
    shell.run("ingest/counts.sql", data=data.source, tables=tables)
    return shell


def _count_readings(shell: Shell, data: Input, tables: Path) -> Shell:
    print("Counting the readings", flush=True)
    [measured] = shell.rows("ingest/readings/run.sql", "FROM measured", data=data.source, tables=tables)
    samples, unobserved = literal(measured["samples_per_day"]), literal(measured["unobserved"])
    shell = _with_defaults(
        shell,
        f"SET VARIABLE measured_samples_per_day = {samples}",
        f"SET VARIABLE unobserved = {unobserved}::INTEGER[]",
    )
    print(f"A sensor has {samples} readings a day", flush=True)
    if measured["unrecorded"]:
        print(
            f"Positions without any sensor count as unobserved ({measured['unrecorded']}). "
            "If this source leaves silent sensors out, pass --set omits_silent=true",
            flush=True,
        )
    return shell


def _count_blue_waters(shell: Shell, data: Input, tables: Path) -> Shell:
    print("Counting the Blue Waters counters", flush=True)
    shell = _with_defaults(shell, "fleets/blue_waters.sql")
    [tally] = shell.rows("ingest/blue_waters/run.sql", "FROM left_out", data=data.source, tables=tables)
    print(
        f"Left out {tally['invalid_groups']} invalid groups and {tally['malformed_lines']} malformed lines",
        flush=True,
    )
    if not tally["kept"]:
        raise HarvestError(
            "no line has a valid count of cycles; check that the header files fit these node files"
        )
    return shell
