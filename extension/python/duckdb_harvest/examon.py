"""ExaMon's stream, as `mosquitto_sub -v` logs it. sql/ingest/examon_log.sql does the work."""

from pathlib import Path

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input, Kind
from duckdb_harvest.shell import Shell


def as_readings(shell: Shell, logs: Input, folder: Path) -> Input:
    """Convert the logs to a table of readings in `folder`, and put any CPU counts in its os_all/."""
    readings, cpu_counts = folder / "examon_log.parquet", folder / "os_all/os.parquet"
    cpu_counts.parent.mkdir()
    [tally] = shell.rows("ingest/examon_log.sql", data=logs.source, readings=readings, cpu_counts=cpu_counts)
    flaw = f"that are not like .../node/NAME/.../chnl/data/METRIC VALUE;SECONDS, such as {tally['example']!r}"
    # A cut line or two is normal. More than the good ones means another format.
    if tally["bad_lines"] > tally["messages"]:
        raise HarvestError(f"{logs} is mostly lines {flaw}; log with `mosquitto_sub -v` and no -F")
    if tally["bad_lines"]:
        print(f"Left out {tally['bad_lines']:,} line(s) {flaw}", flush=True)
    return Input(Kind.READINGS, logs.paths, (readings,))
