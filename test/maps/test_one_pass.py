"""The single pass over the counts: n_full, stored socket-days as a source, transitions and memory_limit."""

import itertools
import random

import duckdb
import pandas as pd
import pytest


def troubled_counts(con, seed, cores=24):
    """Nodes of three sockets whose dies change, lose cores and samples, and share a missing metric."""
    rng = random.Random(seed)
    rows = []
    for node in range(12):
        pool = [sorted(rng.sample(range(cores // 2), cores // 3)) for _ in range(4)]
        dies = rng.sample(pool, 3)
        for day in range(30):
            if rng.random() < 0.15:
                changed = rng.sample(range(3), rng.randint(1, 3))
                new = rng.sample(
                    [dies[socket] for socket in changed] if rng.random() < 0.4 else pool, len(changed)
                )
                dies = [
                    new[changed.index(socket)] if socket in changed else die
                    for socket, die in enumerate(dies)
                ]
            for socket, die in enumerate(dies):
                trouble = rng.choice([0] * 6 + [0.1, 0.5, None])
                for core in (2 * number + half for number in die for half in (0, 1)):
                    if trouble is not None and core != 7 and not (core == 4 and 10 <= day < 14):
                        n = rng.choice([0, 50, 90, 91, 99]) if rng.random() < trouble else 100
                        rows.append((node, socket, core, day, n, day != 3 or node != 5))
    rng.shuffle(rows)
    frame = pd.DataFrame(rows, columns=["node", "socket", "core", "day", "n", "complete"])  # noqa: F841
    con.execute("""
        CREATE TABLE counts AS
        SELECT * REPLACE (DATE '2022-01-01' + day::INTEGER AS day), [7] AS unobserved FROM frame""")


@pytest.mark.parametrize("cores", [24, 150])
def test_n_full_counts_the_cores_above_the_threshold(con, cores):
    troubled_counts(con, cores, cores)
    found = con.sql(f"""
        SELECT n_full, n_cores, count_if(n > 90)
        FROM harvest_socket_days('counts', cores := {cores}, samples_per_day := 100)
        JOIN counts USING (node, socket, day)
        WHERE threshold_n = 90
        GROUP BY node, socket, day, n_full, n_cores""").fetchall()
    assert sum(0 < full < reporting for full, reporting, _ in found) > 100
    assert all(full == expected for full, _, expected in found)


def test_n_full_when_threads_share_a_day(con):
    con.execute("""
        SET threads = 4;
        CREATE TABLE counts AS
        SELECT node, 0 AS socket, core, DATE '2020-01-01' + day::INTEGER AS day,
            if(core < 8 + day % 5, 10 + core % 2, 100 - core % 3) AS n
        FROM range(50) AS nodes(node), range(8, 24) AS cores(core), range(500) AS days(day)
        ORDER BY hash(node, core, day)""")
    found = con.sql("""
        SELECT DISTINCT n_full + (day - DATE '2020-01-01') % 5
        FROM harvest_socket_days('counts', samples_per_day := 100)""")
    assert found.fetchall() == [(16,)]


@pytest.mark.parametrize("seed", range(3))
def test_stored_socket_days_give_what_the_counts_give(con, seed):
    troubled_counts(con, seed)
    con.execute("CREATE TABLE days AS FROM harvest_socket_days('counts') ORDER BY hash(day, node)")
    assert con.sql("SELECT count(*) FROM days WHERE reason = 'missing metric'").fetchall()[0][0] > 0
    queries = [f"FROM disable_map('{{}}', rule := '{rule}')" for rule in ("modal", "last", "any")]
    queries += ["FROM disable_map('{}', threshold := 0.4, active := 16)", "FROM harvest_transitions('{}')"]
    queries += ["SELECT * EXCLUDE n_full FROM harvest_socket_days('{}') ORDER BY ALL"]
    for query in queries:
        assert con.sql(query.format("days")).fetchall() == con.sql(query.format("counts")).fetchall() != []


def expected_transitions(days):
    """The definitions of the manual, for one node's clean days: {socket: {day: pattern}}."""
    changes = [
        (socket, before, after, own[before], own[after])
        for socket, own in days.items()
        for before, after in itertools.pairwise(sorted(own))
        if own[before] != own[after]
    ]
    for socket, before, after, old, new in changes:
        event = [(was, now) for _, _, end, was, now in changes if end == after]
        olds, news = (sorted(side) for side in zip(*event, strict=True))
        others = [
            [own[day] for day in sorted(own) if before <= day <= after]
            for key, own in days.items()
            if key != socket
        ]
        if (new, old) in event or olds == news:
            kind = "RELABEL"
        elif others and len(event) == len(days):
            kind = "NODE-SWAP"
        else:
            kind = (
                "CPU-SWAP" if any(len(seen) > 1 and seen[0] == seen[-1] for seen in others) else "CPU-SWAP?"
            )
        yield socket, before, after, kind, kind == "NODE-SWAP" and new in olds


def test_transitions_follow_the_definitions(con):
    troubled_counts(con, 7)
    nodes = {}
    clean = con.sql("SELECT node, socket, day, pattern FROM harvest_socket_days('counts') WHERE clean")
    for node, socket, day, pattern in clean.fetchall():
        nodes.setdefault(node, {}).setdefault(socket, {})[day] = pattern
    expected = {(node, *change) for node, days in nodes.items() for change in expected_transitions(days)}
    found = con.sql(
        "SELECT node, socket, day_before, day_after, class, half_mirror FROM harvest_transitions('counts')"
    )
    assert sorted(found.fetchall()) == sorted(expected)
    assert {kind for *_, kind, _ in expected} == {"RELABEL", "NODE-SWAP", "CPU-SWAP", "CPU-SWAP?"}


@pytest.mark.parametrize("function", ["disable_map", "harvest_socket_days", "harvest_transitions"])
@pytest.mark.parametrize("columns", ["0 AS socket, 5 AS core, 9 AS n", "'0101' AS pattern"])
def test_more_days_than_fit_memory_limit_are_refused(con, function, columns):
    con.execute(f"""
        SET memory_limit = '20MB';
        SET threads = 1;
        CREATE MACRO record(nodes) AS TABLE
        SELECT id // 1000 AS node, DATE '2020-01-01' + (id % 1000)::INTEGER AS day, {columns}
        FROM range(nodes * 1000) AS ids(id)""")
    query = "WITH days AS (FROM record({})) SELECT count(*) FROM {}('days', active := [1, 2])"
    with pytest.raises(duckdb.Error, match=f"{function}: it needs .* more than memory_limit"):
        con.sql(query.format(100_000, function)).fetchall()
    # The refused query has given its memory back.
    rows = {"disable_map": 20, "harvest_socket_days": 20_000, "harvest_transitions": 0}[function]
    assert con.sql(query.format(20, function)).fetchall() == [(rows,)]
