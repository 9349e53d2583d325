import os
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest

from duckdb_harvest import locations
from duckdb_harvest.shell import BATCH_FLAGS, load_statement

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="skipped: the tripwire needs Linux")


def thread_masks():
    return {frozenset(os.sched_getaffinity(int(task.name))) for task in Path("/proc/self/task").iterdir()}


@pytest.mark.parametrize("threads", [1, 2])
def test_it_visits_every_allowed_cpu_and_leaves_no_thread_pinned(con, threads):
    con.execute(f"SET pin_threads = 'off'; SET threads = {threads}")
    before = thread_masks()
    cpus = con.sql("SELECT DISTINCT cpu FROM harvest_tripwire(0.05)").fetchall()
    assert {cpu for (cpu,) in cpus} == os.sched_getaffinity(0)
    assert thread_masks() == before


def test_it_keeps_to_the_mask_of_its_process():
    cpu = max(os.sched_getaffinity(0))
    query = f"{load_statement()} SELECT DISTINCT cpu FROM harvest_tripwire(0.01)"
    printed = subprocess.check_output(
        [locations.shell(), *BATCH_FLAGS, "-csv", "-c", query],
        preexec_fn=lambda: os.sched_setaffinity(0, {cpu}),
        text=True,
    )
    assert printed.split() == ["cpu", str(cpu)]


def test_an_interrupt_stops_it_and_restores_the_affinity(con):
    before = os.sched_getaffinity(0)
    threading.Timer(0.2, con.interrupt).start()
    with pytest.raises(duckdb.InterruptException):
        con.execute("FROM harvest_tripwire(seconds := 60)").fetchall()
    assert os.sched_getaffinity(0) == before
    assert con.sql("SELECT sum(mismatches) FROM harvest_tripwire(0.01)").fetchall()[0] == (0,)
