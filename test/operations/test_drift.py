import numpy as np
import pandas as pd
import pytest

DAYS, STEPS = 6, 96
SHAPE = {"sockets": 1, "cores": 8, "active": 6, "samples_per_day": STEPS, "on_incomplete": "allow"}
MAPS = [[0, 1, 2, 3, 4, 5], [0, 1, 4, 5, 6, 7], [2, 3, 4, 5, 6, 7], [0, 1, 2, 3, 6, 7]]


@pytest.fixture(scope="module")
def fleet(analyse, write_metric, tmp_path_factory):
    """Core 1 of node 0 jumps. Node 1 gets a new die, whose core 0 is far warmer. Core 4 of node 2 creeps."""
    folder, random = tmp_path_factory.mktemp("drift"), np.random.default_rng(0)
    times = pd.date_range("2022-08-01", periods=DAYS * STEPS, freq="15min", tz="UTC")
    degrees = random.normal(0, 0.7, (12, len(times), 8)) + random.uniform(30, 60, (12, len(times), 1))
    degrees[0, 300:, 1] += 10
    degrees[1, 288:, 0] += 10
    degrees[2, :, 4] += np.linspace(0, 12, len(times))
    live = np.array([[np.isin(range(8), MAPS[node % 4])] * len(times) for node in range(12)])
    live[1, 288:] = np.isin(range(8), MAPS[3])
    degrees = np.where(live, degrees, np.nan)
    for core in range(8):
        node, step = np.nonzero(live[..., core])
        frame = pd.DataFrame({"timestamp": times[step], "value": degrees[node, step, core], "node": node})
        write_metric(folder / "raw", f"p0_core{core}_temp", frame)
    return analyse("drift", folder / "raw", folder, **SHAPE), times, degrees


def test_a_jump_is_a_hard_alert_at_once(fleet):
    results, times, _ = fleet
    largest = results.sql("SELECT node, core, timestamp, alert FROM drift_alerts ORDER BY z DESC LIMIT 1")
    assert largest.fetchall()[0] == (0, 1, times[300].tz_localize(None), "hard")


def test_a_new_die_starts_a_new_baseline(fleet):
    results, _, _ = fleet
    baselines = "SELECT die_id, steps, judged_steps FROM drift_cores WHERE node = 1 AND core = 0"
    assert results.sql(baselines).fetchall() == [("1/0/2022-08-01", 288, 268), ("1/0/2022-08-04", 288, 268)]
    assert results.sql("FROM drift_alerts WHERE node = 1 AND abs(z) > 6").fetchall() == []


def test_a_creep_shows_in_the_baseline(fleet):
    node, core, degrees = (
        fleet[0].sql("SELECT node, core, drift_degrees FROM drift_cores ORDER BY 3 DESC").fetchall()[0]
    )
    assert (node, core, degrees) == (2, 4, pytest.approx(10, abs=1))


def test_alerts_equal_pandas(fleet):
    """From the third day on, when the way that a baseline starts no longer shows."""
    results, times, degrees = fleet
    expected = {}
    for node in (0, *range(2, 12)):
        cores = pd.DataFrame(degrees[node], times.tz_localize(None)).dropna(axis=1)
        offsets = cores.sub(cores.mean(axis=1), axis=0)
        baseline = offsets.ewm(alpha=0.1, adjust=False)
        z = ((offsets - baseline.mean().shift()) / baseline.std(bias=True).shift().clip(lower=0.5)).abs()
        hard = (z > 4) | ((z > 3).rolling(5).sum() >= 3)
        for step, column in np.argwhere(z[2 * STEPS :] > 3) + [2 * STEPS, 0]:
            expected[node, z.columns[column], z.index[step]] = "hard" if hard.iat[step, column] else "soft"
    alerts = results.sql("FROM drift_alerts WHERE node <> 1 AND timestamp >= '2022-08-03'").df()
    assert set(expected.values()) == {"soft", "hard"}
    assert {(row.node, row.core, row.timestamp): row.alert for row in alerts.itertuples()} == expected
