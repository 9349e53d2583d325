"""`harvest shell`."""

import argparse
import os
from collections.abc import Sequence

from duckdb_harvest import locations
from duckdb_harvest.shell import load_statement

SUMMARY = "open the DuckDB shell with the extension loaded; further arguments go to it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the DuckDB shell")


def main(given: argparse.Namespace) -> None:
    open_shell(given.arguments)


def open_shell(arguments: Sequence[str]) -> None:
    shell = str(locations.shell())
    os.execv(shell, [shell, "-unsigned", "-cmd", load_statement(), *arguments])
