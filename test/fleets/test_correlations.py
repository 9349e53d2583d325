"""Correlations from readings are those of residual_corr on the same samples."""

import duckdb
import pytest


@pytest.mark.parametrize(
    "options", ["decimate := 1", "decimate := 5", "grid := INTERVAL 5 MINUTE", "min_rows := 1e6"]
)
def test_readings_correlate_as_the_archive_does(con, tmp_path, options):
    """Three nodes across the end of a month, with dropouts, a frozen socket and a socket of one core."""
    con.execute("""
        SET TimeZone = 'America/New_York';
        CREATE TABLE samples AS
        SELECT TIMESTAMPTZ '2022-08-31 12:00:00Z' + to_seconds(20 * slot) AS timestamp,
            node::VARCHAR AS node, format('p{}_core{}_temp', socket, core) AS metric,
            CASE WHEN (node, socket) = (1, 1) THEN 40 ELSE 30 + hash(slot, node) % 9
                + hash(slot, core // 2) % 5 + hash(slot, node, socket, core) % 3 END::INTEGER AS value,
            strftime(make_timestamp(epoch_us(timestamp)), '%y-%m') AS year_month, 'ipmi_pub' AS plugin
        FROM range(4320) AS slots(slot), range(3) AS nodes(node),
            range(2) AS sockets(socket), range(6) AS cores(core)
        WHERE core // 2 <> node AND hash(core, slot, socket) % 50 > 0
            AND ((node, socket) <> (2, 0) OR core = 0)
    """)
    con.execute(f"COPY samples TO '{tmp_path}' (FORMAT parquet, PARTITION_BY (year_month, plugin, metric))")
    columns = "year_month, node, socket, core_a, core_b, n_rows, status, r"
    gate = "cores := 6, node_type := 'VARCHAR', on_incomplete := 'allow'"
    archive = f"residual_corr('{tmp_path}', {gate}, {options})"
    expected = con.sql(f"SELECT {columns} FROM {archive}").fetchall()
    found = con.sql(f"SELECT {columns} FROM harvest_reading_corr('samples', {options})").fetchall()
    assert len(found) == 2 * (5 * 6 + 1)
    assert [row[:-1] for row in found] == [row[:-1] for row in expected]
    assert [row[-1] for row in found] == pytest.approx([row[-1] for row in expected], abs=1e-9)


def test_quarter_hours_give_the_known_class_means(con, shared):
    query = """
        SELECT count(*), round(avg(r), 4) FROM harvest_reading_corr(?, cadence := INTERVAL 15 MINUTE)
        WHERE core_b = core_a + 1
        GROUP BY CASE WHEN core_a % 2 = 0 THEN 0 ELSE core_a % 4 END ORDER BY 1 DESC"""
    found = con.execute(query, [str(shared / "m100/quarter_hour_22-09.parquet")]).fetchall()
    assert found == [(96, 0.4539), (37, 0.6021), (32, 0.1639)]


DIRT = {
    "clean": "FROM tidy",
    "half delivered twice": "FROM tidy UNION ALL FROM tidy WHERE slot < 200",
    "a row repeated": "FROM tidy UNION ALL FROM tidy WHERE slot = 77",
    "jitter": """FROM tidy
        SELECT * REPLACE (timestamp + to_seconds(hash(slot, node)::HUGEINT % 3 - 1) AS timestamp)""",
    "fractions": "SELECT * REPLACE (value + hash(slot, core) % 10 / 10 AS value) FROM tidy",
    "fillers": """FROM tidy SELECT * REPLACE (CASE
        WHEN core // 2 = node::INTEGER THEN [0, -1, 255][node::INTEGER + 1]
        WHEN hash(slot, core) % 40 = 0 THEN 0 WHEN hash(core, slot) % 90 = 0 THEN 'inf'::DOUBLE
        ELSE value END AS value)""",
    "a smaller set wins": "FROM tidy WHERE slot % 9 < 3 AND core <> slot % 9 OR slot % 9 > 2 AND core < 3",
    "stuck": """FROM tidy SELECT * REPLACE (
        CASE WHEN slot > 4 AND (node = '0' OR core < 2) THEN 40 + core ELSE value END AS value)""",
}
GATE = "sockets := 1, cores := 6, node_type := 'VARCHAR'"


