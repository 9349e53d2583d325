"""Incidents and the watchlist where the collector fails, parts are mixed, or the OS has no record."""

import pandas as pd

from lifecycle.runs import MAPS, rows, run, verdicts
from pipeline import harvest, open_results
from simulated_fleet import Fleet

AUTO = {"active": "auto", "samples_per_day": "auto"}
INCIDENTS = "SELECT node, socket, kind, outcome FROM incidents"
WATCHLIST = "SELECT reason, node, socket, confirmed FROM watchlist"


def mixed_fleet():
    """Ten nodes of 16-core dies among 22-core ones."""
    fleet, small = Fleet(active=22, days=12), Fleet(nodes=10, days=12, seed=1)
    fleet.counts[:, :10], fleet.cpus[:, :10], fleet.maps[:20] = small.counts, small.cpus, small.maps
    return fleet


def test_smaller_parts_are_no_losses_and_a_whole_run_says_what_it_used(tmp_path):
    fleet = mixed_fleet()
    fleet.lose_cores(2, 0, day=4, days=2)
    fleet.lose_cores(22, 1, day=4, days=2)
    few = [
        f"--set={name}=50" for name in ("draws", "rate_draws", "power_draws", "hazard_draws", "mixing_steps")
    ]
    process = harvest("run", fleet.write(tmp_path / "tables"), "--out", tmp_path / "out", *few)
    assert process.returncode == 0, process.stderr
    assert "Used 954 of 960 socket-days (99.4%); left out: 4 too few cores, 2 undersampled" in process.stdout
    results = open_results(tmp_path / "out/results.duckdb")
    assert rows(results, "SELECT disabled_slices, status_code FROM maps") == [
        (die, "ok") for die in fleet.maps
    ]
    assert rows(results, INCIDENTS) == [(2, 0, "core loss", "restored"), (22, 1, "core loss", "restored")]
    assert verdicts(results)["collector_faults"] == "pass"


def test_a_position_that_stops_on_several_nodes_is_the_collectors_fault(tmp_path):
    """One of a metric's two files is lost from noon on, and one of its nodes then loses another core."""
    fleet = Fleet(nodes=16, days=12)
    node = next(node for node in range(8) if 10 not in fleet.map_on(node, 0, 0))
    fleet.counts[4, :8, 0, 20] //= 2
    fleet.counts[5:, :8, 0, 20] = 0
    lost = fleet.lose_cores(node, 0, day=7, days=9)
    results = run(fleet, tmp_path, without=["os_all"], **AUTO)
    assert verdicts(results)["partial_ingestion"] == "flagged"
    assert rows(results, "SELECT node, kind, cores FROM incidents") == [(node, "suspected core loss", lost)]
    assert rows(results, "SELECT disabled_slices FROM maps") == [(die,) for die in fleet.maps]


def test_samples_that_spill_past_the_last_midnight_are_no_incident(tmp_path):
    fleet = Fleet(days=6, samples_per_day=48)
    fleet.counts[5] = (fleet.counts[5] > 0) & (fleet.random.random(fleet.counts[5].shape) < 0.2)
    assert rows(run(fleet, tmp_path, without=["os_all"], **AUTO), INCIDENTS) == []


def test_silence_is_an_incident(tmp_path):
    fleet = Fleet(days=12)
    fleet.counts[3:6, 1, 0] = fleet.counts[8:, 2] = fleet.counts[7] = fleet.counts[9, 20:] = 0
    results = run(fleet, tmp_path, **AUTO)
    assert rows(results, INCIDENTS + " WHERE node < 20") == [
        (1, 0, "silent socket", "restored"),
        (2, 0, "silent node", "unresolved"),
        (2, 1, "silent node", "unresolved"),
    ]
    assert rows(results, "SELECT kind, count(*) FROM incidents WHERE node >= 20 GROUP BY ALL") == [
        ("collector outage", 40)
    ]


def test_a_suspected_loss_is_watched_until_it_is_resolved(tmp_path):
    fleet = Fleet(days=20)
    fleet.lose_cores(1, 0, day=15, days=9)
    fleet.lose_cores(2, 0, day=19, days=0)
    fleet.lose_cores(3, 0, day=5, days=2)
    for node in (4, 5):
        fleet.lose_cores(node, 0, day=2, days=2)
        fleet.lose_cores(node, 0, day=7 + node, days=2)
    fleet.replace(4, 0, day=16)
    fleet.exchange((5, 0), (6, 1), day=16)
    results = run(fleet, tmp_path, without=["os_all"], **AUTO)
    assert rows(results, WATCHLIST) == [
        ("repeat offender", 6, 1, False),
        ("suspected loss", 1, 0, False),
        ("suspected loss", 2, 0, False),
    ]
    assert rows(results, "SELECT DISTINCT kind FROM incidents WHERE kind <> 'map change'") == [
        ("suspected core loss",)
    ]


def test_a_loss_in_one_socket_does_not_confirm_a_dropout_in_the_other(tmp_path):
    fleet = Fleet(days=12)
    fleet.drop_sensor(3, 0, day=2, days=8)
    fleet.lose_cores(3, 1, day=5, days=2)
    assert rows(run(fleet, tmp_path, **AUTO), INCIDENTS) == [
        (3, 0, "sensor dropout", "restored"),
        (3, 1, "core loss", "restored"),
    ]


def test_a_socket_whose_counts_are_all_zero_keeps_its_row(tmp_path):
    fleet = Fleet(nodes=6, days=3)
    file = fleet.write(tmp_path / "tables") / "daily/daily.parquet"
    counts = pd.read_parquet(file)
    counts.loc[(counts.node == 2) & (counts.socket == 1), "n"] = 0
    counts.to_parquet(file)
    results = run(fleet, tmp_path, MAPS)
    assert rows(results, "SELECT node, socket, status_code FROM maps WHERE status <> 'ok'") == [
        (2, 1, "no_sample")
    ]
