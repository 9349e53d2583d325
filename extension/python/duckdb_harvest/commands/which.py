"""`harvest which`."""

import argparse
import datetime as dt
import json
from pathlib import Path

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell

SUMMARY = "say which socket, physical core and die a Linux CPU is, or what a node holds"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="the --out of harvest run or harvest watch")
    parser.add_argument("node", metavar="NODE")
    parser.add_argument("--cpu", type=int, metavar="N", help="a logical CPU, as Linux numbers it")
    parser.add_argument(
        "--on",
        type=dt.date.fromisoformat,
        metavar="DATE",
        help="a UTC day, such as 2022-08-12; default: the node's last day with data",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each line")


def main(given: argparse.Namespace) -> None:
    database = (given.results / "results.duckdb" if given.results.is_dir() else given.results).resolve()
    if not database.is_file():
        raise HarvestError(f"{database} does not exist; name the --out of harvest run or harvest watch")
    shell, attach = (
        Shell(defaults=()),
        ("ATTACH $database AS results (READ_ONLY, TYPE duckdb)", "USE results"),
    )
    if not shell.rows(
        *attach, "SELECT 1 FROM duckdb_tables() WHERE table_name = 'cpu_map'", database=database
    ):
        raise HarvestError(
            f"{database} has no table cpu_map; write it again with harvest run or harvest watch"
        )
    script = "present/which_dies.sql" if given.cpu is None else "present/which_cpu.sql"
    rows = shell.rows(
        *attach,
        "present/which_node.sql",
        script,
        database=database,
        node=given.node,
        cpu=given.cpu,
        day=given.on,
    )
    for row in rows:
        if problem := row.pop("problem"):
            raise HarvestError(problem)
        print(json.dumps(row) if given.json else row["text"])
