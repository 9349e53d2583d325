"""The output folder of a run: one writer at a time, and results that appear whole or not at all."""

import contextlib
import fcntl
import shutil
from collections.abc import Iterator
from pathlib import Path

from duckdb_harvest.errors import HarvestError


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Create `out` and keep other runs away from it. The lock dies with the process."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HarvestError(
                f"another run is writing to {out}; wait for it, or choose another --out"
            ) from None
        yield


@contextlib.contextmanager
def staged(out: Path) -> Iterator[Path]:
    """An empty folder whose files replace those of `out` if the block succeeds. Hold `locked(out)`.

    Each file moves by one rename, so a reader sees the old one or the new, and keeps the one it has open.
    """
    staging = out / ".staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        yield staging
        _move_files(staging, out)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_files(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    # Databases go last: once one is new, so is everything beside it.
    for path in sorted(source.iterdir(), key=lambda path: path.suffix == ".duckdb"):
        if path.is_dir():
            _move_files(path, target / path.name)
            continue
        if path.suffix == ".duckdb":
            # DuckDB would replay the old database's log into the new one.
            (target / f"{path.name}.wal").unlink(missing_ok=True)
        path.replace(target / path.name)
