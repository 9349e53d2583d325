"""Runs the scripts of sql/ in the stock DuckDB shell, as a user of the bare shell would."""

from __future__ import annotations

import codecs
import contextlib
import dataclasses
import json
import math
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError

BATCH_FLAGS = ("-unsigned", "-no-init", "-no-agent", "-batch", "-bail")


def literal(value: object) -> str:
    """`value` as a SQL constant. Text stays text, whatever it holds."""
    if value is None:
        return "NULL"
    if isinstance(value, bool | int):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        return f"{value!r}::DOUBLE"
    if isinstance(value, list | tuple):
        return f"[{', '.join(literal(item) for item in value)}]"
    return "'" + str(value).replace("'", "''") + "'"


def load_statement() -> str:
    return f"LOAD {literal(locations.extension())};"


@dataclasses.dataclass(frozen=True)
class Shell:
    """The parameters of a run. Each call starts a fresh shell with them, so it can be sent to a worker."""

    fleet: str = ""
    """The statements of a fleet file."""
    settings: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """Parameters as the user typed them."""
    defaults: Sequence[str] = ("parameters.sql",)
    """The scripts that declare the parameters."""
    options: Mapping[str, object] = dataclasses.field(default_factory=dict)
    """DuckDB's own settings, such as `memory_limit`."""
    scripts: Path | None = None
    """The user's own copy of sql/."""

    @property
    def folder(self) -> Path:
        """Where the scripts are, and where the shell runs."""
        return self.scripts or locations.scripts()

    def spilling_to(self, folder: Path) -> Shell:
        """By default DuckDB writes what exceeds its memory beside the scripts, which may be read-only."""
        return dataclasses.replace(self, options={**self.options, "temp_directory": folder})

    def named_files(self) -> list[Path]:
        """The files that settings name, such as a table of racks."""
        return [Path(text) for text in self.settings.values() if os.path.isfile(text)]  # noqa: PTH113

    def run(self, *steps: str, **variables: object) -> None:
        """Run each step, a script's path under sql/ or a statement, and show what it prints."""
        self._execute(steps, variables, capture=False)

    def rows(self, *steps: str, **variables: object) -> list[dict[str, Any]]:
        """Run the steps, of which one gives rows and no other prints, and return those rows."""
        # A script may leave the shell in another mode.
        output = self._execute(
            [*chain(*((".mode jsonlines", step) for step in steps))], variables, capture=True
        )
        return [json.loads(line) for line in output.split("\n") if line.startswith("{")]

    def _execute(self, steps: Sequence[str], variables: Mapping[str, object], capture: bool) -> str:
        script = [
            load_statement(),
            # The shell runs in sql/, but the user's relative paths start from here.
            f"SET file_search_path = {literal(Path.cwd())};",
            *(f"SET {name} = {literal(value)};" for name, value in self.options.items()),
            *self._parameters(),
            *(f"SET VARIABLE {name} = {literal(value)};" for name, value in variables.items()),
            *steps,
        ]
        with (
            subprocess.Popen(
                [locations.shell(), *BATCH_FLAGS],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE if capture else None,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            ) as process,
            _dying_with_us(process),
        ):
            output, errors = process.communicate("".join(f"{_as_input(step)}\n" for step in script))
        if process.returncode != 0:
            raise HarvestError(_plain(errors) or f"the DuckDB shell ended with status {process.returncode}")
        return output or ""

    def _parameters(self) -> list[str]:
        if not (self.fleet or self.settings):
            return list(self.defaults)
        return [
            *self.defaults,
            "setup/declare_parameters.sql",
            self.fleet + "\n;",
            *map(_mention, self.settings),
            "setup/check_names.sql",
            *(_override(name, text) for name, text in self.settings.items()),
            "setup/check_values.sql",
        ]


def _plain(errors: str) -> str:
    """Our own messages, without the kind of error and the line of SQL that DuckDB adds."""
    ours = re.fullmatch(
        r"Invalid Input Error: (?:harvest: )?(.*?)(?:\n+LINE \d+: .*)?", errors.strip(), re.DOTALL
    )
    return ours[1] if ours else errors.strip()


@contextlib.contextmanager
def _dying_with_us(process: subprocess.Popen[str]) -> Iterator[None]:
    """A watcher kills `process` once a pipe from us closes, which happens even if we are killed outright."""
    command = ["/bin/sh", "-c", 'read -r line; kill -KILL "$0"', str(process.pid)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        try:
            yield
        finally:
            watcher.kill()
            process.kill()


def _as_input(step: str) -> str:
    if re.fullmatch(r"[\w/]+\.sql", step):
        return f".read {step}"
    return step if step.rpartition("\n")[2].startswith(".") or step.endswith(";") else f"{step}\n;"


def _mention(name: str) -> str:
    """Makes the variable exist, so that its name can be checked before its value."""
    if not re.fullmatch(r"[a-z_]\w*", name, re.ASCII):
        raise HarvestError(f"--set: '{name}' is no parameter; parameters.sql lists them")
    return f"SET VARIABLE \"{name}\" = getvariable('{name}');"


def _override(name: str, text: str) -> str:
    """Numbers, lists and null are read as JSON; anything else takes the type of the parameter's default."""
    try:
        value = literal(json.loads(text))
    except ValueError:
        value, default = literal(text), f"getvariable('{name}')"
        if text != "auto":
            problem = literal(f"--set {name}={text}: write a value of type ")
            refusal = f"error(concat({problem}, typeof({default}), ', such as ' || {default}))"
            value = f"coalesce(TRY(cast_to_type({value}, {default})), {refusal})"
    return f'SET VARIABLE "{name}" = {value};'


def read_fleet(name: str) -> str:
    """The statements of a fleet file, given by its path or by the name of a shipped one."""
    shipped = {path.stem: path for path in sorted((locations.scripts() / "fleets").glob("*.sql"))}
    path = Path(name) if Path(name).is_file() else shipped.get(name)
    if path is None:
        raise HarvestError(f"--fleet: there is no file '{name}'; give a path or one of {', '.join(shipped)}")
    content = path.read_bytes()
    try:
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = "\n".join(content.decode("utf-16" if is_utf16 else "utf-8-sig").splitlines())
    except UnicodeDecodeError as error:
        raise HarvestError(f"--fleet: {path} is not UTF-8 or UTF-16 text; save it as UTF-8") from error
    # The shell would drop the line after a NUL, and an empty file would pass for the default fleet.
    if control := re.search(r"[\x00-\x08\x0e-\x1f]", text):
        line = text.count("\n", 0, control.start()) + 1
        raise HarvestError(f"--fleet: {path} has a control character on line {line}; save it as plain text")
    if not text.strip():
        raise HarvestError(f"--fleet: {path} is empty; `harvest suggest DATA` prints what it should hold")
    return text
