"""`curveball_pvalue`, statistics and margin checks included, against NetworKit's bare trades."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import duckdb
import numpy as np
import numpy.typing as npt

from bench.harness import Case, Contender, connect, costs_at_most, faster, sql
from bench.inputs import shared
from bench.scaling import on_two_threads
from duckdb_harvest.shell import literal

Matrix = npt.NDArray[np.bool_]
TRADES = 40
SPEED_UPS = {"avx512": 300, "avx2": 150, "portable": 25}


def real_maps() -> str:
    maps = literal(shared("expected/maps.csv"))
    return f"CREATE TABLE maps AS SELECT split(slices, ' ')::INTEGER[] AS disabled_slices FROM {maps}"


def create_maps(matrix: Matrix) -> str:
    rows = ", ".join(f"({np.flatnonzero(row).tolist()})" for row in matrix)
    return f"CREATE TABLE maps AS FROM (VALUES {rows}) AS rows(disabled_slices)"


def instruction_sets() -> list[str]:
    def runs(name: str) -> bool:
        try:
            connect(f"SET harvest_simd = '{name}'; CREATE TABLE m AS SELECT [0] AS x").execute(
                "FROM curveball_pvalue('m', draws := 1, items := 'x')"
            ).fetchall()
        except duckdb.Error:
            return False
        return True

    return [name for name in SPEED_UPS if runs(name)]


def networkit_setup(matrix: Matrix, rounds: int) -> tuple[Any, Any, Any]:
    """The sampler, its pairings, which it gets for free, and the graph, which must outlive it."""
    import networkit

    networkit.setNumberOfThreads(1)
    networkit.setSeed(0, False)
    graph = networkit.Graph(sum(matrix.shape))
    for row, column in np.argwhere(matrix):
        graph.addEdge(int(row), len(matrix) + int(column))
    trades = networkit.randomization.CurveballGlobalTradeGenerator(rounds, len(matrix)).generate()
    return networkit.randomization.Curveball(graph), trades, graph


def networkit_run(state: tuple[Any, Any, Any]) -> None:
    sampler, trades, _ = state
    sampler.run(trades)


def networkit_null(matrix: Matrix, statistic: Callable[[Matrix], float], draws: int) -> tuple[float, float]:
    """The peer's null mean and its standard error, from draws twenty rounds apart. Not timed."""
    import networkit

    sampler, _, _graph = networkit_setup(matrix, 1)
    values = []
    for _ in range(draws):
        sampler.run(networkit.randomization.CurveballGlobalTradeGenerator(20, len(matrix)).generate())
        edges = np.sort(list(sampler.getGraph().iterEdges()))
        draw = np.zeros_like(matrix)
        draw[edges[:, 0], edges[:, 1] - len(matrix)] = True
        values.append(statistic(draw))
    return float(np.mean(values)), float(np.std(values, ddof=1) / np.sqrt(draws))


def overlaps(matrix: Matrix) -> tuple[npt.NDArray[np.float64], npt.NDArray[np.intp]]:
    """For each two items, the rows with both and the gap between them."""
    a, b = np.triu_indices(matrix.shape[1], 1)
    return (matrix.T.astype(float) @ matrix)[a, b], b - a


def mean_gap(matrix: Matrix) -> float:
    both, gap = overlaps(matrix)
    return float(both @ gap / both.sum())


def s2(matrix: Matrix) -> float:
    return float(np.mean(overlaps(matrix)[0] ** 2))


def contest(
    about: str,
    matrix: Matrix,
    statistic: Callable[[Matrix], float],
    arguments: str,
    draws: int,
    peer_rounds: int,
    speed_ups: dict[str, int],
) -> Case:
    """Our paths must agree exactly, and their null mean with the peer's within its Monte-Carlo error."""
    query = f"SELECT null_mean FROM curveball_pvalue('maps', draws := {draws}{arguments})"
    pairs = len(matrix) // 2
    setup = create_maps(matrix)
    ours = [
        sql(name, query, f"SET harvest_simd = '{name}'; {setup}", work=draws * TRADES * pairs)
        for name in speed_ups
    ]
    mean, error = networkit_null(matrix, statistic, draws=50)
    peer = Contender(
        "NetworKit", networkit_run, partial(networkit_setup, matrix, peer_rounds), peer_rounds * pairs
    )

    def agree(first: Sequence[tuple[float]], other: Sequence[tuple[float]]) -> bool:
        return first == other and abs(first[0][0] - mean) < 4 * error

    targets = [faster(name, peer.name, times) for name, times in speed_ups.items()]
    return Case(about, [*ours, peer], targets, agree, unit="trade")


def case_real() -> Case:
    maps = [row for (row,) in connect(real_maps()).execute("FROM maps").fetchall()]
    matrix = np.array([np.isin(np.arange(np.max(maps) + 1), row) for row in maps])
    speed_ups = {name: SPEED_UPS[name] for name in instruction_sets()}
    return contest("the real maps, 100,000 draws", matrix, mean_gap, "", 100_000, 2_000, speed_ups)


def case_square() -> Case:
    matrix = np.random.default_rng(1).random((500, 500)) < 0.1
    about = "a simulated 500 x 500 matrix, 10% full, s2"
    speed_ups = dict.fromkeys(instruction_sets(), 15)
    case = contest(about, matrix, s2, ", statistic := 's2'", 1_000, 400, speed_ups)
    # The target is for the path that this processor takes by itself; the others are only shown.
    return replace(case, targets=case.targets[:1])


def random_maps(rows: int) -> str:
    """Four of twelve slices a row: those whose hashes sort first."""
    return f"""CREATE TABLE maps AS
        SELECT list_grade_up([hash(hash(i * 12 + slice)) FOR slice IN range(12)])[:4] AS disabled_slices
        FROM range({rows}) AS rows(i)"""


def tenfold(about: str, small: tuple[str, int], large: tuple[str, int]) -> Case:
    contenders = [
        sql(name, f"SELECT count(z) FROM curveball_pvalue('maps', draws := {draws})", setup)
        for name, (setup, draws) in {"base": small, "tenfold": large}.items()
    ]
    return Case(about, contenders, [costs_at_most("tenfold", "base", 11)])


def case_draws() -> Case:
    return tenfold(
        "20,000 and 200,000 draws, simulated maps",
        (random_maps(2_000), 20_000),
        (random_maps(2_000), 200_000),
    )


def case_rows() -> Case:
    return tenfold(
        "2,000 and 20,000 simulated maps", (random_maps(2_000), 20_000), (random_maps(20_000), 20_000)
    )


def case_million() -> Case:
    query = "SELECT count(z) FROM curveball_pvalue('maps', draws := 256)"
    ours = sql("curveball_pvalue", query, random_maps(1_000_000), work=256 * TRADES * 500_000)
    return Case("a million simulated maps, 256 draws", [ours], unit="trade", repeats=1)


def case_threads() -> Case:
    return on_two_threads("2,000 simulated maps", "FROM curveball_pvalue('maps')", random_maps(2_000))
