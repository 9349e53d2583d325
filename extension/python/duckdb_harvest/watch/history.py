"""The folder in which `harvest watch` keeps all that it has been given, and all that it has reported.

It may be the only copy of those days. A call prepares its changes beside it and makes them at one instant,
after the analysis has accepted them. So neither a kill nor bad input can spoil it.
"""

import dataclasses
import json
import os
from pathlib import Path
from typing import Self

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.switch import Switch, files_under

FORMAT_VERSION = 1
STATE = "format.json"


@dataclasses.dataclass
class State:
    files: list[str] = dataclasses.field(default_factory=list)
    """The history's own files."""
    read: dict[str, list[int]] = dataclasses.field(default_factory=dict)
    """The size and times that each input file had when it was read."""
    fetched: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    """The days that each server and query have given in full."""
    recorded: list[list[int]] = dataclasses.field(default_factory=list)
    """The [socket, core] pairs for which any readings have had a sensor."""
    unrecorded: list[list[int]] = dataclasses.field(default_factory=list)
    """For each socket, the positions that the stored counts of readings call unobserved."""
    checked: str = ""
    """A digest of the parameters and the release with which the data were last found to fit the fleet."""
    printed: int = 0
    """The number of the last line of news that reached the user."""
    format_version: int = FORMAT_VERSION


class History:
    """Open it with `with`, and from one process at a time. Changes are dropped unless they are committed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state = State()
        self._switch = Switch(folder, folder / ".switch")
        self._changed: set[str] = set()

    def __enter__(self) -> Self:
        self._switch.settle()
        if (self.folder / STATE).exists():
            self.state = self._load()
        elif any(self.folder.glob("[!.]*")):
            raise HarvestError(
                f"{self.folder} is not a history of harvest's; move it, or choose another --out"
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._switch.settle()

    def files(self, folder: str = "") -> dict[str, Path]:
        """Where each file under `folder` is now, by its name in the history, with the changes so far."""
        kept = {name: self.folder / name for name in self.state.files if name not in self._changed}
        new = {name: self._switch.new / name for name in files_under(self._switch.new)}
        return {name: path for name, path in sorted((kept | new).items()) if name.startswith(folder)}

    def replace(self, name: str) -> Path:
        """Where to write the file that is to take this name. If none is written, the name is removed."""
        self._changed.add(name)
        path = self._switch.new / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def missing(self) -> list[str]:
        return [name for name, path in self.files().items() if not path.is_file()]

    def commit(self) -> None:
        self.state.files = list(self.files())
        self._write_state(self.replace(STATE))
        for name in files_under(self._switch.new):
            with (self._switch.new / name).open("rb") as file:
                os.fsync(file.fileno())
        # The state goes last where the file system can only move one file at a time.
        self._switch.commit(sorted(self._changed, key=lambda name: name == STATE))
        self._switch.settle()
        self._changed.clear()

    def print_once(self, text: str, last_number: int) -> None:
        """Print news, and note that at once: only a kill between the two could have it printed again."""
        self.state.printed = last_number
        self._write_state(draft := self.folder / f".{STATE}")
        print(text, flush=True)
        draft.replace(self.folder / STATE)

    def _write_state(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            json.dump(dataclasses.asdict(self.state), file)
            file.flush()
            os.fsync(file.fileno())

    def _load(self) -> State:
        path = self.folder / STATE
        try:
            content = json.loads(path.read_bytes())
            if (version := content["format_version"]) != FORMAT_VERSION:
                raise HarvestError(
                    f"{self.folder} has format version {version}, and this release reads {FORMAT_VERSION}; "
                    "upgrade harvest, or choose another --out"
                )
            return State(**content)
        except (ValueError, TypeError, KeyError) as error:
            raise HarvestError(
                f"{path} is damaged; restore it, or start anew from the counts with "
                f"`harvest watch {self.folder} --out OTHER`"
            ) from error