def dirty(con, folder, dirt):
    """The samples as an archive in `folder`, as the table `long`, and in no order as the table `wide`."""
    con.execute(f"""
        CREATE TABLE tidy AS
        SELECT TIMESTAMPTZ '2022-08-09 23:00:00Z' + to_seconds(20 * slot) AS timestamp, node::VARCHAR AS node,
            slot, core, format('p0_core{{}}_temp', core) AS metric,
            30e0 + hash(slot, node) % 9 + hash(slot, core // 2) % 5 + hash(slot, node, core) % 3 AS value
        FROM range(400) AS slots(slot), range(3) AS nodes(node), range(6) AS cores(core);
        CREATE TABLE long AS
        SELECT timestamp, node, metric, value,
            row_number() OVER (PARTITION BY timestamp, node, metric) AS copy
        FROM ({dirt});
        CREATE TABLE wide AS FROM (PIVOT long ON metric USING first(value)) ORDER BY hash(timestamp, node);
        COPY (SELECT *, '22-08' AS year_month FROM long)
        TO '{folder}' (FORMAT parquet, PARTITION_BY (year_month, metric))
    """)


@pytest.mark.parametrize("dirt", DIRT)
def test_every_route_gives_the_same_bits_on_dirty_input(con, tmp_path, dirt):
    dirty(con, tmp_path, DIRT[dirt])
    counts = con.sql(
        f"SELECT node, socket, core, day, n FROM harvest_presence('{tmp_path}', {GATE})"
    ).fetchall()
    assert (
        counts
        == con.sql("""
        SELECT node, 0, metric[8]::INTEGER, make_timestamp(epoch_us(timestamp))::DATE,
            count(DISTINCT timestamp)
        FROM long WHERE isfinite(value) GROUP BY ALL HAVING bool_or(value NOT IN (0, -1, 255)) ORDER BY ALL
    """).fetchall()
    )
    for table in ("long", "wide"):
        assert con.sql(f"SELECT * EXCLUDE unobserved FROM harvest_counts('{table}')").fetchall() == counts
    for sampling in ("decimate := 1", "decimate := 2", "grid := INTERVAL 1 MINUTE"):
        options = f"{sampling}, min_rows := 50"
        archive = con.sql(
            f"SELECT * EXCLUDE complete FROM residual_corr('{tmp_path}', {GATE}, {options})"
        ).fetchall()
        assert {row[-1].partition(":")[0] for row in archive} == {"frozen" if dirt == "stuck" else "ok"}
        for table in ("long", "wide"):
            assert con.sql(f"FROM harvest_reading_corr('{table}', {options})").fetchall() == archive


@pytest.mark.parametrize("table", ["long", "wide"])
def test_two_values_for_one_time_are_refused(con, tmp_path, table):
    other = "SELECT * REPLACE (value + 1 AS value) FROM tidy WHERE (slot, node, core) = (3, '1', 4)"
    dirty(con, tmp_path, f"FROM tidy UNION ALL {other}")
    message = "gives node 1, socket 0, core 4 two different values at 2022-08-09 23:01"
    with pytest.raises(duckdb.Error, match=f"harvest_reading_corr: {table} {message}"):
        con.sql(f"FROM harvest_reading_corr('{table}')").fetchall()


def test_threads_that_share_a_node_change_no_bit(con):
    con.execute("""
        CREATE TABLE wide AS
        SELECT to_timestamp(1.66e9 + 20 * (row // 3 % 110_000)) AS timestamp, row % 3 AS node,
            40 + hash(timestamp, node) % 97 / 7 AS p0_core0_temp,
            41 + hash(timestamp, 1) % 89 / 7 AS p0_core1_temp,
            CASE WHEN hash(timestamp, 2) % 50 > 0 THEN 42 + hash(timestamp, 3) % 83 / 7 END AS p0_core2_temp
        FROM range(331_000) AS rows(row)
    """)
    results = []
    for threads in (1, 4):
        con.execute(f"SET threads = {threads}")
        results.append(
            [
                con.sql(f"FROM {name}('wide')").fetchall()
                for name in ("harvest_counts", "harvest_reading_corr")
            ]
        )
    assert results[0] == results[1]
    assert sum(row[4] for row in results[0][0] if row[2] == 0) == 330_000


def test_readings_that_outgrow_the_memory_limit_are_refused(con):
    con.execute("""
        SET memory_limit = '32MB';
        CREATE VIEW long AS
        SELECT to_timestamp(1.66e9 + 20 * (row // 4000)) AS timestamp, row % 4000 // 4 AS node, 0 AS socket,
            row % 4 AS core, 40.1 AS value
        FROM range(4_000_000) AS rows(row)
    """)
    with pytest.raises(duckdb.Error, match=r"harvest_reading_corr: .* MiB, which is more than memory_limit"):
        con.sql("FROM harvest_reading_corr('long')").fetchall()
    assert con.sql(
        "WITH few AS (FROM long LIMIT 8) SELECT count(*) FROM harvest_counts('few')"
    ).fetchall() == [(8,)]
