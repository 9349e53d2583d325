"""Tells whether a file has changed, without reading it."""

from pathlib import Path


def stamp(file: Path) -> list[int]:
    """It includes ctime, because `cp -p` and rsync can give new content an old mtime."""
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
