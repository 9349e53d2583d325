import os
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

import duckdb_harvest
from duckdb_harvest import locations
from duckdb_harvest.demo import simulate
from duckdb_harvest.shell import Shell
from pipeline import harvest, open_results

REPOSITORY = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class RealData:
    """A folder of real data, of which a machine may have only a part."""

    folder: Path

    def __truediv__(self, relative):
        entry = self.folder / Path(relative).parts[0]
        if not entry.exists():
            pytest.skip(f"skipped: no real data at {entry}")
        return self.folder / relative


@pytest.fixture(scope="session")
def shared():
    """The real Marconi100 tables and the study's results, which are not part of the repository."""
    return RealData(Path(os.environ.get("HARVEST_SHARED", REPOSITORY.parent / "shared")).resolve())


@pytest.fixture
def con():
    """A fresh in-memory database with the extension loaded."""
    with duckdb.connect(config={"allow_unsigned_extensions": True}) as connection:
        yield duckdb_harvest.load(connection)


def finished_run(out, *arguments):
    process = harvest(*arguments, "--out", out)
    assert process.returncode == 0, process.stderr
    (out / "printed.txt").write_text(process.stdout)
    return out


@pytest.fixture(scope="session")
def real_out(shared, tmp_path_factory):
    """The output folder of one whole run on the real tables."""
    matrix = f"pooled_matrix={shared / 'expected/thermal_pooled_corr.csv'}"
    return finished_run(tmp_path_factory.mktemp("real"), "run", shared / "m100", "--set", matrix)


@pytest.fixture(scope="session")
def demo_out(tmp_path_factory):
    """The output folder of the demo. Its raw archive is under simulated/."""
    return finished_run(tmp_path_factory.mktemp("demo"), "demo")


@pytest.fixture(scope="session")
def real_results(real_out):
    with open_results(real_out / "results.duckdb") as connection:
        yield connection


@pytest.fixture(scope="session")
def demo_results(demo_out):
    with open_results(demo_out / "results.duckdb") as connection:
        yield connection


@pytest.fixture(scope="session")
def exadata(tmp_path_factory):
    """A small simulated archive at Marconi100's own cadence, on which every default argument works."""
    archive = tmp_path_factory.mktemp("archive") / "exadata"
    fleet = (locations.scripts() / "demo/fleet.sql").read_text()
    simulate(Shell(fleet, {"samples_per_day": "4320", "demo_nodes": "14", "demo_days": "2"}), archive)
    return archive
