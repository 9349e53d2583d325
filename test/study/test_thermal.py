"""Pooling and floorplans on planted correlations, and the reader of a given matrix."""

import itertools
import shutil

import numpy as np
import pytest
from scipy import stats

from duckdb_harvest.errors import HarvestError
from pipeline import run_scripts
from simulated_fleet import Fleet
from study.runs import mapping, planted_pairs, run_study

ORDER = [2, 0, 1, 3, 5, 4, 7, 6]
CLASSES = {"within-slice": [0, 2], "same-quad": [1], "cross-quad": [3], "cross-slice": [1, 3]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The results, and the pairs that should count: not those of a frozen socket or a node with a new die."""
    fleet = Fleet(nodes=60, cores=16, active=12, days=4)
    fleet.replace(node=7, socket=1, day=2, slices=sorted(set(range(8)) - set(fleet.maps[15]))[:2])
    pairs = planted_pairs(fleet, lambda a, b: 0.6 - 0.1 * abs(ORDER.index(a // 2) - ORDER.index(b // 2)))
    pairs.loc[(pairs.node == 9) & (pairs.socket == 0), "r"] = None
    results = run_study(tmp_path_factory.mktemp("thermal"), fleet, pairs)
    return results, pairs[pairs.node != 7].dropna().assign(rack=lambda kept: fleet.rack(kept.node))


def line_score(pairs, places=None):
    """The score of the index order, or of each row of `places`."""
    cells = pairs.groupby(["core_a", "core_b"]).r.mean().reset_index()
    similarity = cells.groupby([cells.core_a // 2, cells.core_b // 2]).r.mean().reset_index()
    similarity = similarity[similarity.core_a < similarity.core_b]
    places = np.arange(len(ORDER)) if places is None else places
    distances = np.abs(places[..., similarity.core_a] - places[..., similarity.core_b])
    return stats.pearsonr(distances, similarity.r.to_numpy(), axis=-1).statistic


def test_the_matrix_is_the_plain_mean_over_sockets(run):
    results, pairs = run
    matrix = results.sql("FROM thermal_matrix").df()
    expected = pairs.groupby(["core_a", "core_b"]).r.agg(["mean", "count"])
    assert matrix[["r", "sockets"]].to_numpy() == pytest.approx(expected.to_numpy())
    figures = mapping(results, "FROM study_figures")
    assert results.sql("FROM study_figures WHERE description IS NULL").fetchall() == []
    assert (figures["thermal_sockets_21-01"], figures["thermal_sockets_without_r_21-01"]) == (117, 1)


def test_classes_and_their_rack_intervals(run):
    results, pairs = run
    found = results.sql("FROM thermal_classes").df().set_index("class")
    neighbours = pairs[pairs.core_b == pairs.core_a + 1]
    weights = np.random.default_rng(0).multinomial(12, [1 / 12] * 12, 5000)
    redrawn = {}
    for name, remainders in CLASSES.items():
        members = neighbours[(neighbours.core_a % 4).isin(remainders)]
        assert (found.pairs[name], found.r[name]) == (len(members), pytest.approx(members.r.mean()))
        racks = members.groupby("rack").r
        redrawn[name] = weights @ racks.sum() / (weights @ racks.count())
    redrawn["contrast"] = redrawn["within-slice"] - redrawn["cross-slice"]
    for name, draws in redrawn.items():
        limits = pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=draws.std() / 2)
        assert np.array([found.low[name], found.high[name]]) == limits


def test_the_planted_ordering_is_the_best(run):
    assert mapping(run[0], "SELECT rank, slices FROM slice_orderings")[1] == " ".join(map(str, ORDER))


def test_a_layouts_score_null_and_interval(run):
    results, pairs = run
    line = results.sql("FROM floorplan_scores WHERE layout = 'line' AND pairs = 'all'").df().iloc[0]
    assert line.score == pytest.approx(line_score(pairs))
    null = line_score(pairs, np.array(list(itertools.permutations(range(len(ORDER))))))
    assert line.z == pytest.approx((line.score - null.mean()) / null.std(), abs=0.3)
    assert line.p_value == pytest.approx((null <= line.score).mean(), abs=0.01)
    random, racks = np.random.default_rng(0), list(pairs.groupby("rack").indices.values())
    draws = [
        line_score(pairs.iloc[np.hstack([racks[rack] for rack in random.integers(0, 12, 12)])])
        for _ in range(100)
    ]
    assert [line.low, line.high] == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=np.std(draws))


def read_matrix(folder, content):
    (folder / "it's.csv").write_bytes(content)
    steps = ["study/thermal/given_matrix.sql", "CREATE TABLE kept AS FROM given_matrix ORDER BY ALL"]
    return run_scripts(folder, steps, pooled_matrix=folder / "it's.csv").sql("FROM kept").fetchall()


@pytest.mark.parametrize(
    "content",
    [
        b"core_a,core_b,r\n0,1,0.5\n0,2,-0.25\n",
        b"core_a,core_b,r\n0,0,1\n1,0,0.5\n0,1,0.5\n2,0,-0.25\n1,2,\n",
        "Pooled r\r\n\r\nR;Core_A;Core_B\r\n0,5;0;1\r\n-0,25;0;2\r\n".encode("utf-16"),
    ],
)
def test_a_given_matrix_reads_the_same_however_it_is_saved(tmp_path, content):
    assert read_matrix(tmp_path, content) == [(0, 1, 0.5, None), (0, 2, -0.25, None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b,r\n0,1,0.5\n", "needs the columns core_a, core_b and r, but has a, b, r"),
        (b"core_a,core_b,r\n0,0,1\n0,1,\n", "it gives no r for two cores"),
        (b"core_a,core_b,r\n0,24,0.5\n", "whole numbers from 0 to 23"),
        (b"core_a,core_b,r\n0,1.5,0.5\n", "whole numbers from 0 to 23"),
        (b"core_a,core_b,r\n0,1,0.5\n0,2,45\n", "r must be a number from -1 to 1"),
        (b"core_a,core_b,r\n0,1,0.5\n1,0,0.4\n", "another row gives that pair another r"),
        (b"core_a,core_b,r,sockets\n0,1,0.5,0\n", "sockets must be a positive whole number"),
    ],
)
def test_a_faulty_matrix_is_refused(tmp_path, content, message):
    with pytest.raises(HarvestError, match=f"pooled_matrix .*it's.csv: .*{message}"):
        read_matrix(tmp_path, content)


@pytest.mark.parametrize("unobserved", [[], [23]])
def test_each_grid_gives_the_classes_of_residual_corr(tmp_path, exadata, con, unobserved):
    archive = shutil.copytree(exadata, tmp_path / "archive")
    for folder in [path for core in unobserved for path in archive.rglob(f"*core{core}_temp")]:
        shutil.rmtree(folder)
    variables = {"thermal_grid_path": archive, "thermal_grids": [20, 900], "unobserved": unobserved}
    fleet = Fleet(nodes=2, days=1, maps=[[0, 3, 4, 9], [1, 2, 5, 7], [0, 1, 6, 8], [2, 4, 9, 10]])
    fleet.counts[..., unobserved] = 0
    results = run_study(tmp_path, fleet, **variables)
    found = mapping(results, "SELECT grid_seconds, r FROM thermal_grid_classes WHERE class = 'cross-quad'")
    direct = """SELECT avg(r) FROM residual_corr(?, grid := to_seconds(?), unobserved := ?::INTEGER[])
        WHERE core_a % 4 = 3 AND core_b = core_a + 1"""
    expected = {
        grid: con.execute(direct, [str(archive), grid, unobserved]).fetchall()[0][0] for grid in (20, 900)
    }
    assert found == pytest.approx(expected) and found[20] != found[900]
