"""The arguments that several commands share."""

import argparse
import re
from pathlib import Path

from duckdb_harvest.shell import Shell, read_fleet

MAX_THREADS = 4096


def add_data(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "paths",
        nargs="+",
        metavar="DATA",
        help="files, folders or globs: a raw archive, a folder of count tables, or tables of readings",
    )


def add_fleet(command: argparse.ArgumentParser) -> None:
    command.add_argument("--fleet", metavar="FILE", help="a fleet description, or the name of a shipped one")


def add_input(command: argparse.ArgumentParser, has_store: bool) -> None:
    add_data(command)
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    add_fleet(command)
    command.set_defaults(forget=[])
    if has_store:
        command.add_argument(
            "--forget", action="append", metavar="MONTH", help="remove a month, such as 22-08, from the store"
        )
    add_settings(command)


def add_settings(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a parameter of the scripts",
    )
    command.add_argument(
        "--memory-limit",
        type=_size,
        metavar="SIZE",
        help="such as 4GB; default: 80%% of the machine's memory",
    )
    command.add_argument("--threads", type=_threads, metavar="N", help="default: one for each CPU")
    command.set_defaults(fleet=None)


def _size(text: str) -> str:
    """Slurm writes 4G for what DuckDB calls 4GiB."""
    found = re.fullmatch(r"(\d*\.?\d+) *([KMGT])(i?B)?", text.strip(), re.IGNORECASE)
    if not found or float(found[1]) == 0:
        raise argparse.ArgumentTypeError(f"write a size such as 500MB or 4GB, not '{text}'")
    return f"{found[1]}{found[2]}{found[3] or 'iB'}"


def _threads(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise argparse.ArgumentTypeError(f"write a whole number from 1 to {MAX_THREADS}, not '{text}'")
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not '{text}'")
    return name.strip(), value


def shell_for(given: argparse.Namespace) -> Shell:
    options = {name: value for name in ("memory_limit", "threads") if (value := getattr(given, name))}
    fleet, settings = read_fleet(given.fleet) if given.fleet else "", dict(given.set)
    # A fleet file is a choice even where it repeats a default.
    if fleet and "on_misfit" not in fleet:
        settings.setdefault("on_misfit", "warn")
    return Shell(fleet, settings, options=options)
