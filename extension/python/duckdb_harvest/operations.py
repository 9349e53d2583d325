"""`harvest operations`: which scripts each analysis runs, and where its files go."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from duckdb_harvest import output
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.demo import demo_archive, demo_ingestion
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import is_archive, refuse_dangling_links
from duckdb_harvest.shell import Shell

DEFAULTS = ("parameters.sql", "operations/parameters.sql")
ARCHIVE, COUNTS, TABLE = "a raw archive", "a folder of count tables", "a table in a file"


@dataclasses.dataclass(frozen=True)
class Analysis:
    summary: str
    main_table: str
    """The table that has a row if the input held anything."""
    readers: Mapping[str, str | None]
    """For each kind of input that it takes, the script under sql/operations/ that reads it."""
    needs_dies: bool = False


ANALYSES = {
    "health": Analysis(
        "pin corruption events on the cores of dies; write the ledger, cordon lists and evidence",
        "sdc_events",
        dict.fromkeys((ARCHIVE, COUNTS, TABLE)),
        needs_dies=True,
    ),
    "drift": Analysis(
        "find cores whose temperature leaves their own baseline",
        "drift_cores",
        {ARCHIVE: "drift/from_archive.sql", TABLE: "drift/from_table.sql"},
        needs_dies=True,
    ),
    "power": Analysis(
        "model each node's power, for SimGrid",
        "power_nodes",
        {ARCHIVE: "power/from_archive.sql", TABLE: "power/from_table.sql"},
    ),
    "quarter-hours": Analysis(
        "aggregate every IPMI metric by node and quarter hour",
        "quarter_hours",
        {ARCHIVE: "common/means_from_archive.sql"},
    ),
    "anomalies": Analysis(
        "score how unusual each node is, and name the sensors behind it",
        "anomaly_nodes",
        {ARCHIVE: "common/means_from_archive.sql", TABLE: "common/means_from_table.sql"},
    ),
    "heat": Analysis(
        "label and forecast heat hazards in the room",
        "heat_windows",
        {ARCHIVE: "heat/from_archive.sql", COUNTS: "heat/from_counts.sql"},
    ),
}


def run(
    shell: Shell,
    name: str,
    data: Path,
    out: Path,
    events: Sequence[Path] | None = None,
    applied: Sequence[Path] | None = None,
    ingestion: Ingestion | None = None,
) -> None:
    """Replace the analysis's database in `out`, and its files in the folder of the same name."""
    analysis, folder, data, out = ANALYSES[name], name.replace("-", "_"), data.resolve(), out.resolve()
    inputs = [data, *(events or ()), *(applied or ())]
    for path in inputs:
        if not path.exists():
            raise HarvestError(f"{path} does not exist")
    kind = ARCHIVE if is_archive(data) else COUNTS if data.is_dir() else TABLE
    if kind not in analysis.readers:
        raise HarvestError(f"{name} reads {' or '.join(analysis.readers)}, but {data} looks like {kind}")
    scripts = ("common/open.sql", analysis.readers[kind], f"{folder}/run.sql")
    shell = dataclasses.replace(shell, defaults=DEFAULTS)

    outputs = output.Outputs(out, folder, [*inputs, *shell.named_files()], analysis.main_table)

    with output.locked(out), blamed_on_damaged_file(data):
        outputs.check(f"{folder}.duckdb")
        shell, tables = shell.spilling_to(output.scratch(out, "spill")), data
        if analysis.needs_dies:
            shell, tables = count_tables(shell, data, out, ingestion or Ingestion())
        else:
            refuse_dangling_links(data)
        with outputs.staged() as staging:
            (staging / folder).mkdir()
            shell.run(
                *(f"operations/{script}" for script in scripts if script),
                ".mode trash",
                "publish/close.sql",
                data=data,
                tables=tables,
                events=events and [path.resolve() for path in events],
                applied=applied and [path.resolve() for path in applied],
                files=staging / folder,
                database=staging / f"{folder}.duckdb",
            )
    print(f"Wrote {out / folder}.duckdb", flush=True)


def demo(shell: Shell, out: Path) -> None:
    """Simulate a fleet with planted troubles under `out`, and run every analysis on it."""
    fleet = "\n".join(f".read {script}" for script in ("demo/fleet.sql", "operations/demo/fleet.sql"))
    shell = dataclasses.replace(shell, fleet=fleet, defaults=DEFAULTS)
    out = out.resolve()
    archive, events = "troubled", "troubled_events.jsonl"
    with output.locked(out):
        with demo_archive(out, archive).staged() as staging:
            shell.run("operations/demo/simulate.sql", archive=staging / archive, events=staging / events)
        ingestion = demo_ingestion(out)
    for name in ANALYSES:
        run(
            shell, name, out / archive, out, [out / events] if name == "health" else None, ingestion=ingestion
        )
