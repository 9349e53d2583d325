"""Keeps what a run derives from readings, a file per month, so that the next run reads only what is new.

Each file is named after a digest of all that it depends on. The folder may be deleted at any time: a run
gives the same results with it as without.
"""

import contextlib
import dataclasses
import glob
import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from duckdb_harvest import cluster, locations, output, ownership
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.input_parts import part_of, stamp
from duckdb_harvest.inputs import COLUMN_ROLES, Input
from duckdb_harvest.shell import Shell, literal

FORMAT_VERSION = 1
PARAMETERS = ("sensor_pattern", *COLUMN_ROLES, "omits_silent", "cores")
"""Those on which the counts depend."""
BATCH_BYTES = 1 << 30
"""Months are read together until their files are this large. A run that is killed loses one such batch."""


@dataclasses.dataclass(frozen=True)
class Month:
    label: str
    files: frozenset[Path]
    digest: str
    """Of the label and the state of the files."""


class ReadingStore:
    """Hold `locked(out)`."""

    def __init__(self, shell: Shell, data: Input, out: Path) -> None:
        self._shell, self._data, self._out = shell, data, out
        self._folder = out / ownership.PRIVATE / "readings"
        self.months = {month.label: month for month in self._find_months()}

    def tables(self, name: str, doing: str, *parameters: str) -> list[Path]:
        """Each month's file of the table that ingest/readings/NAME.sql makes. It depends on `parameters`."""
        values = self._values(parameters)
        paths = {
            month: self._folder / f"{name}/{label}_{_digest(month.digest, values)}.parquet"
            for label, month in self.months.items()
        }
        stale = [month for month, path in paths.items() if not path.exists()]
        print(f"{doing} the readings: {len(stale)} of {len(paths)} month(s) to read", flush=True)
        (self._folder / name).mkdir(exist_ok=True)
        for batch in _batches(stale):
            drafts, steps = output.scratch(self._out, "drafts"), [f"ingest/readings/{name}.sql"]
            for month in batch:
                steps += [f"SET VARIABLE month = {literal(month.label)}", f"ingest/readings/save_{name}.sql"]
            self._read(_files_of(batch), *steps, tables=drafts)
            for month in batch:
                (drafts / f"{month.label}.parquet").replace(paths[month])
        for unused in set((self._folder / name).iterdir()) - set(paths.values()):
            unused.unlink()
        return list(paths.values())

    def samples_per_day(self, label: str) -> int:
        """The cadence, as measured in this month. Call `tables` for its counts first."""
        month = self.months[label]
        if (kept := self._load("cadence")).get("month") != month.digest:
            [counts] = (self._folder / "daily").glob(f"{label}_*")
            [kept] = self._read(
                month.files, "ingest/readings/cadence.sql", counts=glob.escape(str(counts)), month=label
            )
            self._save("cadence", {**kept, "month": month.digest})
        return int(kept["samples_per_day"])

    def _find_months(self) -> Iterator[Month]:
        states = {str(file): [*stamp(file), self._data.nodes.get(file)] for file in self._data.files}
        known = self._known_files(states)
        if unknown := [Path(name) for name, state in states.items() if name not in known]:
            rows = self._read(unknown, "ingest/readings/file_months.sql")
            months = {row["file"]: row["months"] for row in rows}
            known |= {str(file): [states[str(file)], months.get(str(file), [])] for file in unknown}
            self._save("files", known)
        files = defaultdict[str, list[str]](list)
        for name, (_, labels) in sorted(known.items()):
            for label in labels:
                files[label].append(name)
        for label, names in sorted(files.items()):
            digest = _digest(label, [(name, states[name]) for name in names])
            yield Month(label, frozenset(map(Path, names)), digest)

    def _known_files(self, states: dict[str, Any]) -> dict[str, Any]:
        """The state and the months of each file that is as it was. Empties a store that cannot serve."""
        method = {
            "format_version": FORMAT_VERSION,
            "extension": ownership.digest(locations.extension()),
            "scripts": cluster.scripts_digest(self._shell.folder / "ingest/readings"),
            "parameters": self._values(PARAMETERS),
        }
        known = self._load("files")
        # A file that has gone or shrunk may have been the only one with some sensor. That affects all months.
        has_less = any(name not in states or states[name][0] < old[0] for name, (old, _) in known.items())
        if has_less or self._load("method") != method:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            self._save("method", method)
            return {}
        return {name: entry for name, entry in known.items() if entry[0] == states[name]}

    def _read(self, files: Collection[Path], *steps: str, **variables: object) -> list[dict[str, Any]]:
        """Some files can be read only with the rest, as when those show that 01/02 means 1 February."""
        if (part := part_of(self._shell, self._data, files)) != self._data:
            with contextlib.suppress(HarvestError):
                return self._shell.rows(*steps, data=part.source, **variables)
        return self._shell.rows(*steps, data=self._data.source, **variables)

    def _values(self, parameters: Sequence[str]) -> list[dict[str, Any]]:
        query = "SELECT name, value FROM duckdb_variables() WHERE name IN $wanted ORDER BY name"
        return self._shell.rows(query, wanted=parameters) if parameters else []

    def _load(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self._folder / f"{name}.json").read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def _save(self, name: str, content: dict[str, Any]) -> None:
        (self._folder / "draft").write_text(json.dumps(content))
        (self._folder / "draft").replace(self._folder / f"{name}.json")


def _batches(months: Sequence[Month]) -> Iterator[list[Month]]:
    """A batch ends only where the next month is mostly in other files, so that few are read twice."""
    batch: list[Month] = []
    for month in months:
        files = _files_of(batch)
        if _bytes(files) >= BATCH_BYTES and _bytes(month.files & files) <= _bytes(month.files - files):
            yield batch
            batch = []
        batch.append(month)
    if batch:
        yield batch


def _files_of(months: Sequence[Month]) -> set[Path]:
    return {file for month in months for file in month.files}


def _bytes(files: Collection[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]
