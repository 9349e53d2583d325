"""For reading only those files of an input that have changed."""

import dataclasses
import glob
from collections.abc import Collection
from pathlib import Path

from duckdb_harvest.inputs import Input
from duckdb_harvest.shell import Shell


def stamp(file: Path) -> list[int]:
    """The size and times. They include ctime, since `cp -p` and rsync can give new content an old mtime."""
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def part_of(shell: Shell, data: Input, files: Collection[Path]) -> Input:
    """These files of `data`, and one more if their nodes would otherwise get other names.

    Alone, cn1/temps.csv is the node `temps`. Only beside cn2/temps.csv is it `cn1`.
    """
    chosen, names = set(files), {data.nodes.get(file) for file in files}
    others = [file for file, node in data.nodes.items() if node not in names]
    if len(names) == 1 and others:
        rows = shell.rows("FROM harvest_files($data)", data=[glob.escape(str(file)) for file in files])
        if {row["node"] for row in rows} != names:
            chosen.add(min(others, key=stamp))
    return dataclasses.replace(data, files=tuple(file for file in data.files if file in chosen))
