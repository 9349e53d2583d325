"""Runs the stages up to lifecycle on the history, and finds what is new."""

import datetime as dt
import glob
import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from duckdb_harvest import locations, output, ownership, pipeline
from duckdb_harvest.shell import Shell, literal
from duckdb_harvest.stages import INCLUDE
from duckdb_harvest.watch.history import History

LOG_TABLES = ("incident_log", "news")
FIT_CHECK = "ingest/fleet_fits.sql"
RECORDED_DAYS = "maps/recorded_days.sql"


def analyse(shell: Shell, history: History, today: dt.date, stale_days: int) -> None:
    """Analyse the history as it is about to be, and commit it with the log if that succeeds."""
    out, has_log = history.folder.parent, bool(history.files("log/"))
    tables = output.scratch(out, "history")
    for name, path in history.files().items():
        if not name.startswith("sample_times/"):
            (tables / name).parent.mkdir(exist_ok=True)
            (tables / name).symlink_to(path)
    method = _digest(shell.fleet, sorted(shell.settings.items()), ownership.digest(locations.extension()))
    # The check samples the whole record, so one more day does not change its answer.
    if history.state.checked != method:
        shell.run("inputs/input_files.sql", "inputs/presence.sql", FIT_CHECK, tables=tables)
        history.state.checked = method
    replaced = {FIT_CHECK: [], RECORDED_DAYS: list(_judging_steps(history, method))}
    scripts = [
        path for stage in pipeline.RECORD for path in INCLUDE.findall((shell.folder / stage).read_text())
    ]
    # The provenance should name the files as they will be, and not these links.
    renamed = f"{literal(tables)}, {literal(history.folder)}"
    steps = (
        *(step for script in scripts for step in replaced.get(script, [script])),
        "watch/run.sql",
        f"UPDATE input_files SET file = replace(file, {renamed})",
        f"UPDATE opening_variables SET value = replace(value, {renamed})",
    )
    log = glob.escape(str(tables / "log")) if has_log else None
    pipeline.analyse(shell, tables, out, steps, log=log, today=today, stale_days=stale_days)
    shutil.rmtree(tables)
    for table in LOG_TABLES:
        shutil.copyfile(out / f"parquet/{table}.parquet", history.replace(f"log/{table}.parquet"))
    history.commit()
    if not has_log:
        states = "SELECT count(*) || ' ' || state FROM current_sockets GROUP BY state ORDER BY -count(*)"
        print(f"Set the baseline. Sockets: {', '.join(ownership.query(out / pipeline.DATABASE, states))}")


def _judging_steps(history: History, method: str) -> Iterator[str]:
    """A month's counts are folded into socket-days once. The file is named after all that it depends on."""
    folder = history.folder.parent / ownership.PRIVATE / "socket_days"
    folder.mkdir(exist_ok=True)
    months: dict[Path, Path] = {
        folder / f"{_digest(method, ownership.digest(counts))}.parquet": counts
        for counts in history.files("daily/").values()
    }
    for unused in set(folder.iterdir()) - months.keys():
        unused.unlink()
    for folded, counts in months.items():
        if not folded.exists():
            yield f"SET VARIABLE counts = {literal(glob.escape(str(counts)))}"
            yield f"SET VARIABLE folded = {literal(folded)}"
            yield "watch/history/fold_month.sql"
    yield f"SET VARIABLE folded_months = {literal([glob.escape(str(folded)) for folded in months])}"
    yield "watch/history/recorded_days.sql"


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
