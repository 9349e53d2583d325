import json
import sys
from pathlib import Path

import pytest

from duckdb_harvest.errors import HarvestError
from operations.health_logs import confirming, event, numbers, write_log
from simulated_fleet import Fleet

MALFORMED = {
    '{"timestamp": "2021-01-02T1': "it is not one JSON object",
    "[1]": "it is not one JSON object",
    '{"core_id": 1, "core_id": 2}': "it has a field twice",
    json.dumps(event(0, 0, 0, 1, timestamp="01/02/2021")): "timestamp must be like",
    json.dumps(event(0, 0, 1.5, 1)): "core_id must be a whole number",
    json.dumps(event(0, None, 0, 1)): "socket_id is missing",
    json.dumps(event(0, 0, 0, 1, actual_result="0xZZ")): "actual_result must be a hexadecimal word",
    json.dumps(event(0, 0, 0, 1, actual_result=10)): "not numbers",
    json.dumps(event(0, 0, 0, 1, cpu=3, core_cpus="4-7")): "cpu is not among core_cpus",
    json.dumps(event(0, 0, 0, 1, cpu="x", online_cpus="0-7")): "cpu must be a whole number",
    json.dumps(event(0, 0, 0, 1, online_cpus="0-99999999")): "online_cpus must be a list of CPUs",
    json.dumps(event(0, 0, 0, 1, flip=0)): "actual_result equals expected_result",
}


@pytest.fixture
def health(analyse, tmp_path):
    usual = Fleet(nodes=10, days=4)

    def run(log, fleet=usual, **settings):
        if fleet.folder is None:
            fleet.write(tmp_path / "tables")
        log = write_log(tmp_path / "events.jsonl", log) if isinstance(log, list) else [log]
        return analyse("health", fleet.folder, tmp_path / "out", log, **fleet.variables() | settings)

    return run


def test_a_malformed_line_stops_the_run_with_its_number(health):
    with pytest.raises(HarvestError, match=r"events.jsonl, line 3: it is not one JSON object"):
        health([event(0, 0, 0, 1), "", "{oops"])


def test_skipped_lines_are_listed_and_an_empty_ledger_has_its_files(health, tmp_path):
    results = health([*MALFORMED, {"event_type": "heartbeat"}], on_malformed="skip")
    skipped = results.sql("SELECT line, reason FROM skipped_lines").fetchall()
    for number, (row, reason) in enumerate(
        zip(skipped, [*MALFORMED.values(), "another event"], strict=True), 1
    ):
        assert row[0] == number and reason in row[1]
    assert results.sql("FROM core_ledger").fetchall() == []
    assert len((tmp_path / "out/health/slurm.txt").read_text().splitlines()) == 1
    assert list((tmp_path / "out/health").glob("evidence/*")) == []


def test_an_empty_log_leaves_the_evidence_and_the_cordons(health, tmp_path):
    def files():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}

    health(confirming(1, 0, 0, day=1))
    before = files()
    for log in ([], [{"event_type": "heartbeat"}]):
        with pytest.raises(HarvestError, match="the input gives no row of sdc_events"):
            health(log)
        assert files() == before


@pytest.mark.parametrize("has_manifest", [True, False])
def test_stale_evidence_goes_but_the_users_notes_stay(health, tmp_path, has_manifest):
    health([event(node, 0, 0, day=1) for node in (1, 2)])
    evidence = tmp_path / "out/health/evidence"
    (min(evidence.iterdir()) / "claim.txt").write_text("sent")
    if not has_manifest:
        (tmp_path / "out/.harvest/health.json").unlink()
    health([event(3, 0, 0, day=1)])
    left = [(path.parent.name[:5], path.name) for path in sorted(evidence.glob("*/*"))]
    assert left == [("die=1", "claim.txt"), ("die=3", "evidence_0.json")]
    assert len(list(evidence.iterdir())) == 2


def test_other_spellings_of_one_event_agree(health, tmp_path):
    spellings = [
        {},
        {
            "timestamp": "2021-01-02T11:00:00+01:00",
            "node_id": "003",
            "core_id": "2",
            "note": {"any": "field"},
        },
        {"timestamp": 1609581600, "expected_result": "3FF0000000000000"},
        {"timestamp": "2021-01-02 10:00:00", "socket_id": 1.0},
    ]
    log = tmp_path / "saved.jsonl"
    log.write_bytes(
        "\r\n".join(json.dumps(event(3, 1, 2, 1) | other) for other in spellings).encode("utf-16")
    )
    same = "SELECT count(*), placement FROM sdc_events GROUP BY timestamp, die_id, core, signature, placement"
    assert health(log).sql(same).fetchall() == [(4, "ok")]


