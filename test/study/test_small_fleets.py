"""What a fleet is too small for is skipped with a reason, and the rest still runs."""

import numpy as np
import pytest

from simulated_fleet import Fleet
from study.runs import STEPS, mapping, run_study


def test_one_workstation(tmp_path):
    results = run_study(tmp_path, Fleet(nodes=1, sockets=1, days=2, maps=[[0, 3, 4, 9]]))
    skips = mapping(results, "FROM study_skips")
    assert {"lot boundary", "within-node overlap", "rack-robust uniformity", "mixing checks"} <= set(skips)
    assert skips["pairwise model"] == "no finite fit: slice 1 is never disabled"
    assert results.sql("FROM map_patterns").fetchall() == [("0 3 4 9", 1, 1.0)]
    assert results.sql(
        "SELECT DISTINCT window_days FROM mitigations WHERE windows > 0 ORDER BY 1"
    ).fetchall() == [
        (1,),
        (2,),
    ]


def test_a_closed_channel_has_nothing_to_analyse(tmp_path):
    fleet = Fleet(days=2)
    fleet.renumber()
    results = run_study(tmp_path, fleet)
    assert list(mapping(results, "FROM study_skips")) == ["every analysis of maps"]
    for table in ("lots", "slice_rates", "map_rules", "curveball_tests", "mitigations", "study_figures"):
        assert results.sql(f"FROM {table}").fetchall() == []


def test_rules_and_thresholds_choose_different_maps(tmp_path):
    fleet = Fleet(nodes=10, sockets=4, host_names=True, days=10, samples_per_day=100)
    fleet.replace(node=0, socket=1, day=2)
    fleet.replace(node=1, socket=3, day=7)
    # Exactly 0.95 of the samples is not more than 0.95 of them.
    fleet.counts[:, 2, 0] = fleet.counts[:, 2, 0].clip(max=95)
    rules = run_study(tmp_path, fleet).sql("SELECT rule, threshold, sockets, maps_changed FROM map_rules")
    assert rules.fetchall() == [
        *[("modal", threshold, 40, 0) for threshold in (0.5, 0.8, 0.9)],
        *[("modal", threshold, 39, 0) for threshold in (0.95, 0.99)],
        ("first", 0.9, 40, 1),
        ("last", 0.9, 40, 1),
        ("strict", 0.9, 38, 0),
    ]


def test_mitigations_match_really_deleting_samples(tmp_path):
    fleet, random = Fleet(nodes=30, days=4, samples_per_day=20), np.random.default_rng(0)
    fleet.counts[1:] = np.minimum(fleet.counts[1:], random.integers(8, 21, fleet.counts[1:].shape))
    settings = {"audit_deleted_shares": [0.9], "audit_windows": [2], "audit_kept_slots": [2]}
    results = run_study(tmp_path, fleet, **settings)
    recovery = mapping(results, "SELECT (mitigation, reader), recovery FROM mitigations")

    totals = np.tile(fleet.counts.reshape(2, 2, -1, 24).sum(axis=1).reshape(-1, 24), (200, 1))

    def recovered(kept, cores):
        silent = [counts.reshape(len(counts), -1, cores).sum(axis=2) == 0 for counts in (kept, totals)]
        return pytest.approx((silent[0] == silent[1]).all(axis=1).mean(), abs=0.012)

    assert recovery["delete samples", "core"] == recovered(random.binomial(totals, 0.1), 1)
    assert recovery["delete samples", "slice"] == recovered(random.binomial(totals, 0.1), 2)
    assert recovery["keep slots", "core"] == recovered(random.hypergeometric(totals, 40 - totals, 4), 1)
    halving = mapping(results, "SELECT reader, setting FROM mitigations WHERE mitigation LIKE '%halve'")
    assert recovered(random.binomial(totals, 1 - halving["slice"]), 2) == 0.5


def test_the_results_do_not_depend_on_the_threads(tmp_path):
    fleet = Fleet(nodes=120, days=1, nodes_per_rack=6, lots={10: [9] + [1] * 11})
    one, four = (run_study(tmp_path, fleet, steps=(f"SET threads = {n}", *STEPS)) for n in (1, 4))
    for (table,) in one.sql("SHOW TABLES").fetchall():
        assert one.sql(f"FROM {table}").fetchall() == four.sql(f"FROM {table}").fetchall(), table
