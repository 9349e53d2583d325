"""What the progress bar shows while a statement runs."""

from concurrent.futures import ThreadPoolExecutor, wait


def moves_the_bar(con, query):
    con.execute(
        "SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 0"
    )
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(con.execute, f"CREATE OR REPLACE TABLE watched AS {query}")
        while wait([running], timeout=0.002).not_done:
            seen.add(round(con.query_progress()))
    running.result()
    return len({percent for percent in seen if 0 < percent < 90}) >= 2
