"""The count tables of a raw archive on disk, a month at a time.

A month is in the store once its record is, and only while the files that the record lists are there.
The record is removed first and written last, so a run that dies in between leaves the month absent.
"""

import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from duckdb_harvest.errors import HarvestError

FORMAT_VERSION = 1
MARKER = "format.json"


class Store:
    """Open it with `with`, and from one process at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / ".work"
        """Room for months that are not finished. It is emptied on opening and on closing."""
        self._records = folder / "records"

    def __enter__(self) -> Self:
        version = _load(self.folder / MARKER).get("format_version")
        if version is None and any(not path.name.startswith(".") for path in self.folder.glob("*")):
            raise HarvestError(f"{self.folder} is not a store of harvest's; move it, or choose another --out")
        if version not in (None, FORMAT_VERSION):
            raise HarvestError(
                f"{self.folder} has format version {version}, and this release reads {FORMAT_VERSION}; "
                "delete it to have it built again, or choose another --out"
            )
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(parents=True, exist_ok=True)
        if version is None:
            self._write(self.folder / MARKER, {"format_version": FORMAT_VERSION})
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.work, ignore_errors=True)

    def records(self) -> dict[str, dict[str, Any]]:
        """The months that are whole."""
        found = {path.stem: _load(path) for path in self._records.glob("*.json")}
        return {
            month: record
            for month, record in found.items()
            if "files" in record and all(self._size(name) == size for name, size in record["files"].items())
        }

    def put(self, month: str, tables: Path, record: dict[str, Any]) -> None:
        """Replace a month with the files under `tables`."""
        (self._records / f"{month}.json").unlink(missing_ok=True)
        files = {str(path.relative_to(tables)): path.stat().st_size for path in tables.glob("*/*.parquet")}
        for name in files:
            _move(tables / name, self.folder / name)
        self._write(self._records / f"{month}.json", {**record, "files": files})

    def keep_only(self, months: Collection[str]) -> None:
        """Remove the other months, and every table that no record lists."""
        for path in self._records.glob("*.json"):
            if path.stem not in months:
                path.unlink()
        listed = {self.folder / name for record in self.records().values() for name in record["files"]}
        for path in set(self.folder.glob("*/*.parquet")) - listed:
            path.unlink()

    def _size(self, name: str) -> int | None:
        path = self.folder / name
        return path.stat().st_size if path.is_file() else None

    def _write(self, path: Path, content: dict[str, Any]) -> None:
        draft = self.work / "draft.json"
        draft.write_text(json.dumps(content, indent=2, sort_keys=True) + "\n", encoding="utf-8")
        _move(draft, path)


def _load(path: Path) -> dict[str, Any]:
    """The object in a JSON file, or an empty one if the file is absent or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}


def _move(source: Path, target: Path) -> None:
    """Rename a file once its bytes are on disk, so that a power cut cannot leave it named but hollow."""
    with source.open("rb") as file:
        os.fsync(file.fileno())
    target.parent.mkdir(exist_ok=True)
    source.replace(target)
