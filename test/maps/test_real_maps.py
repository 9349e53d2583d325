"""The study's maps, from its own daily counts."""

import csv


def test_modal_maps_are_the_studys(con, shared):
    con.execute("CREATE TABLE maps AS FROM disable_map(?)", [str(shared / "m100/daily/*.parquet")])
    with (shared / "expected/maps.csv").open() as file:
        rows = list(csv.DictReader(file))
    expected = [(int(row["node"]), int(row["socket"]), list(map(int, row["slices"].split()))) for row in rows]

    assert (
        con.sql("SELECT node, socket, disabled_slices FROM maps WHERE status = 'ok'").fetchall() == expected
    )
    totals = con.sql("SELECT count(pattern), count(DISTINCT pattern), sum(clean_days) FROM maps")
    assert totals.fetchall() == [(1962, 443, 1_517_473)]
    mapless = con.sql("SELECT node, status LIKE 'no clean day: %' FROM maps WHERE disabled_slices IS NULL")
    assert mapless.fetchall() == [(node, True) for node in (981, 981, 982, 982, 983, 983)]
    gapless = con.sql("SELECT node FROM maps WHERE disabled_slices = [8, 9, 10, 11]").fetchall()
    assert gapless.count((749,)) == 2


def test_the_bare_rule_needs_one_month_and_no_days(con, shared):
    found = con.execute(
        """SELECT count(pattern), count(DISTINCT pattern), typeof(any_value(node))
        FROM disable_map(?, rule := 'any')""",
        [str(shared / "m100/counts_20-04.parquet")],
    )
    assert found.fetchall() == [(1960, 442, "VARCHAR")]
