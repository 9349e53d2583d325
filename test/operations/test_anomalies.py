import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from duckdb_harvest.errors import HarvestError

STEPS, MEMORY = 500, 25
SENSORS = ["ambient", "fan", "gpu", "power"]


def auc(scores, anomalous):
    return (
        mannwhitneyu(scores[anomalous], scores[~anomalous]).statistic / anomalous.sum() / (~anomalous).sum()
    )


@pytest.fixture(scope="module")
def table():
    """Node 0's fan runs fast near the end, node 1 loses a sensor, and node 2 falls silent for a step."""
    random = np.random.default_rng(1)
    times = pd.date_range("2022-09-01", periods=STEPS, freq="15min", tz="UTC")
    nodes = [
        pd.DataFrame(random.normal(50, 2, (STEPS, 4)), columns=SENSORS).assign(
            timestamp=times, node=node, disabled_core=np.nan, nagios_state=0
        )
        for node in range(3)
    ]
    nodes[0].loc[460:, "fan"] += 6
    nodes[0].loc[460:, "nagios_state"] = 2
    nodes[1].loc[470:, ["gpu", "nagios_state"]] = np.nan, 2
    nodes[2] = nodes[2].drop(450)
    return pd.concat(nodes)


def score(analyse, folder, table):
    table.to_parquet(folder / "table.parquet", index=False)
    return analyse("anomalies", folder / "table.parquet", folder)


@pytest.fixture(scope="module")
def results(analyse, table, tmp_path_factory):
    return score(analyse, tmp_path_factory.mktemp("anomalies"), table)


def test_planted_faults_score_high_and_name_their_sensors(results):
    drivers = dict(results.sql("SELECT node, split_part(peak_drivers, ',', 1) FROM anomaly_nodes").fetchall())
    assert (drivers[0], drivers[1]) == ("fan", "gpu (missing)")
    assert list(drivers)[-1] == 2
    areas = results.sql("SELECT auc, baseline_auc FROM anomaly_auc WHERE fold = 0 ORDER BY node").fetchall()
    assert areas[0][0] > 0.95 and areas[1][0] > 0.99 and areas[1][1] < 0.7 and areas[2] == (None, None)


def test_a_silent_step_is_scored_and_a_disabled_core_is_not_missing(results):
    silent = "SELECT sensors, missing_sensors, anomalous, score > 10 FROM anomaly_scores"
    assert results.sql(f"{silent} WHERE node = 2 AND fold = 0 AND missing_sensors > 0").fetchall() == [
        (4, 4, None, True)
    ]


def expected_scores(level, first, end):
    """The score and the baseline of rows `first` to `end` of one node's readings, trained on the others."""
    training = ~level.index.isin(range(first, end + MEMORY - 1))
    recent = {"window": MEMORY, "min_periods": 1}
    views = [level, level.rolling(**recent).mean(), level.diff().abs().rolling(**recent).mean() ** 0.5]
    surprise = 0
    for view in views:
        mean, sd = view[training].mean(), view[training].std(ddof=0)
        z = (view - mean) / np.maximum(sd, 1e-3 * mean.abs()).clip(lower=1e-6)
        surprise = surprise + (z**2).clip(upper=25).fillna(0) / 3
    present = (level[training].count() + 0.5) / (training.sum() + 1)
    surprise = surprise - 2 * np.log(np.where(level.isna(), 1 - present, present))
    surprise = surprise.where(level.notna() | level[training].notna().any())
    varying = level.loc[:, level[training].nunique() > 1]
    baseline = ((varying - varying[training].mean()) / varying[training].std(ddof=0)) ** 2
    return surprise.mean(axis=1)[first:end], baseline.mean(axis=1).fillna(0)[first:end]


@pytest.mark.parametrize(("node", "fold", "first"), [(0, 0, 400), (1, 0, 400), (1, 2, 100)])
def test_scores_equal_pandas(results, table, node, fold, first):
    expected = expected_scores(table[table.node == node][SENSORS], first, first + 100)
    actual = results.sql(f"FROM anomaly_scores WHERE node = {node} AND fold = {fold}").df()
    np.testing.assert_allclose([actual.score, actual.baseline], expected, atol=1e-5)


def test_auc_equals_mann_whitney(results):
    scores = results.sql("FROM anomaly_scores WHERE fold > 0 AND anomalous IS NOT NULL").df()
    expected = [auc(scores[column], scores.anomalous.astype(bool)) for column in ("score", "baseline")]
    pooled = results.sql(
        "SELECT auc, baseline_auc FROM anomaly_auc WHERE scheme = 'folds' AND scope = 'pooled'"
    )
    assert pooled.fetchall()[0] == pytest.approx(expected)


def test_labels_row_order_and_column_style_change_no_score(analyse, results, table, tmp_path):
    other = table.sample(frac=1, random_state=0).drop(columns="nagios_state").assign(value=1, fan_std=9.0)
    other = score(analyse, tmp_path, other.rename(columns={name: f"{name}_avg" for name in SENSORS}))
    query = "SELECT * EXCLUDE (anomalous) FROM anomaly_scores"
    assert other.sql(query).fetchall() == results.sql(query).fetchall()


def test_a_table_without_times_is_refused(analyse, table, tmp_path):
    with pytest.raises(HarvestError, match="table.parquet: no column is called timestamp or time"):
        score(analyse, tmp_path, table.drop(columns="timestamp"))


def test_a_stray_date_is_refused(analyse, table, tmp_path):
    stray = table[:1].assign(timestamp=pd.Timestamp(0, tz="UTC"))
    with pytest.raises(HarvestError, match="node 0 runs from 1970-01-01"):
        score(analyse, tmp_path, pd.concat([table, stray]))


def test_on_real_nodes_every_auc_equals_one_computed_from_the_file(analyse, shared, tmp_path):
    path, expected = shared / "m100/quarter_hour_22-09.parquet", {}
    for node, rows in pd.read_parquet(path).groupby("node"):
        rows = rows.set_index("timestamp").sort_index().asfreq("15min").reset_index(drop=True)
        level = rows.drop(columns=["node", "nagios_state", "nagios_drained"]).astype(float)
        edges = [-(-len(rows) * fold // 5) for fold in range(6)]
        for fold, bounds in enumerate([(int(0.8 * len(rows)), len(rows)), *itertools.pairwise(edges)]):
            anomalous = rows.nagios_state[slice(*bounds)].dropna() > 0
            if min(anomalous.sum(), (~anomalous).sum()) >= 10:
                scores = expected_scores(level, *bounds)
                expected[node, fold] = [auc(score[anomalous.index], anomalous) for score in scores]

    query = (
        "SELECT node, fold, auc, baseline_auc FROM anomaly_auc WHERE scope = 'one fold' AND auc IS NOT NULL"
    )
    actual = {row[:2]: row[2:] for row in analyse("anomalies", path, tmp_path).sql(query).fetchall()}
    assert actual.keys() == expected.keys() and len(actual) > 10
    np.testing.assert_allclose([actual[key] for key in expected], list(expected.values()), atol=1e-4)
