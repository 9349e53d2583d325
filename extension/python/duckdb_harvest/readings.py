"""From other fleets' files to count tables. The scripts in sql/ingest/ do the work."""

import dataclasses
import glob
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from duckdb_harvest import examon, output
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input, Kind
from duckdb_harvest.reading_store import ReadingStore
from duckdb_harvest.shell import Shell, literal

NODE_TYPE = "harvest_node_type"
Result = TypeVar("Result")


def count(shell: Shell, data: Input, out: Path) -> tuple[Shell, Path]:
    """The count tables of anything but a raw archive, derived under `out` if need be. Hold `locked(out)`.

    Returns their folder, and a shell whose defaults are what the files showed. The user's settings still win.
    """
    if data.kind is Kind.COUNT_TABLES:
        return shell, data.paths[0]
    tables = output.scratch(out, "counts")
    (tables / "daily").mkdir()
    if data.kind is Kind.EXAMON_LOG:
        data = examon.as_readings(shell, data, tables)
    counters: dict[Kind, Callable[[Shell, Input, Path], Shell]] = {
        Kind.READINGS: partial(_count_readings, out),
        Kind.COUNTS: _copy_counts,
        Kind.BLUE_WATERS: _count_blue_waters,
    }
    return with_any_node_names(shell, lambda shell: counters[data.kind](shell, data, tables)), tables


def correlate(shell: Shell, data: Input, out: Path, tables: Path) -> None:
    """Add thermal/ to the tables that `count` made from readings."""
    (tables / "thermal").mkdir()
    parameters = ("samples_per_day", "measured_samples_per_day", "readings_decimate", "readings_min_rows")
    for file in with_any_node_names(
        shell, lambda shell: ReadingStore(shell, data, out).tables("thermal", "Correlating", *parameters)
    ):
        shutil.copyfile(file, tables / f"thermal/{file.name.partition('_')[0]}.parquet")


def with_any_node_names(shell: Shell, read: Callable[[Shell], Result]) -> Result:
    """A large CSV file is typed from a sample, which may show integer nodes alone."""
    try:
        return read(shell)
    except HarvestError as error:
        if NODE_TYPE not in str(error) or NODE_TYPE in shell.options:
            raise
    print("Not every node name is an integer, so all are read as text", flush=True)
    return read(dataclasses.replace(shell, options={**shell.options, NODE_TYPE: "VARCHAR"}))


def _with_defaults(shell: Shell, *steps: str) -> Shell:
    return dataclasses.replace(shell, defaults=(*shell.defaults, *steps))


def _copy_counts(shell: Shell, data: Input, tables: Path) -> Shell:
    shell.run("ingest/counts.sql", data=data.source, tables=tables)
    return shell


def _count_readings(out: Path, shell: Shell, data: Input, tables: Path) -> Shell:
    store = ReadingStore(shell, data, out)
    counts = [glob.escape(str(file)) for file in store.tables("daily", "Counting")]
    [joined] = shell.rows("ingest/readings/join_months.sql", counts=counts, tables=tables) if counts else [{}]
    if not joined.get("fullest_month"):
        raise HarvestError("no core has a single reading, so every core is unknown; was the host off?")
    samples = store.samples_per_day(joined["fullest_month"])
    print(f"A sensor has {samples} readings per day", flush=True)
    if joined["unrecorded"]:
        print(
            f"Positions without any sensor count as unobserved ({joined['unrecorded']}). "
            "If this source leaves silent sensors out, pass --set omits_silent=true",
            flush=True,
        )
    return _with_defaults(
        shell,
        f"SET VARIABLE measured_samples_per_day = {samples}",
        f"SET VARIABLE unobserved = {literal(joined['unobserved'])}::INTEGER[]",
    )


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
