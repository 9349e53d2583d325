"""Each detector fires on its own planted fault, and stays quiet without it."""

import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lifecycle.runs import EVERYTHING, figures, rows, run, verdicts
from simulated_fleet import Fleet

QUIET = {
    "partial_ingestion": "pass",
    "compact_renumbering": "open",
    "collector_faults": "pass",
    "other_sensors": "pass",
    "configured_cpus": "not checked",
    "socket_tag_swaps": "pass",
}
UNMAPPED = dict.fromkeys(["collector_faults", "other_sensors", "socket_tag_swaps"], "not checked")
FINDINGS = [
    "transitions",
    "dies",
    "incidents",
    "watchlist",
    "irregular_days",
    "os_departures",
    "guard_episodes",
]
UPPER_SLICES = [8, 9, 10, 11]


def assert_no_findings(results):
    assert rows(results, "SELECT count(pattern), count(disabled_cores) FROM maps") == [(0, 0)]
    assert rows(results, "SELECT DISTINCT state FROM map_cores") == [("unknown",)]
    assert [table for table in FINDINGS if rows(results, f"FROM {table}")] == []


def configure(folder, cpus):
    (folder / "tables/configured_cpus").mkdir(parents=True)
    table = pa.table({"day": [datetime.date(2021, 1, 1)], "cpus": [cpus]})
    pq.write_table(table, folder / "tables/configured_cpus/cpus.parquet")


def test_real_losses_and_replacements_trouble_no_detector(tmp_path):
    fleet = Fleet(days=12)
    fleet.lose_cores(3, 0, day=2, days=3)
    fleet.lose_cores(4, 1, day=2, days=3, count=2)
    fleet.replace(4, 1, day=6)
    fleet.exchange((5, 0), (9, 1), day=8)
    configure(tmp_path, 41 * 128)
    assert verdicts(run(fleet, tmp_path)) == QUIET | {"configured_cpus": "pass"}


def test_a_check_without_its_input_never_passes(tmp_path):
    results = run(Fleet(days=1), tmp_path, EVERYTHING, without=["os_all", "cov_all", "power_all"])
    assert verdicts(results) == QUIET | UNMAPPED
    assert [
        name for name in figures(results) if name.startswith(("os_", "reboot_", "power_", "frozen_"))
    ] == []


def test_a_metric_that_stops_is_flagged_and_loses_no_core(tmp_path):
    fleet = Fleet(days=12)
    fleet.drop_metric(socket=1, core=7, day=8)
    results = run(fleet, tmp_path)
    assert verdicts(results) == QUIET | {"partial_ingestion": "flagged"}
    [(evidence,)] = rows(results, "SELECT evidence FROM checks WHERE detector = 1")
    assert evidence == "4 day(s) in 2021-01; on 2021-01-09, socket 1 has no sample at positions [7]"
    assert rows(results, "FROM incidents") == []
    query = (
        "SELECT DISTINCT socket = 1 AND pattern[8] = '1' AS has_the_core, clean_days FROM maps ORDER BY ALL"
    )
    assert rows(results, query) == [(False, 12), (True, 8)]


def test_a_month_that_ingestion_skipped_is_flagged(tmp_path):
    (tmp_path / "tables/months").mkdir(parents=True)
    months = pa.table({"year_month": ["21-01", "21-02"], "status": ["complete", "skipped"]})
    pq.write_table(months, tmp_path / "tables/months/months.parquet")
    results = run(Fleet(days=2), tmp_path)
    assert rows(results, "SELECT verdict, evidence FROM checks WHERE detector = 1") == [
        ("flagged", "skipped as incomplete: 21-02")
    ]


def test_an_unobserved_position_is_no_missing_metric(tmp_path):
    fleet = Fleet(days=8)
    node = next(node for node in range(40) if 6 not in fleet.map_on(node, 0, 0))
    cores = fleet.lose_cores(node, 0, day=2, days=2, count=2)
    fleet.counts[..., 13] = 0
    results = run(fleet, tmp_path, unobserved=[13])
    assert verdicts(results) == QUIET
    assert rows(results, "SELECT node, lost_cores FROM guard_episodes") == [(node, cores)]


def test_a_missing_socket_is_flagged_and_spares_the_other(tmp_path):
    fleet = Fleet(days=3)
    fleet.counts[:, :, 1] = 0
    results = run(fleet, tmp_path)
    assert verdicts(results)["partial_ingestion"] == "flagged"
    assert rows(results, "SELECT socket, count(pattern) FROM maps GROUP BY ALL") == [(0, 40)]


def test_missing_upper_metrics_are_not_taken_for_renumbering(tmp_path):
    """The six dies that truly lack those cores are the only ones left with clean days."""
    fleet = Fleet(days=3, maps=[UPPER_SLICES] * 6 + Fleet().maps[6:])
    fleet.counts[..., 16:] = 0
    results = run(fleet, tmp_path)
    assert verdicts(results) == QUIET | UNMAPPED | {
        "partial_ingestion": "flagged",
        "compact_renumbering": "undecidable",
    }
    assert_no_findings(results)


