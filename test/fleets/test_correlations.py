"""Correlations from readings are those of residual_corr on the same samples."""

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
