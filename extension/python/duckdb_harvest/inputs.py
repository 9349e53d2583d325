"""What DATA is. Every command that takes DATA asks `find`, and `harvest_files` judges each file."""

import dataclasses
import enum
import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from duckdb_harvest import data_files
from duckdb_harvest.data_files import Paths
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.ingest_store import Store
from duckdb_harvest.shell import Shell


class Kind(enum.Enum):
    """Where DATA holds several kinds, the first that the command takes is read."""

    ARCHIVE = "a raw archive"
    COUNT_TABLES = "a folder of count tables"
    READINGS = "a table of core temperatures"
    COUNTS = "a table of daily counts"
    EXAMON_LOG = "an ExaMon log"
    BLUE_WATERS = "Blue Waters counters"
    LISTINGS = "a listing of sensors"
    MAPS = "a table of masks or patterns"
    TABLE = "another kind of table"


FLEET_KINDS = (Kind.ARCHIVE, Kind.COUNT_TABLES, Kind.READINGS, Kind.COUNTS, Kind.EXAMON_LOG, Kind.BLUE_WATERS)
"""The kinds that `counting.count_tables` turns into count tables."""
RECORDS = (Kind.READINGS, Kind.COUNTS, Kind.EXAMON_LOG, Kind.BLUE_WATERS)
"""Two of these side by side may be two parts of one record, so neither can be left out."""
COLUMN_ROLES = ("node_column", "timestamp_column", "sensor_column", "value_column")

MONTH_FOLDER = re.compile(r"year_month=.*")
# Compressed forms count, so that the extension can say how to unpack them.
TAR = re.compile(r"[^._].*\.(tar(\.\w+)?|t[gx]z|tzst|tbz2)|(\d\d)+-\d\d\.zip", re.IGNORECASE)
MONTH_TAR = re.compile(r"(\d\d)+-\d\d\..*")
TABLE = re.compile(r".*\.([ct]sv(\.\w+)?|parquet|pq)", re.IGNORECASE)
SURVEY = (
    "FROM harvest_files($data, pattern := $sensor_pattern, "
    + ", ".join(f"{role} := ${role}" for role in COLUMN_ROLES)
    + ")"
)

Row = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Input:
    kind: Kind
    paths: tuple[Path, ...]
    """What the user named, with globs expanded."""
    files: tuple[Path, ...] = ()
    """The files to read. An archive and a folder of count tables are read by their `paths`."""
    nodes: Mapping[Path, str] = dataclasses.field(default_factory=dict)
    """The node that each file's path suggests, unless a column names the nodes."""
    urls: tuple[str, ...] = ()
    """The remote parts of an archive."""

    @property
    def source(self) -> str | list[str]:
        """The value of `$data` in the scripts."""
        names = [glob.escape(str(file)) for file in self.files] or [*map(str, self.paths), *self.urls]
        return names[0] if len(names) == 1 else names

    @property
    def protected(self) -> list[Path]:
        """What no output may replace."""
        return [*self.paths, *self.files]

    def __str__(self) -> str:
        return _some([*self.paths, *self.urls])


def find(
    shell: Shell, typed: Paths, out: Path | None = None, wanted: Collection[Kind] = FLEET_KINDS
) -> Input:
    """Decide what to read, and print that, where the node names come from, and all that is left out."""
    typed = [typed] if isinstance(typed, Path) else list(typed)
    paths, urls = data_files.expand(typed), tuple(filter(data_files.is_url, map(str, typed)))
    tree = data_files.walk(paths)
    archives = [path for path in paths if is_archive(path) or (out and is_emptied_archive(path, out))]
    if archives or urls:
        data = Input(Kind.ARCHIVE, tuple(path.resolve() for path in archives), urls=urls)
        taken = [file for file in tree.files if _is_in_archive(file)]
        nodes, reasons = "the column node", dict.fromkeys(tree.files, "no part of a raw archive")
    elif taken := _count_table_files(shell, paths, tree.files):
        data = Input(Kind.COUNT_TABLES, (paths[0],))
        nodes, reasons = "the column node", dict.fromkeys(tree.files, "none of the count tables")
    else:
        rows = _survey(shell, tree.files)
        kind = _choose(rows, paths, wanted)
        chosen = [row for row in rows if row["kind"] is kind]
        _refuse_mixed_layouts(chosen)
        taken = [row["file"] for row in chosen]
        if len(taken) < len(rows) and not chosen[0]["node_column"]:
            # The names depend on which files are read together.
            chosen = _survey(shell, taken)
        by_path = {row["file"]: row["node"] for row in chosen if not row["node_column"]}
        data = Input(kind, tuple(paths), tuple(taken), by_path)
        nodes = _node_origin(data, chosen[0]["node_column"])
        reasons = {row["file"]: _reason(row) for row in rows}
    if data.kind not in wanted:
        raise _unwanted(data, wanted)
    count = "" if data.urls else f" ({_files(len(taken))})"
    print(f"Reading {data} as {data.kind.value}{count}. Node names come from {nodes}")
    _print_left_out(paths, taken, {**reasons, **tree.passed_over})
    return data


def is_archive(data: Path) -> bool:
    """Whether `data` is a tar, a month folder, or a folder of those that is no folder of count tables."""
    if not data.is_dir():
        return bool(TAR.fullmatch(data.name))
    if (data / "daily").is_dir():
        return False
    names = [path.name for path in data.iterdir()]
    tars = [name for name in names if TAR.fullmatch(name)]
    return (
        any(map(MONTH_FOLDER.fullmatch, (*data.resolve().parts, *names)))
        or any(data.glob("*[0-9]-[0-9][0-9]/year_month=*"))
        or any(map(MONTH_TAR.fullmatch, tars))
        # Beside tables, a tar of any other name is more likely their backup.
        or (bool(tars) and not any(map(TABLE.fullmatch, names)))
    )


