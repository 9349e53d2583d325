"""A fleet of 76-core dies with planted lots and parameters, against NumPy over all 73,815 maps."""

import itertools

import numpy as np
import pytest
from scipy import stats

from simulated_fleet import Fleet
from study.runs import flags, mapping, planted_pairs, run_study

SLICES, DISABLED, RACKS, PER_RACK, BOUNDARY = 38, 4, 45, 32, 17
GAMMAS = {"A": [1.2, 0.3], "B": [0.5, -0.4]}
BETAS = {"A": np.eye(SLICES)[30] * 1.8, "B": np.linspace(0.4, -0.4, SLICES)}
ALL_MAPS = np.array(list(itertools.combinations(range(SLICES), DISABLED)))


def features(maps):
    """Each slice, then the neighbours within a quad and across quads."""
    lacks = flags(maps, SLICES)
    neighbours = lacks[:, :-1] * lacks[:, 1:]
    return np.column_stack([lacks, neighbours[:, 0::2].sum(axis=1), neighbours[:, 1::2].sum(axis=1)])


def probabilities(terms):
    weights = np.exp(features(ALL_MAPS) @ terms)
    return weights / weights.sum()


def planted_terms(lot):
    return np.r_[BETAS[lot] - BETAS[lot].mean(), GAMMAS[lot]]


