"""`harvest run` and `harvest demo`: which scripts run, and where their files go."""

import dataclasses
import shutil
from pathlib import Path

from duckdb_harvest import cluster_draws, fleets, ingest, locations, output
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal

DATABASE = "results.duckdb"


def run(shell: Shell, data: Path, out: Path, scheduler: str | None = None) -> None:
    """Analyse `data`, and replace the results in `out`."""
    # Its libraries take a third of a second to import, which `harvest shell` should not pay.
    from duckdb_harvest.report import write_report

    data, out = data.resolve(), out.resolve()
    if not data.exists():
        raise HarvestError(
            f"{data} does not exist; name a raw archive, a folder of count tables or a file of readings"
        )
    with output.locked(out), blamed_on_damaged_file(data):
        shell, tables = count_tables(shell, data, out, scheduler)
        with cluster_draws.drawn(shell, tables, out, scheduler) as drawn, output.staged(out) as staging:
            export = f"EXPORT DATABASE results TO {literal(staging / 'parquet')} (FORMAT parquet)"
            shell.run(
                *drawn,
                "run.sql",
                ".mode trash",
                export,
                data=data,
                tables=tables,
                database=staging / DATABASE,
            )
            for script in (staging / "parquet").glob("*.sql"):
                script.unlink()
            print("Drawing the report", flush=True)
            write_report(staging / DATABASE)
    print(f"Wrote {out / DATABASE} and {out / 'report.html'}", flush=True)


def count_tables(shell: Shell, data: Path, out: Path, scheduler: str | None) -> tuple[Shell, Path]:
    """The parameters to go on with, and the count tables: `data` itself, or what we derive from it."""
    if ingest.is_archive(data):
        return shell, ingest.update_store(shell, data, out, scheduler)
    return fleets.prepare(shell, data, out)


def demo(shell: Shell, out: Path) -> None:
    """Simulate a fleet, analyse it, and show the results beside what was planted."""
    out = out.resolve()
    shell = dataclasses.replace(shell, fleet=(locations.scripts() / "demo/fleet.sql").read_text())
    print("Simulating a fleet", flush=True)
    with output.locked(out):
        simulate(shell, out / "simulated")
    run(shell, out / "simulated", out)
    shell.run("demo/compare.sql", database=out / DATABASE)


def simulate(shell: Shell, archive: Path) -> None:
    shutil.rmtree(archive, ignore_errors=True)
    shell.run("demo/simulate.sql", archive=archive)
