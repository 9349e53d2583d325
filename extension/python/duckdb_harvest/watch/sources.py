"""Reads what is new in each kind of source, and leaves it in a folder of incoming rows for `merging`."""

import csv
import dataclasses
import datetime as dt
import glob
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from duckdb_harvest import examon
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.input_parts import part_of, stamp
from duckdb_harvest.inputs import Input, Kind
from duckdb_harvest.readings import with_any_node_names
from duckdb_harvest.shell import Shell
from duckdb_harvest.watch import listings, prometheus
from duckdb_harvest.watch.history import State

KINDS = (Kind.ARCHIVE, Kind.COUNT_TABLES, Kind.READINGS, Kind.COUNTS, Kind.EXAMON_LOG, Kind.LISTINGS)
VIEWS = ("input_files", "presence", "os_days", "node_days", "power_days", "configured_cpus")
"""The stage `inputs` without its check that the data fit the fleet, which a part of a day may well fail."""


@dataclasses.dataclass(frozen=True)
class Query:
    """What to ask of a Prometheus server."""

    address: str
    selector: str = prometheus.CORE_TEMPERATURES
    cpu_query: str | None = None
    since: dt.date | None = None
    until: dt.date | None = None


@dataclasses.dataclass(frozen=True)
class Reader:
    shell: Shell
    state: State
    """What has been read before. The reader adds to it."""
    incoming: Path

    def read_files(self, data: Input) -> None:
        if files := self._unread(data.files):
            part = part_of(self.shell, data, files)
            with_any_node_names(self.shell, lambda shell: dataclasses.replace(self, shell=shell)._split(part))

    def read_count_tables(self, folder: Path) -> None:
        rows = self.shell.rows("inputs/input_files.sql", "FROM input_files ORDER BY file", tables=folder)
        files = [Path(row["file"]) for row in rows if row["folder"] != "thermal"]
        if not (chosen := set(self._unread(files))):
            return
        if months := [file for file in files if file.parent.name == "months"]:
            # Adjacent months of an archive may each hold a part of one day.
            pairs = zip(files, files[1:], strict=False)
            chosen.update(
                *[pair for pair in pairs if chosen.intersection(pair) and pair[0].parent == pair[1].parent],
                months,
            )
        if not any(file.parent.name == "daily" for file in chosen):
            chosen.add(max(file for file in files if file.parent.name == "daily"))
        links = self._scratch()
        for file in chosen:
            (links / file.parent.name).mkdir(exist_ok=True)
            (links / file.parent.name / file.name).symlink_to(file)
        try:
            self._split_counts(links)
        except HarvestError as error:
            raise HarvestError(str(error).replace(str(links), str(folder))) from None

    def read_server(self, query: Query) -> None:
        server = prometheus.Server(query.address)
        fetched = self.state.fetched.setdefault(
            f"{server.address} {query.selector} {query.cpu_query or ''}", []
        )
        for day in prometheus.lacking_days(fetched, query.since, query.until):
            folder = self._scratch()
            if files := server.samples(query.selector, day, folder):
                self._split_readings([glob.escape(str(file)) for file in files])
                if query.cpu_query and (counts := server.cpu_counts(query.cpu_query, day)):
                    with (folder / "cpus.csv").open("w", encoding="utf-8", newline="") as file:
                        writer = csv.DictWriter(file, counts[0].keys())
                        writer.writeheader()
                        writer.writerows(counts)
                    self._split_cpu_counts(folder / "cpus.csv")
                if prometheus.is_settled(day) and not server.warnings:
                    fetched.append(str(day))
            for warning in dict.fromkeys(server.warnings):
                print(f"{server.address} warns, so {day} will be fetched again: {warning}", flush=True)
            server.warnings.clear()
            shutil.rmtree(folder)

    def _unread(self, files: Sequence[Path]) -> list[Path]:
        stamps = {str(file): stamp(file) for file in files}
        unread = [file for file in files if self.state.read.get(str(file)) != stamps[str(file)]]
        self.state.read = {name: old for name, old in self.state.read.items() if Path(name).exists()} | stamps
        return unread

    def _scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.incoming, prefix="."))

    def _split(self, data: Input) -> None:
        if data.kind is Kind.COUNTS:
            tables = self._scratch()
            (tables / "daily").mkdir()
            self.shell.run("ingest/counts.sql", data=data.source, tables=tables)
            self._split_counts(tables)
        elif data.kind is Kind.LISTINGS:
            listings.split(self.shell, data, self.incoming, self._scratch())
        elif data.kind is Kind.EXAMON_LOG:
            folder = self._scratch()
            self._split_readings(examon.as_readings(self.shell, data, folder).source)
            for file in folder.glob("os_all/*"):
                self._split_cpu_counts(file)
        else:
            self._split_readings(data.source)

    def _split_counts(self, tables: Path) -> None:
        views = (f"inputs/{name}.sql" for name in VIEWS)
        self.shell.run(*views, "watch/history/split_counts.sql", tables=tables, incoming=self.incoming)

    def _split_cpu_counts(self, file: Path) -> None:
        self.shell.run(
            "watch/history/split_cpu_counts.sql", data=glob.escape(str(file)), incoming=self.incoming
        )

    def _split_readings(self, source: str | list[str]) -> None:
        steps = ("watch/history/split_readings.sql", "FROM repeating_node")
        for row in self.shell.rows(*steps, data=source, incoming=self.incoming):
            self.shell.rows("watch/history/distinct_nodes.sql", data=source, node=row["node"])
