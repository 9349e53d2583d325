import numpy as np
import pandas as pd
import pytest

from duckdb_harvest.errors import HarvestError


def daily_tables(folder, degrees):
    """Count tables that hold the inlet temperatures `degrees`, by day and node."""
    frame = pd.DataFrame(degrees, pd.date_range("2021-01-01", periods=len(degrees), tz="UTC"))
    frame = frame.rename_axis(index="day", columns="node").stack().rename("ambient_mean").reset_index()
    for name in ("daily", "cov_all"):
        (folder / name).mkdir(parents=True)
        frame.to_parquet(folder / name / "all.parquet")
    return folder


def labels(days, share=0.8):
    """Each day's hazard, from a frame of inlet temperatures by day and node."""
    limits = days.iloc[: int(len(days) * share)].quantile(0.95)
    days = days.loc[:, limits.notna()]
    return days.gt(limits.dropna()).sum(axis=1) / days.count(axis=1) > 0.05


def persistence(hazard, share=0.8):
    """Windows, hazards, hits and false alarms of "the same as the last window"."""
    last = hazard.shift(freq="D").reindex(hazard.index).iloc[int(len(hazard) * share) :].dropna().astype(bool)
    now = hazard[last.index]
    return len(now), now.sum(), (now & last).sum(), (~now & last).sum()


def test_the_classifier_learns_a_planted_warning_that_persistence_cannot(analyse, tmp_path):
    """Every twentieth day is hot, and the day before it is warm."""
    degrees = np.random.default_rng(0).normal(20, 0.1, (400, 30))
    degrees[18::20] += 2
    degrees[19::20] += 6
    results = analyse("heat", daily_tables(tmp_path / "tables", degrees), tmp_path)
    hazards = results.sql("SELECT hazard FROM heat_windows").df().hazard
    assert (
        hazards.tolist() == labels(pd.DataFrame(degrees)).tolist() == [day % 20 == 19 for day in range(400)]
    )
    assert results.sql("FROM heat_skill").fetchall() == [
        ("classifier", 80, 4, 4, 0, 1, 1, 1, 1),
        ("same as the last window", 80, 4, 0, 4, 0, 0, 0, pytest.approx(76 / 80 * 144 / 152)),
    ]


def test_a_hot_test_period_raises_no_threshold(analyse, tmp_path):
    degrees = np.random.default_rng(0).normal(20, 1, (100, 5))
    degrees[80:] += 10
    results = analyse("heat", daily_tables(tmp_path / "tables", degrees), tmp_path)
    limits = results.sql("FROM heat_thresholds").df().stress_degrees
    np.testing.assert_allclose(limits, np.quantile(degrees[:80], 0.95, axis=0))


def test_raw_readings_are_averaged_and_only_short_gaps_filled(analyse, write_metric, tmp_path):
    times = pd.date_range("2022-08-01", periods=720, freq="5min", tz="UTC")
    raw = pd.Series(np.random.default_rng(0).normal(22, 1, len(times)), times)
    short, long, across = times[10:22], times[100:114], times[142:146]
    raw = raw.drop([*short, *long, *across])
    write_metric(tmp_path / "raw", "ambient", pd.DataFrame({"timestamp": raw.index, "value": raw, "node": 1}))
    results = analyse("heat", tmp_path / "raw", tmp_path)

    means = raw.resample("10min").mean().interpolate().drop([*long[::2], *across[::2]])
    limit = means[: times[575]].quantile(0.95)
    windows = results.sql("FROM heat_windows").df()
    assert windows.interpolated_readings.tolist() == [6] + [0] * 9
    np.testing.assert_allclose(windows.stressed_share, (means > limit).resample("6h").mean())


def test_tables_without_inlet_temperatures_are_refused(analyse, tmp_path):
    with pytest.raises(HarvestError, match="has no inlet temperature"):
        analyse("heat", daily_tables(tmp_path / "tables", np.full((9, 2), np.inf)), tmp_path)


def test_real_labels_and_baseline_equal_pandas(analyse, shared, tmp_path):
    results = analyse("heat", shared / "m100", tmp_path)
    rows = pd.read_parquet(shared / "m100/cov_all", columns=["day", "node", "ambient_mean"]).dropna()
    hazard = labels(rows.pivot(index="day", columns="node", values="ambient_mean").astype(float))
    assert results.sql("SELECT hazard FROM heat_windows").df().hazard.tolist() == hazard.tolist()
    skill = results.sql("SELECT windows, hazards, hits, false_alarms FROM heat_skill").fetchall()
    assert skill[1] == persistence(hazard)
