"""The simulated fleet of the demos."""

import dataclasses
from pathlib import Path

from duckdb_harvest import locations, output
from duckdb_harvest.counting import Ingestion
from duckdb_harvest.pipeline import DATABASE, run
from duckdb_harvest.shell import Shell
from duckdb_harvest.switch import files_under


def demo(shell: Shell, out: Path) -> None:
    """Simulate a fleet, analyse it, and show the results beside what was planted."""
    out = out.resolve()
    shell = dataclasses.replace(shell, fleet=(locations.scripts() / "demo/fleet.sql").read_text())
    with output.locked(out):
        output.Outputs(out, "results").check(DATABASE, "report.html")
        with demo_archive(out, "simulated").staged() as staging:
            simulate(shell, staging / "simulated")
        ingestion = demo_ingestion(out)
    run(shell, out / "simulated", out, ingestion)
    shell.run("demo/compare.sql", database=out / DATABASE)


def demo_archive(out: Path, name: str) -> output.Outputs:
    """The simulated archive `out`/`name`. It is analysed whole, so nothing else may be in that folder."""
    archive = output.Outputs(out, name)
    archive.check(
        *(f"{name}/{file}" for file in files_under(out / name) if not Path(file).name.startswith("."))
    )
    print("Simulating a fleet", flush=True)
    return archive


def demo_ingestion(out: Path) -> Ingestion:
    """Simulated months get a store of their own, so that they never mix with real ones."""
    return Ingestion(home=output.scratch(out, "demo"))


def simulate(shell: Shell, archive: Path) -> None:
    shell.run("demo/simulate.sql", archive=archive)
