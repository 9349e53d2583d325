"""The host's threads come and go, the one that loaded the extension among them.

Each test has a process of its own: only the first load in a process counts, and a fault here is a crash.
"""

import subprocess
import sys

from duckdb_harvest import locations
from duckdb_harvest.shell import Shell, literal

MAPS = "SELECT count(DISTINCT pattern) AS maps FROM disable_map('counts')"
COUNTS = """
    CREATE TABLE counts AS
    SELECT node, 0 AS socket, (core + 2 * node) % 24 AS core, DATE '2022-01-01' AS day, 4320 AS n
    FROM range(500) AS nodes(node), range(16) AS cores(core)"""

# As a web server does. The pause lets a thread end wholly, so that the next inherits its stack and its id.
THREAD_A_STATEMENT = """
import sys, threading, time
import duckdb

con = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 1})
for statement in sys.argv[1:]:
    thread = threading.Thread(target=lambda: print(con.execute(statement).fetchall()))
    thread.start()
    thread.join()
    time.sleep(0.05)
"""


def test_the_thread_that_loaded_it_may_end():
    statements = [f"LOAD {literal(locations.extension())}", COUNTS, MAPS, MAPS]
    command = [sys.executable, "-c", THREAD_A_STATEMENT, *statements]
    host = subprocess.run(command, capture_output=True, text=True)
    assert (host.returncode, host.stdout.split()[-2:]) == (0, ["[(12,)]"] * 2), host.stderr


def test_duckdbs_own_threads_may_be_replaced():
    resized = "".join(f"SET threads = {n}; CREATE TABLE on_{n} AS {MAPS};" for n in (4, 1, 8, 2))
    results = "FROM on_4 UNION ALL FROM on_1 UNION ALL FROM on_8 UNION ALL FROM on_2"
    assert Shell(f"{COUNTS}; {resized}").rows(results) == [{"maps": 12}] * 4
