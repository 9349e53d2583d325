"""One simulated fleet and one log, in which each node has a story of its own."""

import json

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families
from scipy.stats import hypergeom

from operations.health_logs import confirming, event, write_log
from simulated_fleet import Fleet

MOVED, SHIFTED, DROPOUT, REPLACED, RETURNED, SLOW, TWICE, RANDOM = range(8)
TARGET, BATCH, SCATTERED = 9, range(20, 29), [30, 31, 70, 80, 90]
ODD_NAME = 'a"b\\c\n$(x)'


def live_cores(fleet, node, socket, day):
    return np.flatnonzero(fleet.counts[day, node, socket]).tolist()


def random_events():
    random = np.random.default_rng(0)
    minutes = np.sort(random.integers(0, 5_000, 150))
    sockets, cores = random.random(150) < 0.05, random.choice(4, 150, p=[0.7, 0.1, 0.1, 0.1])
    return [
        (int(minute), int(socket), int(core))
        for minute, socket, core in zip(minutes, sockets, cores, strict=True)
    ]


@pytest.fixture(scope="module")
def story(analyse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("health")
    fleet = Fleet(nodes=120, days=20, lots={0: [9] * 4 + [1] * 8, 12: [1] * 8 + [9] * 4})
    fleet.exchange((MOVED, 0), (TARGET, 1), day=10)
    fleet.lose_cores(SHIFTED, 0, day=10, days=20)
    fleet.drop_sensor(DROPOUT, 0, day=10, days=3)
    fleet.replace(REPLACED, 0, day=10)
    fleet.lose_cores(RETURNED, 0, day=5, days=3)
    events = [
        *confirming(MOVED, 0, 5, day=2),
        event(TARGET, 1, 5, day=15),
        *confirming(SHIFTED, 0, 5, day=2),
        *(event(SHIFTED, 0, core, 10, minute) for core, minute in [(5, 700), (4, 740)]),
        event(DROPOUT, 0, 15, day=11),
        *confirming(REPLACED, 0, 2, day=2),
        event(REPLACED, 0, 2, day=10, minute=800),
        *confirming(RETURNED, 0, 0, day=2),
        *confirming(SLOW, 1, 0, day=2, minutes=(600, 610, 631)),
        *confirming(TWICE, 0, 15, day=2),
        *confirming(TWICE, 1, 0, day=3),
        *(event(RANDOM, socket, core, 0, minute, "random") for minute, socket, core in random_events()),
        *(event(8, 0, 0, 1, minute, "burst") for minute in range(10)),
        *(event(node, 0, 0, node - 18, operation="fp32_mul", flip=1 << 23) for node in BATCH),
        *(event(node, 0, 0, 5, operation="scattered") for node in SCATTERED),
        *(event(node, 0, 0, 4 * (node - 40), operation="slow") for node in range(40, 45)),
        *(event(*place, operation="lost") for place in [(ODD_NAME, 0, 0, 1), (50, 0, 16, 1), (51, 0, 0, 99)]),
    ]
    tables = fleet.write(folder / "tables")
    log = write_log(folder / "events.jsonl", events)
    return analyse("health", tables, folder, log, **fleet.variables()), fleet, folder


def ledger(results, node, columns):
    return results.sql(f"SELECT {columns} FROM core_ledger WHERE die_id LIKE '{node}/%'").fetchall()


def test_a_core_keeps_its_row_when_its_die_moves(story):
    results, fleet, _ = story
    assert ledger(results, MOVED, "core, state, events, node, socket, cpus") == [
        (live_cores(fleet, MOVED, 0, 0)[5], "confirmed", 4, TARGET, 1, "84-87")
    ]


def test_a_core_keeps_its_row_when_the_numbering_shifts_at_a_boot(story):
    results, fleet, _ = story
    assert ledger(results, SHIFTED, "core, events, cpus") == [
        (live_cores(fleet, SHIFTED, 0, 0)[5], 5, "16-19")
    ]


def test_a_silent_sensor_shifts_nothing_while_the_os_counts_every_cpu(story):
    results, fleet, _ = story
    assert ledger(results, DROPOUT, "core") == [(live_cores(fleet, DROPOUT, 0, 0)[15],)]


def test_a_new_die_does_not_inherit_the_record(story):
    assert ledger(story[0], REPLACED, "die_id, state, whereabouts") == [
        ("3/0/2021-01-01", "confirmed", "die removed"),
        ("3/0/2021-01-12", "suspected", "in service"),
    ]


def test_confirmation_needs_three_operations_within_half_an_hour(story):
    assert ledger(story[0], SLOW, "state, operations, flipped_bits, flipped_fields") == [
        ("suspected", "f64_add, f64_divide, int_add", "52, 60, 63", "exponent, sign")
    ]
    assert ledger(story[0], BATCH[0], "flipped_bits, flipped_fields") == [("23", "exponent")]


def test_events_that_cannot_be_placed_say_why(story):
    assert story[0].sql("SELECT node_id, placement FROM sdc_events WHERE die_id IS NULL").fetchall() == [
        ("50", "not placed: the socket had no such core; see core_id_counts"),
        (ODD_NAME, "not placed: the telemetry has no such node"),
        ("51", "not placed: the socket has no map near that time"),
    ]


def test_alert_levels_equal_a_direct_count(story):
    events, expected = sorted(random_events()), []
    for minute, socket, core in events:
        hour = [other[1:] for other in events if minute - 60 <= other[0] <= minute]
        own = hour.count((socket, core))
        reached = [True, own >= 3, own >= 10 or len(set(hour)) >= 3, len({other[0] for other in hour}) > 1]
        expected.append(max(level for level, holds in enumerate(reached, 1) if holds))
    levels = "SELECT list(alert_level ORDER BY event) FROM sdc_events WHERE node = "
    assert set(expected) == {1, 2, 3, 4}
    assert story[0].sql(f"{levels}{RANDOM}").fetchall()[0] == (expected,)
    assert story[0].sql(f"{levels}8").fetchall()[0] == ([1, 1, 2, 2, 2, 2, 2, 2, 2, 3],)


def test_only_the_batch_of_one_lot_is_concentrated(story):
    rows = story[0].sql("SELECT signature, lot, p_value, verdict LIKE 'concentrated%' FROM bad_batches")
    rows = {row[:2]: row[2:] for row in rows.fetchall()}
    assert rows["fp32_mul: bit 23", "A"] == (pytest.approx(hypergeom.sf(8, 120, 60, 9)), True)
    assert rows["scattered: bit 0", "B"] == (pytest.approx(hypergeom.sf(2, 120, 60, 5)), False)
    assert sum(concentrated for _, concentrated in rows.values()) == 1
    assert ("slow: bit 0", "A") not in rows


def test_the_cordon_lists_follow_todays_numbering(story):
    results, _, folder = story
    assert results.sql("SELECT node, isolcpus, taskset, taint FROM cordons").fetchall() == [
        (SHIFTED, "16-19", "0-15,20-123", "sdc-defect=core-4:NoSchedule"),
        (RETURNED, "0-3", "4-127", "sdc-defect=core-0:NoSchedule"),
        (TWICE, "60-67", "0-59,68-127", "sdc-defect=core-15.16:NoSchedule"),
        (TARGET, "84-87", "0-83,88-127", "sdc-defect=core-21:NoSchedule"),
    ]
    last_lines = {path.stem: path.read_text().splitlines()[-1] for path in (folder / "health").glob("*.txt")}
    assert last_lines == {
        "isolcpus": "isolcpus=84-87",
        "taskset": "taskset -c 0-83,88-127",
        "kubernetes": "kubectl taint nodes 9 sdc-defect=core-21:NoSchedule --overwrite",
        "slurm": "scontrol update NodeName=9 State=DRAIN Reason=sdc-defect:core-21",
    }
    assert results.sql("SELECT node_id, finding FROM cordon_findings").fetchall() == [
        (str(RETURNED), "a confirmed core came back")
    ]


def test_applied_cordons_are_checked_against_each_other_and_the_bmc(analyse, story, tmp_path):
    _, fleet, folder = story
    proposed = [json.loads(line) for line in (folder / "health/cordons.jsonl").read_text().splitlines()]
    stale = {"since": "2021-01-04", "isolcpus": "20-23", "taskset": "0-19,24-127"}
    stale |= {"taint": "sdc-defect=core-5:NoSchedule", "drained": True}
    sloppy = {"isolcpus": "isolcpus=domain,60-65", "taskset": "0-60,68-127", "taint": None, "drained": False}
    applied = [stale | {"node_id": SHIFTED}, proposed[2] | sloppy, proposed[3], stale | {"node_id": "other"}]
    applied = write_log(tmp_path / "applied.jsonl", applied)
    results = analyse(
        "health", folder / "tables", tmp_path, [folder / "events.jsonl"], applied, **fleet.variables()
    )
    was, now = live_cores(fleet, SHIFTED, 0, 0)[5:7]
    die = "of die 1/0/2021-01-01"
    findings = {row[:2]: row[2] for row in results.sql("FROM cordon_findings").fetchall()}
    assert findings.pop(("1", "a logical number now names another core")) == (
        f"CPUs 20-23 were core {was} {die}, and are core {now} {die}"
    )
    assert findings.pop(("1", "the BMC shows no such CPUs")) == "124-127"
    assert findings.pop(("6", "taskset allows an isolated CPU")) == "60"
    assert findings.pop(("6", "CPUs are in neither list")) == "66-67"
    assert findings.pop(("6", "a core is isolated in part")) == "66-67"
    assert set(findings) == {
        *((node, "a confirmed core is not isolated") for node in "146"),
        ("4", "a confirmed core came back"),
        ("6", "the taint differs from isolcpus"),
        ("6", "the node is not drained"),
        ("other", "not checked against the BMC"),
    }


def test_the_official_client_parses_the_metrics(story):
    results, fleet, folder = story
    (family,) = text_string_to_metric_families((folder / "health/sdc.prom").read_text())
    assert (family.type, {sample.name for sample in family.samples}) == ("counter", {"sdc_corruption_total"})
    assert (sum(sample.value for sample in family.samples),) == results.sql(
        "SELECT count(*) FROM sdc_events"
    ).fetchall()[0]
    counts = {(s.labels["node"], s.labels["socket"], s.labels["core"]): s.value for s in family.samples}
    assert counts[ODD_NAME, "0", "unknown"] == 1
    assert counts["1", "0", str(live_cores(fleet, SHIFTED, 0, 0)[5])] == 5


def test_each_die_has_one_file_of_evidence(story):
    results, _, folder = story
    files = [json.loads(path.read_text()) for path in (folder / "health/evidence").glob("*/*.json")]
    dies = results.sql("SELECT DISTINCT die_id FROM core_ledger").fetchall()
    assert sorted((file["die_id"],) for file in files) == sorted(dies)
    (moved,) = (file for file in files if file["die_id"] == "0/0/2021-01-01")
    assert [(stay["node"], stay["socket"]) for stay in moved["history"]] == [(MOVED, 0), (TARGET, 1)]
    assert (moved["format_version"], len(moved["events"]), moved["cores"][0]["state"]) == (1, 4, "confirmed")