def is_emptied_archive(data: object, out: Path) -> bool:
    """Whether `data` is a folder that every month has left, after a run stored them under `out`."""
    is_empty = isinstance(data, Path) and data.is_dir() and not any(data.glob("[!.]*"))
    return is_empty and bool(Store(out / "store").months())


def _is_in_archive(file: Path) -> bool:
    is_data = re.fullmatch(r".*\.(parquet|parq|pq)|[^.]*\d", file.name)
    in_month = is_data and any(map(MONTH_FOLDER.fullmatch, file.resolve().parts + file.parts))
    return bool(in_month or TAR.fullmatch(file.name))


def _count_table_files(shell: Shell, paths: Sequence[Path], files: Sequence[Path]) -> list[Path]:
    """What the scripts would read, if DATA is a folder whose daily/ holds counts."""
    daily = [file for file in files if file.parent.name == "daily" and file.parent.parent in paths]
    if not any(row["kind"] is Kind.COUNTS for row in _survey(shell, daily)):
        return []
    if len(paths) > 1:
        raise HarvestError(f"{daily[0].parent.parent} is a folder of count tables, which must be named alone")
    rows = shell.rows("FROM count_table_files($tables)", tables=paths[0])
    return [Path(row["file"]) for row in rows]


def _survey(shell: Shell, files: Sequence[Path]) -> list[Row]:
    if not files:
        return []
    rows = shell.rows(SURVEY, data=[glob.escape(str(file)) for file in files])
    for row in rows:
        row.update(file=Path(row["file"]), kind=row["kind"] and Kind[row["kind"].upper().replace(" ", "_")])
        if not row["kind"] and TABLE.fullmatch(row["file"].name):
            raise HarvestError(f"{row['file']}: {row['problem']}; mend it, or move it away")
    return rows


def _choose(rows: Sequence[Row], paths: Sequence[Path], wanted: Collection[Kind]) -> Kind:
    first = {row["kind"]: row for row in reversed(rows)}
    usable = [kind for kind in Kind if kind in first and kind in wanted]
    if len(rivals := [kind for kind in usable if kind in RECORDS]) > 1:
        both = ", but ".join(f"{first[kind]['file']} is {kind.value}" for kind in rivals[:2])
        raise HarvestError(f"{both}; name the files of one kind, with a glob such as 'folder/*.csv'")
    if usable:
        return usable[0]
    if other := next((kind for kind in Kind if kind in first and kind is not Kind.TABLE), None):
        raise _unwanted(Input(other, tuple(paths)), wanted)
    example = first.get(Kind.TABLE) or first.get(None)
    cause = f"{example['file']}: {example['problem']}" if example else "It has no file"
    raise HarvestError(f"{_reads(wanted)}, but {_some(paths)} holds nothing of the kind. {cause}")


def _reads(wanted: Collection[Kind]) -> str:
    return f"this command reads {' or '.join(kind.value for kind in wanted)}"


def _unwanted(data: Input, wanted: Collection[Kind]) -> HarvestError:
    message = f"{_reads(wanted)}, but {data} is {data.kind.value}"
    if data.kind in (Kind.LISTINGS, Kind.MAPS):
        message += ". Give it to `harvest map` or `harvest run`"
    return HarvestError(message)


def _refuse_mixed_layouts(rows: Sequence[Row]) -> None:
    """Files are matched by their columns' names, so the rows of the odd one would come out empty."""
    for role in COLUMN_ROLES:
        if len(named := {(row[role] or "none").lower(): row["file"] for row in rows}) > 1:
            both = ", but ".join(f"{name} in {file}" for name, file in list(named.items())[:2])
            raise HarvestError(f"the {role.replace('_', ' ')} is {both}; give all files the same layout")


def _node_origin(data: Input, column: str | None) -> str:
    if column:
        return f"the column {column}"
    if data.kind in (Kind.EXAMON_LOG, Kind.BLUE_WATERS):
        return "the lines themselves"
    origin = f"the files' paths: {_some(sorted(set(data.nodes.values())))}"
    return f"the listings, or else from {origin}" if data.kind is Kind.LISTINGS else origin


def _reason(row: Row) -> str:
    """A problem's first clause is its cause, and the rest is advice."""
    cause = re.split(r";|, and ", row["problem"] or "")[0]
    return cause or f"it is {row['kind'].value}"


def _print_left_out(paths: Sequence[Path], taken: Sequence[Path], reasons: Mapping[Path, str]) -> None:
    """One line per reason. A folder of which nothing is read stands for its files."""
    used = {*taken, *(folder for path in (*taken, *paths) for folder in path.parents)}
    used.update(filter(Path.is_dir, paths))
    by_reason = defaultdict[str, dict[str, None]](dict)
    for file in sorted(reasons.keys() - used):
        place = next(place for place in reversed((file, *file.parents)) if place not in used)
        name = place.relative_to(paths[0]) if len(paths) == 1 else place
        by_reason[reasons[file]][f"{name}/" if place.is_dir() else str(name)] = None
    for reason, names in by_reason.items():
        print(f"Left out {', '.join(names)}: {reason}")
    print(end="", flush=True)


def _some(items: Iterable[object]) -> str:
    names = [str(item) for item in items]
    return ", ".join(names) if len(names) <= 4 else f"{', '.join(names[:3])} and {len(names) - 3} more"


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"
