"""`harvest suggest`."""

import argparse

from duckdb_harvest import fleets
from duckdb_harvest.arguments import add_data, add_fleet, add_settings, shell_for

SUMMARY = "print a fleet file that fits the data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_fleet(parser)
    add_settings(parser)


def main(given: argparse.Namespace) -> None:
    fleets.suggest(shell_for(given), given.paths)
