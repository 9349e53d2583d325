"""Ordinary collector trouble under default settings: the right map, or a doubt, and no invented change."""

import numpy as np
import pytest

from simulated_fleet import Fleet


@pytest.fixture
def analyse(con, tmp_path):
    def analyse(fleet, arguments=""):
        """Each socket's slices, or its status code if it has no map, and the sockets that change."""
        fleet.write(tmp_path, without=["os_all", "cov_all", "power_all"])
        source = f"'{tmp_path}/daily/*.parquet'{arguments and ', '}{arguments}"
        maps = con.sql(f"SELECT disabled_slices, status_code FROM disable_map({source})").fetchall()
        assert all((slices is not None) == (code == "ok") for slices, code in maps)
        is_any_ok = any(code == "ok" for _, code in maps)
        changes = (
            con.sql(f"SELECT node, socket FROM harvest_transitions({source})").fetchall()
            if is_any_ok
            else None
        )
        return [code if slices is None else slices for slices, code in maps], changes

    return analyse


def cores_of(*slices):
    return [core for number in slices for core in (2 * number, 2 * number + 1)]


def seat(fleet, node, socket, slices, day=0):
    """Fits a die at midnight, with no downtime. Returns its place among the maps."""
    fleet.counts[day:, node, socket] = fleet.samples_per_day
    fleet.counts[day:, node, socket, cores_of(*slices)] = 0
    return node * fleet.sockets + socket


def renumber(fleet, nodes, days, first=0):
    fleet.counts[days, nodes] = np.roll(
        np.sort(fleet.counts[days, nodes], axis=-1)[..., ::-1], first, axis=-1
    )


@pytest.mark.parametrize("days", [slice(0, 3), slice(1, 4), slice(2, 5)])
@pytest.mark.parametrize("arguments", ["", "active := 16"])
def test_a_slice_dropped_on_most_days_stays_active_beside_unobserved_positions(analyse, days, arguments):
    fleet = Fleet(nodes=2, days=5, maps=[[0, 3, 5, 9], [0, 2, 5, 7], [0, 1, 5, 8], [0, 4, 5, 6]])
    fleet.counts[days, :, 0, cores_of(10)] = 0
    maps, changes = analyse(fleet, f"unobserved := [0, 1]{arguments and ', '}{arguments}")
    assert (maps, changes) == ([slices[1:] for slices in fleet.maps], [])


@pytest.mark.parametrize(("days", "expected"), [(slice(2, 9), [6]), (slice(0, 10), "unexpected_count")])
def test_a_dropout_does_not_pass_for_summits_unobserved_core(analyse, days, expected):
    fleet = Fleet(nodes=2, days=10, active=22, maps=[[6], [0], [3], [7]])
    fleet.counts[..., 13] = fleet.counts[days, 0, 0, 4] = 0
    maps, changes = analyse(fleet, "active := 22, unobserved := [13]")
    # A slice with an unobserved core is never listed as disabled.
    assert (maps, changes) == ([[] if expected == [6] else expected, [0], [3], [7]], [])


@pytest.mark.parametrize("nodes", [1, 10, 40])
@pytest.mark.parametrize("first", [0, 1])
def test_nodes_that_start_to_renumber_keep_their_earlier_maps(analyse, nodes, first):
    fleet = Fleet(nodes=200)
    renumber(fleet, slice(0, nodes), slice(10, None), first)
    assert analyse(fleet) == (fleet.maps, [])


def test_nodes_that_always_renumber_have_no_map_and_the_rest_keep_theirs(analyse):
    fleet = Fleet(nodes=200, days=4)
    fleet.maps[seat(fleet, 50, 0, [8, 9, 10, 11])] = [8, 9, 10, 11]
    renumber(fleet, slice(0, 10), slice(None))
    assert analyse(fleet) == (["renumbered"] * 20 + fleet.maps[20:], [])


def test_one_socket_number_renumbered_on_many_nodes(analyse):
    fleet = Fleet(nodes=100, days=12)
    physical = fleet.counts[:, :, 1].copy()
    renumber(fleet, slice(0, 10), slice(4, None))
    fleet.counts[:, :, 1] = physical
    assert analyse(fleet) == (fleet.maps, [])


def test_a_node_of_two_dies_without_a_gap_may_move(analyse):
    """As Marconi100's did, from node 759 to node 749."""
    fleet = Fleet(days=12, maps=[[8, 9, 10, 11]] * 2 + Fleet().maps[2:])
    fleet.counts[3:, [0, 1]] = fleet.counts[3:, [1, 0]]
    maps, changes = analyse(fleet)
    assert maps == fleet.maps[2:4] + fleet.maps[:2] + fleet.maps[4:]
    assert changes == [(0, 0), (0, 1), (1, 0), (1, 1)]


