"""From the paths that the user typed to the files under them."""

import dataclasses
import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from duckdb_harvest import ownership
from duckdb_harvest.errors import HarvestError

Paths = Path | Iterable[str | Path]


@dataclasses.dataclass
class Tree:
    files: list[Path]
    passed_over: dict[Path, str]
    """The files and folders that were not looked into, each with the reason."""


def is_url(text: str) -> bool:
    return bool(re.match(r"\w+://", text))


def expand(typed: Paths) -> list[Path]:
    """Absolute local paths that exist. Links keep their own names, since a node may be named after one."""
    paths = []
    for text in map(str, [typed] if isinstance(typed, Path) else typed):
        if is_url(text):
            continue
        matches = [text] if os.path.lexists(text) else sorted(glob.glob(text, recursive=True))  # noqa: PTH207
        if not matches:
            raise HarvestError(f"{text} does not exist; name a file, a folder, or a glob that matches some")
        paths += [Path(os.path.abspath(match)) for match in matches]  # noqa: PTH100
    return [_existing(path) for path in dict.fromkeys(paths)]


def walk(paths: Iterable[Path]) -> Tree:
    """Every file at or under `paths`, once, through links too, but for what harvest itself wrote there."""
    tree, seen = Tree([], {}), dict[tuple[int, int], Path]()
    written = set[Path]()

    def visit(path: Path) -> None:
        status = _existing(path).stat()
        if (first := seen.setdefault((status.st_dev, status.st_ino), path)) is not path:
            if first != path:
                tree.passed_over[path] = f"the same as {first}"
        elif path.is_file():
            tree.files.append(path)
        elif not path.is_dir():
            tree.passed_over[path] = "it is a pipe or a device, which cannot be read twice"
        else:
            written.update(_written_by_harvest(path))
            for entry in sorted(set(path.iterdir()) - written):
                if entry.name.startswith((".", "_")):
                    tree.passed_over[entry] = "the name starts with . or _"
                else:
                    visit(entry)

    for path in paths:
        visit(path)
    return tree


def _existing(path: Path) -> Path:
    """A listing passes over a dangling link, so what it led to would be left out without a word."""
    if not path.exists():
        raise HarvestError(f"{path} is a link to nothing; restore what it led to, or delete the link")
    return path


def _written_by_harvest(folder: Path) -> Iterator[Path]:
    if not (folder / ".lock").is_file():
        return
    yield from (folder / ".lock", folder / ownership.PRIVATE)
    yield from (marker.parent for marker in folder.glob("*/format.json"))
    for database in folder.glob("*.duckdb"):
        yield from (folder / file for file in ownership.written_earlier(folder, database.stem))
