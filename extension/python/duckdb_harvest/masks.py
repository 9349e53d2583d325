"""From masks, patterns or listings to count tables. sql/ingest/masks.sql does the work."""

import dataclasses
import re
from pathlib import Path

from duckdb_harvest import output
from duckdb_harvest.inputs import Input, Kind
from duckdb_harvest.shell import Shell

KINDS = (Kind.LISTINGS, Kind.MAPS)


def count(shell: Shell, data: Input, out: Path) -> tuple[Shell, Path]:
    """A shell whose defaults are what the maps showed, and their count tables under `out`."""
    tables = output.scratch(out, "counts")
    (tables / "daily").mkdir()
    measured = {name: "auto" for name in ("cores", "slice_cores") if not _is_given(shell, name)}
    [shape] = shell.rows("ingest/masks.sql", "FROM mask_shape", data=data.source, tables=tables, **measured)
    if unread := shape.pop("unread"):
        print(f"Left out {', '.join(unread)}: no map is stated; `harvest map` says why", flush=True)
    defaults = [f"SET VARIABLE {name} = {value}" for name, value in {**shape, "stated": True}.items()]
    # Marconi100's commissioning ended long after the day that undated maps are given.
    defaults.append("SET VARIABLE steady_from = NULL::DATE")
    return dataclasses.replace(shell, defaults=(*shell.defaults, *defaults)), tables


def _is_given(shell: Shell, name: str) -> bool:
    """The value cannot tell, since a user may well set it to its default."""
    return name in shell.settings or bool(re.search(rf'(?i)\bVARIABLE\s+"?{name}\b', shell.fleet))
