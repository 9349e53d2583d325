"""The count tables of a raw archive on disk, a month at a time.

The store may be the only copy of a month. A new month is therefore finished in a folder of its own, and one
rename of that folder commits it. Only then do its files take the old ones' places, and whoever opens the
store next finishes what a killed run began.
"""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any, Self

from duckdb_harvest.errors import HarvestError

FORMAT_VERSION = 1
MARKER = "format.json"
RECORD = "record.json"

Record = dict[str, Any]
"""A month's `inputs`, its `status` and the `reason` for that, and the sizes of its `files`."""


class Store:
    """Open it with `with`, and from one process at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / ".work"
        """Room for months that are not finished. It is emptied on opening and on closing."""
        self._committed = folder / ".committed"
        self._records = folder / "records"

    def __enter__(self) -> Self:
        version = _load(self.folder / MARKER).get("format_version")
        if version is None and any(not path.name.startswith(".") for path in self.folder.glob("*")):
            raise HarvestError(f"{self.folder} is not a store of harvest's; move it, or choose another --out")
        if version not in (None, FORMAT_VERSION):
            raise HarvestError(
                f"{self.folder} has format version {version}, and this release reads {FORMAT_VERSION}; "
                "upgrade harvest, or choose another --out"
            )
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(parents=True, exist_ok=True)
        if version is None:
            _write(self.work / MARKER, {"format_version": FORMAT_VERSION})
            (self.work / MARKER).replace(self.folder / MARKER)
        for month in self._committed.glob("*"):
            self._install(month)
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.work, ignore_errors=True)

    def months(self) -> set[str]:
        """Every month that has a record or a table, whole or not."""
        named = {_month_of(path) for path in tables_under(self.folder)}
        return {path.stem for path in self._records.glob("[!.]*.json")} | {month for month in named if month}

    def records(self) -> dict[str, Record]:
        """The months that are whole."""
        found = {path.stem: _load(path) for path in self._records.glob("*.json")}
        return {
            month: record
            for month, record in found.items()
            if "files" in record and all(self._size(name) == size for name, size in record["files"].items())
        }

    def tables(self, month: str) -> list[Path]:
        return [path for path in tables_under(self.folder) if _month_of(path) == month]

    def strays(self) -> list[Path]:
        """Tables that harvest did not write, but that an analysis would read."""
        return [path for path in tables_under(self.folder) if _month_of(path) is None]

    def put(self, month: str, tables: Path, record: Record) -> None:
        """Replace a month with the files under `tables`, a folder in `work`."""
        files = {str(path.relative_to(tables)): path.stat().st_size for path in tables_under(tables)}
        for name in files:
            _sync(tables / name)
        _write(tables / RECORD, {**record, "files": files})
        self._committed.mkdir(exist_ok=True)
        self._install(tables.replace(self._committed / month))

    def forget(self, month: str) -> None:
        for path in (*self.tables(month), self._records / f"{month}.json"):
            path.unlink(missing_ok=True)

    def _install(self, committed: Path) -> None:
        """Move a committed month into place. Each step can be repeated, and the record goes last."""
        month = committed.name
        if record := _load(committed / RECORD):
            for path in tables_under(committed):
                (self.folder / path.parent.name).mkdir(exist_ok=True)
                path.replace(self.folder / path.relative_to(committed))
            for path in set(self.tables(month)) - {self.folder / name for name in record["files"]}:
                path.unlink()
            self._records.mkdir(exist_ok=True)
            (committed / RECORD).replace(self._records / f"{month}.json")
        shutil.rmtree(committed)

    def _size(self, name: str) -> int | None:
        path = self.folder / name
        return path.stat().st_size if path.is_file() else None


def tables_under(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*/[!._]*.parquet"))


def _month_of(table: Path) -> str | None:
    """The month in the name that the scripts of sql/ingest/ give a table. None for any other name."""
    prefix = table.parent.name.replace("power_all", "pw").removesuffix("_all")
    found = re.fullmatch(rf"{re.escape(prefix)}_(.+)", table.stem)
    return found[1] if found else None


def _load(path: Path) -> dict[str, Any]:
    """The object in a JSON file, or an empty one if the file is absent or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _write(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    _sync(path)


def _sync(path: Path) -> None:
    """Have a file's bytes on disk before its rename, so that a power cut cannot leave it hollow."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
