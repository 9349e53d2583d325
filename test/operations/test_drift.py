import numpy as np
import pandas as pd
import pytest

from pipeline import harvest, open_results

DAYS, STEPS, NODES = 12, 24, 12
SHAPE = {"sockets": 1, "cores": 8, "active": 6, "samples_per_day": STEPS, "on_incomplete": "allow"}
MAPS = [[0, 1, 2, 3, 4, 5], [0, 1, 4, 5, 6, 7], [2, 3, 4, 5, 6, 7], [0, 1, 2, 3, 6, 7]]
TIMES = pd.date_range("2022-08-01", periods=DAYS * STEPS, freq="h", tz="UTC")
JUMPS, REPLACED, CREEPS, BUSY, COOLS = range(5)
#: The drift rule was tuned on the first three real nodes, and the others were kept for this check.
TUNED_ON, HELD_OUT = (10, 104, 355), (38, 335, 578)


@pytest.fixture(scope="module")
def degrees():
    """By node, hour and core."""
    random = np.random.default_rng(0)
    degrees = random.normal(0, 0.5, (NODES, len(TIMES), 8)) + random.uniform(30, 60, (NODES, len(TIMES), 1))
    degrees[JUMPS, 6 * STEPS :, 1] += 4
    degrees[REPLACED, 6 * STEPS :, 0] += 10
    degrees[CREEPS, :, 4] += np.linspace(0, 6, len(TIMES))
    # Jobs heat one core far more than the drift does: for two whole days, and then for most of every day.
    degrees[BUSY, 4 * STEPS : 6 * STEPS, 2] += 15
    degrees[BUSY, 7 * STEPS :, 2] += 15 * (TIMES.hour > 4)[7 * STEPS :]
    degrees[COOLS, 9 * STEPS :, 3] -= 5
    live = np.array([[np.isin(range(8), MAPS[node % 4])] * len(TIMES) for node in range(NODES)])
    live[REPLACED, 6 * STEPS :] = np.isin(range(8), MAPS[3])
    return np.where(live, degrees, np.nan).round(2)


@pytest.fixture(scope="module")
def results(analyse, write_metric, degrees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drift")
    for core in range(8):
        node, step = np.nonzero(~np.isnan(degrees[..., core]))
        frame = pd.DataFrame({"timestamp": TIMES[step], "value": degrees[node, step, core], "node": node})
        write_metric(folder / "raw", f"p0_core{core}_temp", frame)
    return analyse("drift", folder / "raw", folder, **SHAPE)


def test_the_drifts_rank_first_and_a_busy_core_raises_no_hard_alert(results):
    ranked = results.sql("SELECT node, core FROM drift_cores WHERE hard_alerts > 0 ORDER BY rank").fetchall()
    assert ranked[0] == (JUMPS, 1) and sorted(ranked[1:]) == [(CREEPS, 4), (COOLS, 3)]
    assert results.sql(f"SELECT alert FROM drift_alerts WHERE node = {BUSY}").fetchall() == [("soft",)] * 2


def test_a_new_die_starts_a_new_baseline(results):
    stays = (
        f"SELECT die_id, steps, judged_days FROM drift_cores WHERE node = {REPLACED} AND core = 0 ORDER BY 1"
    )
    assert results.sql(stays).fetchall() == [("1/0/2022-08-01", 144, 3), ("1/0/2022-08-07", 144, 3)]
    assert results.sql(f"FROM drift_alerts WHERE node = {REPLACED}").fetchall() == []


def test_a_creep_shows_in_drift_degrees(results):
    moved = results.sql(
        f"SELECT drift_degrees FROM drift_cores WHERE node = {CREEPS} AND core = 4"
    ).fetchall()
    assert moved == [(pytest.approx(6 * 9 / 12, abs=0.6),)]


def test_alerts_equal_pandas(results, degrees):
    expected = {}
    for node in set(range(NODES)) - {REPLACED}:
        cores = pd.DataFrame(degrees[node], TIMES.tz_localize(None)).dropna(axis=1)
        days = cores.sub(cores.median(axis=1), axis=0).resample("D")
        low, high = days.quantile(0.1), days.quantile(0.9)
        baseline = low.expanding(3).median().shift()
        for off in (low - baseline > 2, baseline - high > 2):
            hard = off.rolling(3).sum() == 3
            for day, column in np.argwhere(off):
                expected[node, off.columns[column], off.index[day]] = (
                    "hard" if hard.iat[day, column] else "soft"
                )
    assert set(expected.values()) == {"soft", "hard"}
    alerts = results.sql("FROM drift_alerts").df()
    assert {(row.node, row.core, row.timestamp): row.alert for row in alerts.itertuples()} == expected


def test_a_folder_of_readings_with_names_of_its_own_gives_the_same_alerts(results, degrees, tmp_path):
    (tmp_path / "readings").mkdir()
    for node in range(NODES):
        wide = pd.DataFrame(degrees[node], columns=[f"T{core}@chip0" for core in range(8)])
        wide.assign(box=node, taken=TIMES).to_csv(
            tmp_path / f"readings/part{node % 2}-{node}.csv", index=False
        )
    settings = SHAPE | {"node_column": "box", "timestamp_column": "taken"}
    settings["sensor_pattern"] = r"T(?P<core>\d+)@chip(?P<socket>\d+)"
    options = [f"--set={name}={value}" for name, value in settings.items()]
    process = harvest("operations", "drift", tmp_path / "readings", "--out", tmp_path / "out", *options)
    assert process.returncode == 0, process.stderr
    query = "SELECT node, core, timestamp, round(offset_degrees, 4), alert FROM drift_alerts ORDER BY ALL"
    with open_results(tmp_path / "out/drift.duckdb") as other:
        assert other.sql(query).fetchall() == results.sql(query).fetchall()


def test_on_real_nodes_a_planted_drift_ranks_first_and_false_alerts_are_rare(analyse, shared, tmp_path):
    table = pd.read_parquet(shared / "m100/quarter_hour_22-09.parquet").filter(
        regex=r"^(timestamp|node|p\d_core)"
    )
    core = min(table[table.node == 335].filter(like="p0_core").dropna(axis=1, how="all"))
    table.loc[(table.node == 335) & (table.timestamp >= "2022-09-15"), core] += 4
    table.to_parquet(tmp_path / "planted.parquet")
    results = analyse("drift", tmp_path / "planted.parquet", tmp_path / "out", omits_silent=True)
    first = "SELECT node, format('p{}_core{}_temp', socket, core) FROM drift_cores WHERE rank = 1"
    assert results.sql(first).fetchall() == [(335, core)]
    for nodes in (TUNED_ON, HELD_OUT):
        others = (
            f"SELECT sum(hard_alerts), sum(judged_days) FROM drift_cores WHERE rank > 1 AND node IN {nodes}"
        )
        ((alerts, core_days),) = results.sql(others).fetchall()
        assert core_days > 2_000 and alerts < core_days / 100
