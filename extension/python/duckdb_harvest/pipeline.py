"""`harvest run`: which scripts run, and where their files go."""

import contextlib
from pathlib import Path

from duckdb_harvest import cluster_draws, inputs, output, ownership
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.data_files import Paths, expand
from duckdb_harvest.shell import Shell, literal

DATABASE = "results.duckdb"
RECORD = ("inputs/run.sql", "maps/run.sql", "checks/run.sql", "lifecycle/run.sql")
"""The stages that give an operator's tables."""


def run(shell: Shell, paths: Paths, out: Path, ingestion: Ingestion | None = None) -> None:
    """Analyse the input at `paths`, and replace the results in `out`."""
    # Its libraries take a third of a second to import, which `harvest shell` should not pay.
    from duckdb_harvest.report import write_report

    paths, out, ingestion = expand(paths), out.resolve(), ingestion or Ingestion()
    outputs = output.Outputs(out, "results", [*paths, *shell.named_files()], main_table="maps")
    with output.locked(out), contextlib.ExitStack() as stack:
        outputs.check(DATABASE, ownership.WORK, ownership.REOPEN, "report.html", "parquet/maps.parquet")
        data = inputs.find(shell, paths, ingestion.home or out)
        stack.enter_context(blamed_on_damaged_file(data))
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
                data=data.source,
                tables=tables,
                database=staging / DATABASE,
            )
            for script in (staging / "parquet").glob("*.sql"):
                script.unlink()
            print("Drawing the report", flush=True)
            write_report(staging / DATABASE)
    print(f"Wrote {out / DATABASE} and {out / 'report.html'}", flush=True)
