"""A run replaces its own earlier results, all at once, and nothing else."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import duckdb
import pytest

from duckdb_harvest import locations, output, ownership, pipeline
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from pipeline import harvest, killed_at

OLD = {"a.txt": "old", "tables/b": "old", "gone/deep/c": "old"}
NEW = {"a.txt": "new", "tables/b": "new", "added/d": "new"}


def publish(out, files, name="set", **options):
    with output.locked(out), output.Outputs(out, name, **options).staged() as staging:
        for file, text in files.items():
            (staging / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).write_text(text)


def visible(out):
    paths = (path for pattern in ("[!.]*", "[!.]*/**/*") for path in out.glob(pattern))
    return {str(path.relative_to(out)): path.read_text() for path in paths if path.is_file()}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("failure", [None, OSError(errno.EIO, "a move failed")])
def test_results_are_old_or_new_wherever_the_switch_stops(tmp_path, failure):
    seen = []
    for step in itertools.count():
        out = tmp_path / str(step)
        publish(out, OLD)
        if not killed_at(step, partial(publish, out, NEW), failure):
            break
        seen.append(visible(out))
        assert seen[-1] in (OLD, NEW)
        with output.locked(out):
            assert visible(out) == seen[-1]
            assert not any(path.is_symlink() for path in out.rglob("*"))
        publish(out, NEW)
        assert visible(out) == NEW
    assert OLD in seen and NEW in seen
    assert sorted(path.name for path in out.glob("[!.]*")) == ["a.txt", "added", "tables"]


def test_a_file_system_without_links_gets_its_results(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links here")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    publish(tmp_path, OLD)
    publish(tmp_path, NEW)
    assert visible(tmp_path) == NEW


@pytest.mark.parametrize("file", ["tables/b", "added/d"])
def test_a_file_that_was_edited_or_is_anothers_stays(tmp_path, file):
    publish(tmp_path, OLD)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("mine")
    with pytest.raises(HarvestError, match=f"{file} is in the way"):
        publish(tmp_path, NEW)
    assert visible(tmp_path) == OLD | {file: "mine"}


@pytest.mark.parametrize("name", ["tables/b", "tables", "gone/deep/c"])
def test_an_earlier_result_that_is_the_input_stays(tmp_path, name):
    publish(tmp_path, OLD)
    with pytest.raises(HarvestError, match="would replace its own input"):
        publish(tmp_path, NEW, inputs=[tmp_path / name])
    assert visible(tmp_path) == OLD


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("results.duckdb", "is in the way"),
        ("report.html", "is in the way"),
        ("parquet", "is not a folder"),
        ("parquet/maps.parquet", "its own input"),
    ],
)
def test_a_run_is_refused_before_it_starts(tmp_path, file, message):
    path = tmp_path / file
    path.parent.mkdir(exist_ok=True)
    if file == "results.duckdb":
        duckdb.connect(path).execute("CREATE TABLE provenance AS SELECT 'x' AS kind, 'y' AS name").close()
    else:
        path.write_text("mine")
    before = path.read_bytes()
    with pytest.raises(HarvestError, match=message):
        pipeline.run(Shell(), path if "input" in message else locations.scripts(), tmp_path)
    assert path.read_bytes() == before


def test_a_folder_on_another_file_system_is_refused(tmp_path):
    (tmp_path / "tables").symlink_to("/dev")
    with pytest.raises(HarvestError, match="tables is not a folder on the file system of"):
        output.Outputs(tmp_path, "set").check("tables/b")


@pytest.mark.parametrize(
    ("command", "folder"), [(["demo"], "simulated"), (["operations", "demo"], "troubled")]
)
def test_a_demo_leaves_the_users_folder_alone(tmp_path, command, folder):
    mine = tmp_path / folder / "year_month=22-08/plugin=ipmi_pub/metric=ambient/a_0.parquet"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    process = harvest(*command, "--out", tmp_path)
    assert (process.returncode, f"{mine} is in the way" in process.stderr) == (1, True)
    assert mine.read_text() == "mine"


def test_outputs_without_a_manifest_are_known_by_their_provenance(demo_out, tmp_path):
    out = shutil.copytree(demo_out, tmp_path / "it's [a] copy", ignore=shutil.ignore_patterns(".harvest"))
    (out / "parquet/mine.parquet").write_text("mine")
    for name in ("results", "simulated"):
        outputs = ownership.written_earlier(demo_out, name) - {ownership.STAGES}
        assert ownership.written_earlier(out, name) == outputs != set()


def test_a_database_that_a_tool_has_written_to_is_still_ours(demo_out, tmp_path):
    out = shutil.copytree(demo_out, tmp_path / "out", ignore=shutil.ignore_patterns("simulated"))
    duckdb.connect(out / "results.duckdb").execute("CREATE TABLE t (a INT); DROP TABLE t").close()
    assert "results.duckdb" in ownership.written_earlier(out, "results")


@pytest.mark.parametrize("death", [signal.SIGTERM, signal.SIGKILL])
def test_the_shell_dies_with_the_command(death):
    steps = ("SELECT 'started'", "SELECT count(*) FROM range(1e15::BIGINT) WHERE random() < 0")
    code = (
        f"from duckdb_harvest.shell import Shell; Shell(options={{'threads': 1}}).run('.mode list', *{steps})"
    )
    environment = {**os.environ, "PYTHONPATH": str(locations.PACKAGE.parent)}
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, start_new_session=True
    ) as command:
        command.stdout.readline()
        command.send_signal(death)
        try:
            # The pipe ends only once the shell, which shares it, has gone too.
            command.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            os.killpg(command.pid, signal.SIGKILL)
            raise
