"""`harvest init`."""

import argparse
from pathlib import Path

SUMMARY = "write a reproduction repository: the scripts, pinned requirements, a Makefile and a workflow"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def main(given: argparse.Namespace) -> None:
    from duckdb_harvest import scaffold

    scaffold.init(given.folder)
