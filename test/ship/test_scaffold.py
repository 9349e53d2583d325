"""The repository of `harvest init`, run by the commands of its own README."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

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


def test_init_keeps_a_papers_own_makefile_and_workflows(command, tmp_path):
    (tmp_path / ".github/workflows").mkdir(parents=True)
    for name in ("Makefile", ".github/workflows/paper.yml"):
        (tmp_path / name).write_text("mine")
    status, printed = command("init", tmp_path)
    assert status == 0 and "Kept your Makefile;" in printed
    assert (
        (tmp_path / "Makefile").read_text()
        == (tmp_path / ".github/workflows/paper.yml").read_text()
        == "mine"
    )
    steps = yaml.safe_load((tmp_path / ".github/workflows/reproduce.yml").read_text())["jobs"]["reproduce"][
        "steps"
    ]
    assert {"run": "make check"} in steps and steps[1]["with"]["python-version"].startswith("3.")


def test_a_clone_without_binaries_rebuilds_and_shows_what_a_change_moved(repository, small_tables):
    def run(*command):
        return subprocess.run(command, cwd=repository, capture_output=True, text=True)

    def git(*arguments):
        process = run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments)
        assert process.returncode == 0, process.stderr
        return process.stdout

    def make(target):
        return run("make", target, f"DATA={small_tables}", f"VENV={sys.prefix}")

    git("init")
    git("add", "--all")
    git("clean", "-fdX")
    assert not (repository / "harvest.duckdb_extension").exists()
    process = make("all")
    assert process.returncode == 0, process.stderr
    assert (repository / "build/figures/slice_rates.pdf").is_file()
    git("add", "--all")
    git("commit", "-m", "All")
    assert not any(b"\0" in (repository / name).read_bytes() for name in git("ls-files").splitlines())

    with (repository / "fleet.sql").open("a") as fleet:
        fleet.write("SET VARIABLE draws = 300;\n")
    process = make("diff")
    assert process.returncode == 0 and "draws: 200 -> 300" in process.stdout
    process = make("check")
    assert (
        process.returncode != 0
        and "+\\harvestdefine{curveball_tests/overall/mean_gap/draws}{300}" in process.stdout
    )
