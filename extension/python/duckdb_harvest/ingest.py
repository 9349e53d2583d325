"""From a raw archive to count tables. The scripts in sql/ingest/ do the work; this loops over months."""

import dataclasses
import re
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from duckdb_harvest import cluster
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.ingest_store import Store
from duckdb_harvest.shell import Shell, literal

MONTH_FOLDER = re.compile(r"year_month=.*")
# Compressed forms count, so that the extension can say how to unpack them.
TAR = re.compile(r"[^._].*\.(tar(\.\w+)?|t[gx]z|tzst|tbz2)|(\d\d)+-\d\d\.zip", re.IGNORECASE)
SETTING_HINT = "On the command line, on_incomplete := 'skip' is --set on_incomplete=skip, and so on."


def is_archive(data: Path) -> bool:
    """Whether `data` is a tar, a month folder, or a folder of those that is no folder of count tables."""
    if not data.is_dir():
        return bool(TAR.fullmatch(data.name))
    if (data / "daily").is_dir():
        return False
    return (
        any(MONTH_FOLDER.fullmatch(part) for part in data.parts)
        or any(MONTH_FOLDER.fullmatch(path.name) or TAR.fullmatch(path.name) for path in data.iterdir())
        or any(data.glob("*[0-9]-[0-9][0-9]/year_month=*"))
    )


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What reading one month gave."""

    month: str
    folder: Path | None = None
    """Where its tables wait to be moved into the store."""
    status: str = "refused"
    reason: str | None = None


def update_store(shell: Shell, data: Path, out: Path, scheduler: str | None = None) -> Path:
    """Make `out`/store hold the months of `data` and no others, and return it. Hold `locked(out)`."""
    scripts = cluster.scripts_digest("ingest")
    inputs = {
        row.pop("year_month"): {**row, "scripts": scripts}
        for row in shell.rows("ingest/month_inputs.sql", "FROM month_inputs", data=data)
    }
    with Store(out / "store") as store:
        outcomes = [
            Outcome(month, None, record["status"], record["reason"])
            for month, record in store.records().items()
            if month in inputs and _is_current(record, inputs[month])
        ]
        kept = {outcome.month for outcome in outcomes}
        stale = [month for month in inputs if month not in kept]
        print(f"Months in the archive: {len(inputs)}, of which {len(stale)} to read", flush=True)
        read = partial(_read_month, shell, data, store.work)
        fresh = map(read, stale) if scheduler is None else cluster.each(scheduler, store.work, read, stale)
        for done, outcome in enumerate(fresh, 1):
            if outcome.folder is not None:
                record = {"inputs": inputs[outcome.month], "status": outcome.status, "reason": outcome.reason}
                store.put(outcome.month, outcome.folder, record)
                kept.add(outcome.month)
            outcomes.append(outcome)
            print(f"Read {outcome.month} ({done} of {len(stale)}): {outcome.status}", flush=True)
        store.keep_only(kept)
    _report(sorted(outcomes, key=lambda outcome: outcome.month))
    return store.folder


def _read_month(shell: Shell, data: Path, work: Path, month: str, settings: Sequence[str] = ()) -> Outcome:
    """Derive a month's tables in a new folder under `work`, so that a second attempt never meets a first."""
    folder = Path(tempfile.mkdtemp(dir=work))
    steps = (*settings, f"SET temp_directory = {literal(folder / 'spill')}", "ingest/month.sql")
    try:
        [row] = shell.rows(*steps, "FROM month_months", data=data, month=month, tables=folder)
    except HarvestError as error:
        return Outcome(month, reason=str(error))
    return Outcome(month, folder, row["status"], row["reason"])


def _is_current(record: dict[str, Any], inputs: dict[str, Any]) -> bool:
    # A complete month is the same whatever is to become of an incomplete one.
    same = {"on_incomplete": inputs["on_incomplete"]} if record["status"] == "complete" else {}
    return bool({**record["inputs"], **same} == inputs)


def _report(outcomes: list[Outcome]) -> None:
    refused = [outcome for outcome in outcomes if outcome.status == "refused"]
    if refused:
        months = ", ".join(outcome.month for outcome in refused)
        reasons = dict.fromkeys(str(outcome.reason) for outcome in refused)
        hints = [SETTING_HINT] if any(" := " in reason for reason in reasons) else []
        raise HarvestError("\n".join([f"could not read {months}", *reasons, *hints]))
    for outcome in outcomes:
        if outcome.status != "complete":
            print(f"Month {outcome.month} is {outcome.status}. {outcome.reason}", flush=True)
    if all(outcome.status == "skipped" for outcome in outcomes):
        raise HarvestError("every month was skipped, so there is nothing to analyse")
