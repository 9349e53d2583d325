"""`curveball_pvalue` against published and enumerated answers."""

import csv
import itertools
import threading

import duckdb
import numpy as np
import pytest
from pytest import approx

from progress import percentages_until_interrupted


def create(con, matrix):
    con.execute(
        "CREATE OR REPLACE TABLE maps AS SELECT unnest(?::INTEGER[][]) AS disabled_slices",
        [[np.flatnonzero(row).tolist() for row in matrix]],
    )


def null(con, arguments):
    cursor = con.execute(f"FROM curveball_pvalue('maps', {arguments})")
    return [
        dict(zip([column[0] for column in cursor.description], row, strict=True)) for row in cursor.fetchall()
    ]


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def items_by_row(path):
    return np.array([list(row.values())[1:] for row in read_csv(path)], int).T


@pytest.fixture
def real(con, shared):
    con.execute(
        """CREATE TABLE maps AS
        SELECT node // 20 >= 22 AS lot, split(slices, ' ')::INTEGER[] AS disabled_slices FROM read_csv(?)""",
        [str(shared / "expected/maps.csv")],
    )
    return con


@pytest.mark.parametrize(
    ("strata", "prefix", "mean", "sd", "z", "significant"),
    [("NULL", "", 4.58186, 0.01640, -20.72, {20}), ("'lot'", "lot_", 4.47936, 0.01537, -15.43, {11, 12})],
)
def test_the_real_maps_give_the_published_null(real, shared, strata, prefix, mean, sd, z, significant):
    gap, *pairs = null(real, f"strata := {strata}")
    assert (gap["observed"], gap["p_value"], gap["status"]) == (approx(4.2421, abs=5e-7), 1 / 100_001, "ok")
    assert (gap["null_mean"], gap["null_sd"]) == (approx(mean, abs=3e-4), approx(sd, abs=2e-4))
    assert gap["z"] == approx(z, abs=0.25)
    assert sum(pair["p_familywise"] <= 0.05 for pair in pairs) in significant
    assert prefix or pairs[0]["critical_z"] == approx(3.359, abs=0.02)
    for pair, published in zip(pairs, read_csv(shared / "expected/curveball_pairs.csv"), strict=True):
        assert all(pair[name] == int(published[name]) for name in ("slice_a", "slice_b", "observed"))
        assert pair["null_sd"] == approx(float(published[f"{prefix}null_sd"]), rel=0.02)
        for name, tolerance in {"null_mean": 0.2, "z": 0.2, "p_familywise": 0.04}.items():
            assert pair[name] == approx(float(published[prefix + name]), abs=tolerance)


def test_the_real_maps_mix_as_published(real):
    trace = "SELECT mean_gap FROM curveball_trace('maps', steps := 20000, burn_in := 100) ORDER BY step"
    gaps = real.execute(trace).fetchnumpy()["mean_gap"]
    lags = [np.corrcoef(gaps[lag:], gaps[:-lag])[0, 1] for lag in (1, 2, 5)]
    assert lags == approx([0.51, 0.26, 0.04], abs=0.03)


def test_darwins_finches(con, shared):
    create(con, items_by_row(shared / "matrices/darwin_finches.csv"))
    (row,) = null(con, "statistic := 's2', draws := 400000")
    assert (row["observed"], row["status"]) == (approx(53.115, abs=5e-4), "ok")
    assert (row["null_mean"], row["null_sd"]) == approx((50.705, 0.481), abs=0.01)
    assert row["p_value"] == approx(4.67e-4, abs=1.2e-4)


def test_the_enumerated_five_by_six_matrix(con, shared):
    create(con, items_by_row(shared / "matrices/tiny_5x6.csv"))
    (row,) = null(con, "statistic := 's2'")
    assert (row["observed"], row["p_value"]) == (2.1, approx(548 / 4076, abs=0.004))


