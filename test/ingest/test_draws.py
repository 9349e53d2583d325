"""Draws that are made in shares, as workers make them, against those of the demo's one process."""

import pytest

from duckdb_harvest import cluster, cluster_draws, locations
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell


def test_shares_in_any_order_give_the_same_tests(demo_out, demo_results, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "each", lambda _, __, task, items: [task(item, ()) for item in items[::-1]])
    fleet = (locations.scripts() / "demo/fleet.sql").read_text()
    shell = Shell(fleet, {"cluster_min_draws": "1", "cluster_shares": "3"})
    with cluster_draws.drawn(shell, demo_out / ".harvest/demo/store", tmp_path, "unused") as steps:
        # With no maps to draw from, the rows can only be the workers'.
        rows = shell.rows(
            *steps,
            "CREATE TABLE mapped_sockets (disabled_slices INTEGER[], lot VARCHAR)",
            "CREATE VIEW lot_sockets AS FROM mapped_sockets",
            "study/curveball/curveball_tests.sql",
            "FROM curveball_tests",
        )
    assert {row["null_model"] for row in rows} == {"overall", "within lots"}
    assert [tuple(row.values()) for row in rows] == demo_results.sql("FROM curveball_tests").fetchall()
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
