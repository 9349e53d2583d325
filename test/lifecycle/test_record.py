"""Incidents, dies and the watchlist, against what was planted."""

import itertools

import pytest

from lifecycle.runs import EVERYTHING, figures, rows, run, verdicts
from simulated_fleet import Fleet

DIE_ON = "SELECT die_id FROM dies WHERE node = ? AND socket = ? AND ? BETWEEN valid_from AND valid_to"


@pytest.fixture(scope="module")
def fleet():
    """Every die has its own map, but for those of sockets 10/0 and 11/0."""
    maps = [list(slices) for slices in itertools.combinations(range(12), 4)][5::6][:80]
    maps[22] = maps[20]
    fleet = Fleet(maps=maps)
    fleet.lose_cores(1, 0, day=3, days=2, count=2)
    fleet.replace(1, 0, day=6)
    fleet.lose_cores(2, 0, day=3, days=2)
    fleet.swap_tags(2, day=10)
    fleet.lose_cores(2, 1, day=15, days=2)
    fleet.lose_cores(3, 1, day=26, days=9)
    fleet.cpus[8, 4] = 64
    fleet.counts[9, 5, 0, fleet.counts[9, 5, 0].argmax()] = 3_000
    fleet.counts[9, 6, 0, fleet.counts[9, 6, 0].argmax()] = 3_700
    fleet.exchange((7, 0), (8, 1), day=5)
    fleet.exchange((8, 1), (9, 0), day=20)
    fleet.replace(10, 0, day=12)
    fleet.replace(11, 0, day=13)
    fleet.replace(12, 0, day=13, slices=maps[20])
    fleet.replace(13, 0, day=12)
    fleet.replace(14, 0, day=12, slices=maps[26])
    fleet.replace(15, 0, day=14, slices=maps[26])
    for day in (4, 6, 8):
        fleet.swap_tags(16, day)
    fleet.replace(17, 0, day=2)
    fleet.replace(18, 0, day=22, slices=maps[34])
    fleet.lose_cores(19, 0, day=0, days=30)
    return fleet


@pytest.fixture(scope="module")
def results(fleet, tmp_path_factory):
    return run(fleet, tmp_path_factory.mktemp("record"), EVERYTHING)


def test_a_loss_its_reboot_and_its_repair_share_a_row(fleet, results):
    query = """SELECT kind, len(cores), os_cpus, first_day, reboot_day, days_to_repair, outcome, class,
        die_before, die_after FROM incidents WHERE node = 1"""
    lost = fleet.date(3)
    assert rows(results, query) == [
        ("core loss", 2, 120, lost, lost, 4, "replaced", "CPU-SWAP", "1/0/2021-01-01", "1/0/2021-01-08")
    ]
    assert rows(results, "SELECT node, first_day, same_map_after FROM guard_episodes") == [
        (1, fleet.date(4), False)
    ]


def test_lists_of_cores_have_a_text_form(results):
    for column in (
        "incidents.cores",
        "watchlist.cores",
        "os_departures.lost_cores",
        "guard_episodes.lost_cores",
    ):
        pairs = rows(
            results, f"SELECT {column}, {column}_text FROM {column.split('.')[0]} WHERE len({column}) > 0"
        )
        assert pairs and all(text == " ".join(map(str, cores)) for cores, text in pairs)


def test_what_matches_nothing_is_listed(results):
    """Node 6's core is below the clean-day threshold, but not far enough below its siblings."""
    assert rows(results, "SELECT node, socket, kind FROM incidents WHERE node IN (4, 5, 6)") == [
        (4, None, "unmatched OS departure"),
        (5, 0, "fading core"),
    ]


def test_the_watchlist_follows_a_die_through_a_tag_swap(results):
    assert rows(results, "SELECT reason, node, socket, die_id, episodes FROM watchlist") == [
        ("degraded now", 3, 1, "3/1/2021-01-01", 1),
        ("degraded now", 19, 0, None, 1),
        ("repeat offender", 2, 1, "2/0/2021-01-01", 2),
    ]


