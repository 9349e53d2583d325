"""Every script runs alone on a finished run, in a new stock shell, and makes what the whole run made."""

import os
import shutil

import duckdb
import pytest

from duckdb_harvest import locations
from duckdb_harvest.stages import Stage, plan, scripts_read_by
from stages.runs import differences, in_bare_shell, reopened, rows

STAGES = [step for step in plan(locations.scripts()) if isinstance(step, Stage)]


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_each_script_of_a_stage_runs_alone(stage, finished, out):
    # Backwards, so that no script finds anything that the one before it has just left.
    for script in reversed(scripts_read_by(f"{stage.folder}/run.sql")):
        process = reopened(out, f".read {script}")
        assert process.returncode == 0, f"{script}: {process.stderr}"
    assert differences(finished, out) == {}


def test_a_script_takes_a_new_parameter_and_replaces_its_table(out):
    assert rows(out, "SELECT count(DISTINCT lot) FROM lots") == [(2,)]
    process = reopened(out, "SET VARIABLE lot_min_sockets = 70", ".read lots/run.sql")
    assert process.returncode == 0, process.stderr
    assert rows(out, "SELECT count(DISTINCT lot) FROM lots") == [(1,)]


def test_the_results_hold_no_working_table(finished):
    assert rows(finished, "FROM duckdb_tables() WHERE database_name = 'results' AND comment IS NULL") == []


def test_count_tables_that_have_changed_are_refused(tables, tmp_path):
    copy, out = shutil.copytree(tables, tmp_path / "[tables]"), tmp_path / "out"
    out.mkdir()
    settings = (f"SET VARIABLE tables = '{copy}'", f"SET VARIABLE database = '{out}/results.duckdb'")
    scripts = ("open.sql", "inputs/input_files.sql", "publish/reopen_script.sql")
    in_bare_shell(tmp_path, ".read parameters.sql", *settings, *(f".read {script}" for script in scripts))
    assert reopened(out).returncode == 0
    os.truncate(copy / "os_all/os_all.parquet", 10)
    assert f"{copy} has changed since this run read it" in reopened(out).stderr


def test_working_tables_of_another_format_are_refused(out):
    with duckdb.connect(out / "results.work.duckdb") as work:
        assert work.sql("FROM work_format").fetchall() == [(1,)]
        work.execute("UPDATE work_format SET harvest_format_version = 2")
    assert "another release of harvest wrote" in reopened(out).stderr
