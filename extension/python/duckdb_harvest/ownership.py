"""Which files in an output folder harvest can show that it wrote.

Each set of outputs has a manifest of its files' digests. Without one, as after the first release or the bare
shell, the database speaks for the files beside it through its `provenance` table.
"""

import hashlib
import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import literal
from duckdb_harvest.switch import files_under

PRIVATE = ".harvest"
"""The folder for all that a run keeps beside its outputs."""
FORMAT_VERSION = 1
DATABASE = "results.duckdb"
WORK = "results.work.duckdb"
REOPEN = "results.reopen.sql"
STAGES = f"{PRIVATE}/stages.json"

COPIED_TABLES = """
    SELECT concat_ws('_', nullif(schema_name, 'main'), table_name)
    FROM duckdb_tables() WHERE database_name = 'earlier'
"""
RELATIONS = """
    SELECT DISTINCT concat_ws('.', nullif(schema_name, 'main'), table_name)
    FROM duckdb_columns() WHERE database_name = 'earlier' AND NOT internal ORDER BY 1
"""
RAW_FILES = "year_month=*/plugin=*/metric=*/a_*.parquet"
ANALYSIS_FILES = {
    "health": [
        *(f"{layer}.txt" for layer in ("isolcpus", "taskset", "kubernetes", "slurm")),
        "cordons.jsonl",
        "sdc.prom",
        "evidence/die=*/evidence_*.json",
    ],
    "power": ["simgrid.csv", "simgrid_lazy.csv"],
    "quarter_hours": ["quarter_hours.parquet"],
}
DEMO_FILES = {
    "simulated": ("results", [f"simulated/{RAW_FILES}"]),
    "troubled": ("health", [f"troubled/{RAW_FILES}", "troubled_events.jsonl"]),
}
"""For each simulated archive: the database that was made from it, and its files."""


def write_manifest(staging: Path, name: str) -> None:
    """Add the manifest of the files in `staging` to them, and have all their bytes on disk."""
    digests = {file: digest(staging / file) for file in files_under(staging)}
    relations = {file: query(staging / file, RELATIONS) for file in digests if file.endswith(".duckdb")}
    content = {"format_version": FORMAT_VERSION, "sha256": digests, "relations": relations}
    manifest = _manifest(staging, name)
    manifest.parent.mkdir(exist_ok=True)
    manifest.write_text(json.dumps(content, indent=2) + "\n")
    for file in files_under(staging):
        with (staging / file).open("rb") as written:
            os.fsync(written.fileno())


def adopt(out: Path, name: str, file: str) -> None:
    """Note that harvest wrote `file` of the set `name` anew. A set without a manifest needs no note."""
    manifest = _manifest(out, name)
    if manifest.is_file():
        content = json.loads(manifest.read_bytes())
        content["sha256"][file] = digest(out / file)
        (partial := manifest.with_suffix(".partial")).write_text(json.dumps(content, indent=2) + "\n")
        partial.replace(manifest)


def written_earlier(out: Path, name: str) -> set[str]:
    """The files of the set `name` that are in `out` as harvest left them."""
    if (content := _read_manifest(out, name)) is None:
        files = {str(path.relative_to(out)) for path in _vouched_for(out, name)}
    else:
        files = {file for file, noted in content["sha256"].items() if digest(out / file) == noted}
        # A database's bytes change when a script runs again on it, or a tool opens it for writing.
        for file in (f"{name}.duckdb", *([WORK] if name == "results" else [])):
            if (file not in files or (out / f"{file}.wal").exists()) and _is_our_database(out / file):
                _refuse_additions(out / file, content.get("relations", {}).get(file))
                files.add(file)
    if name == "results":
        files.add(STAGES)
    return {file for file in files if (out / file).is_file() and not (out / file).is_symlink()}


def is_untouched(out: Path, name: str, file: str) -> bool:
    """Whether `file` of the set `name` has the very bytes that harvest wrote."""
    content = _read_manifest(out, name)
    noted = content["sha256"].get(file) if content else None
    return noted is not None and noted == digest(out / file) and not (out / f"{file}.wal").exists()


def query(database: Path, statement: str) -> list[str]:
    """The first column of a query on a database, or nothing if the file has no answer."""
    if not database.is_file():
        return []
    # Only some commands get this far, and the import is slow.
    import duckdb

    with duckdb.connect(config={"threads": 1}) as con:
        try:
            con.execute(f"SET VARIABLE file = {literal(database)}")
            if database.suffix == ".duckdb":
                con.execute(f"ATTACH {literal(database)} AS earlier (READ_ONLY, TYPE duckdb); USE earlier")
            return [str(row[0]) for row in con.execute(statement).fetchall()]
        except duckdb.Error:
            return []


def _vouched_for(out: Path, name: str) -> list[Path]:
    if name in DEMO_FILES:
        witness, patterns = DEMO_FILES[name]
        is_demo = "demo_nodes" in _provenance(out / f"{witness}.duckdb")
        return [path for pattern in patterns for path in out.glob(pattern)] if is_demo else []
    database = out / f"{name}.duckdb"
    files = [database] if _provenance(database) else []
    if name != "results":
        return files and files + [
            path for file in ANALYSIS_FILES.get(name, ()) for path in (out / name).glob(file)
        ]
    if files and _provenance(out / "parquet/provenance.parquet"):
        files += [out / f"parquet/{table}.parquet" for table in query(database, COPIED_TABLES)]
    if _is_our_database(out / WORK):
        files.append(out / WORK)
    if (script := out / REOPEN).is_file() and script.read_bytes().startswith(b"-- Reopens a finished run."):
        files.append(script)
    if (report := out / "report.html").is_file():
        with report.open("rb") as page:
            files += [report] if b"<title>harvest report</title>" in page.read(2000) else []
    return files


def _is_our_database(file: Path) -> bool:
    marker = "SELECT harvest_format_version FROM work_format"
    return bool(query(file, marker) if file.name == WORK else _provenance(file))


def _refuse_additions(database: Path, written: Collection[str] | None) -> None:
    if written and (added := [name for name in query(database, RELATIONS) if name not in written]):
        raise HarvestError(
            f"{database} holds {', '.join(added)}, which harvest did not write and this run would remove; "
            "move your own tables and views to another file, or choose another --out"
        )


def _provenance(file: Path) -> list[str]:
    """The names in the provenance of a database or its Parquet copy. Empty unless harvest wrote it."""
    table = (
        "provenance"
        if file.suffix == ".duckdb"
        else r"read_parquet(regexp_replace(getvariable('file'), '([*?\[])', '[\1]', 'g'))"
    )
    names = query(file, f"SELECT name FROM {table} WHERE kind IN ('software', 'parameter')")
    return names if "harvest" in names else []


def _read_manifest(out: Path, name: str) -> dict[str, Any] | None:
    manifest = _manifest(out, name)
    try:
        content: dict[str, Any] = json.loads(manifest.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if content.get("format_version") != FORMAT_VERSION:
        raise HarvestError(f"a later release of harvest wrote {manifest}; upgrade, or choose another --out")
    return content


def _manifest(folder: Path, name: str) -> Path:
    return folder / PRIVATE / f"{name}.json"


def digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
