import shutil

import pytest

from duckdb_harvest import pipeline
from stages import runs


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The output folder of one whole run on runs.fleet(), whose tables lie beside it. Do not change it."""
    folder = tmp_path_factory.mktemp("stages")
    pipeline.run(runs.shell(), runs.write_tables(folder / "tables"), folder / "out")
    return folder / "out"


@pytest.fixture
def tables(finished):
    return finished.parent / "tables"


@pytest.fixture
def out(finished, tmp_path, monkeypatch):
    """A copy of the finished run, under a name that needs quoting. Its report is not drawn again."""
    monkeypatch.setattr(pipeline, "_draw_report", lambda _: None)
    return shutil.copytree(finished, tmp_path / "it's [a] copy")
