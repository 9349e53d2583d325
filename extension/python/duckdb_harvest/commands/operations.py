"""`harvest operations`."""

import argparse
from pathlib import Path

from duckdb_harvest import operations
from duckdb_harvest.arguments import add_input, add_settings, shell_for
from duckdb_harvest.commands import NEWS
from duckdb_harvest.counting import Ingestion

SUMMARY = "put the maps to work: core health, node power, room heat and anomalies"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="analyses", dest="name", required=True, metavar="NAME")
    for name, analysis in operations.ANALYSES.items():
        description = f"{analysis.summary}. DATA is {' or '.join(kind.value for kind in analysis.readers)}."
        if analysis.urgent_rows:
            description += f" The exit status is {NEWS} if a node has a critical alert."
        command = commands.add_parser(name, help=analysis.summary, description=description)
        add_input(command, analysis.needs_dies)
        command.set_defaults(events=None, applied=None)
    logs = {"--events": "corruption events", "--applied": "the cordons in force, to be checked"}
    for option, meaning in logs.items():
        commands.choices["health"].add_argument(
            option,
            type=Path,
            nargs="+",
            action="extend",
            required=option == "--events",
            metavar="FILE",
            help=f"{meaning}, as JSON lines",
        )

    command = commands.add_parser("demo", help="simulate a fleet in trouble, and run every analysis on it")
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    add_settings(command)


def main(given: argparse.Namespace) -> int:
    shell = shell_for(given)
    if given.name == "demo":
        operations.demo(shell, given.out)
        return 0
    logs, ingestion = (given.events, given.applied), Ingestion(forget=given.forget)
    return NEWS if operations.run(shell, given.name, given.paths, given.out, *logs, ingestion) else 0
