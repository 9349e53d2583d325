"""The stages of the pipeline, as the scripts themselves declare them."""

import dataclasses
import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError

INGEST = "ingest"
"""The stage that turns DATA into count tables. It comes before run.sql."""

READS = re.compile(r"^-- Reads: ((?:.*,\n--)*.*)\n", re.MULTILINE)
INCLUDE = re.compile(r"^\.read +(\S+\.sql)\s*?$", re.MULTILINE)
MAKES = re.compile(
    r"CREATE (?:OR REPLACE )?(?:TABLE|VIEW) (?:IF NOT EXISTS )?(?:work\.)?([\w.]+)", re.IGNORECASE
)
MACRO = re.compile(r"^CREATE [\w ]*?MACRO (\w+)(.*?)(?=^CREATE |\Z)", re.MULTILINE | re.DOTALL)
VARIABLE = re.compile(r"(?:\$|getvariable\('+)(\w+)")


@dataclasses.dataclass(frozen=True)
class Stage:
    """A folder of scripts with a run.sql."""

    folder: PurePosixPath
    reads: frozenset[str]
    makes: frozenset[str]
    variables: frozenset[str]
    """Those that its scripts use, or the macros that they call."""
    digest: str
    """Of the text of those scripts and macros, and of the CSV files among the scripts that they read."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def step(self) -> str:
        return f".read {self.folder}/run.sql"


def declared_reads(text: str) -> list[str] | None:
    """The relations on a script's `-- Reads:` line, or None if it has none."""
    found = READS.search(text)
    return [name for name in re.findall(r"[\w.]+", found[1]) if name != "nothing"] if found else None


def scripts_read_by(script: str, folder: Path | None = None) -> list[str]:
    """The scripts that `script` reads, directly or not, in the order in which they end. It is the last."""
    folder = folder or locations.scripts()
    included = INCLUDE.findall(_text(folder / script))
    return [*(path for child in included for path in scripts_read_by(child, folder)), script]


def plan(folder: Path) -> list[Stage | str]:
    """run.sql as its stages and the text between them. A folder such as study/ stands for its parts."""
    macros = dict(MACRO.findall(_text(folder / "macros.sql")))

    def expand(script: str) -> list[Stage | str]:
        steps: list[Stage | str] = []
        for place, piece in enumerate(INCLUDE.split(_text(folder / script))):
            if place % 2 == 0:
                steps += [piece.strip()] if _code(piece).strip() else []
            elif not piece.endswith("/run.sql"):
                steps.append(f".read {piece}")
            elif all(part.endswith("/run.sql") for part in INCLUDE.findall(_text(folder / piece))):
                steps += expand(piece)
            else:
                steps.append(_stage(folder, piece, macros))
        return steps

    steps = expand("run.sql")
    if not any(isinstance(step, Stage) for step in steps):
        raise HarvestError(f"{folder / 'run.sql'} names no stage; it needs lines such as .read maps/run.sql")
    return steps


def select(stages: Sequence[Stage], name: str, onward: bool) -> list[Stage]:
    """The stage or the folder of stages with this name, and with `onward` all that follow."""
    named = [stage for stage in stages if name in (*stage.folder.parts, str(stage.folder))]
    if not named and name != INGEST:
        names = dict.fromkeys(part for stage in stages for part in stage.folder.parts)
        raise HarvestError(f"there is no stage '{name}'; choose one of {', '.join((INGEST, *names))}")
    return list(stages[stages.index(named[0]) if named else 0 :]) if onward else named


def suppliers(stage: Stage, stages: Collection[Stage]) -> list[Stage]:
    """The other stages whose relations `stage` reads."""
    return [other for other in stages if other != stage and other.makes & stage.reads]


def _stage(folder: Path, script: str, macros: Mapping[str, str]) -> Stage:
    texts = [_text(folder / path) for path in scripts_read_by(script, folder)]
    code, called = _code("\n".join(texts)), set[str]()
    while calls := sorted(set(re.findall(r"(\w+)\s*\(", code)) & macros.keys() - called):
        code += "".join(_code(macros[name]) for name in calls)
        called.update(calls)
    tables = [folder / name for name in re.findall(r"'([\w/]+\.csv)'", code)]
    content = code + "".join(_text(table) for table in tables if table.is_file())
    return Stage(
        PurePosixPath(script).parent,
        reads=frozenset(name for text in texts for name in declared_reads(text) or ()),
        makes=frozenset(MAKES.findall(code)),
        variables=frozenset(VARIABLE.findall(code)),
        digest=hashlib.sha256(content.encode()).hexdigest(),
    )


def _code(text: str) -> str:
    return re.sub(r"(?m)^\s*--.*\n?", "", text)


def _text(script: Path) -> str:
    return script.read_text(encoding="utf-8-sig", errors="replace")
