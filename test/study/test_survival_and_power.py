"""The two model fits against NumPy and SciPy, and both null results on a fleet where they are false."""

import numpy as np
import pyarrow as pa
import pytest
from scipy import optimize

from lifecycle.runs import EVERYTHING, figures, rows, run
from simulated_fleet import Fleet

PERIODS = 6


@pytest.fixture
def subjects(con):
    random, size = np.random.default_rng(2), 240
    # Rounded, so that many subjects are alike, as dies are.
    covariates = random.normal(size=(size, 2)).round()
    entry = random.integers(0, 3, size)
    failure = entry + random.geometric(1 - np.exp(-np.exp(-2 + covariates @ [0.6, -0.3]))) - 1
    columns = {
        "id": np.arange(size),
        "cluster": np.arange(size) % 3 * 10,
        "entry": entry,
        "exit": np.minimum(failure, PERIODS - 1),
        "failed": failure < PERIODS,
        "covariates": covariates.tolist(),
        "kind": random.geometric(0.2, size),
    }
    con.register("subjects", pa.table(columns))
    return {name: np.array(column) for name, column in columns.items()}


def periods_of(subjects):
    """Whether each subject survived each period, and whether it failed in it."""
    period = np.arange(PERIODS)
    failed = (period == subjects["exit"][:, None]) & subjects["failed"][:, None]
    return (subjects["entry"][:, None] <= period) & (period <= subjects["exit"][:, None]) & ~failed, failed


def maximum_likelihood(covariates, survived, failed):
    def loss(point):
        alpha, beta = np.split(point, [PERIODS])
        rate = np.exp(alpha + (covariates @ beta)[:, None])
        return rate[survived].sum() - np.log(-np.expm1(-rate[failed])).sum() + PERIODS * alpha.var() / 2

    return optimize.minimize(loss, np.zeros(PERIODS + covariates.shape[1])).x[PERIODS:]


def test_the_hazard_fit_is_the_maximum_of_the_written_out_likelihood(con, subjects):
    [(fit,)] = rows(con, "SELECT harvest_hazard_fit(list(s)) FROM (SELECT * EXCLUDE (kind) FROM subjects) s")
    oracle = maximum_likelihood(subjects["covariates"], *periods_of(subjects))
    assert fit["estimates"] == pytest.approx(oracle, abs=1e-5)


def test_concordance_counts_the_pairs_of_each_held_out_cluster(con, subjects):
    [([tallies],)] = rows(con, "SELECT harvest_concordance(list(subjects), folds := 3) FROM subjects")
    survived, failed = periods_of(subjects)
    assert len(tallies) == 3
    for tally in tallies:
        training = subjects["cluster"] != tally["cluster"]
        rarity = -np.log((subjects["kind"][:, None] == subjects["kind"][training]).sum(axis=1) + 0.5)
        covariates = np.column_stack([subjects["covariates"], rarity])
        score = covariates[~training] @ maximum_likelihood(
            covariates[training], survived[training], failed[training]
        )
        pairs = failed[~training] @ survived[~training].T
        credit = (1 + np.sign((score[:, None] - score).round(12))) / 2  # a tie counts a half
        assert (tally["concordant"], tally["pairs"]) == (credit[pairs].sum(), pairs.sum())


def test_regression_equals_least_squares_with_dummies(con):
    random = np.random.default_rng(3)
    level, values = random.integers(0, 4, 500), random.normal(20, 5, (500, 3))
    values[:, 2] += values[:, 0] + 3 * level
    con.register("data", pa.table({"cluster": np.arange(500) % 7, "level": level, "row": values.tolist()}))
    [(fit,)] = rows(
        con,
        """SELECT harvest_regression(list(cells)) FROM (
            SELECT cluster, level, harvest_cross_products(data.row[3], data.row[:2]) AS products
            FROM data GROUP BY ALL
        ) AS cells""",
    )
    oracle = np.linalg.lstsq(np.column_stack([values[:, :2], np.eye(4)[level]]), values[:, 2])[0]
    assert fit["estimates"] == pytest.approx(oracle[:2], abs=1e-7)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Dies without slice 0 are pulled more often, and each step of the mean active slice costs 4 W."""
    fleet = Fleet(nodes=150, nodes_per_rack=10, cores=8, active=5, slice_cores=1, days=40)
    for (node, socket), slices in zip(np.ndindex(150, 2), fleet.maps, strict=True):
        fleet.watts[:, node, socket] += 4 * np.setdiff1d(range(8), slices).mean()
        if fleet.random.random() < (0.5 if 0 in slices else 0.1):
            day = int(fleet.random.integers(2, 38))
            fleet.replace(node, socket, day, slices=sorted((index + 1) % 8 for index in slices))
            fleet.power_counts[day:, node] = 0
    fleet.power_counts[:, 0] = fleet.samples_per_day
    fleet.watts[:5, 0, 1] = 500
    return run(fleet, tmp_path_factory.mktemp("nulls"), EVERYTHING)


def test_a_planted_hazard_is_found(planted):
    found = figures(planted)
    assert found["hazard_ratio_slice_0_disabled_low"] > 2
    assert found["concordance_low"] > 0.6
    assert found["concordance_p"] == 1 / 40


def test_a_planted_power_effect_is_found_without_the_frozen_socket(planted):
    found = figures(planted)
    assert rows(planted, "SELECT node, socket, days, watts FROM frozen_power") == [(0, 1, 5, 500)]
    assert found["power_node_days"] > found["power_without_frozen_days_node_days"]
    for sample in ("power_without_frozen_days", "power_without_frozen_sockets"):
        assert found[f"{sample}_mean_index_slope"] == pytest.approx(4, abs=0.1)
        assert found[f"{sample}_mean_index_equivalent"] == 0
    assert found["power_mean_index_slope"] != pytest.approx(4, abs=0.1)
