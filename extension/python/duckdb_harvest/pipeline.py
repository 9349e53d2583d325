"""`harvest run` and `harvest demo`: which scripts run, and where their files go."""

import dataclasses
import os
from collections.abc import Collection
from pathlib import Path

from duckdb_harvest import cluster_draws, fleets, ingest, locations, output
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal
from duckdb_harvest.switch import files_under

DATABASE = "results.duckdb"


@dataclasses.dataclass(frozen=True)
class Ingestion:
    """How a raw archive becomes count tables."""

    scheduler: str | None = None
    forget: Collection[str] = ()
    """Months to remove from the store."""
    home: Path | None = None
    """The folder that holds the store, if that is not the output folder."""


def run(shell: Shell, data: Path, out: Path, ingestion: Ingestion | None = None) -> None:
    """Analyse `data`, and replace the results in `out`."""
    # Its libraries take a third of a second to import, which `harvest shell` should not pay.
    from duckdb_harvest.report import write_report

    data, out, ingestion = data.resolve(), out.resolve(), ingestion or Ingestion()
    if not data.exists():
        raise HarvestError(
            f"{data} does not exist; name a raw archive, a folder of count tables or a file of readings"
        )
    outputs = output.Outputs(out, "results", [data, *shell.named_files()], main_table="maps")
    with output.locked(out), blamed_on_damaged_file(data):
        outputs.check(DATABASE, "report.html", "parquet/maps.parquet")
        shell = shell.spilling_to(output.scratch(out, "spill"))
        shell, tables = count_tables(shell, data, out, ingestion)
        with (
            cluster_draws.drawn(shell, tables, out, ingestion.scheduler) as drawn,
            outputs.staged() as staging,
        ):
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


def count_tables(shell: Shell, data: Path, out: Path, ingestion: Ingestion) -> tuple[Shell, Path]:
    """The parameters to go on with, and the count tables: `data` itself, or what we derive from it."""
    refuse_dangling_links(data)
    home = ingestion.home or out
    if ingest.is_archive(data) or ingest.is_emptied_archive(data, home):
        return shell, ingest.update_store(shell, data, home, ingestion.scheduler, ingestion.forget)
    if ingestion.forget:
        raise HarvestError(f"--forget removes a month from the store of a raw archive, but {data} is none")
    return fleets.prepare(shell, data, out)


def refuse_dangling_links(data: Path) -> None:
    """A listing passes over such a link, so what it led to would be left out without a word."""
    seen = set()
    for folder, folders, files in os.walk(data, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(folder, name) for name in files if not name.startswith(".")):
            if not path.exists():
                raise HarvestError(f"{path} is a link to nothing; restore what it led to, or delete the link")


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
