"""`harvest run`: which scripts run, and where their files go."""

from pathlib import Path

from duckdb_harvest import cluster_draws, output
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal

DATABASE = "results.duckdb"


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
