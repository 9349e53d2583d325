"""`harvest dashboard`."""

import argparse
from pathlib import Path

from duckdb_harvest.errors import HarvestError

SUMMARY = "write a dashboard of finished results, for Apache Superset to import"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="a results.duckdb, or its folder")
    parser.add_argument("target", type=Path, metavar="ZIP", help="the file to write; it must not exist")
    parser.add_argument("--title", default="Processor fleet", help="default: %(default)s")
    parser.add_argument(
        "--path-in-superset",
        metavar="PATH",
        help="where Superset finds the results, if it runs in a container or elsewhere",
    )


def main(given: argparse.Namespace) -> None:
    from duckdb_harvest import results, superset

    database = results.database_at(given.results)
    path = given.path_in_superset or str(database.absolute())
    if "?" in path:
        raise HarvestError(
            f"Superset would cut {path} at its question mark; move the results, or give --path-in-superset"
        )
    with results.opened(database) as con:
        if "fleet.sockets" not in results.tables(con):
            raise HarvestError(f"{database} has no schema fleet; run `harvest run` again with this release")
        content = superset.bundle(con, path, given.title)
    try:
        with given.target.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise HarvestError(f"{given.target} exists; delete it, or choose another name") from None
    print(f"Wrote {given.target}; import it in Superset under Dashboards")
