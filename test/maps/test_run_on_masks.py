"""`harvest run` on maps that are stated outright."""

import json
import random
from pathlib import Path

import pytest

from pipeline import harvest, open_results

CORES, NODES = 28, 240
QUICK = [
    "draws=200",
    "lot_permutations=200",
    "lot_rescans=10",
    "pairwise_refits=10",
    "pairwise_simulations=10",
]


def run(data, out, *settings):
    words = [word for setting in (*QUICK, *settings) for word in ("--set", setting)]
    process = harvest("run", data, "--out", out, *words)
    assert process.returncode == 0, process.stderr
    (out / "printed.txt").write_text(process.stdout)
    return open_results(out / "results.duckdb")


def mask(disabled):
    return hex(2**CORES - 1 - sum(1 << core for core in disabled))


@pytest.fixture
def dies():
    """Two lots: six racks lack cores in the lower half of the die, and six in the upper."""
    rng = random.Random(0)
    halves = (range(CORES // 2), range(CORES // 2, CORES))
    return {node: sorted(rng.sample(halves[node >= NODES // 2], 4)) for node in range(NODES)}


def test_masks_by_day_give_maps_lots_the_null_and_transitions(tmp_path, dies):
    new_die = [0, 13, 14, 27]
    rows = [
        f"{node},2024-01-0{day},{mask(new_die if node == 7 and day > 3 else off)}"
        for node, off in dies.items()
        for day in range(1, 6)
    ]
    (tmp_path / "masks.csv").write_text("\n".join(["node,day,mask", *rows, "240,2024-01-01,"]))
    with run(tmp_path / "masks.csv", tmp_path / "out", f"cores={CORES}") as results:
        assert dict(results.sql("SELECT node, disabled_cores FROM maps").fetchall()) == dies
        changes = results.sql("SELECT node, day(day_after), slices_after FROM transitions")
        assert changes.fetchall() == [(7, 4, new_die)]
        assert results.sql("SELECT min(rack) FROM lots GROUP BY lot ORDER BY ALL").fetchall() == [(0,), (6,)]
        assert results.sql("SELECT count(*) > 0 FROM curveball_tests").fetchall() == [(True,)]
    assert "Left out node 240 socket 0: no map is stated" in (tmp_path / "out/printed.txt").read_text()


def test_patterns_without_a_day_or_a_gap(tmp_path):
    (tmp_path / "chips.csv").write_text("node,pattern\na,001111\nb,111100\nc,111111\n")
    with run(tmp_path / "chips.csv", tmp_path / "out") as results:
        found = results.sql("SELECT node, disabled_slices, status FROM maps").fetchall()
        assert found == [("a", [0], "ok"), ("b", [2], "ok"), ("c", [], "ok")]


def test_a_listing_gives_what_harvest_map_gives(tmp_path):
    listing = Path(__file__).parents[1] / "fleets/listings/dt_power8.txt"
    expected = [(socket["pattern"],) for socket in json.loads(harvest("map", listing, "--json").stdout)]
    with run(listing, tmp_path / "out") as results:
        assert results.sql("SELECT pattern FROM maps").fetchall() == expected
