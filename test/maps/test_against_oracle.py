"""disable_map against the definitions, written out in plain Python, on seeded random fleets."""

import collections
import datetime
import random

import pandas as pd
import pytest

SAMPLES = 20
START = datetime.date(2021, 12, 30)


def random_counts(rng, cores, active):
    """Dies with a gap, for some days each. Between its first two days and its last, a die may lack a core."""
    rows = []
    for node in range(30):
        dies = [[cores - 1, *rng.sample(range(cores - 2), active - 1)] for _ in range(rng.choice([1, 2, 3]))]
        days = []
        for die in rng.choices(dies, k=rng.randrange(1, 5)):
            days += [die, die, *([die[rng.random() < 0.5 :], die] * rng.randrange(3))]
        for day, reporting in enumerate(days):
            odd = rng.choice([20, 20, 19, 18, 21, 11])
            for index, core in enumerate(reporting):
                rows.append((node, 0, core, START + datetime.timedelta(day), SAMPLES if index else odd))
    rng.shuffle(rows)
    return pd.DataFrame(rows, columns=["node", "socket", "core", "day", "n"])


def expected_cores(counts, rule, active):
    if rule == "any":
        return frozenset(counts.core)
    clean = [
        frozenset(day.core)
        for _, day in counts.groupby("day")
        if len(day) == active and day.n.min() > 18 and day.n.max() <= SAMPLES
    ]
    if not clean or (rule == "strict" and len(set(clean)) > 1):
        return None
    return {"first": clean[0], "last": clean[-1]}.get(rule, collections.Counter(clean).most_common(1)[0][0])


@pytest.mark.parametrize("rule", ["modal", "first", "last", "strict", "any"])
@pytest.mark.parametrize(
    ("cores", "active", "slice_cores"), [(6, 2, 1), (24, 16, 2), (76, 30, 2), (256, 64, 4)]
)
def test_maps_follow_the_definitions(con, rule, cores, active, slice_cores):
    counts = random_counts(random.Random(cores), cores, active)
    found = con.execute(
        """SELECT node, disabled_cores, disabled_slices
        FROM disable_map('counts', ?, cores := ?, active := ?, slice_cores := ?, samples_per_day := ?)""",
        [rule, cores, active, slice_cores, SAMPLES],
    ).fetchall()

    expected = []
    for node, rows in counts.groupby("node"):
        present = expected_cores(rows, rule, active)
        if present is None:
            expected.append((node, None, None))
            continue
        live_slices = {core // slice_cores for core in present}
        expected.append(
            (
                node,
                sorted(set(range(cores)) - present),
                sorted(set(range(cores // slice_cores)) - live_slices),
            )
        )
    assert found == expected


def test_threads_merge_a_socket_that_they_share(con):
    con.execute("""
        CREATE TABLE counts AS
        SELECT node, 0 AS socket, core + 4 + 2 * (day % 3 = 0)::INTEGER AS core,
            DATE '2020-01-01' + day::INTEGER AS day, 4320 AS n
        FROM range(50) AS nodes(node), range(16) AS cores(core), range(600) AS days(day)
        ORDER BY hash(node, core, day)""")
    for threads in (1, 4):
        con.execute(f"SET threads = {threads}")
        found = con.execute(
            "SELECT DISTINCT disabled_slices, clean_days, supporting_days FROM disable_map('counts')"
        )
        assert found.fetchall() == [([0, 1, 10, 11], 600, 400)]
