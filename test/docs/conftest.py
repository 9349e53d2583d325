import shutil
import tarfile
from pathlib import Path

import pytest

from duckdb_harvest import locations
from manual import distribute


@pytest.fixture(scope="session")
def furnished(exadata, tmp_path_factory):
    """What the examples may name. Small sample files of their own go in test/docs/files/."""
    folder = tmp_path_factory.mktemp("furnished")
    if (files := Path(__file__).parent / "files").is_dir():
        shutil.copytree(files, folder, dirs_exist_ok=True)
    shutil.copytree(exadata, folder / "exadata")
    with tarfile.open(folder / "exadata/22-08.tar", "w") as tar:
        tar.add(exadata / "year_month=22-08", "year_month=22-08")
    shutil.copytree(locations.scripts(), folder / "sql")
    distribute("repository", locations.extension(), folder / "dist/repository").check_returncode()
    return folder


@pytest.fixture
def scratch(furnished, tmp_path):
    """A copy that one page may write to."""
    return shutil.copytree(furnished, tmp_path / "scratch")
