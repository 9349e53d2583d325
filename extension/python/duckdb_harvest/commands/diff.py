"""`harvest diff`."""

import argparse
from pathlib import Path

from duckdb_harvest.commands import NEWS

SUMMARY = "show the parameters, tables, columns and figures that differ between two results"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in "ab":
        parser.add_argument(name, type=Path, metavar=name.upper(), help="a results.duckdb, or its folder")
    parser.add_argument(
        "--digits",
        type=int,
        choices=range(1, 18),
        default=10,
        metavar="N",
        help="compare floating-point values to N significant digits (default: %(default)s)",
    )
    parser.epilog = f"The exit status is 0 if they agree, and {NEWS} if they differ."


def main(given: argparse.Namespace) -> int:
    from duckdb_harvest.diff import Comparison
    from duckdb_harvest.results import database_at, opened

    with opened(database_at(given.a)) as a, opened(database_at(given.b)) as b:
        comparison = Comparison(a, b, given.digits)
        differences, circumstances = comparison.differences(), comparison.circumstances()
    for heading, lines in {**differences, "Not counted as differences": circumstances}.items():
        if lines:
            print(heading, *lines, sep="\n  ", end="\n\n")
    print(f"The results differ: A is {given.a}, B is {given.b}" if differences else "The results agree")
    return NEWS if differences else 0
