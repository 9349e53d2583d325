"""What the progress bar shows while a statement runs. Nothing here depends on how fast the machine is."""

from concurrent.futures import ThreadPoolExecutor, wait

import duckdb
import pytest

SHOW_PROGRESS = (
    "SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 0"
)


def percentages_until_interrupted(con, query, wanted):
    """The first `wanted` steps of the bar, in a query that would take very long if left to run."""
    con.execute(SHOW_PROGRESS)
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(con.execute, f"CREATE OR REPLACE TABLE watched AS {query}")
        # The minute only ends a test that has failed.
        for _ in range(30_000):
            if len(seen) == wanted or wait([running], timeout=0.002).done:
                break
            seen |= {percent for percent in [con.query_progress()] if percent > 0}
        con.interrupt()
        with pytest.raises(duckdb.InterruptException):
            running.result()
    assert len(seen) == wanted
    return sorted(seen)
