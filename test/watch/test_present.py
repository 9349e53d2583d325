"""current_sockets, cpu_map, same_map_dies and `harvest which`, against what a simulated fleet was given."""

import datetime as dt

import numpy as np
import pytest

from duckdb_harvest import cli
from duckdb_harvest.pipeline import RECORD
from pipeline import run_scripts
from simulated_fleet import Fleet

LAST = 19


@pytest.fixture(scope="module")
def fleet():
    fleet = Fleet(nodes=14, days=LAST + 1, host_names=True)
    fleet.lose_cores(1, 0, day=5, days=3, count=2)
    fleet.lose_cores(2, 0, day=16, days=9)
    fleet.drop_sensor(3, 0, day=17, days=9)
    fleet.counts[18:, 4, 1] = 0
    fleet.replace(5, 1, day=LAST - 1)
    fleet.counts[LAST, 5] //= 3
    # Two dies leave. A die with the map of one arrives later, and a third socket has had that map all along.
    fleet.counts[:, 13, 0] = fleet.counts[:, 6, 0]
    fleet.replace(6, 0, day=3)
    fleet.replace(7, 0, day=3)
    fleet.replace(8, 1, day=14, slices=fleet.maps[12])
    fleet.counts[:, 9, 1] //= 3 + np.arange(LAST + 1)[:, None] * 5
    return fleet


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("present")


@pytest.fixture(scope="module")
def results(fleet, folder):
    with run_scripts(folder, RECORD, tables=fleet.write(folder / "tables"), **fleet.variables()) as results:
        yield results


@pytest.fixture
def which(results, folder, capsys):
    def ask(*words):
        capsys.readouterr()
        status = cli.main(["which", str(folder / "results_0.duckdb"), *words])
        return status, "".join(capsys.readouterr())

    return ask


def live(fleet, day, node, socket):
    return np.flatnonzero(fleet.counts[day, node, socket]).tolist()


def test_each_socket_has_its_state(fleet, results):
    query = (
        "SELECT node, socket, state, silent_cores, since, last_seen, die_id IS NOT NULL FROM current_sockets"
    )
    assert results.sql(f"{query} WHERE state <> 'ok'").fetchall() == [
        (fleet.name(2), 0, "core loss", live(fleet, 0, 2, 0)[:1], fleet.date(16), fleet.date(LAST), True),
        (
            fleet.name(3),
            0,
            "sensor dropout",
            live(fleet, 0, 3, 0)[-1:],
            fleet.date(17),
            fleet.date(LAST),
            True,
        ),
        (fleet.name(4), 1, "silent", None, fleet.date(18), fleet.date(17), True),
        (fleet.name(5), 1, "unidentified", None, fleet.date(LAST - 1), fleet.date(LAST), False),
        (fleet.name(9), 1, "no map", None, None, fleet.date(LAST), False),
    ]
    assert results.execute("SELECT count(*) FROM current_sockets").fetchall() == [(28,)]


def test_the_present_map_is_the_last_and_not_the_commonest(fleet, results):
    query = f"SELECT pattern FROM current_sockets WHERE node = '{fleet.name(8)}' AND socket = 1"
    present = "".join(str(int(n > 0)) for n in fleet.counts[LAST, 8, 1])
    assert (
        results.execute(query).fetchall()
        == [(present,)]
        != results.execute(query.replace("current_sockets", "maps")).fetchall()
    )


def test_cpus_count_through_the_cores_that_the_firmware_left(fleet, results):
    rows = results.sql(
        "SELECT node, valid_from, valid_to, cpu, socket, core FROM cpu_map WHERE caveat IS NULL"
    ).fetchall()
    found = {}
    for node, first, last, cpu, socket, core in rows:
        for day in range((first - fleet.start).days, (last - fleet.start).days + 1):
            assert found.setdefault((node, day), {}).setdefault(cpu, (socket, core)) == (socket, core)
    for node in (0, 1, 2, 3, 6, 8):
        for day in np.flatnonzero(~fleet.boots[:, node]):
            # Node 3's silent sensor is a core that works on.
            cores = [
                (socket, core)
                for socket in (0, 1)
                for core in live(fleet, 0 if node == 3 else day, node, socket)
            ]
            assert found[fleet.name(node), day] == {cpu: cores[cpu // 4] for cpu in range(4 * len(cores))}, (
                node,
                day,
            )
    assert not {(fleet.name(1), 5), (fleet.name(6), 3)} & found.keys()


def test_a_new_die_is_compared_with_those_that_left(fleet, results):
    maps = [
        tuple(fleet.map_on(node, socket, LAST))
        for node, socket in np.ndindex(14, 2)
        if (node, socket) not in ((4, 1), (5, 1), (9, 1), (8, 1), (2, 0), (3, 0))
    ]
    maps += [tuple(fleet.map_on(node, socket, 0)) for node, socket in ((4, 1), (5, 1), (2, 0), (3, 0))]
    gone = [tuple(fleet.map_on(node, socket, 0)) for node, socket in ((6, 0), (7, 0), (8, 1))]
    assert maps.count(gone[0]) >= 1
    assert results.sql(
        "SELECT die_id, earlier_die_id, last_seen, chance, chance_of_any FROM same_map_dies"
    ).fetchall() == [
        (
            f"{fleet.name(8)}/1/{fleet.date(15)}",
            f"{fleet.name(6)}/0/{fleet.start}",
            fleet.start + dt.timedelta(2),
            pytest.approx((maps.count(gone[0]) + 1) / (len(maps) + 1)),
            pytest.approx((sum(map(gone.__contains__, maps)) + 1) / (len(maps) + 1)),
        )
    ]


def test_which_answers_for_a_day(fleet, which):
    core, die = live(fleet, 0, 1, 1)[2], "of die r00n01/1/2021-01-01"
    assert which("R00N01.example.org", "--cpu", "65", "--on", "2021-01-07") == (
        0,
        f"CPU 65 of node r00n01 on 2021-01-07 is socket 1, core {core}, thread 1 {die}\n",
    )
    status, text = which("r01n03")
    assert status == 0
    assert "; ok; the same map as r01n01/0/2021-01-01, which an unrelated die has" in text.splitlines()[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            "r00n01 --cpu 65 --on 2021-01-06",
            "does not settle which core CPU 65 of node r00n01 was on 2021-01-06; until",
        ),
        ("r00n02 --cpu 125", "only CPUs 0 to 123 of node r00n02 are known; until 2021-01-16 it was socket 1"),
        ("r00n01 --cpu 0 --on 2021-02-01", "the record of node r00n01 ends on 2021-01-20"),
        ("r00n0 --cpu 0", "no node r00n0;"),
    ],
)
def test_which_does_not_guess(which, words, message):
    status, text = which(*words.split())
    assert status == 1
    assert message in text