@pytest.mark.parametrize("day", [0, 7, 19])
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("", [1, 4, 9]), ("active := [16, 18]", [1, 4, 9]), ("active := 16", "unexpected_count")],
)
def test_a_larger_die_that_loses_a_slice_for_a_day_is_not_a_smaller_one(analyse, day, arguments, expected):
    fleet = Fleet(days=20)
    fleet.maps[seat(fleet, 3, 0, [1, 4, 9])] = expected
    fleet.counts[day, 3, 0, cores_of(6)] = 0
    assert analyse(fleet, arguments) == (fleet.maps, [])


def test_a_fleet_mixes_parts_and_a_lone_small_count_is_doubted(analyse):
    fleet = Fleet(active=22, days=5)
    for place, slices in enumerate(Fleet(nodes=10, seed=1).maps):
        fleet.maps[seat(fleet, place // 2, place % 2, slices)] = slices
    fleet.maps[seat(fleet, 30, 1, [2, 5])] = "unexpected_count"
    assert analyse(fleet) == (fleet.maps, [])


@pytest.mark.parametrize("nodes", [1, 40])
def test_a_larger_die_replaces_a_smaller_one(analyse, nodes):
    fleet = Fleet(nodes=nodes, maps=[[0, 1, 2, 3], *Fleet(nodes=nodes).maps[1:]])
    fleet.maps[seat(fleet, 0, 0, [2, 7], day=10)] = [2, 7]
    assert analyse(fleet) == (fleet.maps, [(0, 0)])


def test_a_smaller_die_within_a_larger_one_cannot_be_told_from_a_dropout(analyse):
    fleet = Fleet(maps=[[0, 1, 2, 3], *Fleet().maps[1:]])
    fleet.maps[seat(fleet, 0, 0, [1, 2], day=20)] = "ambiguous"
    assert analyse(fleet) == (fleet.maps, [])


@pytest.mark.parametrize("nodes", [20, 40])
def test_a_slice_that_is_never_recorded_makes_no_smaller_part(analyse, nodes):
    fleet = Fleet(days=4)
    fleet.counts[:, :nodes, :, cores_of(5)] = 0
    expected = [
        die if 5 in die or place >= 2 * nodes else "missing_metric" for place, die in enumerate(fleet.maps)
    ]
    assert analyse(fleet) == (expected, [])


def test_a_die_with_fewer_positions_than_cores_says_gets_no_phantom_disabled_cores(analyse):
    assert analyse(Fleet(days=3, cores=12, active=8)) == (["missing_metric"] * 80, None)


def test_counts_that_include_fillers_give_no_map(analyse):
    fleet = Fleet(days=3)
    fleet.counts[:, :5] = fleet.samples_per_day
    assert analyse(fleet) == (["unexpected_count"] * 10 + fleet.maps[10:], [])


def test_a_day_with_full_counts_of_two_dies_is_no_third_die(analyse):
    fleet = Fleet(days=9, maps=[[0, 1, 2, 3], *Fleet().maps[1:]])
    seat(fleet, 0, 0, [0, 1], day=5)
    seat(fleet, 0, 0, [0, 1, 6, 7], day=6)
    assert analyse(fleet) == (fleet.maps, [(0, 0)])


@pytest.mark.parametrize("samples", [48, 4320])
@pytest.mark.parametrize("is_given", [False, True])
def test_jitter_costs_no_day(con, analyse, tmp_path, samples, is_given):
    fleet = Fleet(days=4, samples_per_day=samples)
    fleet.counts += fleet.random.integers(-1, 2, fleet.counts.shape) * (fleet.counts > 0)
    arguments = f"samples_per_day := {samples if is_given else repr('auto')}"
    assert analyse(fleet, arguments) == (fleet.maps, [])
    days = con.sql(f"FROM harvest_socket_days('{tmp_path}/daily/*.parquet', {arguments})")
    assert days.select("clean, n_full").distinct().fetchall() == [(True, 16)]


@pytest.mark.parametrize(
    ("before", "after"), [(1440, 720), (720, 1440), (4320, 3600), (34_560, 11_520), (1, 2)]
)
def test_a_replacement_is_seen_after_the_cadence_changes(analyse, before, after):
    fleet = Fleet(days=16, samples_per_day=before)
    seat(fleet, 2, 1, [0, 2, 4, 11], day=12)
    fleet.counts[6:] = after * (fleet.counts[6:] > 0)
    assert analyse(fleet) == (fleet.maps, [(2, 1)])


def test_partial_days_are_no_cadence_and_full_cores_are_counted(con, analyse, tmp_path):
    fleet = Fleet(nodes=3, days=7)
    fleet.counts[0] //= 3
    fleet.counts[6] //= 2
    fleet.counts[3, :, :, np.flatnonzero(fleet.counts[3, 0, 0])[:3]] //= 4
    analyse(fleet)
    query = f"""SELECT n_full, expected_n, clean FROM harvest_socket_days('{tmp_path}/daily/*.parquet')
        WHERE node = 0 AND socket = 0 ORDER BY day"""
    assert con.sql(query).fetchall() == [(full, 4320, full == 16) for full in (0, 16, 16, 13, 16, 16, 0)]
