"""Masks and patterns are taken at their word."""

import random

import duckdb
import pandas as pd
import pytest


def maps(con, rows, columns="node, mask", arguments="", select="disabled_cores, status_code"):
    con.execute(f"CREATE OR REPLACE TABLE chips AS FROM (VALUES {rows}) AS given({columns})")
    return con.sql(f"SELECT {select} FROM disable_map('chips'{arguments and ', '}{arguments})").fetchall()


@pytest.mark.parametrize("cores", [5, 28, 64, 120, 256])
def test_every_spelling_gives_the_bits_that_are_not_set(con, cores):
    rng = random.Random(cores)
    masks = [rng.getrandbits(cores) | 1 for _ in range(20)] + [2**cores - 1]
    chips = pd.DataFrame(  # noqa: F841
        {
            "node": range(len(masks)),
            "prefixed": [hex(mask) for mask in masks],
            "bare": [f" {mask:070X}" for mask in masks],
            "digits": [str(mask) for mask in masks],
            "marks": [f"{mask:0{cores}b}"[::-1] for mask in masks],
        }
    )
    spellings = ["prefixed AS mask", "bare AS MASK", "marks AS pattern"]
    spellings += ["digits::UHUGEINT AS mask"] * (cores <= 128) + ["digits::DOUBLE AS mask"] * (cores <= 53)
    for spelling in spellings:
        found = con.sql(f"""
            WITH spelt AS (SELECT node, {spelling} FROM chips)
            SELECT disabled_cores, disabled_slices, status FROM disable_map('spelt', cores := {cores})""")
        off = [[core for core in range(cores) if not mask >> core & 1] for mask in masks]
        assert found.fetchall() == [(cores, cores, "ok") for cores in off], spelling


def test_two_xeons_in_a_file(con, tmp_path):
    (tmp_path / "masks.csv").write_text("node,socket,mask\nalpha,0,0x0fef77bf\nalpha,1,0x07fdfbdf\n")
    found = con.execute(
        "SELECT disabled_cores FROM disable_map(?, cores := 28)", [str(tmp_path / "masks.csv")]
    )
    assert found.fetchall() == [([6, 11, 15, 20],), ([5, 10, 17, 27],)]


def test_a_pattern_tells_its_positions_and_whether_cores_go_in_pairs(con):
    select = "disabled_slices, unobserved_cores, clean_days"
    assert maps(con, "(1, '110011'), (2, '00111?')", "node, pattern", select=select) == [
        ([1], [], None),
        ([0], [5], None),
    ]
    assert maps(con, "(1, '101111'), (2, '11101?')", "node, pattern", select="disabled_slices") == [
        ([1],),
        ([3],),
    ]


def test_a_mask_without_a_gap_or_of_a_rare_size_is_not_doubted(con):
    rows = "(1, 15), (2, 15), (3, 15), (4, 63), (5, 1)"
    assert {code for _, code in maps(con, rows, arguments="cores := 6")} == {"ok"}
    codes = [code for _, code in maps(con, rows, arguments="cores := 6, active := [4, 6]")]
    assert codes == ["ok"] * 4 + ["unexpected_count"]


def test_a_socket_without_one_readable_mask_keeps_its_row(con):
    rows = "(1, NULL), (2, '0'), (3, 'n/a'), (4, '5'), (4, '6'), (5, '5'), (5, '0x05'), (5, '')"
    assert maps(con, rows, arguments="cores := 3") == [
        *[(None, "unknown")] * 3,
        (None, "ambiguous"),
        ([1], "ok"),
    ]


def test_days_give_the_rules_and_the_transitions(con):
    # The third is polled twice on the day of the change, and its new map is within its old one.
    days = [(1, 1, 3), (1, 2, 3), (1, 3, 5), (2, 1, 6), (3, 1, 7), (3, 2, 7), (3, 2, 6), (3, 3, 6)]
    rows = ", ".join(f"({node}, '2024-01-0{day} 12:00', {mask})" for node, day, mask in days)
    select = "pattern, clean_days"
    assert maps(con, rows, "node, day, mask", "cores := 3", select) == [("110", 3), ("011", 1), ("111", 2)]
    assert maps(con, rows, "node, day, mask", "cores := 3, rule := 'last'", "pattern")[0] == ("101",)
    changes = con.sql("""
        SELECT node, day(day_before), day(day_after), slices_before, slices_after
        FROM harvest_transitions('chips', cores := 3)""")
    assert changes.fetchall() == [(1, 2, 3, [2], [1]), (3, 1, 3, [], [0])]


def test_a_position_that_is_left_out_for_a_day_is_no_change(con):
    rows = "(1, '2024-01-01', '1011'), (1, '2024-01-02', '10?1'), (1, '2024-01-03', '1011')"
    assert maps(con, rows, "node, day, pattern", select="pattern, clean_days") == [("1011", 2)]
    assert con.sql("FROM harvest_transitions('chips')").fetchall() == []


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ("(1, 255)", "node, mask", "a mask does not say how many positions a die has; set cores, .* 8 here"),
        ("(1, '0fef77bf')", "node, mask", "node 1, socket 0: core 27 is past the 24 positions"),
        ("(1, 'xyz')", "node, mask", "node 1, socket 0: column mask must hold .* but it has 'xyz'"),
        ("(1, '0x')", "node, mask", "but it has '0x'"),
        (f"(1, '1{'0' * 64}')", "node, mask", "more than 256 positions"),
        ("(1, -1)", "node, mask", "the INTEGER -1, which is no exact set of bits"),
        ("(1, 2.5)", "node, mask", "2.5, which is no exact set of bits"),
        ("(1, (2 ** 53)::DOUBLE)", "node, mask", "no exact set of bits"),
        ("(1, 1100)", "node, pattern", "column pattern must be text, not INTEGER"),
        ("(1, '1120')", "node, pattern", "a 1, 0 or . for each .* but it has '1120'"),
        ("(1, '1100'), (2, '11')", "node, pattern", "from 2 to 4 characters; restore any leading zeros"),
        ("(1, '11', NULL::DATE)", "node, pattern, day", "column day must hold dates"),
        ("(NULL, '11')", "node, pattern", "must not be NULL"),
        ("(1, NULL, '11'), (1, 1, '10')", "node, socket, pattern", "must not be NULL"),
        ("(1, '11')", "host, pattern", "has no column node"),
    ],
)
def test_what_is_refused(con, rows, columns, message):
    with pytest.raises(duckdb.Error, match=f"disable_map: .*{message}"):
        maps(con, rows, columns)
