"""Merges incoming rows into the history. The scripts in sql/watch/history/ do the work.

Every merge is a union or a maximum. So the history depends on what it was given, and not on the order, the
portions or the repeats. Only the months that the rows touch are written again.
"""

import datetime as dt
import glob
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal
from duckdb_harvest.watch.history import History

TABLES = ("daily", "os_all", "cov_all", "power_all", "configured_cpus")


def forget(history: History, periods: Collection[str]) -> list[dt.date]:
    """Drop these periods' files. Returns the single days, which `merge` must drop from their months."""
    for period in periods:
        stored = [name for name in history.state.files if Path(name).stem.startswith(period[:7])]
        if not stored:
            raise HarvestError(f"--forget: {history.folder} has nothing of {period[:7]}")
        for name in stored:
            if Path(name).stem.startswith(period):
                history.replace(name)
        # So that DATA is read afresh, if it still has those days.
        history.state.read.clear()
        for days in history.state.fetched.values():
            days[:] = [day for day in days if not day.startswith(period)]
    if missing := history.missing():
        period = Path(missing[0]).stem
        instead = f", or give up its days with --forget {period}" if period[0].isdigit() else ""
        raise HarvestError(f"{history.folder / missing[0]} is gone; restore it{instead}")
    return [dt.date.fromisoformat(period) for period in periods if len(period) > len("YYYY-MM")]


def merge(shell: Shell, history: History, incoming: Path, forgotten_days: Collection[dt.date]) -> None:
    stored = history.files()
    counts = _merge_sample_times(shell, history, incoming)
    months = {
        name: set(_parts(incoming / name)) | {f"{day:%Y-%m}" for day in forgotten_days} for name in TABLES
    }
    if counts or history.state.recorded:
        [row] = shell.rows(
            "watch/history/recorded_positions.sql", parts=_escaped(counts), recorded=history.state.recorded
        )
        if history.state.recorded and row["unrecorded"] != history.state.unrecorded:
            months["daily"].update(Path(name).stem for name in history.files("daily/"))
        if row["unrecorded"] != history.state.unrecorded and any(row["unrecorded"]):
            print(
                f"Positions without any sensor count as unobserved ({row['unrecorded']}, by socket). "
                "If this source leaves silent sensors out, pass --set omits_silent=true"
            )
        history.state.recorded, history.state.unrecorded = row["recorded"], row["unrecorded"]
    steps: list[str] = []
    for table in TABLES:
        new_parts = _parts(incoming / table)
        for month in sorted(months[table]):
            old = stored.get(name := f"{table}/{month}.parquet")
            if parts := [*new_parts.get(month, ()), *([old] if old else ())]:
                steps += _set(parts=_escaped(parts), stored=str(old), merged=history.replace(name))
                steps += ["watch/history/month_parts.sql", f"watch/history/merge_{table}.sql"]
    if not steps:
        return
    rows = shell.rows(*steps, forgotten_days=list(forgotten_days), unrecorded=history.state.unrecorded)
    if days := sorted(row["disputed_day"] for row in rows):
        print(
            f"{len(days)} day(s), from {days[0]} on, came with different counts of one core. "
            "The larger count stands, since counts do not say whether they cover the same samples. "
            "To add parts of a day, give its readings"
        )


def _merge_sample_times(shell: Shell, history: History, incoming: Path) -> list[Path]:
    """Count afresh each day that has new readings. Returns the counts' files, which join `incoming`."""
    stored, steps, counts = history.files(), list[str](), []
    for day, parts in _parts(incoming / "sample_times").items():
        name = f"sample_times/{day}.parquet"
        counts.append(incoming / f"daily/month={day[:7]}/{day}.parquet")
        counts[-1].parent.mkdir(parents=True, exist_ok=True)
        parts += [stored[name]] if name in stored else []
        steps += _set(day=day, parts=_escaped(parts), merged=history.replace(name), counts=counts[-1])
        steps.append("watch/history/merge_sample_times.sql")
    if steps:
        shell.run(*steps)
    return counts


def _parts(folder: Path) -> dict[str, list[Path]]:
    """The files of a partitioned table, by month or day."""
    return {part.name.partition("=")[2]: sorted(part.iterdir()) for part in sorted(folder.glob("*=*"))}


def _escaped(files: Iterable[Path]) -> list[str]:
    return [glob.escape(str(file)) for file in files]


def _set(**variables: object) -> Iterator[str]:
    return (f"SET VARIABLE {name} = {literal(value)}" for name, value in variables.items())
