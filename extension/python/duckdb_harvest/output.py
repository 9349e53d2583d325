"""The output folder of a run: one writer at a time, and results that appear whole or not at all."""

import contextlib
import dataclasses
import fcntl
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from duckdb_harvest import ownership
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.switch import Switch, files_under


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Create `out` and keep other runs away from it. The lock dies with the process."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HarvestError(
                f"another run is writing to {out}; wait for it, or choose another --out"
            ) from None
        _switch(out).settle()
        yield


def scratch(out: Path, name: str) -> Path:
    """An empty folder for working files. Hold `locked(out)`."""
    folder = out / ownership.PRIVATE / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


@dataclasses.dataclass(frozen=True)
class Outputs:
    """The files that one command writes to `out`. They replace its earlier ones, and nothing else."""

    out: Path
    name: str
    """Their database, if they have one, is NAME.duckdb."""
    inputs: Collection[Path] = ()
    main_table: str | None = None
    """Results in which this table is empty never replace those in which it is not."""
    option: str = "--out"
    """The option that named `out`."""

    def check(self, *files: str) -> None:
        """Fail if these files could not be written, so that the user need not wait for the analysis."""
        self._check(files, ownership.written_earlier(self.out, self.name))

    @contextlib.contextmanager
    def staged(self) -> Iterator[Path]:
        """An empty folder whose files replace the earlier ones if the block succeeds. Hold `locked(out)`.

        A reader sees the old files or the new, and keeps the one that it has open.
        """
        switch = _switch(self.out)
        switch.new.mkdir(parents=True)
        try:
            yield switch.new
            self._refuse_emptying(switch.new)
            earlier = ownership.written_earlier(self.out, self.name)
            self._check({*files_under(switch.new), *earlier}, earlier)
            ownership.write_manifest(switch.new, self.name)
            # DuckDB would replay the old database's log into the new one.
            logs = [f"{file}.wal" for file in files_under(switch.new) if file.endswith(".duckdb")]
            switch.commit({*files_under(switch.new), *earlier, *logs})
        finally:
            switch.settle()

    def _check(self, files: Collection[str], earlier: Collection[str]) -> None:
        inputs, device = {path.resolve() for path in self.inputs}, self.out.stat().st_dev
        remedy = f"move it away, or choose another {self.option}"
        for file in sorted(files):
            path = self.out / file
            folders = [self.out / folder for folder in Path(file).parents[:-1]]
            for folder in filter(os.path.lexists, folders):
                if not folder.is_dir() or folder.stat().st_dev != device:
                    raise HarvestError(f"{folder} is not a folder on the file system of {self.out}; {remedy}")
            if not os.path.lexists(path):
                continue
            if not inputs.isdisjoint(place.resolve() for place in (path, *folders)):
                raise HarvestError(f"this run would replace its own input, {path}; {remedy}")
            if file not in earlier:
                raise HarvestError(
                    f"{path} is in the way: harvest did not write it, or it has changed since; {remedy}"
                )

    def _refuse_emptying(self, staging: Path) -> None:
        database, any_row = f"{self.name}.duckdb", f"SELECT 1 FROM {self.main_table} LIMIT 1"
        if (
            self.main_table
            and ownership.query(self.out / database, any_row)
            and not ownership.query(staging / database, any_row)
        ):
            raise HarvestError(
                f"the input gives no row of {self.main_table}, so {self.out / database} stays as it is. "
                "If the input is meant to be empty, delete that file, or choose another --out"
            )


def _switch(out: Path) -> Switch:
    return Switch(out, out / ownership.PRIVATE / "switch")
