"""What all statistical functions promise: pinned seeded streams, no effect of row order, and no crash."""

import itertools
import re

import duckdb
import numpy as np
import pytest
from scipy import stats

BLOCK = "{id: i, place: i // 3, size: 10, counts: [i * i % 11, i % 7]}"
SUBJECT = "id: i, cluster: i % 6, entry: 0, exit: i % 7, failed: i % 4 < 2, covariates: [i * i % 5]"
CELL = "{cluster: i % 6, level: i % 2, products: [2, i, i * i, i % 5, i * (i % 5), 99]}"
SET = "{cluster: i % 5, items: [i % 4, (i % 4 + 1 + i % 7 % 3) % 4]}"
MEMBER = "{id: i, cluster: i // 4, stratum: (i % 2)::TEXT, items: [i % 3, 3 + i % 5]}"
LINE = "[[abs(a - b) FOR a IN range(6)] FOR b IN range(6)]"

# Each call, one number from each of its draws `d`.
STREAMS = {
    "bootstrap": ("harvest_bootstrap(list([i]), draws := @)", "d[1]"),
    "permute": (f"harvest_change_point(list({BLOCK}), draws := @).draws", "d.t"),
    "places": (
        f"harvest_change_point(list({BLOCK}), scheme := 'resample within places', draws := @).draws",
        "d.t",
    ),
    "sides": (
        f"harvest_change_point(list({BLOCK}), scheme := 'resample within sides', draws := @).draws",
        "d.t",
    ),
    "overlap": (f"harvest_overlap_test(list({MEMBER}), draws := @).draws", "d"),
    "mantel": (f"harvest_mantel({LINE}, any_value({LINE}), draws := @).draws", "d"),
    "hazard": (f"harvest_hazard_fit(list({{{SUBJECT}}}), draws := @).draws", "d[1]"),
    "folds": (
        f"harvest_concordance(list({{{SUBJECT}, kind: i % 9}}), folds := 2, draws := @)",
        "d[1].concordant",
    ),
    "null folds": (
        f"harvest_concordance(list({{{SUBJECT}, kind: i % 9}}), folds := 2, permuted := true, draws := @)",
        "d[1].concordant",
    ),
    "regression": (f"harvest_regression(list({CELL}), draws := @).draws", "d[1]"),
    "refits": (f"harvest_pairwise_fit(list({SET}), 4, [0, 0, 0], refits := @).refits", "d[5]"),
    "simulations": (f"harvest_pairwise_fit(list({SET}), 4, simulations := @).simulated_pearson", "d"),
}
# The first three of those numbers for seed 1.
PINNED = {
    "bootstrap": [1608.0, 2003.0, 1931.0],
    "permute": [-2.558983, 3.84203, -2.907133],
    "places": [2.985052, -9.153676, 4.153219],
    "sides": [-3.93793, -4.841239, -4.693641],
    "overlap": [0.577778, 0.522222, 0.577778],
    "mantel": [0.314286, 0.057143, 0.228571],
    "hazard": [-0.056645, -0.036329, 0.041179],
    "folds": [36.0, 15.5, 21.5],
    "null folds": [13.5, 16.5, 16.0],
    "regression": [0.04159, 0.049218, 0.042586],
    "refits": [0.200671, -0.02034, 0.301776],
    "simulations": [4.247986, 1.311733, 4.870358],
}


def draws(con, name, count, seed=1, rows="range(60)"):
    call, number = STREAMS[name]
    call = call.replace("@", f"{count}, seed := {seed}")
    return con.sql(f"SELECT [{number} FOR d IN {call}] FROM {rows} AS data(i)").fetchall()[0][0]


