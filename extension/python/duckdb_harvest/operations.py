"""`harvest operations`: which scripts each analysis runs, and where its files go."""

import dataclasses
import glob
from collections.abc import Mapping, Sequence
from pathlib import Path

from duckdb_harvest import inputs, output
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.damage import blamed_on_damaged_file
from duckdb_harvest.data_files import Paths
from duckdb_harvest.demo import demo_archive, demo_ingestion
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Kind
from duckdb_harvest.shell import Shell

DEFAULTS = ("parameters.sql", "operations/parameters.sql")


@dataclasses.dataclass(frozen=True)
class Analysis:
    summary: str
    main_table: str
    """The table that has a row if the input held anything."""
    readers: Mapping[Kind, str | None]
    """For each kind of input that it takes, the script under sql/operations/ that reads it."""
    needs_dies: bool = False
    urgent_rows: str | None = None
    """The rows of its results that an operator must act on now."""


ANALYSES = {
    "health": Analysis(
        "pin corruption events on the cores of dies; write the ledger, cordon lists and evidence",
        "sdc_events",
        dict.fromkeys(inputs.FLEET_KINDS),
        needs_dies=True,
        urgent_rows="node_alerts WHERE highest_level >= 3",
    ),
    "drift": Analysis(
        "find cores whose temperature leaves their own baseline",
        "drift_cores",
        {Kind.ARCHIVE: "drift/from_archive.sql", Kind.READINGS: "drift/from_table.sql"},
        needs_dies=True,
    ),
    "power": Analysis(
        "model each node's power, for SimGrid",
        "power_nodes",
        {Kind.ARCHIVE: "power/from_archive.sql", Kind.TABLE: "power/from_table.sql"},
    ),
    "quarter-hours": Analysis(
        "aggregate every IPMI metric by node and quarter hour",
        "quarter_hours",
        {Kind.ARCHIVE: "common/means_from_archive.sql"},
    ),
    "anomalies": Analysis(
        "score how unusual each node is, and name the sensors behind it",
        "anomaly_nodes",
        {
            Kind.ARCHIVE: "common/means_from_archive.sql",
            Kind.READINGS: "common/means_from_table.sql",
            Kind.TABLE: "common/means_from_table.sql",
        },
    ),
    "heat": Analysis(
        "label and forecast heat hazards in the room",
        "heat_windows",
        {Kind.ARCHIVE: "heat/from_archive.sql", Kind.COUNT_TABLES: "heat/from_counts.sql"},
    ),
}


def scripts(name: str, kind: Kind) -> list[str]:
    """The scripts of an analysis, in order, for input of this kind."""
    own = ("common/open.sql", ANALYSES[name].readers[kind], f"{name.replace('-', '_')}/run.sql")
    return [*(f"operations/{script}" for script in own if script), "publish/close.sql"]


def run(
    shell: Shell,
    name: str,
    paths: Paths,
    out: Path,
    events: Sequence[Path] | None = None,
    applied: Sequence[Path] | None = None,
    ingestion: Ingestion | None = None,
) -> bool:
    """Replace the analysis's database in `out`, and its files beside it. True if a finding is urgent."""
    analysis, folder, out = ANALYSES[name], name.replace("-", "_"), out.resolve()
    shell, ingestion = dataclasses.replace(shell, defaults=DEFAULTS), ingestion or Ingestion()
    logs = [*(events or ()), *(applied or ())]
    if absent := next((path for path in logs if not path.exists()), None):
        raise HarvestError(f"{absent} does not exist")
    data = inputs.find(shell, paths, ingestion.home or out, wanted=analysis.readers.keys())
    outputs = output.Outputs(out, folder, [*data.protected, *logs, *shell.named_files()], analysis.main_table)

    with output.locked(out), blamed_on_damaged_file(data):
        outputs.check(f"{folder}.duckdb")
        shell, tables = shell.spilling_to(output.scratch(out, "spill")), next(iter(data.paths), None)
        if analysis.needs_dies:
            shell, tables = count_tables(shell, data, out, ingestion)
        with outputs.staged() as staging:
            (staging / folder).mkdir()
            shell.run(
                *scripts(name, data.kind),
                data=data.source,
                tables=tables,
                events=events and [glob.escape(str(path.resolve())) for path in events],
                applied=applied and [glob.escape(str(path.resolve())) for path in applied],
                files=staging / folder,
                database=staging / f"{folder}.duckdb",
            )
        print(f"Wrote {out / folder}.duckdb", flush=True)
        if analysis.urgent_rows is None:
            return False
        query = f"ATTACH $database AS results (READ_ONLY); FROM results.{analysis.urgent_rows} LIMIT 1"
        return bool(shell.rows(query, database=out / f"{folder}.duckdb"))


def demo(shell: Shell, out: Path) -> None:
    """Simulate a fleet in trouble under `out`, run every analysis, and compare found with planted."""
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
    shell.run("operations/demo/compare.sql", out=out)
