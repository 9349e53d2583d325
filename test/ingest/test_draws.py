"""Draws that are made in shares, as workers make them, against those of one process."""

import pytest

from duckdb_harvest import cluster, cluster_draws
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from simulated_fleet import Fleet

TESTS = ("study/curveball/curveball_tests.sql", "FROM curveball_tests")


@pytest.mark.parametrize(
    ("lots", "null_models"),
    [(None, {"overall"}), ({0: [30] * 4 + [1] * 8, 20: [1] * 8 + [30] * 4}, {"overall", "within lots"})],
)
def test_shares_in_any_order_give_the_same_tests(lots, null_models, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "each", lambda _, __, task, items: [task(item, ()) for item in items[::-1]])
    fleet = Fleet(nodes=200, days=2, lots=lots)
    tables = fleet.write(tmp_path / "tables")
    settings = fleet.variables() | {"draws": 500, "cluster_min_draws": 1, "cluster_shares": 3}
    shell = Shell(settings={name: str(value) for name, value in settings.items()})
    stages = ("inputs/run.sql", "maps/run.sql", "lots/run.sql", "study/sockets/mapped_sockets.sql")
    expected = shell.rows(*stages, *TESTS, tables=tables)
    assert {row["null_model"] for row in expected} == null_models

    # With no maps to draw from, the rows can only be the workers'.
    no_maps = (
        "CREATE TABLE mapped_sockets (disabled_slices INTEGER[], lot VARCHAR)",
        "CREATE VIEW lot_sockets AS FROM mapped_sockets",
    )
    with cluster_draws.drawn(shell, tables, tmp_path, "unused") as steps:
        assert shell.rows(*steps, *no_maps, *TESTS) == expected
    assert list(tmp_path.glob(".harvest/*")) == []


def test_few_draws_stay_here(tmp_path):
    with cluster_draws.drawn(Shell(), tmp_path, tmp_path, "unused") as steps:
        assert steps == []


@pytest.mark.parametrize("shares", ["0", "2.5"])
def test_shares_must_be_a_count(tmp_path, shares):
    shell = Shell(settings={"cluster_min_draws": "1", "cluster_shares": shares})
    with (
        pytest.raises(HarvestError, match="cluster_shares"),
        cluster_draws.drawn(shell, tmp_path, tmp_path, "unused"),
    ):
        pass
