"""What each stage's stored tables came from, so that `--from` and `--only` never build on another run's."""

import dataclasses
import json
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb_harvest import locations, ownership
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from duckdb_harvest.stages import Stage, suppliers

FORMAT_VERSION = 1
WHOLE_RUN = "run without --from and --only"


@dataclasses.dataclass(frozen=True)
class Origin:
    """All that decides the results of a run."""

    extension: str | None
    tables: Mapping[str, str | None]
    """The digest of each file of the count tables."""
    stages: Mapping[str, Any]
    """For each stage, the `scripts` and `parameters` of itself and of all that it builds on."""

    def write(self, folder: Path) -> None:
        (folder / ownership.STAGES).parent.mkdir(exist_ok=True)
        (folder / ownership.STAGES).write_text(
            json.dumps({"format_version": FORMAT_VERSION, **dataclasses.asdict(self)})
        )


def origin(shell: Shell, stages: Sequence[Stage], tables: Path) -> Origin:
    """The origin of a whole run with these scripts, parameters and count tables."""
    query = "SELECT name, value FROM run_parameters WHERE default_value IS NOT NULL"
    rows = shell.rows(query, "inputs/input_files.sql", "FROM input_files", tables=tables)
    values = {row["name"]: _with_file_state(row["value"], shell) for row in rows if "name" in row}
    files = [Path(row["file"]) for row in rows if "file" in row]
    lineage: dict[str, Any] = {}
    for place, stage in enumerate(stages):
        scripts = {stage.name: stage.digest}
        parameters = {name: values[name] for name in stage.variables & values.keys()}
        for supplier in suppliers(stage, stages[:place]):
            scripts |= lineage[supplier.name]["scripts"]
            parameters |= lineage[supplier.name]["parameters"]
        lineage[stage.name] = {"scripts": scripts, "parameters": parameters}
    digests = {f"{file.parent.name}/{file.name}": ownership.digest(file) for file in files}
    return Origin(ownership.digest(locations.extension()), digests, lineage)


def stored(out: Path) -> Origin:
    """The origin of the finished run in `out`."""
    if not (out / ownership.STAGES).is_file():
        raise HarvestError(f"{out} holds no finished run whose stages could be kept; {WHOLE_RUN}")
    for file in (ownership.DATABASE, ownership.WORK, ownership.STAGES):
        if not ownership.is_untouched(out, "results", file):
            raise HarvestError(f"{out / file} is missing, or has changed since harvest wrote it; {WHOLE_RUN}")
    content = json.loads((out / ownership.STAGES).read_bytes())
    if content.pop("format_version") != FORMAT_VERSION:
        raise HarvestError(f"another release of harvest wrote {out}; {WHOLE_RUN}")
    return Origin(**content)


def after_rerun(old: Origin, new: Origin, chosen: Collection[str]) -> Origin:
    """The origin once the `chosen` stages have run again. Those before them must be as `new` has them."""
    if old.extension != new.extension:
        raise HarvestError(f"the stored stages came from another build of harvest; {WHOLE_RUN}")
    if changed := _differing(old.tables, new.tables):
        raise HarvestError(f"the stored stages came from other inputs: {changed[0]} differs; {WHOLE_RUN}")
    for name, wanted in new.stages.items():
        if name in chosen:
            break
        if (had := old.stages.get(name)) != wanted:
            raise HarvestError(f"the stored stage {name} {_difference(had, wanted)}; run with --from {name}")
    stages = {name: new.stages[name] if name in chosen else old.stages.get(name) for name in new.stages}
    return dataclasses.replace(new, stages=stages)


def stale(actual: Origin, wanted: Origin) -> list[str]:
    """The stages that a whole run would make otherwise."""
    return [name for name in wanted.stages if actual.stages[name] != wanted.stages[name]]


def _difference(had: Any, wanted: Any) -> str:
    if had is None:
        return "is missing"
    if scripts := _differing(had["scripts"], wanted["scripts"]):
        return f"came from other scripts of {', '.join(scripts)}"
    old, new = had["parameters"], wanted["parameters"]
    return "came from other parameters: " + ", ".join(
        f"{name} was {old.get(name)} and is now {new.get(name)}" for name in _differing(old, new)
    )


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def _with_file_state(value: str, shell: Shell) -> str:
    """A parameter that names a file, such as a table of racks, changes with that file."""
    # os.path, unlike Path, takes any text for a name.
    found = next(filter(os.path.isfile, (shell.folder / value, Path(value))), None)
    if found is None:
        return value
    return f"{value} ({found.stat().st_size} bytes, modified at {found.stat().st_mtime:.3f})"
