"""`harvest watch`: add what is new to the history, analyse it, and print what has changed."""

import contextlib
import dataclasses
import datetime as dt
import glob
import json
import shutil
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from duckdb_harvest import data_files, ingest, inputs, output, ownership, pipeline
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.ingest_store import Store
from duckdb_harvest.shell import Shell
from duckdb_harvest.watch import analysis, merging
from duckdb_harvest.watch.history import History
from duckdb_harvest.watch.sources import KINDS, Query, Reader

METRICS = "harvest.prom"
STALE_DAYS = 2


@dataclasses.dataclass(frozen=True)
class Options:
    forget: Collection[str] = ()
    """Months and days to remove from the history, as YYYY-MM or YYYY-MM-DD."""
    as_json: bool = False
    stale_days: int = STALE_DAYS
    today: dt.date = dataclasses.field(default_factory=lambda: dt.datetime.now(dt.UTC).date())


def watch(shell: Shell, source: Sequence[str | Path] | Query, out: Path, options: Options) -> int:
    """Returns how many lines of news it printed. They alone go to standard output."""
    out = out.resolve()
    paths = [] if isinstance(source, Query) else data_files.expand(source)
    outputs = output.Outputs(out, "results", [*paths, *shell.named_files()], main_table="maps")
    with output.locked(out), History(out / "history") as history:
        with contextlib.redirect_stdout(sys.stderr):
            outputs.check(pipeline.DATABASE, METRICS)
            shell = shell.spilling_to(output.scratch(out, "spill"))
            add(shell, history, source if isinstance(source, Query) else paths, options.forget)
            if not history.files("daily/"):
                raise HarvestError(_nothing_in(source))
            analysis.analyse(shell, history, options.today, options.stale_days)
        return _print_news(history, options.as_json)


def add(shell: Shell, history: History, source: list[Path] | Query, forget: Collection[str] = ()) -> None:
    """Prepare the history's changes: drop what is to be forgotten, and merge in what is new in `source`."""
    out = history.folder.parent
    incoming = output.scratch(out, "incoming")
    try:
        forgotten_days = merging.forget(history, forget)
        _read(Reader(shell, history.state, incoming), source, out)
        merging.merge(shell, history, incoming, forgotten_days)
    finally:
        shutil.rmtree(incoming)


def _read(reader: Reader, source: list[Path] | Query, out: Path) -> None:
    if not reader.state.files:
        _refuse_other_results(out, [] if isinstance(source, Query) else source)
    if isinstance(source, Query):
        reader.read_server(source)
    # A folder that is emptied after each call has nothing new.
    elif data_files.walk(source).files:
        data = inputs.find(reader.shell, source, out, KINDS)
        with blamed_on_damaged_file(data):
            if data.kind is inputs.Kind.ARCHIVE:
                ingest.update_store(reader.shell, list(data.paths), out)
            elif data.kind is inputs.Kind.COUNT_TABLES:
                reader.read_count_tables(data.paths[0])
            else:
                reader.read_files(data)
    if (store := Store(out / "store")).months():
        with store:
            reader.read_count_tables(store.folder)


def _refuse_other_results(out: Path, paths: list[Path]) -> None:
    """A run stores only an archive's counts, so other results would give way to those of the new days."""
    earlier = ownership.query(out / pipeline.DATABASE, "SELECT value FROM provenance WHERE name = 'data'")
    if earlier and not (out / "store").is_dir() and not any(str(path) in earlier[0] for path in paths):
        raise HarvestError(
            f"{out} holds the results of a run on {earlier[0]}, whose days harvest watch does not have; "
            "give that input to its first call, or choose another --out"
        )


def _nothing_in(source: Sequence[str | Path] | Query) -> str:
    if isinstance(source, Query):
        return f"{source.address} has no sample of {source.selector} on those days; check --query and --since"
    return f"{', '.join(map(str, source))} has no sample of any core, so there is no baseline to set"


def _print_news(history: History, as_json: bool) -> int:
    """All that has not reached the user yet, which includes the news of a call that was killed."""
    news = Shell(defaults=()).rows(
        "FROM read_parquet($log, hive_partitioning := false) WHERE number > $printed ORDER BY number",
        log=glob.escape(str(history.folder / "log/news.parquet")),
        printed=history.state.printed,
    )
    if news:
        lines = [json.dumps(row) if as_json else _line(row["text"], row["incident_ids"]) for row in news]
        history.print_once("\n".join(lines), news[-1]["number"])
    return len(news)


def _line(text: str, ids: Sequence[str]) -> str:
    line = f"{text} [{', '.join(ids) if len(ids) <= 2 else f'{ids[0]} and {len(ids) - 1:,} more'}]"
    # A node's name may hold anything.
    return "".join(character if character.isprintable() else " " for character in line)
