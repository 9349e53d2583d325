"""Each habit of DuckDB that harvest leans on, in the order of docs/planner.md.

A failure here after an upgrade of DuckDB says which trick to rework, or that it is no longer needed.
"""

import json
import threading

import duckdb
import pyarrow as pa
import pytest

from progress import percentages_until_interrupted

A_LIST = "(SELECT list(range) AS input FROM range(3))"


def operators(con, query):
    """The names in the physical plan, each before its children, and the probe side before the build side."""

    def names(operator):
        return [operator["name"].lower(), *(name for child in operator["children"] for name in names(child))]

    [plan] = json.loads(con.execute(f"EXPLAIN (FORMAT json) {query}").fetchone()[1])
    return names(plan)


def chunk_sizes(con, query):
    """How many rows each call of `work` gets."""
    sizes = []

    def work(ticks):
        sizes.append(len(ticks))
        return ticks

    con.create_function("work", work, ["BIGINT"], "BIGINT", type="arrow", side_effects=True)
    con.execute(query).fetchall()
    return sizes


def test_ticks_stream_past_the_input_because_their_number_is_overstated(con):
    con.execute("CREATE TABLE input AS FROM range(100_000)")
    plan = operators(con, "FROM input, _harvest_ticks(2)")
    assert plan.index("_harvest_ticks") < plan.index("seq_scan")


def test_ticks_stay_apart_beside_a_list(con):
    query = f"SELECT work(tick), input FROM _harvest_ticks(50), {A_LIST}"
    assert chunk_sizes(con, query) == [1] * 50


def test_ticks_run_on_several_threads(con):
    both = threading.Barrier(2, timeout=60)

    def meet(ticks):
        return pa.array([both.wait()], pa.int64())

    con.create_function("meet", meet, ["BIGINT"], "BIGINT", type="arrow", side_effects=True)
    con.execute("SET threads = 2")
    query = f"SELECT sum(meet(tick)), min(input) FROM _harvest_ticks(2), {A_LIST}"
    assert con.execute(query).fetchone()[0] == 1


def test_ticks_move_the_bar_from_the_start(con):
    query = f"SELECT sum(tick), min(input) FROM _harvest_ticks(4e9), {A_LIST}"
    assert percentages_until_interrupted(con, query, 5)[0] < 50


def test_constants_from_values_leave_the_bar_alone(con):
    query = f"""
        WITH plan AS MATERIALIZED (FROM {A_LIST}, (SELECT 7 AS constant FROM (VALUES (1))))
        SELECT sum(tick), min(input), min(constant) FROM _harvest_ticks(4e9), plan"""
    assert percentages_until_interrupted(con, query, 5)[0] < 50


def test_filters_reach_a_scan_through_the_macro_that_drops_its_filler_rows(con, exadata, tmp_path):
    [month] = exadata.glob("year_month=*")
    (tmp_path / month.name).symlink_to(month)
    broken = tmp_path / "year_month=99-01/plugin=ipmi_pub/metric=p0_core0_temp/a_0.parquet"
    broken.parent.mkdir(parents=True)
    broken.write_text("not Parquet")
    scan = f"SELECT count(*), count(n) FROM harvest_presence('{tmp_path}')"
    rows, filled = con.execute(f"{scan} WHERE year_month = ?", [month.name.partition("=")[2]]).fetchone()
    assert rows == filled > 0
    with pytest.raises(duckdb.Error, match="99-01"):
        con.execute(scan).fetchall()


def test_a_glob_hears_an_interrupt(con):
    """One draw of a million trades per row is a single call, which would take minutes."""
    con.execute(
        "CREATE TABLE maps AS SELECT [range % 7, 7 + range % 5] AS disabled_slices FROM range(200_000)"
    )
    timer = threading.Timer(0.5, con.interrupt)
    timer.start()
    with pytest.raises(duckdb.InterruptException):
        con.execute("FROM curveball_pvalue('maps', draws := 1, trades := 1e6)").fetchall()
    timer.join()


def test_a_macro_can_choose_its_statement_with_a_function_of_ours(con):
    con.execute(
        "CREATE MACRO chosen(pattern) AS TABLE FROM query('SELECT ' || len(harvest_draw(pattern)) || ' > 0')"
    )
    assert con.execute("FROM chosen('0011')").fetchall() == [(True,)]


def test_a_typed_argument_is_bound_though_the_macro_ignores_it(con):
    con.execute("CREATE TABLE source (node INTEGER, mask TEXT); CREATE MACRO ignoring(probe BOOLEAN) AS 1")
    with pytest.raises(duckdb.BinderException, match="absent"):
        con.execute("SELECT ignoring(EXISTS (SELECT absent FROM source))")


def test_the_columns_of_a_relation_choose_the_reader(con):
    masks = "SELECT 1 AS node, 0 AS socket, '0xCFFC3C' AS mask"
    patterns = "SELECT 1 AS node, 0 AS socket, '001111000011111111110011' AS pattern"
    maps = [
        con.execute(f"WITH source AS ({source}) SELECT pattern FROM disable_map('source')").fetchall()
        for source in (masks, patterns)
    ]
    assert maps == [[("001111000011111111110011",)]] * 2


def test_a_cte_is_bound_where_it_is_used_and_then_inlined(con):
    con.execute("WITH unused AS NOT MATERIALIZED (FROM absent) SELECT 1")
    query = "FROM range(5) WHERE range > 2"
    through_a_cte = f"WITH call AS NOT MATERIALIZED ({query}) FROM query_table('call')"
    assert operators(con, through_a_cte) == operators(con, query)


def test_typeof_is_a_constant_that_can_choose_a_type(con):
    choice = "CASE WHEN typeof([any_value(items)]) = 'VARCHAR[][]' THEN 'names' ELSE 'numbers' END"
    chosen = f"typeof(struct_extract({{numbers: [1], names: ['a']}}, {choice}))"
    types = [
        con.execute(f"SELECT {chosen} FROM (SELECT {items} AS items)").fetchone()[0]
        for items in ("[2]", "['b']")
    ]
    assert types == ["INTEGER[]", "VARCHAR[]"]


def test_tests_of_absent_columns_cost_nothing(con):
    query = """
        WITH tagged AS NOT MATERIALIZED (SELECT *, NULL::VARCHAR AS field FROM range(10))
        FROM tagged WHERE field IS NULL OR regexp_matches(field || range, 'status')"""
    assert "filter" not in operators(con, query)
