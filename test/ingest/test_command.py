"""`harvest run` on a raw archive: killed, and on a Dask cluster of separate processes."""

import os
import signal
import subprocess
import sys
import time

import pytest

from duckdb_harvest import cluster, locations
from duckdb_harvest.errors import HarvestError
from ingest import fleet
from pipeline import harvest, open_results
from study.runs import FEW_DRAWS

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(locations.PACKAGE.parent)}


@pytest.fixture
def start():
    """Starts Python modules, each in a process group of its own, and ends them with the test."""
    processes = []

    def run(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        processes.append(subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True))
        return processes[-1]

    yield run
    for process in processes:
        kill(process)


def kill(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return outcome


def contents(out):
    with open_results(out / "results.duckdb") as results:
        names = {name for (name,) in results.sql("SHOW TABLES").fetchall()} - {"provenance"}
        return {name: results.sql(f"SELECT COLUMNS(*)::VARCHAR FROM {name}").fetchall() for name in names}


@pytest.fixture(scope="module")
def arguments(finished):
    (finished / "fleet.sql").write_text(fleet.FLEET)
    settings = [f"--set={name}={value}" for name, value in FEW_DRAWS.items()]
    return ("run", finished / "data", "--fleet", finished / "fleet.sql", *settings)


@pytest.fixture(scope="module")
def uninterrupted(arguments, tmp_path_factory):
    out = tmp_path_factory.mktemp("uninterrupted")
    process = harvest(*arguments, "--out", out)
    assert process.returncode == 0, process.stderr
    assert len(contents(out)["archive_months"]) == len(fleet.MONTHS)
    return contents(out)


def test_a_killed_run_resumes_to_the_same_results(start, arguments, uninterrupted, expected, tmp_path):
    for sign in ("store/.work/*/daily/*.parquet", "store/records/22-07.json"):
        process = start("duckdb_harvest", *arguments, "--out", tmp_path)
        wait_for(lambda sign=sign: any(tmp_path.glob(sign)))
        kill(process)
    assert not (tmp_path / "results.duckdb").exists()
    resumed = harvest(*arguments, "--out", tmp_path)
    assert "Read 22-06" not in resumed.stdout
    assert fleet.tables(tmp_path / "store") == expected
    assert contents(tmp_path) == uninterrupted


def test_a_cluster_gives_the_same_results_though_a_worker_dies(
    start, capfd, arguments, uninterrupted, expected, tmp_path
):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **local) as scheduler:
        address = scheduler.scheduler_address
        worker = ("dask", "worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny")
        worker += ("--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path)
        out = tmp_path / "out"
        doomed = start(*worker)
        shares = ("--set", "cluster_min_draws=1", "--set", "cluster_shares=3")
        run = start("duckdb_harvest", *arguments, *shares, "--out", out, "--scheduler", address)
        # Its second month is half written.
        wait_for(lambda: any(out.glob("store/records/*")) and any(out.glob("store/.work/*/daily/*.parquet")))
        kill(doomed)
        assert len(list(out.glob("store/records/*"))) < len(fleet.MONTHS)
        start(*worker)
        start(*worker)
        assert run.wait(300) == 0
    assert "Sending the draws to the cluster in 3 shares" in capfd.readouterr().out
    assert fleet.tables(out / "store") == expected
    assert contents(out) == uninterrupted


def test_a_refused_month_ends_the_command_with_status_1(arguments, data_and_out):
    data, out = data_and_out
    fleet.file_of(data, "22-07", "p0_core2_temp").unlink()
    process = harvest("run", data, *arguments[2:], "--out", out)
    assert (process.returncode, "Missing: p0_core2_temp" in process.stderr) == (1, True)
    assert not (out / "results.duckdb").exists()


def test_without_dask_the_error_names_the_extra(data_and_out, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(HarvestError, match=r"duckdb-harvest\[cluster\]"):
        fleet.update(*data_and_out, scheduler="unused")


def test_a_malformed_address_is_an_error(data_and_out):
    pytest.importorskip("distributed")
    with pytest.raises(HarvestError, match="no Dask scheduler answers at 'nonsense://127.0.0.1'"):
        fleet.update(*data_and_out, scheduler="nonsense://127.0.0.1")


@pytest.mark.parametrize(("folder", "message"), [("absent", "a worker cannot see"), (".", "other scripts")])
def test_a_worker_that_differs_is_refused(tmp_path, folder, message):
    with pytest.raises(HarvestError, match=message):
        cluster._on_worker(tmp_path / folder, "another digest", print, "22-08")
