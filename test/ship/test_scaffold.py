"""The repository of `harvest init`, run by the commands of its own README."""

import re
import shlex
import shutil

import pytest

from manual import bare_shell
from pipeline import harvest, open_results

MAPS = "SELECT node, socket, pattern FROM maps ORDER BY ALL"


@pytest.fixture
def repository(tmp_path):
    assert harvest("init", tmp_path / "first place").returncode == 0
    # It must not depend on where it was written.
    folder = (tmp_path / "first place").rename(tmp_path / "it's moved")
    with (folder / "fleet.sql").open("a") as fleet:
        fleet.write("SET VARIABLE draws = 200;\n")
    return folder


def reproduce(repository, script, data):
    (command,) = re.findall(
        rf"^    duckdb (.* {script})$", (repository / "README.md").read_text(), re.MULTILINE
    )
    return bare_shell(repository, *shlex.split(re.sub(r"/data/\w+", str(data), command)), flags=())


def test_it_runs_on_count_tables(repository, small_tables, con):
    shutil.copytree(small_tables, repository / "tables")
    process = reproduce(repository, "from_tables.sql", "tables")
    assert process.returncode == 0, process.stderr
    expected = con.execute(
        "SELECT node, socket, pattern FROM disable_map(?)", [f"{small_tables}/daily/*.parquet"]
    )
    with open_results(repository / "out/results.duckdb") as results:
        assert results.execute(MAPS).fetchall() == expected.fetchall()
        assert results.execute("SELECT value FROM provenance WHERE name = 'draws'").fetchall() == [("200",)]

    again = reproduce(repository, "from_tables.sql", "tables")
    assert again.returncode != 0 and "the output folder is not empty" in again.stderr


def test_it_runs_on_a_raw_archive(repository, exadata, con):
    process = reproduce(repository, "from_archive.sql", exadata)
    assert process.returncode == 0, process.stderr
    con.execute("CREATE TABLE presence AS FROM harvest_presence(?)", [str(exadata)])
    expected = con.execute("SELECT node, socket, pattern FROM disable_map('presence')").fetchall()
    with open_results(repository / "out/results.duckdb") as results:
        assert expected and results.execute(MAPS).fetchall() == expected


def test_it_asks_for_the_input(repository):
    process = bare_shell(repository, "-f", "from_tables.sql")
    assert process.returncode != 0 and "name the input first" in process.stderr


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    process = harvest("init", tmp_path)
    assert process.returncode == 1 and "already has README.md" in process.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"README.md": "mine"}
