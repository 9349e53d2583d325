"""Cordons against a model of Linux's numbering, with one node for each mix of what can mislead."""

import itertools
import json
from collections import namedtuple

import pytest

from operations.health_logs import confirming, numbers, write_log
from simulated_fleet import Fleet

DAYS, CORES, FAULTY, OFFLINE = 30, 16, 5, (0, 1)
Case = namedtuple("Case", "socket change is_after has_offline has_os_count fields")
FIELDS = {"core_id": (), "cpu": ("cpu",), "topology": ("cpu", "core_cpus", "online_cpus", "socket_cores")}
BOTH = (False, True)
CASES = [
    case
    for case in itertools.starmap(
        Case, itertools.product((0, 1), (None, "dropout", "loss"), BOTH, BOTH, BOTH, FIELDS)
    )
    # Nothing at all records this offline core.
    if not (case.has_offline and not case.has_os_count and case.fields != "topology")
]


def linux_cpus(is_x86, has_lost):
    """The CPUs of each core, by its socket and its rank on the whole die."""
    cores = list(itertools.product((0, 1), range(CORES)))[has_lost:]
    if is_x86:
        cores.sort(key=lambda core: core[::-1])
        return {core: {number, number + len(cores)} for number, core in enumerate(cores)}
    return {core: set(range(4 * number, 4 * number + 4)) for number, core in enumerate(cores)}


def events(node, case, is_x86, day):
    online = linux_cpus(is_x86, case.change == "loss" and case.is_after)
    if case.has_offline:
        del online[OFFLINE]
    own = online[case.socket, FAULTY]
    neighbours = sorted(rank for socket, rank in online if socket == case.socket)
    known = {"cpu": max(own), "socket_cores": len(neighbours), "core_cpus": ",".join(map(str, sorted(own)))}
    known["online_cpus"] = ",".join(map(str, sorted(set().union(*online.values()))))
    extra = {name: known[name] for name in FIELDS[case.fields]}
    return [line | extra for line in confirming(node, case.socket, neighbours.index(FAULTY), day)]


@pytest.fixture(scope="module", params=["power9", "x86"])
def outcome(request, analyse, tmp_path_factory):
    folder, is_x86, log = tmp_path_factory.mktemp("cordons"), request.param == "x86", []
    fleet = Fleet(nodes=len(CASES), days=DAYS, threads_per_core=2 if is_x86 else 4)
    for node, case in enumerate(CASES):
        day = 6 + node % 17
        if case.change == "loss":
            fleet.lose_cores(node, 0, day, DAYS)
        elif case.change == "dropout":
            fleet.counts[day:, node, 0, fleet.counts[0, node, 0].nonzero()[0][0]] = 0
        fleet.cpus[:, node] -= case.has_offline * fleet.threads_per_core
        fleet.cpus[:, node] *= case.has_os_count
        log += events(node, case, is_x86, DAYS - 3 if case.is_after else 2)
    log = write_log(folder / "events.jsonl", log)
    results = analyse("health", fleet.write(folder / "tables"), folder, log, **fleet.variables())
    cordons = {row.node: row for row in results.sql("FROM cordons").df().itertuples()}
    return is_x86, cordons, results, fleet, folder / "health"


def test_every_faulty_core_is_listed_and_no_cordon_names_a_wrong_cpu(outcome):
    is_x86, cordons, *_ = outcome
    for node, case in enumerate(CASES):
        cpus, cordon = linux_cpus(is_x86, case.change == "loss"), cordons[node]
        if cordon.status != "ok":
            assert cordon.status.startswith("uncertain: "), case
            continue
        faulty = cpus.pop((case.socket, FAULTY))
        assert numbers(cordon.isolcpus) == faulty, case
        if case.has_offline:
            del cpus[OFFLINE]
        assert set().union(*cpus.values()) <= numbers(cordon.taskset) - faulty == numbers(cordon.taskset), (
            case
        )


def test_a_cordon_is_withheld_only_for_want_of_evidence(outcome):
    is_x86, cordons, *_ = outcome
    for node, case in enumerate(CASES):
        is_fresh = case.is_after or case.change is None
        is_plain = not case.has_offline and (case.has_os_count or case.change is None)
        if (is_fresh and case.fields == "topology") or (
            not is_x86 and (is_plain or (case.change is None and case.fields == "cpu"))
        ):
            assert cordons[node].status == "ok", case
        elif is_x86 and case.fields != "topology":
            assert cordons[node].status != "ok", case


def test_an_event_without_a_caveat_is_on_the_right_physical_core(outcome):
    _, _, results, fleet, _ = outcome
    placed = results.sql("SELECT DISTINCT node, core FROM sdc_events WHERE placement = 'ok'").fetchall()
    assert len(placed) > len(CASES) / 2
    for node, core in placed:
        assert core == fleet.counts[0, node, CASES[node].socket].nonzero()[0][FAULTY], CASES[node]


def test_the_command_files_hold_the_certain_cordons_alone(outcome):
    _, cordons, _, _, folder = outcome
    certain = [str(node) for node, cordon in cordons.items() if cordon.status == "ok"]
    assert 0 < len(certain) < len(cordons)
    for name, marker in [
        ("isolcpus", "# node "),
        ("taskset", "# node "),
        ("kubernetes", "kubectl taint nodes "),
        ("slurm", "scontrol update NodeName="),
    ]:
        assert [part.split()[0] for part in (folder / f"{name}.txt").read_text().split(marker)[1:]] == certain
    assert [
        json.loads(line)["node_id"] for line in (folder / "cordons.jsonl").read_text().splitlines()
    ] == certain
