"""Whether a stored month is up to date, can stand in for its raw data, or should give way to a successor."""

import glob
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb_harvest.ingest_store import Record
from duckdb_harvest.shell import Shell

STATUSES = ("skipped", "incomplete", "complete")
COUNT_PARAMETERS = ("sockets", "cores", "unobserved", "node_type")
"""These shape every table. The others that a record names shape thermal/ alone."""
MEASURED = ("auto", "NULL")


def is_current(record: Record, inputs: Mapping[str, Any]) -> bool:
    # A complete month is the same whatever is to become of an incomplete one.
    same = {"on_incomplete": inputs["on_incomplete"]} if record["status"] == "complete" else {}
    return bool({**record["inputs"], **same} == inputs)


def misfit(shell: Shell, record: Record | None) -> str | None:
    """Why a month that cannot be derived again does not serve this run. A new release is no reason."""
    if record is None:
        return "its stored files are damaged"
    if record["status"] == "skipped":
        return None
    variables = shell.rows("SELECT name, coalesce(value, 'NULL') AS value FROM duckdb_variables()")
    now = {row["name"]: row["value"] for row in variables}
    if record["status"] == "incomplete" and now["on_incomplete"].lower() != "allow":
        return "it is incomplete, and was stored with on_incomplete=allow"
    has_thermal = any(name.startswith("thermal/") for name in record["files"])
    then = dict(pair.split("=", 1) for pair in record["inputs"]["parameters"].split("; "))
    changed = [
        f"{name}={value}"
        for name, value in then.items()
        if now.get(name, value).lower() != value.lower()
        and (name in COUNT_PARAMETERS or has_thermal and not {value, now[name]}.intersection(MEASURED))
    ]
    return f"it was stored with {', '.join(changed)}" if changed else None


def shortfall(
    shell: Shell, old: Record, old_tables: Sequence[Path], new: Record, new_tables: Sequence[Path]
) -> str | None:
    """What would be lost if a month's new tables replaced its stored ones."""
    if STATUSES.index(new["status"]) < STATUSES.index(old["status"]):
        return str(new["reason"])
    if old["status"] == "skipped" or old["inputs"]["files"] == new["inputs"]["files"]:
        return None
    before, after = _contents(shell, old_tables), _contents(shell, new_tables)
    # Other rules may rightly count fewer values, but they lose no day and no column.
    same_rules = all(old["inputs"][key] == new["inputs"][key] for key in ("parameters", "scripts", "harvest"))
    for what, count in before.items():
        left = after.get(what, 0)
        if left < count and (same_rules or left == 0 or what == "days"):
            return f"It has {left:,} {what}, and the store has {count:,}"
    return None


def _contents(shell: Shell, tables: Sequence[Path]) -> dict[str, int]:
    rows = shell.rows("ingest/month_contents.sql", files=[glob.escape(str(path)) for path in tables])
    return {row["what"]: row["count"] for row in rows}