def test_cpu_numbers_count_through_the_sockets_before(health):
    fleet = Fleet(nodes=10, days=6, sockets=4)
    fleet.lose_cores(1, 0, day=2, days=9)
    results = health(
        [event(1, 2, 4 * 33 + 3, day=1), event(1, 2, 4 * 32, day=4)], fleet, core_id_counts="node cpus"
    )
    core = fleet.counts[0, 1, 2].nonzero()[0][1]
    assert results.sql("SELECT socket, core, events, cpus FROM core_ledger").fetchall() == [
        (2, core, 2, "128-131")
    ]


def test_an_offline_core_does_not_shift_the_cordon(health):
    fleet = Fleet(nodes=10, days=4)
    # CPUs 4-7 are offline, so the sixth core is the fifth that the tripwire sees.
    events = [line | {"cpu": 20} for line in confirming(1, 0, 4, day=1)]
    events += [event(2, 1, 0, day=1, cpu=64 + 5), event(3, 0, 5, day=1, cpu=5), event(4, 0, 5, day=1, cpu=70)]
    results = health(events, fleet)
    assert results.sql("SELECT node, isolcpus, status FROM cordons").fetchall() == [(1, "20-23", "ok")]
    placed = results.sql("SELECT DISTINCT node, core, left(placement, 15) FROM sdc_events ORDER BY node")
    assert placed.fetchall() == [
        (1, fleet.counts[0, 1, 0].nonzero()[0][5], "ok"),
        (2, fleet.counts[0, 2, 1].nonzero()[0][1], "ok"),
        (3, None, "not placed: cpu"),
        (4, None, "not placed: cpu"),
    ]


def test_a_closed_channel_places_nothing(health):
    fleet = Fleet(nodes=40, days=4)
    fleet.renumber()
    results = health(confirming(0, 0, 0, day=1), fleet)
    assert results.sql("SELECT highest_level, unplaced_events FROM node_alerts").fetchall() == [(2, 3)]
    assert results.sql("SELECT isolcpus, status FROM cordons").fetchall() == [
        (None, "uncertain: the events are not placed: the socket has no map near that time")
    ]


def test_a_node_name_never_becomes_a_command(health, tmp_path):
    names = ["r1n1.site", "a; echo x", "$(echo x)", "-v", "ALL", "n[1-9]", "a\necho x", "../up"]
    fleet = Fleet(nodes=len(names), days=3, host_names=True)
    fleet.name = names.__getitem__
    events = [line for name in names for line in confirming(name, 0, 1, day=1)]
    results = health(events, fleet, rack_table=None)
    assert results.sql("SELECT node FROM cordons WHERE status = 'ok'").fetchall() == [("r1n1.site",)]
    assert len(results.sql("FROM cordons WHERE status LIKE 'no commands%'")) == len(names) - 1
    folder = tmp_path / "out/health"
    assert {line for path in folder.glob("*.txt") for line in path.read_text().splitlines()[1:]} == {
        "# node r1n1.site",
        "isolcpus=4-7",
        "taskset -c 0-3,8-127",
        "kubectl taint nodes r1n1.site sdc-defect=core-1:NoSchedule --overwrite",
        "scontrol update NodeName=r1n1.site State=DRAIN Reason=sdc-defect:core-1",
    }
    assert len(list(folder.glob("evidence/die=*/*.json"))) == len(names)


@pytest.mark.skipif(sys.platform != "linux", reason="skipped: the tripwire needs Linux")
def test_the_tripwires_events_are_read_but_injected_ones_count_only_on_request(health, con):
    query = "SELECT unnest(events[:1]) FROM harvest_tripwire(0.02, node := '2', inject := 1) WHERE socket = 0"
    lines = [line for (line,) in con.sql(f"{query} AND logical_core = 0").fetchall()]
    fleet = Fleet(nodes=10, days=3)
    reasons = health(lines, fleet).sql("SELECT reason FROM skipped_lines").fetchall()
    assert reasons == [("an injected fault",)] * len(lines)
    results = health(lines, fleet, count_injected=True, map_reach_days=99_999)
    siblings = Path(f"/sys/devices/system/cpu/cpu{json.loads(lines[0])['cpu']}/topology/thread_siblings_list")
    ((node, isolated),) = results.sql("SELECT node, isolcpus FROM cordons").fetchall()
    assert (node, numbers(isolated)) == (2, numbers(siblings.read_text()))