@pytest.fixture(scope="module")
def fleet():
    random = np.random.default_rng(0)
    sizes = {"A": BOUNDARY * PER_RACK, "B": (RACKS - BOUNDARY) * PER_RACK}
    maps = [random.choice(ALL_MAPS, size, p=probabilities(planted_terms(lot))) for lot, size in sizes.items()]
    shape = {"cores": 76, "active": 68, "nodes_per_rack": PER_RACK // 2, "days": 1}
    return Fleet(nodes=RACKS * PER_RACK // 2, maps=np.vstack(maps).tolist(), **shape)


@pytest.fixture(scope="module")
def results(fleet, tmp_path_factory):
    thermal = planted_pairs(fleet, lambda a, b: 0.5 - 0.01 * (b - a), nodes=20)
    return run_study(tmp_path_factory.mktemp("wide"), fleet, thermal)


@pytest.fixture(scope="module")
def figures(results):
    return mapping(results, "FROM study_figures")


def split_terms(results, lot):
    return results.sql(f"FROM pairwise_terms WHERE lot = '{lot}' AND model = 'quad split'").df()


def test_the_planted_boundary_comes_back_and_predicts_every_rack(results):
    assert mapping(results, "SELECT lot, min(rack) FROM lots GROUP BY lot") == {"A": 0, "B": BOUNDARY}
    right = mapping(results, "SELECT scan, count_if(right_by_sum) FROM lot_predictions GROUP BY scan")
    assert right["all slices"] == RACKS


@pytest.mark.parametrize("lot", ["A", "B"])
def test_the_planted_terms_come_back(results, lot):
    terms = split_terms(results, lot)
    assert np.all(np.abs(terms.estimate - planted_terms(lot)) < 4 * terms.model_error)
    assert terms.model_error.tail(2).max() < 0.2


def test_the_fit_and_its_errors_are_those_of_enumeration(results, fleet):
    terms, maps = split_terms(results, "A"), fleet.maps[: BOUNDARY * PER_RACK]
    chances, every = probabilities(terms.estimate.to_numpy()), features(ALL_MAPS)
    expected = chances @ every
    assert features(maps).mean(axis=0) == pytest.approx(expected, abs=1e-8)

    # The pseudo-inverse is the covariance under the constraint that the betas sum to zero.
    inverse = np.linalg.pinv(len(maps) * np.cov(every.T, aweights=chances, ddof=0), rcond=1e-10)
    scores = (features(maps) - expected).reshape(BOUNDARY, PER_RACK, -1).sum(axis=1)
    sandwich = BOUNDARY / (BOUNDARY - 1) * inverse @ scores.T @ scores @ inverse
    assert terms.model_error.to_numpy() == pytest.approx(np.sqrt(np.diag(inverse)), rel=1e-6)
    assert terms.rack_error.to_numpy() == pytest.approx(np.sqrt(np.diag(sandwich)), rel=1e-6)
    assert terms.bootstrap_error.tail(2).to_numpy() == pytest.approx(terms.rack_error.tail(2), rel=0.25)

    places = {tuple(slices): place for place, slices in enumerate(ALL_MAPS.tolist())}
    observed = np.bincount([places[tuple(slices)] for slices in maps], minlength=len(places))
    fit = results.sql("FROM pairwise_fits WHERE lot = 'A' AND model = 'quad split'").df().iloc[0]
    assert fit.pearson == pytest.approx(stats.chisquare(observed, chances * len(maps)).statistic)
    assert fit.log_likelihood == pytest.approx(observed @ np.log(chances))
    assert fit.p_value < 0.001 and fit.pearson_p > 0.05


def test_uniformity_is_hotellings_test_of_the_racks(figures, fleet):
    lacks = flags(fleet.maps, SLICES)
    assert figures["uniformity_x2"] == pytest.approx(stats.chisquare(lacks.sum(axis=0)).statistic)
    assert figures["uniformity_corrected_x2"] == pytest.approx(figures["uniformity_x2"] * 37 / 34)
    rack_rates = lacks.reshape(RACKS, PER_RACK, -1).mean(axis=1)[:, :-1] - DISABLED / SLICES
    t_squared = (
        RACKS * rack_rates.mean(axis=0) @ np.linalg.solve(np.cov(rack_rates.T), rack_rates.mean(axis=0))
    )
    assert figures["uniformity_wald"] == pytest.approx(t_squared)
    assert figures["uniformity_f_p"] == pytest.approx(stats.f.sf(t_squared * 8 / (37 * 44), 37, 8))


def test_shuffled_overlap_has_its_exact_mean(results, fleet):
    lacks = flags(fleet.maps, SLICES)

    def exact(part):
        totals = part.sum(axis=0)
        return totals @ (totals - 1) / (len(part) * (len(part) - 1))

    lots = np.split(lacks, [BOUNDARY * PER_RACK])
    within = np.average([exact(lot) for lot in lots], weights=[len(lot) for lot in lots])
    overlap = results.sql("FROM node_overlap").df()
    assert overlap.null_mean.tolist() == pytest.approx([exact(lacks), within], abs=0.003)
    assert overlap.observed[0] == pytest.approx((lacks[0::2] * lacks[1::2]).sum(axis=1).mean())


def test_the_null_sees_the_planted_neighbours_and_both_samplers_agree(results, figures):
    excess = mapping(
        results,
        """SELECT null_model, avg(z) FROM curveball_tests
        WHERE slice_a % 2 = 0 AND slice_b = slice_a + 1 GROUP BY null_model""",
    )
    assert set(excess) == {"overall", "within lots"} and min(excess.values()) > 2
    assert abs(figures["sequential_mean_z"]) < 4 and abs(figures["sequential_sd_z"]) < 4
    assert figures["mixing_rhat"] < 1.1


def test_entropy_and_uniqueness(figures, fleet):
    _, counts = np.unique(fleet.maps, axis=0, return_counts=True)
    assert figures["entropy"] == pytest.approx(stats.entropy(counts, base=2))
    assert figures["unique_by_map"] == (counts == 1).sum()


def test_only_the_exact_ordering_is_too_large(results):
    skips = mapping(results, "FROM study_skips")
    assert set(skips) == {"best ordering", "grid sensitivity", "claims"}
    assert "the die has 38" in skips["best ordering"]
    assert results.sql("SELECT arg_min(layout, score) FROM floorplan_scores").fetchall() == [("line",)]
