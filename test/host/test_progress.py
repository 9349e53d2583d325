"""One pipeline that DuckDB cannot gauge holds the whole bar at zero, so each macro is watched."""

import pyarrow as pa
import pytest

from progress import SHOW_PROGRESS

COUNTS = """
    SELECT node, 0 AS socket, core, DATE '2022-01-01' + day::INTEGER AS day, 4320 AS n
    FROM range(200) AS nodes(node), range(2, 18) AS cores(core), range(200) AS days(day)"""
READINGS = """
    SELECT node, 0 AS socket, core, to_timestamp(1660000000 + 20 * slot) AS timestamp,
        hash(slot, core) % 9 AS value
    FROM range(40) AS nodes(node), range(16) AS cores(core), range(2000) AS slots(slot)"""


@pytest.mark.parametrize(
    ("function", "source"),
    [
        ("disable_map", COUNTS),
        ("harvest_socket_days", COUNTS),
        ("harvest_transitions", COUNTS),
        ("harvest_readings", READINGS),
        ("harvest_counts", READINGS),
        ("harvest_reading_corr", READINGS),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_a_long_call_moves_the_bar(con, function, source):
    # The source itself looks at the bar, once per chunk, so the speed of the machine plays no part.
    seen = set()

    def look(nodes):
        seen.add(round(con.query_progress()))
        return pa.repeat(True, len(nodes))

    con.create_function("look", look, ["BIGINT"], "BOOLEAN", type="arrow", side_effects=True)
    con.execute(f"SET threads = 1; CREATE TABLE stored AS {source}; {SHOW_PROGRESS}")
    con.execute("CREATE VIEW source AS FROM stored WHERE look(node)")
    con.execute(f"CREATE TABLE result AS FROM {function}('source')")
    assert len({percent for percent in seen if 0 < percent < 90}) >= 2
