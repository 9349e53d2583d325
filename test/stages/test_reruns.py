"""--from, --only and --scripts give what a whole run would, or refuse."""

import shutil

import pytest

from duckdb_harvest import locations, pipeline
from duckdb_harvest.errors import HarvestError
from pipeline import harvest
from stages import runs
from stages.runs import contents, differences, reopened, rerun, rows

STALE = "SELECT name FROM provenance WHERE kind = 'stale'"


def test_a_rerun_gives_what_a_whole_run_gives(finished, tables, out, tmp_path, capsys):
    rerun(tables, out, "lots", onward=False, lot_min_sockets=70)
    printed = capsys.readouterr().out
    assert "Recovering" not in printed and "Out of date after this change" in printed
    stale = {name for (name,) in rows(out, STALE)}
    assert "curveball" in stale and stale.isdisjoint({"maps", "lifecycle", "lots"})
    with pytest.raises(HarvestError, match="the stored stage .* lot_min_sockets was 20 and is now 70"):
        rerun(tables, out, "claims", lot_min_sockets=70)

    rerun(tables, out, printed.split("--from ")[1].strip(), lot_min_sockets=70)
    pipeline.run(runs.shell(lot_min_sockets=70), tables, tmp_path / "whole")
    assert rows(out, STALE) == []
    assert differences(tmp_path / "whole", out) == {}
    assert "Tables" in differences(finished, out)


def test_the_command_runs_a_users_own_script(tables, out, tmp_path):
    assert harvest("init", tmp_path / "mine").returncode == 0
    with (tmp_path / "mine/sql/claims/run.sql").open("a") as stage:
        stage.write("CREATE OR REPLACE TABLE mine AS SELECT count(*) AS sockets FROM maps;\n")
    settings = [f"--set={name}={value}" for name, value in runs.SETTINGS.items()]
    process = harvest(
        "run", tables, "--out", out, "--scripts", "mine", "--only", "claims", *settings, cwd=tmp_path
    )
    assert process.returncode == 0, process.stderr
    assert rows(out, "FROM mine") == [(80,)]
    assert (out / "parquet/mine.parquet").is_file()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            "parameter",
            "stage maps came from other parameters: threshold was 0.9 and is now 0.8; run with --from maps",
        ),
        ("script", "stage checks came from other scripts of checks; run with --from checks"),
        ("macro", "stage maps came from other scripts of maps"),
        ("input", "came from other inputs: os_all/os_all.parquet differs"),
        ("tables", "has changed since harvest wrote it"),
        ("record", "stages.json is missing, or has changed"),
        ("plan", "run.sql names no stage"),
        ("name", "there is no stage 'lot'; choose one of ingest, inputs, maps"),
    ],
)
def test_what_is_stored_must_be_this_runs(tables, out, tmp_path, change, message):
    scripts = shutil.copytree(locations.scripts(), tmp_path / "sql")
    tables = shutil.copytree(tables, tmp_path / "tables")

    def edit(file, old, new):
        file.write_text(file.read_text().replace(old, new))

    # A comment is no change.
    edit(scripts / "inputs/presence.sql", "-- One row", "-- Just one row")
    if change == "script":
        edit(scripts / "checks/fading_days.sql", "< 3", "< 4")
    elif change == "macro":
        edit(scripts / "macros.sql", "is_steady(day) AS day >=", "is_steady(day) AS day >")
    elif change == "plan":
        (scripts / "run.sql").write_text("")
    elif change == "input":
        (tables / "os_all/os_all.parquet").unlink()
    elif change == "tables":
        assert reopened(out, "DELETE FROM stays WHERE node = 1").returncode == 0
    elif change == "record":
        (out / ".harvest/stages.json").write_text("{")
    before, settings = contents(out), {"threshold": 0.8} if change == "parameter" else {}
    with pytest.raises(HarvestError, match=message):
        rerun(tables, out, "lot" if change == "name" else "lots", scripts=scripts, **settings)
    assert contents(out) == before


def test_a_fleet_with_no_maps_keeps_empty_tables(finished, tmp_path, capsys):
    fleet = runs.fleet()
    fleet.renumber()
    pipeline.run(runs.shell(), runs.write_tables(tmp_path / "tables", fleet), tmp_path / "out")
    printed = capsys.readouterr().out
    assert "No socket has a map" in printed and "Following the dies" not in printed

    columns = (
        "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal"
    )
    assert set(rows(tmp_path / "out", columns)) == set(rows(finished, columns))
    sizes = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main' AND estimated_size > 0"
    assert {name for (name,) in rows(tmp_path / "out", sizes)} == {
        *("racks", "day_usage", "maps", "map_cores", "checks"),
        # These say that there is no map, and why.
        *("current_sockets", "study_skips", "provenance"),
    }


def test_another_fleet_has_none_of_marconi100s_claims(finished):
    assert rows(finished, "FROM claims") == []
