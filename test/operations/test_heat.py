import numpy as np
import pandas as pd
import pytest

from duckdb_harvest.errors import HarvestError


def daily_tables(folder, degrees):
    """Count tables that hold the inlet temperatures `degrees`, by day and node."""
    frame = pd.DataFrame(degrees, pd.date_range("2021-01-01", periods=len(degrees), tz="UTC"))
    frame = frame.rename_axis(index="day", columns="node").stack().rename("ambient_mean").reset_index()
    counts = frame[["node", "day"]].assign(socket=0, core=0, n=1)
    for name, table in {"daily": counts, "cov_all": frame}.items():
        (folder / name).mkdir(parents=True)
        table.to_parquet(folder / name / "all.parquet")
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


def nearest_neighbours(days, share=0.8):
    """The classifier's forecast of each day that follows another, and whether that day is in training."""
    end = days.index[int(len(days) * share)]
    excess = (days - days[days.index < end].quantile(0.95)).dropna(axis=1, how="all")
    stressed = excess.gt(0).sum(axis=1) / excess.count(axis=1)
    now = pd.DataFrame(
        {"hazard": 1.0 * (stressed > 0.05), "root": stressed**0.5, "excess": excess.mean(axis=1)}
    )
    last = now.shift(freq="D").reindex(now.index).dropna()
    earlier = now.shift(2, freq="D").reindex(last.index).fillna(last)
    known = last.assign(earlier=earlier.root, change=last.excess - earlier.excess)
    training, hazard = known.index < end, now.hazard[known.index].to_numpy()
    points = (known / known[training].std(ddof=0)).to_numpy()
    forecasts = [False]
    for day in range(1, len(points)):
        distances = np.linalg.norm(points[: min(day, training.sum())] - points[day], axis=1)
        forecasts.append(hazard[np.argsort(distances, kind="stable")[:5]].mean() > 0.5)
    return pd.DataFrame({"forecast": forecasts, "hazard": hazard > 0, "training": training})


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
    assert results.sql("SELECT * EXCLUDE (training_f1) FROM heat_skill").fetchall() == [
        ("classifier", 80, 4, 4, 0, 1, 1, 1, 1, True),
        ("same as the last window", 80, 4, 0, 4, 0, 0, 0, pytest.approx(76 / 80 * 144 / 152), False),
    ]
    assert results.sql("FROM heat_windows WHERE predicted_hazard <> hazard").fetchall() == []


def test_the_choice_of_forecaster_does_not_see_the_test_period(analyse, tmp_path):
    """Training has one long heat wave, which persistence follows. The test has only single hot days."""
    degrees = np.random.default_rng(0).normal(20, 0.1, (400, 30))
    degrees[100:116] += 6
    degrees[330::10] += 7
    results = analyse("heat", daily_tables(tmp_path / "tables", degrees), tmp_path)
    chosen = results.sql("SELECT forecaster, training_f1, hits, false_alarms FROM heat_skill WHERE chosen")
    assert chosen.fetchall() == [("same as the last window", 15 / 16, 0, 7)]
    followed = "SELECT count(*) FROM heat_windows WHERE predicted_hazard = last_hazard"
    assert results.sql(followed).fetchall() == [(80,)]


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


def test_real_labels_and_both_forecasts_equal_pandas(analyse, shared, tmp_path):
    results = analyse("heat", shared / "m100", tmp_path)
    rows = pd.read_parquet(shared / "m100/cov_all", columns=["day", "node", "ambient_mean"]).dropna()
    days = rows.pivot(index="day", columns="node", values="ambient_mean").astype(float)
    hazard = labels(days)
    assert results.sql("SELECT hazard FROM heat_windows").df().hazard.tolist() == hazard.tolist()
    skill = results.sql("SELECT windows, hazards, hits, false_alarms FROM heat_skill").fetchall()
    assert skill[1] == persistence(hazard)
    training, test = (nearest_neighbours(days).query(period) for period in ("training", "not training"))
    assert skill[0][2:] == ((test.forecast & test.hazard).sum(), (test.forecast & ~test.hazard).sum())
    f1 = 2 * (training.forecast & training.hazard).sum() / (training.forecast.sum() + training.hazard.sum())
    assert results.sql("SELECT training_f1 FROM heat_skill").fetchall()[0] == (pytest.approx(f1),)
