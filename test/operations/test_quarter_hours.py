import tarfile

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def archive(write_metric, tmp_path_factory):
    """Two nodes for an hour. Halfway, node 1's map changes: core 0 falls silent and core 2 appears."""
    root, random = tmp_path_factory.mktemp("raw"), np.random.default_rng(0)
    times = pd.date_range("2022-08-01", periods=180, freq="20s", tz="UTC")
    grid = pd.DataFrame([(time, node) for node in (0, 1) for time in times], columns=["timestamp", "node"])
    changed = (grid.node == 1) & (grid.timestamp >= times[90])
    metrics = {
        "ambient": grid.assign(value=np.where(grid.index % 7, random.normal(22, 1, len(grid)), np.nan)),
        "p0_core0_temp": grid.assign(value=random.integers(30, 60, len(grid), "int32"))[~changed],
        "p0_core2_temp": grid.assign(value=random.integers(30, 60, len(grid), "int32"))[changed],
    }
    for metric, frame in metrics.items():
        write_metric(root / "tree", metric, frame)
    states = [
        (times[50], 1, 2, "batchs::client::state"),
        (times[60], 1, 0, "batchs::client::state"),
        (times[60], 0, 2, "another::check"),
        (times[0] + pd.Timedelta("1h"), 0, 1, "batchs::client::state"),
    ]
    labels = pd.DataFrame(states, columns=["timestamp", "node", "value", "description"])
    write_metric(root / "tree", "state", labels, plugin="nagios_pub")
    with tarfile.open(root / "22-08.tar", "w") as tar:
        tar.add(root / "tree/year_month=22-08", "year_month=22-08")
    return root, pd.concat(metrics, names=["metric"]).reset_index("metric")


@pytest.mark.parametrize("source", ["tree", "22-08.tar"])
def test_the_wide_file_equals_pandas_and_loses_no_row(analyse, archive, tmp_path, source):
    root, samples = archive
    analyse("quarter-hours", root / source, tmp_path)
    wide = pd.read_parquet(tmp_path / "quarter_hours/quarter_hours.parquet").set_index(["node", "timestamp"])

    groups = samples.groupby(["node", samples.timestamp.dt.floor("15min"), "metric"]).value
    expected = groups.agg(avg="mean", std=lambda values: values.std(ddof=0), min="min", max="max").unstack()
    assert len(expected) == 8 and len(wide) == 9
    for statistic, metric in expected:
        actual = wide.loc[expected.index, f"{metric}_{statistic}"]
        np.testing.assert_allclose(actual, expected[statistic, metric], atol=1e-8)
    assert list(wide)[:4] == ["ambient_avg", "ambient_std", "ambient_min", "ambient_max"]
    assert list(wide)[12:] == ["value"]
    labels = {(node, f"{time:%H:%M}"): state for (node, time), state in wide.value.dropna().items()}
    assert labels == {(0, "01:00"): 1, (1, "00:15"): 2}
