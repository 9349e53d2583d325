"""The command's arguments, exit statuses and output folder."""

import tomllib
from pathlib import Path

import pytest

from duckdb_harvest import output
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, read_fleet
from pipeline import harvest
from simulated_fleet import Fleet

AWKWARD = 'it\'s; "a" $name\n.print not a command\n-- [*]'


def test_text_stays_text():
    shell = Shell(settings={"on_incomplete": AWKWARD})
    assert shell.rows("SELECT $on_incomplete AS a, $b AS b", b=AWKWARD) == [{"a": AWKWARD, "b": AWKWARD}]


def test_a_setting_is_not_rounded_to_its_defaults_type():
    shell = Shell("SET VARIABLE threshold = 0.9;", {"threshold": "0.95", "unobserved": "[13]"})
    assert shell.rows("SELECT $threshold AS a, $unobserved AS b") == [{"a": 0.95, "b": [13]}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_fleet_file_may_come_from_windows(tmp_path, encoding):
    path = tmp_path / "fleet.sql"
    path.write_bytes("-- Zürich\r\nSET VARIABLE cores = 76 -- no last semicolon".encode(encoding))
    assert Shell(read_fleet(str(path))).rows("SELECT $cores AS cores") == [{"cores": 76}]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\r\n", "is empty"), (b"-- a\n-- b\0\nSET VARIABLE cores = 76;", "control character on line 2")],
)
def test_a_damaged_fleet_file_is_not_taken_for_the_default(tmp_path, content, message):
    (tmp_path / "fleet.sql").write_bytes(content)
    with pytest.raises(HarvestError, match=message):
        read_fleet(str(tmp_path / "fleet.sql"))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "nowhere"], 1, "nowhere does not exist"),
        (["run", ".", "--fleet", "frontier"], 1, "there is no file 'frontier'"),
        (["demo", "--set", "drws=5"], 1, "'drws' is no parameter"),
        (["demo", "--set", "draws"], 2, "write NAME=VALUE"),
        (["demo", "--memory-limit", "4"], 2, "write a size such as"),
        (["demo", "--threads", "0"], 2, "write a whole number from 1"),
        (["run", "counts.csv", "--forget", "22-08"], 1, "from the store of a raw archive"),
        (["walk"], 2, "invalid choice"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, status, message):
    (tmp_path / "counts.csv").write_text("node,socket,core,day,n\n1,0,0,2022-08-01,4320\n")
    process = harvest(*arguments, "--out", tmp_path / "out", cwd=tmp_path)
    assert (process.returncode, message in process.stderr) == (status, True), process.stderr


def test_the_limits_reach_duckdb(tmp_path):
    settings = "current_setting('memory_limit') || ' on ' || current_setting('threads')"
    (tmp_path / "fleet.sql").write_text(f"SELECT error({settings});")
    limits = ("--memory-limit", "1G", "--threads", "3", "--fleet", "fleet.sql")
    process = harvest("operations", "power", "fleet.sql", "--out", "out", *limits, cwd=tmp_path)
    assert "1.0 GiB on 3" in process.stderr


def test_the_version_is_the_workspaces():
    cargo = tomllib.loads((Path(__file__).parents[2] / "Cargo.toml").read_text())
    assert harvest("--version").stdout.startswith(
        f"harvest {cargo['workspace']['package']['version']} (DuckDB v"
    )


def test_the_shell_has_the_extension():
    process = harvest("shell", "-csv", "-noheader", "-c", "SELECT count(*) FROM _harvest_ticks(3)")
    assert process.stdout.strip() == "3"


def test_two_runs_cannot_share_a_folder(tmp_path):
    with output.locked(tmp_path), pytest.raises(HarvestError, match="another run"), output.locked(tmp_path):
        pass


def test_a_relative_path_starts_from_the_users_folder(tmp_path, monkeypatch):
    (tmp_path / "racks.csv").write_text("node,rack\n1,7\n")
    monkeypatch.chdir(tmp_path)
    shell = Shell(settings={"rack_table": "racks.csv"})
    assert shell.rows("FROM harvest_table($rack_table)") == [{"node": 1, "rack": 7}]


def test_a_damaged_count_table_is_named(tmp_path):
    Fleet(nodes=4, days=3).write(tmp_path / "tables")
    [file] = (tmp_path / "tables/daily").iterdir()
    content = file.read_bytes()
    file.write_bytes(content[:4] + b"\xff" * 200 + content[204:])

    process = harvest("run", tmp_path / "tables", "--out", tmp_path / "out")
    assert (process.returncode, f"{file} is damaged" in process.stderr) == (1, True), process.stderr