def test_every_column_matches_an_enumerated_null(con):
    data = np.array([[1, 1, 0, 0, 0], [1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 1, 1, 0], [1, 0, 0, 1, 1]])
    choices = [
        [row for row in itertools.product((0, 1), repeat=5) if sum(row) == size] for size in data.sum(1)
    ]
    matrices = np.array(list(itertools.product(*choices)))
    matrices = matrices[(matrices.sum(1) == data.sum(0)).all(1)]
    a, b = np.triu_indices(5, 1)
    both, observed = (matrices[:, :, a] * matrices[:, :, b]).sum(1), (data[:, a] * data[:, b]).sum(0)
    create(con, data)

    gap, *pairs = null(con, "draws := 100000")
    assert gap["p_value"] == approx(np.mean(both @ (b - a) <= observed @ (b - a)), abs=0.006)
    scores, z = abs(both - both.mean(0)) / both.std(0), (observed - both.mean(0)) / both.std(0)
    exact = {"null_mean": both.mean(0), "null_sd": both.std(0), "p_value": (scores >= abs(z) - 1e-9).mean(0)}
    for name, values in exact.items():
        assert [pair[name] for pair in pairs] == approx(values, abs=0.008), name
    assert [pair["z"] for pair in pairs] == approx(z, abs=0.03)
    # Sampling error can put nearly equal scores in either order.
    for pair, score in zip(pairs, abs(z), strict=True):
        least, most = (np.mean(scores.max(1) >= score + slack) for slack in (0.04, -0.04))
        assert least - 0.006 <= pair["p_familywise"] <= most + 0.006

    sequential = "curveball_trace('maps', sampler := 'sequential', steps := 20000, thin := 50)"
    moments = con.execute(f"SELECT avg(mean_gap), stddev(mean_gap) FROM {sequential}").fetchone()
    gaps = both @ (b - a) / observed.sum()
    assert moments == approx((gaps.mean(), gaps.std()), abs=0.006)


@pytest.mark.parametrize("items", [12, 20, 200])
def test_threads_instructions_and_row_order_change_nothing(con, items):
    matrix = np.random.default_rng(items).random((301, items)).argsort() < items // 3
    results = []
    for threads, simd, rows in [(1, "portable", matrix), (4, "auto", matrix[::-1]), (3, "auto", matrix)]:
        con.execute(f"SET threads = {threads}; SET harvest_simd = '{simd}'")
        create(con, rows)
        results.append(null(con, "draws := 200, trades := 10"))
    assert results[0] == results[1] == results[2] != null(con, "draws := 200, trades := 10, seed := 1")


def test_thousands_of_items(con):
    matrix = np.random.default_rng(0).random((200, 3000)) < 0.01
    create(con, matrix)
    (row,) = null(con, "statistic := 's2', draws := 30")
    present = matrix[:, matrix.any(0)].astype(float)
    assert row["observed"] == approx(
        np.mean((present.T @ present)[np.triu_indices(present.shape[1], 1)] ** 2)
    )
    assert abs(row["z"]) < 4


@pytest.mark.parametrize("function", ["curveball_pvalue", "curveball_null", "curveball_draws"])
def test_the_progress_bar_follows_the_draws(con, function):
    create(con, np.random.default_rng(0).random((2000, 12)) < 0.3)
    query = f"SELECT max(COLUMNS(*)) FROM {function}('maps', draws := 1e6)"
    assert percentages_until_interrupted(con, query, 5)[0] < 50


@pytest.mark.parametrize("arguments", ["draws := 1e6, trades := 100", "draws := 1, trades := 1e6"])
def test_an_interrupt_stops_the_draws_and_the_connection_lives(con, arguments):
    create(con, np.random.default_rng(0).random((20_000, 12)) < 0.3)
    threading.Timer(0.3, con.interrupt).start()
    with pytest.raises(duckdb.InterruptException):
        null(con, arguments)
    assert len(null(con, "draws := 1")) == 67
