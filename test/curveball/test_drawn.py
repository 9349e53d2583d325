"""The draws, their values and their shares, against `curveball_pvalue` and plain SQL."""

import subprocess
import sys
import textwrap

import duckdb
import numpy as np
import pytest
from pytest import approx

from manual import REPOSITORY, sql_blocks

# One shape for each engine: lanes, lockstep and scalar.
SHAPES = [(30, 9, 0.4), (15, 40, 0.4), (4, 700, 0.02)]


def create(con, rows, items, rate):
    lists = [np.flatnonzero(row) * 3 - 5 for row in np.random.default_rng(rows).random((rows, items)) < rate]
    con.execute(
        """CREATE TABLE sites AS
        SELECT site, site % 2 AS shore, site % 3 = 0 AS wooded, found
        FROM (SELECT unnest($1::INTEGER[][]) AS found, generate_subscripts($1, 1) AS site)""",
        [[row.tolist() for row in lists]],
    )


def rows(con, query):
    return con.execute(f"FROM ({query}) ORDER BY ALL").fetchall()


@pytest.mark.parametrize("shape", SHAPES)
def test_the_draws_the_values_and_the_test_agree(con, shape):
    create(con, *shape)
    call = "'sites', items := 'found', draws := 70, trades := 5, seed := 4, strata := 'shore'"
    con.execute(f"CREATE TABLE drawn AS FROM curveball_draws({call})")
    con.execute(f"CREATE TABLE null_values AS FROM curveball_null({call}, statistic := 'mean_gap')")
    con.execute(f"INSERT INTO null_values FROM curveball_null({call}, statistic := 'pair')")
    pairs = "drawn, unnest(found) AS x(a), unnest(found) AS y(b) WHERE a < b GROUP BY ALL"
    assert rows(con, f"SELECT draw, a, b, count(*) FROM {pairs}") == rows(
        con, "SELECT draw, slice_a, slice_b, value FROM null_values WHERE statistic = 'pair' AND value > 0"
    )
    gaps = rows(con, f"SELECT draw, avg(b - a) FROM {pairs}")
    assert gaps == rows(con, "SELECT draw, value FROM null_values WHERE statistic = 'mean_gap'")
    draws, gaps = np.array(gaps).T
    assert list(draws) == list(range(1, 71))
    [(observed, *test)] = rows(
        con,
        f"""SELECT observed, null_mean, null_sd, p_value
        FROM curveball_pvalue({call}, statistic := 'mean_gap')""",
    )
    assert test == approx([gaps.mean(), gaps.std(ddof=1), (1 + sum(gaps <= observed)) / 71], rel=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_row_keeps_its_columns_and_each_stratum_its_totals(con, shape):
    create(con, *shape)
    con.execute("INSERT INTO sites VALUES (-1, NULL, NULL, []), (-2, 0, false, NULL)")
    con.execute(
        """CREATE TABLE drawn AS
        FROM curveball_draws('sites', 3, items := 'Found', strata := ['wooded', 'Shore']);
        CREATE VIEW data AS FROM range(1, 4) AS draws(draw), sites WHERE found IS NOT NULL"""
    )
    assert con.execute("DESCRIBE drawn").fetchall() == con.execute("DESCRIBE data").fetchall()
    for margin in (
        "* REPLACE (len(found) AS found) FROM {}",
        "draw, shore, wooded, item, count(*) FROM {}, unnest(found) AS items(item) GROUP BY ALL",
    ):
        assert rows(con, "SELECT " + margin.format("drawn")) == rows(con, "SELECT " + margin.format("data"))
    assert shape[0] < 6 or rows(con, "FROM drawn") != rows(con, "FROM data")


def test_row_order_threads_and_memory_change_no_draw(con):
    # Many rows have equal lists, and the small limit cuts each block of 64 draws into batches.
    create(con, 3000, 4, 0.5)
    digest = "SELECT bit_xor(hash(draw, site, found)) FROM curveball_draws('{}', 70, 2, items := 'found')"
    con.execute("SET threads = 1; CREATE TABLE reversed AS FROM sites ORDER BY site DESC")
    expected = rows(con, digest.format("sites"))
    con.execute("SET threads = 3; SET memory_limit = '60MB'")
    assert rows(con, digest.format("reversed")) == expected


@pytest.mark.parametrize("kind", ["VARCHAR[]", "ENUM('Wren', 'O''Hara, gull', '01', '1', 'é')[]"])
def test_text_items_give_the_results_of_their_ranks(con, kind):
    create(con, 20, 5, 0.5)
    name = "['01', '1', 'O''Hara, gull', 'Wren', 'é'][({} + 5) // 3 + 1]".format
    con.execute(
        f"CREATE TABLE named AS SELECT site, [{name('x')} FOR x IN found]::{kind} AS found FROM sites"
    )
    call = "items := 'found', draws := 30"
    for function in ("curveball_pvalue", "curveball_null"):
        assert rows(con, f"FROM {function}('named', {call})") == rows(
            con,
            f"""SELECT * REPLACE ({name("slice_a")} AS slice_a, {name("slice_b")} AS slice_b)
            FROM {function}('sites', {call}, statistic := 'pair')""",
        )
    assert rows(con, f"SELECT draw, site, found::VARCHAR[] FROM curveball_draws('named', {call})") == rows(
        con, f"SELECT draw, site, [{name('x')} FOR x IN found] FROM curveball_draws('sites', {call})"
    )


@pytest.mark.parametrize("function", ["curveball_pvalue", "curveball_null", "curveball_draws"])
def test_a_lateral_call_equals_the_separate_calls(con, function):
    create(con, *SHAPES[0])
    call = f"""WITH own AS (FROM sites WHERE shore = {{0}})
        FROM {function}('own', items := 'found', draws := 70, seed := {{0}})""".format
    assert rows(con, f"FROM range(3) AS sides(side), LATERAL ({call('side')})") == rows(
        con, " UNION ALL ".join(f"SELECT {side}, * FROM ({call(side)})" for side in range(3))
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_shares_from_files_combine_to_the_test(con, shape, tmp_path):
    create(con, *shape)
    call = "items := 'found', draws := 150, statistic := 'pair'"
    for share, simd in enumerate(["auto", "portable", "auto", "auto"]):
        con.execute(f"SET harvest_simd = '{simd}'")
        con.execute(
            f"COPY (FROM curveball_share('sites', {share}, 4, {call})) TO '{tmp_path}/{share}.parquet'"
        )
    assert rows(con, f"FROM curveball_combine('{tmp_path}/*.parquet')") == rows(
        con, f"FROM curveball_pvalue('sites', {call})"
    )


def test_many_tests_at_once_stay_within_the_memory_limit(con):
    create(con, 10, 60, 0.3)
    con.execute("SET memory_limit = '40MB'")
    tests = "SELECT count(*) FROM range({}) AS t(i), curveball_pvalue('sites', 20000, 1, i, 'found')".format
    with pytest.raises(duckdb.Error, match=r"curveball_pvalue: .* more than memory_limit"):
        rows(con, tests(10))
    assert rows(con, tests(2))[0][0] > 3000


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
@pytest.mark.parametrize("function", ["curveball_draws", "curveball_null"])
def test_a_billion_draws_stream_in_little_memory(function):
    program = f"""
        import duckdb, duckdb_harvest, re, pathlib
        con = duckdb_harvest.load(duckdb.connect(config={{"allow_unsigned_extensions": True, "threads": 2}}))
        con.execute("SET memory_limit = '100MB'; SET enable_progress_bar = false")
        con.execute("CREATE TABLE maps AS SELECT [i % 5, i % 7 + 5] AS disabled_slices FROM range(60) t(i)")
        query = "SELECT count(draw) FROM (FROM {function}('maps', 1e9, 1) LIMIT 3e6)"
        print(con.execute(query).fetchall()[0][0])
        print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])"""
    output = subprocess.check_output([sys.executable, "-c", textwrap.dedent(program)], text=True)
    count, kibibytes = map(int, output.split())
    assert count == 3_000_000 and kibibytes < 300_000


def test_whole_quads_on_marconi100(con, shared):
    con.execute(
        """CREATE TABLE maps AS SELECT split(slices, ' ')::INTEGER[] AS disabled_slices FROM read_csv(?);""",
        [str(shared / "expected/maps.csv")],
    )
    [example] = [sql for sql in sql_blocks(REPOSITORY / "docs/null.md").values() if "whole_quads" in sql]
    # 2,000 draws of vegan 2.7.5's curveball, 10,000 trades apart, have this mean and standard deviation.
    assert con.execute(example).fetchall() == [(1715, approx(1194.3, abs=3), approx(23.7, abs=2), 0.001)]
