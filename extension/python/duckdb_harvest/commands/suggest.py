"""`harvest suggest`."""

import argparse
from pathlib import Path

from duckdb_harvest import fleets
from duckdb_harvest.arguments import add_settings, shell_for

SUMMARY = "print a fleet file that fits the data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA")
    add_settings(parser)


def main(given: argparse.Namespace) -> None:
    fleets.suggest(shell_for(given), given.data)
