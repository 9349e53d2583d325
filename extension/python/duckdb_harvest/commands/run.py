"""`harvest run`."""

import argparse
import dataclasses
from pathlib import Path

from duckdb_harvest import pipeline
from duckdb_harvest.arguments import add_input, shell_for
from duckdb_harvest.counting import Ingestion
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, read_fleet
from duckdb_harvest.stages import INGEST

SUMMARY = "analyse a fleet, and write results.duckdb, its Parquet copies and report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser, has_store=True)
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="send months, and draws if there are millions, to this Dask scheduler",
    )
    rerun = parser.add_mutually_exclusive_group()
    rerun.add_argument(
        "--from",
        dest="first",
        default=INGEST,
        metavar="STAGE",
        help="keep the earlier stages of the run in --out, and start at this one, such as lots",
    )
    rerun.add_argument("--only", metavar="STAGE", help="keep every other stage of the run in --out")
    parser.add_argument(
        "--scripts",
        type=Path,
        metavar="DIR",
        help="your own copy of the scripts, such as one from harvest init",
    )


def main(given: argparse.Namespace) -> None:
    shell = shell_for(given)
    if given.scripts:
        shell = _with_scripts(shell, given.scripts.resolve())
    selection = pipeline.Selection(given.only or given.first, onward=not given.only)
    pipeline.run(shell, given.paths, given.out, Ingestion(given.scheduler, given.forget), selection)


def _with_scripts(shell: Shell, folder: Path) -> Shell:
    """A folder from `harvest init` keeps its scripts in sql/, and its own settings in fleet.sql."""
    if (folder / "sql/run.sql").is_file():
        if not shell.fleet and (folder / "fleet.sql").is_file():
            shell = dataclasses.replace(shell, fleet=read_fleet(str(folder / "fleet.sql")))
        folder /= "sql"
    for script in ("run.sql", "macros.sql", "setup/session.sql"):
        if not (folder / script).is_file():
            raise HarvestError(
                f"--scripts: {folder} has no {script}; start from the copy that `harvest init` writes"
            )
    return dataclasses.replace(shell, scripts=folder)
