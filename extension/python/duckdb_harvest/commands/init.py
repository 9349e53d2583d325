"""`harvest init`."""

import argparse
from pathlib import Path

from duckdb_harvest import scaffold

SUMMARY = "write the scripts and the extension as a repository that runs in the bare shell"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def main(given: argparse.Namespace) -> None:
    scaffold.init(given.folder)
