"""`harvest demo`."""

import argparse
from pathlib import Path

from duckdb_harvest.arguments import add_settings, shell_for
from duckdb_harvest.demo import demo

SUMMARY = "simulate a small fleet, analyse it, and compare with what was planted"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("harvest-demo"), metavar="DIR", help="default: %(default)s"
    )
    add_settings(parser)


def main(given: argparse.Namespace) -> None:
    demo(shell_for(given), given.out)
