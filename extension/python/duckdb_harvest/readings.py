"""From other fleets' files to count tables. The scripts in sql/readings/ and sql/blue_waters/ do the work."""

import dataclasses
import glob
from pathlib import Path

from duckdb_harvest import output
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal

TABLE_SUFFIXES = {".csv", ".tsv", ".parquet"}
LISTING_SUFFIXES = {".txt", ".log", ".prom", ".json"}
COUNT_COLUMNS = {"node", "socket", "core", "day", "n"}


def recognises(data: Path) -> bool:
    """Whether `data` is a file or a folder of files for `store`. Rule out a raw archive first."""
    if not data.is_dir():
        return True
    if (data / "daily").is_dir():
        return not any((data / "daily").glob("*.parquet")) and bool(_files(data / "daily"))
    return bool(_files(data))


def store(shell: Shell, data: Path, out: Path) -> tuple[Shell, Path]:
    """Derive count tables under `out`. Hold `locked(out)`.

    Returns their folder, and a shell whose defaults are what the files showed. The user's settings still win.
    """
    tables = output.scratch(out, "counts")
    (tables / "daily").mkdir(parents=True)
    shell = _with_defaults(shell, f"SET temp_directory = {literal(tables / 'spill')}")
    files = _files(data / "daily" if (data / "daily").is_dir() else data, skipping=out)
    if _is_blue_waters(files):
        return _store_blue_waters(shell, files, tables), tables
    sources = _patterns(_tables_among(files, data))
    columns = shell.rows("FROM _harvest_columns($file)", file=sources[0])[0]["names"]
    if COUNT_COLUMNS.issubset(columns):
        shell.run("readings/counts.sql", files=sources, tables=tables)
        return shell, tables
    return _store_readings(shell, sources, tables), tables


def _files(data: Path, skipping: Path | None = None) -> list[Path]:
    """The visible files at or under `data`, but for the results of an earlier run."""
    if not data.is_dir():
        return [data]
    return [
        path
        for path in sorted(data.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "_")) for part in path.relative_to(data).parts)
        and not (skipping and (skipping / "parquet") in path.parents)
    ]


def _patterns(files: list[Path]) -> list[str]:
    return [glob.escape(str(path)) for path in files]


def _tables_among(files: list[Path], data: Path) -> list[Path]:
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    if len({path.suffix.lower() == ".parquet" for path in tables}) > 1:
        raise HarvestError(f"{data} holds both CSV and Parquet files; keep one kind in the folder")
    if tables:
        return tables
    remedy = "name a raw archive, a folder that holds daily/, or readings in .csv, .tsv or .parquet files"
    if any(path.suffix.lower() in LISTING_SUFFIXES for path in files):
        listings = literal(data / "*" if data.is_dir() else data)
        remedy += (
            ". A listing of sensors is one moment and needs no run; in `harvest shell`, type\n"
            f"  WITH sensors AS (FROM harvest_sensors({listings})) FROM disable_map('sensors');"
        )
    raise HarvestError(f"{data} holds no table; {remedy}")


def _with_defaults(shell: Shell, *steps: str) -> Shell:
    return dataclasses.replace(shell, defaults=(*shell.defaults, *steps))


def _store_readings(shell: Shell, sources: list[str], tables: Path) -> Shell:
    print("Counting the readings", flush=True)
    [measured] = shell.rows("readings/run.sql", "FROM measured", files=sources, tables=tables)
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


def correlate(shell: Shell, tables: Path) -> None:
    """Add thermal/ to the tables that `store` made, if they came from temperatures."""
    readings = tables / "readings.parquet"
    if readings.exists():
        print("Correlating the readings", flush=True)
        (tables / "thermal").mkdir()
        shell.run("readings/thermal.sql", tables=tables)
        readings.unlink()


def _is_blue_waters(files: list[Path]) -> bool:
    if not files:
        return False
    with files[0].open("rb") as file:
        start = file.read(100)
    return b"CompId, Ctr0" in start.replace(b",C", b", C") or any(files[0].parent.glob("HEADER.*"))


def _store_blue_waters(shell: Shell, files: list[Path], tables: Path) -> Shell:
    print("Counting the Blue Waters counters", flush=True)
    shell = _with_defaults(shell, "fleets/blue_waters.sql")
    [tally] = shell.rows("blue_waters/run.sql", "FROM left_out", files=_patterns(files), tables=tables)
    print(
        f"Left out {tally['invalid_groups']} invalid groups and {tally['malformed_lines']} malformed lines",
        flush=True,
    )
    if not tally["kept"]:
        raise HarvestError(
            "no line has a valid count of cycles; check that the header files fit these node files"
        )
    return shell