def test_one_join_gives_the_die_of_a_day(fleet, results):
    seated = [rows(results, DIE_ON, 1, 0, fleet.date(day)) for day in (2, 5, 6, 7)]
    assert seated == [[("1/0/2021-01-01",)], [("1/0/2021-01-01",)], [], [("1/0/2021-01-08",)]]
    assert rows(results, DIE_ON, 3, 1, fleet.date(29)) == [("3/1/2021-01-01",)]


def test_a_die_keeps_its_id_across_nodes(results):
    query = "SELECT node, socket, arrival, from_node FROM dies WHERE die_id = '7/0/2021-01-01'"
    assert rows(results, query) == [(7, 0, "first seen", None), (8, 1, "moved", 7), (9, 0, "moved", 8)]


def test_each_donor_is_used_once_and_a_choice_is_marked(results):
    query = """SELECT node, arrival, from_node, ambiguous FROM dies
        WHERE node IN (12, 14, 15, 18) AND arrival <> 'first seen'"""
    assert rows(results, query) == [
        (12, "moved", 11, True),
        (14, "moved", 13, True),
        (15, "new", None, True),
        (18, "new", None, False),
    ]


def test_tags_that_swap_to_and_fro_leave_two_dies_in_no_doubt(results):
    query = "SELECT count(*), count(DISTINCT die_id), bool_or(ambiguous) FROM dies WHERE node = 16"
    assert rows(results, query) == [(8, 2, False)]


def test_rates_count_the_planted_changes(results):
    found = figures(results)
    # Two exchanges of two dies, and nine replacements; nodes 12 and 14 get a map that left on the same day.
    assert (found["die_changes"], found["traced_same_day"], found["traced_in_window"]) == (13, 6, 7)
    assert found["reciprocal_pairs_same_day"] == 2
    assert found["die_changes_percent"] == pytest.approx(100 * 13 / (79 * 30 / 365.25))
    # The four tag swaps came with no reboot.
    assert (found["reboot_epoch_transitions_positive"], found["reboot_epoch_transitions_negative"]) == (13, 8)


def test_the_thread_count_changes_nothing(fleet, results, tmp_path):
    single = run(fleet, tmp_path, ["SET threads = 1", "SET TimeZone = 'Pacific/Auckland'", *EVERYTHING])
    for table in ("lifecycle_figures", "null_figures", "dies", "incidents", "checks"):
        assert rows(single, f"FROM {table}") == rows(results, f"FROM {table}")


@pytest.mark.parametrize(
    ("shape", "expected_class"),
    [
        ({"sockets": 1, "cores": 76, "active": 64, "threads_per_core": 2}, "CPU-SWAP?"),
        ({"sockets": 4, "cores": 10, "active": 7, "slice_cores": 1, "host_names": True}, "CPU-SWAP"),
    ],
)
def test_other_shapes_of_node(tmp_path, shape, expected_class):
    fleet = Fleet(nodes=20, days=12, samples_per_day=96, **shape)
    last = fleet.sockets - 1
    cores = fleet.lose_cores(7, last, day=2, days=2)
    fleet.replace(7, last, day=5)
    if last:
        fleet.swap_tags(9, day=6, sockets=(1, 3))
    results = run(fleet, tmp_path, EVERYTHING)
    assert rows(
        results, "SELECT node, rack, socket, cores, class FROM incidents WHERE kind = 'core loss'"
    ) == [(fleet.name(7), 1, last, cores, expected_class)]
    assert verdicts(results)["collector_faults"] == "pass"
    assert verdicts(results)["socket_tag_swaps"] == ("flagged" if last else "not checked")
    assert figures(results)["survival_dies_pulled"] == 1
    assert ("power_node_days" in figures(results)) == bool(last)
