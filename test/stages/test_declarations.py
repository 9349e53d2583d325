"""What the scripts say that they read is true, their order fits, and the manual shows it."""

import re

import pytest

import declarations
from duckdb_harvest import locations
from duckdb_harvest.stages import INGEST, Stage, plan


def test_every_script_keeps_the_rules():
    assert declarations.faults(locations.scripts()) == []


def test_the_manual_draws_and_lists_the_stages():
    manual = declarations.MANUAL.read_text()
    assert declarations.diagram() in manual, "run `python test/declarations.py --fix`"
    folders = [step.folder.parts[0] for step in plan(locations.scripts()) if isinstance(step, Stage)]
    section = manual.partition("## Stages")[2].partition("```")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", section) == [INGEST, *dict.fromkeys(folders)]


@pytest.mark.parametrize("runner", ["run.sql", "other/run.sql"])
@pytest.mark.parametrize(
    ("reads", "sql", "fault"),
    [
        ("a", "CREATE TABLE b AS WITH late AS (FROM a) FROM late", None),
        ("nothing", "CREATE TABLE b AS FROM disable_map('a')", "should say `-- Reads: a`"),
        ("a", "CREATE TABLE b AS SELECT 1", "should say `-- Reads: nothing`"),
        ("late", "CREATE TABLE b AS FROM late", "reads late before any script has made it"),
        ("absent", "CREATE TABLE b AS FROM absent", "reads absent before any script has made it"),
        ("private", "CREATE TABLE b AS FROM private", "reads private, which is TEMP in first.sql"),
        ("nothing", "DELETE FROM a", "changes a, which it does not make"),
        ("nothing", "CREATE OR REPLACE TABLE a AS SELECT 2", "makes a, as first.sql does"),
        ("nothing", "SET VARIABLE seed = 1", "changes the parameter seed"),
        ("nothing", "SELECT $flag", "takes the variable flag from another script"),
        ("nothing", "SELECT twice(1)", "calls twice of first.sql; move it to macros.sql"),
        (
            "nothing",
            "FROM query('FROM _harvest_ticks(1)')",
            "calls _harvest_ticks, which has no description and example",
        ),
    ],
)
def test_each_broken_rule_is_found(tmp_path, runner, reads, sql, fault):
    texts = {
        "macros.sql": "",
        "parameters.sql": "SET VARIABLE seed = 0;",
        "run.sql": "",
        runner: ".read first.sql\n.read second.sql\n.read third.sql\n",
        "first.sql": "-- One row.\n-- Reads: nothing\n"
        "CREATE TABLE work.a AS SELECT 1; SET VARIABLE flag = true;"
        "CREATE TEMP TABLE private AS FROM a; CREATE TEMP MACRO twice(x) AS 2 * x;",
        "second.sql": f"-- One row.\n-- Reads: {reads}\n{sql};",
        "third.sql": "-- One row.\n-- Reads: nothing\nCREATE TABLE late AS SELECT 1;",
    }
    (tmp_path / "other").mkdir()
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert declarations.faults(tmp_path) == ([f"sql/second.sql: {fault}"] if fault else [])
