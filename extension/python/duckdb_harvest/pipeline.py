"""`harvest run`: which scripts run, and where their files go."""

import contextlib
import dataclasses
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from duckdb_harvest import cluster_draws, inputs, masks, output, ownership, reruns, stages
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.data_files import Paths, expand
from duckdb_harvest.shell import Shell, literal
from duckdb_harvest.stages import Stage

DATABASE = ownership.DATABASE
REPORT = "report.html"
RECORD = ("inputs/run.sql", "maps/run.sql", "checks/run.sql", "lifecycle/run.sql")
"""The stages that give an operator's tables."""
VERDICT = ".read claims/verdict.sql"
"""It fails if a claim differs, so it runs once the results are in place."""


@dataclasses.dataclass(frozen=True)
class Selection:
    """Which stages run: the named one, and with `onward` all after it."""

    name: str = stages.INGEST
    onward: bool = True


def run(
    shell: Shell,
    paths: Paths,
    out: Path,
    ingestion: Ingestion | None = None,
    selection: Selection | None = None,
) -> None:
    """Analyse the input at `paths`, and replace the results in `out`."""
    out = out.resolve()
    ingestion, selection = ingestion or Ingestion(), selection or Selection()
    plan = stages.plan(shell.folder)
    every = [step for step in plan if isinstance(step, Stage)]
    chosen = [stage.name for stage in stages.select(every, selection.name, selection.onward)]
    outputs = output.Outputs(out, "results", [*expand(paths), *shell.named_files()], main_table="maps")
    with output.locked(out), contextlib.ExitStack() as stack:
        outputs.check(DATABASE, ownership.WORK, ownership.REOPEN, REPORT, "parquet/maps.parquet")
        kept = reruns.stored(out) if 0 < len(chosen) < len(every) else None
        data = inputs.find(shell, paths, ingestion.home or out, (*inputs.FLEET_KINDS, *masks.KINDS))
        stack.enter_context(blamed_on_damaged_file(data))
        shell = shell.spilling_to(output.scratch(out, "spill"))
        shell, tables = count_tables(shell, data, out, ingestion)
        if not chosen:
            print(f"The count tables are in {tables}", flush=True)
            return
        wanted = reruns.origin(shell, every, tables)
        origin = reruns.after_rerun(kept, wanted, chosen) if kept else wanted
        stale = reruns.stale(origin, wanted)
        has_draws = any("curveball_tests" in stage.makes for stage in every if stage.name in chosen)
        scheduler = ingestion.scheduler if has_draws else None
        with cluster_draws.drawn(shell, tables, out, scheduler) as drawn, outputs.staged() as staging:
            for file in (DATABASE, ownership.WORK) if kept else ():
                shutil.copyfile(out / file, staging / file)
            ending = [*map(_stale_note, stale), *_publication(staging)]
            _run_stages(shell, plan, chosen, drawn, ending, staging, data=data.source, tables=tables)
            _drop_import_scripts(staging)
            origin.write(staging)
            _draw_report(staging / DATABASE)
    print(f"Wrote {out / DATABASE} and {out / REPORT}", flush=True)
    if stale:
        print(f"Out of date after this change: {', '.join(stale)}. Renew them with --from {stale[0]}")
    if VERDICT in plan and "claims" in chosen:
        shell.run("ATTACH $database AS results (READ_ONLY)", "USE results", VERDICT, database=out / DATABASE)


def analyse(shell: Shell, tables: Path, out: Path, steps: Sequence[str], **variables: object) -> None:
    """Silently run `steps` on the count tables, and replace the results in `out`.

    No working table is stored, and no report is drawn. Hold `output.locked(out)`.
    """
    outputs = output.Outputs(out, "results", [tables, *shell.named_files()], main_table="maps")
    with outputs.staged() as staging:
        steps = ("publish/open.sql", *steps, "publish/provenance.sql", *_publication(staging))
        shell = shell.spilling_to(output.scratch(out, "spill"))
        shell.rows(*steps, tables=tables, database=staging / DATABASE, **variables)
        _drop_import_scripts(staging)


def _run_stages(
    shell: Shell,
    plan: Sequence[Stage | str],
    chosen: Collection[str],
    drawn: Sequence[str],
    ending: Sequence[str],
    staging: Path,
    **variables: object,
) -> None:
    """Run the plan in two shells, since what follows the checks depends on whether they leave any map."""
    places = {step.name: place for place, step in enumerate(plan) if isinstance(step, Stage)}
    first = min(places.values())
    cut = places.get("checks", first) + 1

    def steps(part: Sequence[Stage | str]) -> list[str]:
        wanted = [step for step in part if step != VERDICT and (isinstance(step, str) or step.name in chosen)]
        return [step if isinstance(step, str) else step.step for step in wanted]

    # input_files.sql sets the variables that the views on the count tables need.
    opening = [*steps(plan[:first]), "inputs/input_files.sql"]
    variables["database"] = staging / DATABASE
    if early := steps(plan[first:cut]):
        shell.run(*opening, *early, **variables)
    late = [*drawn, *opening, *steps(plan[cut:]), *ending]
    if ownership.query(staging / ownership.WORK, "SELECT state FROM channel WHERE state <> 'open'"):
        print(
            "No socket has a map. The stages after the checks are skipped, leaving empty tables",
            flush=True,
        )
        # With no rows to work on, their scripts only lay out the tables.
        shell.rows(*late, **variables)
    else:
        shell.run(*late, **variables)


def _stale_note(stage: str) -> str:
    note = "made with earlier scripts or parameters"
    return f"INSERT INTO provenance VALUES ('stale', {literal(stage)}, '{note}')"


def _publication(staging: Path) -> list[str]:
    export = f"EXPORT DATABASE results TO {literal(staging / 'parquet')} (FORMAT parquet)"
    return [".mode trash", "CHECKPOINT results", export]


def _drop_import_scripts(staging: Path) -> None:
    for script in (staging / "parquet").glob("*.sql"):
        script.unlink()


def _draw_report(database: Path) -> None:
    # Its libraries take a third of a second to import, which the other commands should not pay.
    from duckdb_harvest.report import write_report

    print("Drawing the report", flush=True)
    write_report(database)