def test_renumbering_closes_the_channel_and_is_no_partial_extraction(tmp_path):
    fleet = Fleet(days=8)
    fleet.lose_cores(1, 0, day=2, days=3)
    fleet.lose_cores(2, 0, day=2, days=3)
    fleet.renumber()
    results = run(fleet, tmp_path, EVERYTHING)
    assert verdicts(results) == QUIET | UNMAPPED | {"compact_renumbering": "closed"}
    assert_no_findings(results)
    assert rows(results, "SELECT count(*) FROM maps WHERE status LIKE 'closed channel%'") == [(80,)]
    assert rows(results, "FROM lifecycle_figures") == []


def test_renumbering_that_starts_midway_is_no_mass_replacement(tmp_path):
    fleet = Fleet(days=6)
    physical = fleet.counts[:4].copy()
    fleet.renumber()
    fleet.counts[:4] = physical
    results = run(fleet, tmp_path)
    assert verdicts(results)["compact_renumbering"] == "partly closed"
    assert rows(results, "SELECT disabled_slices, clean_days FROM maps") == [(die, 4) for die in fleet.maps]
    assert rows(results, "FROM incidents") == []


def test_a_source_with_no_spare_position_is_closed(tmp_path):
    assert verdicts(run(Fleet(days=2, cores=16), tmp_path))["compact_renumbering"] == "closed"


@pytest.mark.parametrize(("other_map", "channel"), [(UPPER_SLICES, "undecidable"), ([0, 3, 4, 11], "open")])
def test_one_workstation_needs_a_gap_to_open_the_channel(tmp_path, other_map, channel):
    results = run(Fleet(nodes=1, days=3, maps=[UPPER_SLICES, other_map]), tmp_path, EVERYTHING)
    assert (verdicts(results)["compact_renumbering"], verdicts(results)["partial_ingestion"]) == (
        channel,
        "pass",
    )
    expected = [UPPER_SLICES, other_map] if channel == "open" else [None, None]
    assert [slices for (slices,) in rows(results, "SELECT disabled_slices FROM maps")] == expected


def test_one_workstation_cannot_tell_a_lost_core_from_a_missing_metric(tmp_path):
    fleet = Fleet(nodes=1, days=10)
    fleet.lose_cores(0, 0, day=2, days=2)
    results = run(fleet, tmp_path)
    assert verdicts(results) == QUIET | {"partial_ingestion": "undecidable"}
    assert rows(results, "SELECT kind FROM incidents") == [("core loss",)]


def test_a_dropped_sensor_is_a_collector_fault(tmp_path):
    fleet = Fleet(days=8)
    core = fleet.drop_sensor(6, 1, day=2, days=3)
    results = run(fleet, tmp_path)
    assert verdicts(results) == QUIET | {"collector_faults": "flagged"}
    assert rows(results, "SELECT node, socket, kind, cores FROM incidents") == [
        (6, 1, "sensor dropout", [core])
    ]


def test_an_os_with_more_cpus_than_the_cores_give_is_flagged(tmp_path):
    results = run(Fleet(days=2), tmp_path, threads_per_core=2)
    assert rows(results, "SELECT verdict, evidence FROM checks WHERE name = 'collector_faults'") == [
        ("flagged", "the OS usually shows 128 CPUs, not 64")
    ]


def test_a_silence_during_an_outage_proves_nothing(tmp_path):
    fleet = Fleet(days=8)
    fleet.drop_sensor(6, 1, day=2, days=1)
    fleet.counts[2, 6] //= 10
    fleet.power_counts[2, 6] //= 10
    fleet.cpus[2, 6] = 0
    results = run(fleet, tmp_path)
    assert verdicts(results) == QUIET | {"other_sensors": "flagged", "collector_faults": "undecidable"}
    assert rows(results, "SELECT kind FROM incidents") == [("silent core",)]


def test_a_scheduler_that_counts_whole_dies_is_flagged(tmp_path):
    """40 nodes of 192 CPUs are also 60 nodes of 128."""
    configure(tmp_path, 40 * 192)
    assert verdicts(run(Fleet(days=2), tmp_path)) == QUIET | {"configured_cpus": "flagged"}


def test_swapped_tags_fail_the_mirror_test(tmp_path):
    fleet = Fleet(days=8)
    fleet.swap_tags(2, day=3)
    fleet.replace(7, 0, day=4)
    results = run(fleet, tmp_path)
    assert verdicts(results) == QUIET | {"socket_tag_swaps": "flagged"}
    [(evidence,)] = rows(results, "SELECT evidence FROM checks WHERE detector = 4")
    assert evidence == "1 of 2 steady event(s) (50%) are mirrors"