@pytest.mark.parametrize("name", STREAMS)
def test_a_seed_fixes_the_draws_for_good(con, name):
    first = draws(con, name, 3)
    assert first == pytest.approx(PINNED[name], abs=1e-6)
    assert draws(con, name, 5)[:3] == first
    assert draws(con, name, 3, rows="range(59, -1, -1)") == first
    assert draws(con, name, 3, seed=2) != first


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999999])
def test_limits_equal_scipys_up_to_the_largest_counts(con, confidence):
    tails = np.array([1 - confidence, 1 + confidence]) / 2
    for hits, trials in [(1, 2), (2, 10**6), (3, 10**7), (5 * 10**6, 10**7)]:
        query = "SELECT unnest(harvest_poisson_limits($1, $3)), unnest(harvest_binomial_limits($1, $2, $3))"
        [found] = con.execute(query, [hits, trials, confidence]).fetchall()
        poisson = stats.gamma.ppf(tails, [hits, hits + 1])
        binomial = stats.beta.ppf(tails, [hits, hits + 1], [trials - hits + 1, trials - hits])
        assert found == pytest.approx([*poisson, *binomial], rel=1e-6)


NUMBERS = ["0", "-1", "1", "3", "1e308", "-1e308", "1e-320", "'nan'::DOUBLE", "'inf'::DOUBLE", "4294967295"]
WHOLE = ["0", "-1", "2", "255", "9223372036854775807"]
EXTREME_CALLS = [
    "harvest_poisson_limits(X, Y)",
    "harvest_binomial_limits(X, Y)",
    "harvest_stratified_tail([{units: X, marked: Y, drawn: Y}], Y)",
    "harvest_chi_squared_tail(X, Y)",
    "harvest_wald_test([X], [[Y]], 5), harvest_wald_test([1], [[1]], X)",
    "harvest_bootstrap([[X], [Y]], 2)",
    "harvest_regression([{cluster: c, level: 0, products: [Y, X, X, X, Y, X]} FOR c IN range(3)], 2)",
    "harvest_change_point([{id: p, place: p, size: X, counts: [Y]} FOR p IN range(3)], Y, draws := 2)",
    "harvest_segments([{id: p, place: p, size: X, counts: [0]} FOR p IN range(3)], Y, 0)",
    "harvest_hazard_fit([{id: i, cluster: i, entry: 0, exit: Y, failed: i < 2, covariates: [X * i]}"
    " FOR i IN range(4)], 2)",
    "harvest_concordance([{id: i, cluster: i, entry: 0, exit: i, failed: true, covariates: [X * i],"
    " kind: N} FOR i IN range(4)], N)",
    "harvest_mantel([[0, X, 1], [X, 0, Y], [1, Y, 0]], [[0, Y, 2], [Y, 0, X], [2, X, 0]], 2)",
    "harvest_best_orderings([[0, X, X], [X, 0, 1], [X, 1, 0]], N)",
    "harvest_pairwise_fit([{cluster: N, items: [0]}, {cluster: 0, items: [N]}], X, [], 2, 2)",
    "harvest_overlap_test([{id: N, cluster: N, stratum: '', items: [N]}], N)",
    "harvest_greedy_sets([[N, N], []])",
    "harvest_threshold_n(X, Y)",
]


@pytest.mark.parametrize("call", EXTREME_CALLS, ids=lambda call: call.split("(")[0])
def test_extreme_arguments_give_a_value_or_a_refusal(con, call):
    names = sorted(set(re.findall(r"\b[XYN]\b", call)))
    for values in itertools.product(*(WHOLE if name == "N" else NUMBERS for name in names)):
        given = dict(zip(names, values, strict=True))
        query = "SELECT " + re.sub(r"\b[XYN]\b", lambda name, given=given: f"({given[name[0]]})", call)
        try:
            con.sql(query).fetchall()
        except duckdb.Error as error:
            assert re.match(r"Invalid Input Error: harvest_\w+: ", str(error)) and "panic" not in str(
                error
            ), query


@pytest.mark.parametrize(
    "call",
    [
        *("harvest_regression([], 2)", "harvest_hazard_fit([], 2)", "harvest_concordance([], 2)"),
        *("harvest_change_point([], draws := 2)", "harvest_segments([], 2)", "harvest_mantel([], [], 2)"),
        *("harvest_best_orderings([])", "harvest_overlap_test([], 2)", "harvest_wald_test([], [], 2)"),
    ],
)
def test_no_data_give_no_estimate(con, call):
    assert not re.search(r"\d|nan", con.sql(f"SELECT {call}::TEXT").fetchall()[0][0] or "")
