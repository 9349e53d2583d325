"""`harvest map`."""

import argparse
import glob
import json
import sys
import tempfile
from pathlib import Path
from typing import Any, BinaryIO

from duckdb_harvest import data_files
from duckdb_harvest.commands import NEWS
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell

SUMMARY = "draw each die and list its disabled cores, as in `ipmitool sensor | harvest map -`"
MAX_PIPED_BYTES = 64 << 20
"""The longest listing that harvest_sensors reads."""
WHERE_TO_LOOK = (
    "These numbers need not be positions on the die. On POWER, `ipmitool sensor` and "
    "`ls /proc/device-tree/cpus` on the bare machine show positions."
)
QUERY = """
SELECT node, socket, pattern, disabled_cores, unobserved_cores, status, status_code,
    harvest_draw(pattern, slice_cores := if(len(disabled_cores) = 2 * len(disabled_slices), 2, 1)) AS drawing
FROM disable_map($data, cores := $cores, active := $active)
ORDER BY node, socket
"""

Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="FILE",
        help="listings of sensors, - for one on standard input, or any other source of disable_map",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON array with one object per socket")
    parser.add_argument(
        "--cores", default="auto", metavar="N", help="the positions on a die, which masks need"
    )
    parser.add_argument(
        "--active", default="auto", metavar="N", help="doubt a die that has not so many cores"
    )
    parser.epilog = f"The exit status is {NEWS} if a socket has no map."


def main(given: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder:
        names = [name for path in given.paths for name in _readable_names(path, Path(folder))]
        try:
            sockets = Shell(defaults=()).rows(QUERY, data=names, cores=given.cores, active=given.active)
        except HarvestError as error:
            message = str(error).removeprefix("harvest_sensors: ").removeprefix("disable_map: ")
            raise HarvestError(message.replace(f"{folder}/", "")) from error
    if not sockets:
        raise HarvestError(f"{', '.join(given.paths)} names no socket")
    if given.json:
        print(json.dumps(sockets, indent=2))
    else:
        print("\n\n".join(map(_describe, sockets)))
    return 0 if all(socket["pattern"] for socket in sockets) else NEWS


def _readable_names(typed: str, folder: Path) -> list[str]:
    """Names that the DuckDB shell can open. It inherits no pipe of ours, so those are copied to `folder`."""
    if typed == "-":
        return [_copy(sys.stdin.buffer, folder / "stdin")]
    if Path(typed).is_fifo():
        with Path(typed).open("rb") as pipe:
            return [_copy(pipe, folder / Path(typed).name)]
    if data_files.is_url(typed):
        return [typed]
    return [glob.escape(str(path)) for path in data_files.expand([typed])]


def _copy(pipe: BinaryIO, file: Path) -> str:
    file.write_bytes(pipe.read(MAX_PIPED_BYTES + 1))
    return glob.escape(str(file))


def _describe(socket: Row) -> str:
    name = str(socket["node"]) + ("" if socket["socket"] is None else f", socket {socket['socket']}")
    pattern, status = socket["pattern"], socket["status"]
    if not pattern:
        advice = [f"  {WHERE_TO_LOOK}"] if status.endswith("positions unknown") else []
        return "\n".join([f"{name}: no map", f"  {status}", *advice])
    disabled, unobserved = (
        ", ".join(map(str, socket[f"{state}_cores"])) for state in ("disabled", "unobserved")
    )
    lines = [
        f"{name}: {pattern.count('1')} of {len(pattern) - pattern.count('?')} cores are active",
        f"  {socket['drawing']}",
        f"  disabled cores: {disabled or 'none'}",
        *([f"  positions without a sensor or a core (?): {unobserved}"] if unobserved else []),
        *([f"  {status}"] if status != "ok" else []),
    ]
    return "\n".join(lines)
