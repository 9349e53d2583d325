"""The wheel, installed in an environment of its own and used far from the checkout."""

import email
import hashlib
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile

import duckdb
import pytest

from manual import REPOSITORY
from pipeline import open_results


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True
    )


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by the hook that `make wheel` and `pip install` run. Its cargo finds nothing to do."""
    folder = tmp_path_factory.mktemp("dist")
    pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, REPOSITORY)
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """Runs a program of the new environment, which borrows only its dependencies from ours."""
    home = tmp_path_factory.mktemp("far") / "it's a place"
    venv.create(home / "env", symlinks=True)
    pip("--python", home / "env/bin/python", "install", "--no-deps", "--no-index", "--no-compile", wheel)
    (site,) = home.glob("env/lib/python*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program, *arguments):
        command = [home / "env/bin" / program, *arguments]
        return subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)

    run.home = home
    return run


def test_it_is_a_platform_wheel_that_pins_duckdb(wheel):
    assert wheel.name.startswith("duckdb_harvest-") and "-py3-none-" in wheel.name
    assert not wheel.name.endswith("-any.whl")
    (info,) = (path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info"))
    required = email.message_from_string((info / "METADATA").read_text()).get_all("Requires-Dist")
    assert {f"duckdb=={duckdb.__version__}", f"duckdb-cli=={duckdb.__version__}"} <= set(required)
    assert all("extra ==" in line for line in required if line.startswith(("dask", "distributed")))


def test_auditwheel_confirms_its_tag(wheel):
    shown = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    tag = wheel.stem.rpartition("-")[2]
    assert tag.startswith("manylinux_2_")
    assert f'is consistent with the following platform tag: "{tag}"' in " ".join(shown.split())


@pytest.mark.parametrize(
    ("folder", "prefix"),
    [("sql", "duckdb_harvest/sql"), ("extension/python/duckdb_harvest", "duckdb_harvest")],
)
def test_it_holds_every_script_and_template_unchanged(wheel, folder, prefix):
    files = [
        path
        for path in (REPOSITORY / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    assert files
    with zipfile.ZipFile(wheel) as archive:
        for path in files:
            assert archive.read(f"{prefix}/{path.relative_to(REPOSITORY / folder)}") == path.read_bytes()


def test_the_demo_runs(installed, quick):
    process = installed("harvest", "demo", "--set", "demo_nodes=14", *quick)
    assert process.returncode == 0, process.stderr
    with open_results(installed.home / "harvest-demo/results.duckdb") as results:
        assert results.execute("SELECT count(*) FROM maps").fetchone() == (28,)
    assert (installed.home / "harvest-demo/report.html").is_file()


def test_init_writes_the_scripts_and_pins_this_wheel(installed, wheel):
    assert installed("harvest", "init", "study").returncode == 0
    assert (installed.home / "study/sql/run.sql").read_text() == (REPOSITORY / "sql/run.sql").read_text()
    pins = (installed.home / "study/requirements.txt").read_text().splitlines()
    assert (
        f"duckdb-harvest @ {wheel.as_uri()}#sha256={hashlib.sha256(wheel.read_bytes()).hexdigest()}" in pins
    )
    assert f"duckdb-cli=={duckdb.__version__}" in pins and not any(
        pin.startswith("distributed") for pin in pins
    )


def test_the_shell_has_the_extension(installed):
    process = installed(
        "harvest", "shell", "-no-agent", "-list", "-c", "LOAD harvest; SELECT harvest_draw('1100') AS die"
    )
    assert (process.returncode, process.stdout) == (0, "die\n██ ··\n")


def test_load_serves_dataframes(installed):
    script = """
import duckdb, duckdb_harvest, pandas, polars, pyarrow, sys
assert duckdb_harvest.__file__.startswith(sys.prefix)
con = duckdb_harvest.load(duckdb.connect(config={"allow_unsigned_extensions": True}))
for make in (pandas.DataFrame, polars.DataFrame, pyarrow.table):
    counts = make({"node": ["a", "a"], "socket": [0, 0], "core": [2, 3], "n": [9, 9]})
    print(con.sql("FROM disable_map('counts', rule := 'any', cores := 4)").df().pattern[0])
"""
    process = installed("python", "-c", script)
    assert process.stdout.split() == ["0011"] * 3, process.stderr


@pytest.mark.parametrize(
    ("arguments", "status"), [(["--help"], 0), (["run", "absent", "--out", "out"], 1), (["run"], 2)]
)
def test_exit_codes(installed, arguments, status):
    process = installed("harvest", *arguments)
    assert process.returncode == status and "Traceback" not in process.stderr
