"""The exact limits and the bootstrap against SciPy and NumPy."""

import numpy as np
import pytest
from scipy import stats


@pytest.mark.parametrize("events", [0, 1, 9, 96, 5_000, 100_000])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999999])
def test_poisson_limits_are_gamma_quantiles(con, events, confidence):
    [limits] = con.execute("SELECT harvest_poisson_limits(?, ?)", [events, confidence]).fetchone()
    tail = (1 - confidence) / 2
    low = stats.gamma.ppf(tail, events) if events else 0
    assert limits == pytest.approx({"low": low, "high": stats.gamma.isf(tail, events + 1)}, rel=1e-6)


def test_poisson_limits_hold_at_the_largest_count(con):
    """SciPy's series stops short this far out, whereas the Wilson-Hilferty cube is all but exact."""
    events = 10**7
    [low] = con.execute("SELECT harvest_poisson_limits(?, 0.999999).low", [events]).fetchone()
    cube = events * (1 - 1 / (9 * events) + stats.norm.ppf(5e-7) / (3 * events**0.5)) ** 3
    assert low == pytest.approx(cube, rel=1e-8)


@pytest.mark.parametrize(
    ("hits", "trials"),
    [(0, 1), (1, 1), (20, 105), (1, 10**7), (811_956, 839_067), (5 * 10**6, 10**7), (10**7, 10**7)],
)
def test_binomial_limits_are_beta_quantiles(con, hits, trials):
    [limits] = con.execute("SELECT harvest_binomial_limits(?, ?)", [hits, trials]).fetchone()
    low = stats.beta.ppf(0.025, hits, trials - hits + 1) if hits else 0
    high = stats.beta.isf(0.025, hits + 1, trials - hits) if hits < trials else 1
    assert limits == pytest.approx({"low": low, "high": high}, rel=1e-6)


def test_bootstrapped_ratio_agrees_with_numpy(con):
    random = np.random.default_rng(1)
    racks = np.column_stack([random.poisson(3, 30), random.uniform(50, 100, 30)])
    [totals] = con.execute("SELECT harvest_bootstrap(?, 20000)", [racks.tolist()]).fetchone()
    oracle = racks[random.integers(0, 30, (20_000, 30))].sum(axis=1)
    ours, theirs = (np.quantile(np.divide(*np.transpose(t)), [0.025, 0.5, 0.975]) for t in (totals, oracle))
    assert ours == pytest.approx(theirs, rel=0.015)
