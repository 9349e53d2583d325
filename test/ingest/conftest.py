import shutil

import pytest

from ingest import fleet


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A folder with the tiny archive under data/ and its store under out/. Do not change it."""
    folder = tmp_path_factory.mktemp("finished")
    fleet.update(fleet.write_archive(folder / "data"), folder / "out")
    return folder


@pytest.fixture
def expected(finished):
    return fleet.tables(finished / "out/store")


@pytest.fixture
def data_and_out(finished, tmp_path):
    """A copy of the archive and of its finished store, under a name that needs quoting and escaping."""
    copy = shutil.copytree(finished, tmp_path / "it's [a] copy")
    return copy / "data", copy / "out"
