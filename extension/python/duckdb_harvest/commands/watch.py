"""`harvest watch`."""

import argparse
import datetime as dt
import re
from pathlib import Path

from duckdb_harvest import data_files, watch
from duckdb_harvest.arguments import add_fleet, add_settings, shell_for
from duckdb_harvest.commands import NEWS
from duckdb_harvest.watch import prometheus
from duckdb_harvest.watch.sources import Query

SUMMARY = "add new days to a fleet's history, and print what has changed since the last call"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="DATA",
        help="readings, counts, listings or ExaMon logs, or the address of a Prometheus server",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="where the history and results are kept"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each piece of news")
    parser.add_argument(
        "--stale-days",
        type=int,
        default=watch.STALE_DAYS,
        metavar="N",
        help="report it once the newest day is more than N days old; default: %(default)s",
    )
    parser.add_argument(
        "--forget",
        type=_period,
        action="append",
        default=[],
        metavar="PERIOD",
        help="remove a month or a day, such as 2022-08 or 2022-08-09, from the history",
    )
    add_fleet(parser)
    add_settings(parser)
    server = parser.add_argument_group("from Prometheus")
    server.add_argument(
        "--query", metavar="SELECTOR", help=f"the core temperatures; default: {prometheus.CORE_TEMPERATURES}"
    )
    server.add_argument(
        "--cpu-query", metavar="PROMQL", help="each node's number of logical CPUs, to confirm losses"
    )
    server.add_argument("--since", type=dt.date.fromisoformat, metavar="DATE", help="default: two weeks back")
    server.add_argument("--until", type=dt.date.fromisoformat, metavar="DATE", help="default: yesterday")
    parser.set_defaults(refuse=parser.error)


def main(given: argparse.Namespace) -> int:
    source = given.paths
    if any(map(prometheus.is_address, given.paths)):
        if len(given.paths) > 1:
            given.refuse("name a server alone; one --out may take several sources in turn")
        selector = given.query or prometheus.CORE_TEMPERATURES
        source = Query(given.paths[0], selector, given.cpu_query, given.since, given.until)
    elif url := next(filter(data_files.is_url, given.paths), None):
        given.refuse(f"{url} is no local path and no Prometheus server; copy the files here first")
    elif given.query or given.cpu_query or given.since or given.until:
        given.refuse(
            "--query, --cpu-query, --since and --until need a server's address, such as http://HOST:9090"
        )
    options = watch.Options(given.forget, given.json, given.stale_days)
    return NEWS if watch.watch(shell_for(given), source, given.out, options) else 0


def _period(text: str) -> str:
    period = f"20{text}" if re.fullmatch(r"\d\d-\d\d", text) else text
    try:
        day = dt.date.fromisoformat(period if len(period) > 7 else f"{period}-01")
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"write a month such as 2022-08 or a day such as 2022-08-09, not '{text}'"
        ) from None
    return str(day)[: 10 if len(period) > 7 else 7]
