import pytest

from simulated_fleet import Fleet


@pytest.fixture(scope="session")
def quick():
    """Settings for runs that test the plumbing, not the statistics."""
    return ["--set", "draws=200"]


@pytest.fixture(scope="session")
def small_tables(tmp_path_factory):
    """Count tables of a few nodes with Marconi100's dies."""
    return Fleet(nodes=6, days=4).write(tmp_path_factory.mktemp("small"))
