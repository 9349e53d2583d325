"""`harvest run`."""

import argparse

from duckdb_harvest import pipeline
from duckdb_harvest.arguments import add_input, shell_for
from duckdb_harvest.counting import Ingestion

SUMMARY = "analyse a fleet, and write results.duckdb, its Parquet copies and report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser, has_store=True)
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="send months, and draws if there are millions, to this Dask scheduler",
    )


def main(given: argparse.Namespace) -> None:
    pipeline.run(shell_for(given), given.paths, given.out, Ingestion(given.scheduler, given.forget))
