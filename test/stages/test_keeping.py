"""Nothing is lost through the working tables, --from or --only."""

import itertools
import shutil
from functools import partial
from pathlib import Path

import duckdb
import pytest

from duckdb_harvest import locations, output, ownership, pipeline
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from ingest import fleet
from pipeline import killed_at
from stages import runs
from stages.runs import contents, in_bare_shell, reopened, rerun, rows

FORMAT_1 = Path(__file__).parents[1] / "ingest/store_format_1"


@pytest.fixture
def first_stages(tmp_path, monkeypatch):
    """A copy of the scripts whose pipeline ends after the maps, and so is quick."""
    monkeypatch.setattr(pipeline, "_draw_report", lambda _: None)
    scripts = shutil.copytree(locations.scripts(), tmp_path / "sql")
    steps = ("open", "inputs/run", "maps/run", "publish/close", "publish/reopen_script")
    (scripts / "run.sql").write_text("".join(f".read {step}.sql\n" for step in steps))
    return scripts


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_killed_rerun_leaves_one_whole_run(tables, first_stages, tmp_path):
    pipeline.run(runs.shell(first_stages), tables, tmp_path / "old")
    racks = set()
    # command/test_output.py stops the switch at every step. A few are enough here.
    for step in itertools.count(0, 25):
        out = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        if not killed_at(step, partial(rerun, tables, out, "maps", scripts=first_stages, nodes_per_rack=10)):
            break
        [(count,)] = rows(out, "SELECT count(DISTINCT rack) FROM racks")
        racks.add(count)
        shown = reopened(
            out, ".mode csv", "SELECT 40 // $nodes_per_rack, count(DISTINCT name) FROM rack_names"
        )
        assert shown.stdout.split()[-1] == f"{count},{count}"
        with output.locked(out):
            assert all(
                ownership.is_untouched(out, "results", file) for file in (*contents(out), ownership.STAGES)
            )
    assert racks == {20, 4}


def test_a_stage_that_fails_half_way_changes_nothing(tables, out, tmp_path):
    scripts = shutil.copytree(locations.scripts(), tmp_path / "sql")
    with (scripts / "lots/run.sql").open("a") as stage:
        stage.write("DELETE FROM lots; DELETE FROM stays; CHECKPOINT; SELECT error('half way');\n")
    before = contents(out)
    with pytest.raises(HarvestError, match="half way"):
        rerun(tables, out, "lots", onward=False, scripts=scripts)
    assert contents(out) == before


@pytest.mark.parametrize("name", [ownership.WORK, ownership.REOPEN])
@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_users_file_of_the_same_name_stays(tables, out, name, has_manifest):
    if not has_manifest:
        shutil.rmtree(out / ownership.PRIVATE)
    (out / name).unlink()
    if name == ownership.WORK:
        duckdb.connect(out / name).execute("CREATE TABLE input_files AS SELECT 1 AS mine").close()
    else:
        (out / name).write_text("-- Mine, in Zürich", encoding="latin-1")
    before = contents(out)
    with pytest.raises(HarvestError, match=f"{name} is in the way"):
        pipeline.run(runs.shell(), tables, out)
    database = "SET VARIABLE database = '{}/results.duckdb'".format(str(out).replace("'", "''"))
    process = in_bare_shell(out.parent, ".read parameters.sql", database, ".read run.sql")
    assert f"{name} is in the way" in process.stderr
    assert contents(out)[name] == before[name]


@pytest.mark.parametrize("relation", ["VIEW mine", "TABLE work.mine"])
def test_a_users_table_in_our_database_stays(tables, out, relation):
    assert reopened(out, f"CREATE {relation} AS SELECT 1 AS a").returncode == 0
    before = contents(out)
    with pytest.raises(HarvestError, match="holds mine, which harvest did not write"):
        pipeline.run(runs.shell(), tables, out)
    assert contents(out) == before


def test_a_script_that_ran_alone_does_not_block_the_next_run(out):
    assert reopened(out, ".read maps/stays.sql", ".read maps/racks.sql").returncode == 0
    assert not ownership.is_untouched(out, "results", ownership.WORK)
    assert ownership.written_earlier(out, "results") >= contents(out).keys()


def test_a_store_of_format_1_outlasts_reruns(first_stages, tmp_path):
    data, out = fleet.write_archive(tmp_path / "data", ["22-06"]), tmp_path / "out"
    shutil.copytree(FORMAT_1, out / "store")
    run = partial(pipeline.run, Shell(fleet.FLEET, scripts=first_stages), data, out)
    with pytest.raises(HarvestError, match="holds no finished run"):
        run(selection=pipeline.Selection("maps"))
    run()
    run(selection=pipeline.Selection("maps", onward=False))
    assert rows(out, "SELECT DISTINCT clean_days FROM maps") == [(4,)]
    assert fleet.tables(FORMAT_1).items() <= fleet.tables(out / "store").items()
