"""Planted lots come back on fleets that look nothing like Marconi100."""

import numpy as np
import pytest
from scipy import stats

from pipeline import run_scripts
from simulated_fleet import Fleet

STEPS = ["inputs/run.sql", "maps/run.sql", "lots/run.sql"]
SHAPE = {"cores": 18, "active": 15, "slice_cores": 1, "sockets": 4, "nodes_per_rack": 10, "days": 1}


def favouring(*slices):
    return [8 if index in slices else 1 for index in range(SHAPE["cores"])]


def find_lots(folder, fleet):
    return run_scripts(folder, STEPS, tables=fleet.write(folder / "tables"), **fleet.variables())


@pytest.mark.parametrize(
    ("planted", "first_racks"),
    [
        ({0: favouring(3)}, [0]),
        ({0: favouring(11), 7: favouring(16), 19: favouring(2, 5)}, [0, 7, 19]),
    ],
)
def test_planted_lots_come_back(tmp_path, planted, first_racks):
    results = find_lots(tmp_path, Fleet(nodes=300, lots=planted, **SHAPE))
    found = results.sql("SELECT lot, min(rack) FROM lots GROUP BY lot ORDER BY lot").fetchall()
    assert found == list(zip("ABC", first_racks, strict=False))


def test_the_default_scan_finds_a_boundary_that_slice_0_does_not_show(tmp_path):
    fleet = Fleet(nodes=200, lots={0: favouring(11), 13: favouring(16)}, **SHAPE)
    results = find_lots(tmp_path, fleet)
    every, one = results.sql("SELECT significant, rack, slice, t FROM lot_boundary ORDER BY scan").fetchall()
    assert every[:2] == (True, 13) and not one[0]
    lacks = np.array([every[2] in slices for slices in fleet.maps], float)
    welch = stats.ttest_ind(lacks[: 13 * 40], lacks[13 * 40 :], equal_var=False)
    assert every[3] == pytest.approx(welch.statistic, rel=1e-5)


def test_a_fleet_too_small_to_cut_is_one_lot(tmp_path):
    results = find_lots(tmp_path, Fleet(nodes=12, days=1))
    assert results.sql("FROM lot_boundary").fetchall() == []
    assert results.sql("FROM lots").fetchall() == [(0, "A"), (1, "A"), (2, "A")]
