"""What DATA is."""

import os
import re
from pathlib import Path

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.ingest_store import Store

MONTH_FOLDER = re.compile(r"year_month=.*")
# Compressed forms count, so that the extension can say how to unpack them.
TAR = re.compile(r"[^._].*\.(tar(\.\w+)?|t[gx]z|tzst|tbz2)|(\d\d)+-\d\d\.zip", re.IGNORECASE)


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


def is_emptied_archive(data: Path, out: Path) -> bool:
    """Whether `data` is a folder that every month has left, after a run stored them under `out`."""
    return data.is_dir() and not any(data.glob("[!.]*")) and bool(Store(out / "store").months())


def refuse_dangling_links(data: Path) -> None:
    """A listing passes over such a link, so what it led to would be left out without a word."""
    seen = set()
    for folder, folders, files in os.walk(data, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(folder, name) for name in files if not name.startswith(".")):
            if not path.exists():
                raise HarvestError(f"{path} is a link to nothing; restore what it led to, or delete the link")
