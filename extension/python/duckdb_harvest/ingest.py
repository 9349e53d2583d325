"""From a raw archive to count tables. The scripts in sql/ingest/ do the work; this loops over months."""

import dataclasses
import tempfile
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from duckdb_harvest import cluster, stored_months
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.ingest_store import Record, Store, tables_under
from duckdb_harvest.inputs import is_emptied_archive
from duckdb_harvest.shell import Shell, literal

SETTING_HINT = "On the command line, on_incomplete := 'skip' is --set on_incomplete=skip, and so on."
STORE_REMEDY = "Restore its raw data or its parameters, or remove it for good with --forget MONTH."


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What reading one month gave."""

    month: str
    folder: Path | None = None
    """Where its tables wait to be moved into the store."""
    status: str = "refused"
    reason: str | None = None


def update_store(
    shell: Shell,
    data: Path | Sequence[Path | str],
    out: Path,
    scheduler: str | None = None,
    forget: Collection[str] = (),
) -> Path:
    """Add the months of `data` to `out`/store, and return that. Hold `locked(out)`.

    The stored months that `data` lacks stay, unless they are among those to `forget`.
    """
    scripts = cluster.scripts_digest(shell.folder / "ingest")
    listed = (
        []
        if is_emptied_archive(data, out)
        else shell.rows("ingest/month_inputs.sql", "FROM month_inputs", data=data)
    )
    inputs = {row.pop("year_month"): {**row, "scripts": scripts} for row in listed}
    with Store(out / "store") as store:
        _check_store(shell, store, inputs.keys(), forget)
        for month in forget:
            store.forget(month)
            print(f"Removed {month} from the store", flush=True)
        records = store.records()
        if gone := sorted(records.keys() - inputs.keys()):
            print(f"Kept from the store, though no longer in {data}: {', '.join(gone)}", flush=True)
        outcomes = {
            month: _stored(month, record)
            for month, record in records.items()
            if month in gone or stored_months.is_current(record, inputs[month])
        }
        stale = [month for month in inputs if month not in outcomes]
        print(f"Months in the archive: {len(inputs)}, of which {len(stale)} to read", flush=True)
        read = partial(_read_month, shell, data, store.work)
        fresh = map(read, stale) if scheduler is None else cluster.each(scheduler, store.work, read, stale)
        for done, outcome in enumerate(fresh, 1):
            print(f"Read {outcome.month} ({done} of {len(stale)}): {outcome.status}", flush=True)
            record = {"inputs": inputs[outcome.month], "status": outcome.status, "reason": outcome.reason}
            outcomes[outcome.month] = _admit(shell, store, outcome, record)
    _report([outcomes[month] for month in sorted(outcomes)])
    return store.folder


def _check_store(shell: Shell, store: Store, offered: Collection[str], forget: Collection[str]) -> None:
    """Fail before anything is read or removed, if the run could not use what stays in the store."""
    if strays := store.strays():
        raise HarvestError(
            f"harvest did not write {strays[0]}, but would analyse it; move it out of the store"
        )
    months, records = store.months(), store.records()
    if unknown := sorted(set(forget) - months):
        stored = ", ".join(sorted(months)) or "none"
        raise HarvestError(f"--forget: {store.folder} has no month {unknown[0]}; it has {stored}")
    problems = [
        f"Month {month} is no longer in the input, and {misfit}."
        for month in sorted(months.difference(offered, forget))
        if (misfit := stored_months.misfit(shell, records.get(month)))
    ]
    if problems:
        raise HarvestError("\n".join([f"{store.folder} cannot serve this run", *problems, STORE_REMEDY]))


def _admit(shell: Shell, store: Store, outcome: Outcome, record: Record) -> Outcome:
    """Store a month that has been read, unless the store holds more of it. Returns what the run will use."""
    if outcome.folder is None:
        return outcome
    month, old = outcome.month, store.records().get(outcome.month)
    if old is not None:
        loss = stored_months.shortfall(shell, old, store.tables(month), record, tables_under(outcome.folder))
    else:
        loss = outcome.reason if store.tables(month) else None
    if loss is None:
        store.put(month, outcome.folder, record)
        return outcome
    problem = f"The input holds less of {month} than the store. {loss.rstrip('.')}."
    if misfit := stored_months.misfit(shell, old):
        return Outcome(
            month, reason=f"{problem} The stored month cannot serve either: {misfit}. {STORE_REMEDY}"
        )
    print(f"{problem} The stored month stays; to replace it, pass --forget {month}", flush=True)
    return _stored(month, old or record)


def _stored(month: str, record: Record) -> Outcome:
    return Outcome(month, None, record["status"], record["reason"])


def _read_month(
    shell: Shell, data: Path | Sequence[Path | str], work: Path, month: str, settings: Sequence[str] = ()
) -> Outcome:
    """Derive a month's tables in a new folder under `work`, so that a second attempt never meets a first."""
    folder = Path(tempfile.mkdtemp(dir=work))
    steps = (*settings, f"SET temp_directory = {literal(folder / 'spill')}", "ingest/month.sql")
    try:
        [row] = shell.rows(*steps, "FROM month_months", data=data, month=month, tables=folder)
    except HarvestError as error:
        return Outcome(month, reason=str(error))
    return Outcome(month, folder, row["status"], row["reason"])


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
