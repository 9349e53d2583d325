"""Replaces a set of files in a folder at one instant, although a file system renames one file at a time.

Each name first becomes a link through `current`, which shows the old files. One rename then turns `current`
to the new files, and each link gives way to the file that it shows. Wherever this stops, the names show one
whole set, and `settle` makes plain files of them.
"""

import contextlib
import errno
import os
import shutil
from collections.abc import Collection
from pathlib import Path


class Switch:
    """Works in the folder `work`, which is on the file system of `out`. Use it from one process at a time."""

    def __init__(self, out: Path, work: Path) -> None:
        self._out, self._work = out, work
        self._old, self._current = work / "old", work / "current"
        self.new = work / "new"
        """Where the new files are written, under the names that they will have in `out`."""

    def commit(self, names: Collection[str]) -> None:
        """Give each name its new file, or remove it if it has none. Call `settle` afterwards in any case."""
        try:
            self._current.symlink_to(self._old.name)
        except OSError as error:
            if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
                raise
            self._move_one_by_one(names)
            return
        for name in sorted(names):
            path = self._out / name
            if path.exists():
                _duplicate(path, self._old / name)
            elif not (self.new / name).exists():
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            self._link(path, self._target(name))
        self._link(self._current, self.new.name)

    def settle(self) -> None:
        """Finish or undo a switch, whichever `current` says, and clear away the rest."""
        for name in sorted({*files_under(self._old), *files_under(self.new)}):
            path, shown = self._out / name, self._current / name
            if not (path.is_symlink() and path.readlink() == Path(self._target(name))):
                continue
            if shown.exists():
                shown.replace(path)
            else:
                self._remove(name)
        shutil.rmtree(self._work, ignore_errors=True)

    def _move_one_by_one(self, names: Collection[str]) -> None:
        """For a file system without links. Databases go last: once one is new, so is everything beside it."""
        for name in sorted(names, key=lambda name: name.endswith(".duckdb")):
            if (self.new / name).exists():
                (self._out / name).parent.mkdir(parents=True, exist_ok=True)
                (self.new / name).replace(self._out / name)
            else:
                self._remove(name)

    def _target(self, name: str) -> str:
        return os.path.relpath(
            self._work.resolve() / self._current.name / name, (self._out / name).parent.resolve()
        )

    def _link(self, path: Path, target: str) -> None:
        draft = self._work / "link"
        draft.symlink_to(target)
        draft.replace(path)

    def _remove(self, name: str) -> None:
        (self._out / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (self._out / folder).rmdir()


def files_under(folder: Path) -> list[str]:
    """The files at any depth, by their names within `folder`."""
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def _duplicate(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        # Linux refuses a hard link to another user's file.
        shutil.copy2(source, target)
