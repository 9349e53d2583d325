"""No argument aborts the host: what would not fit is refused."""

import resource
import subprocess
import sys

import duckdb
import pytest

from duckdb_harvest import locations
from duckdb_harvest.shell import BATCH_FLAGS, load_statement

STRATUM = "[{'units': 1e15, 'marked': 5e14, 'drawn': 5e14}]"
MEMBERS = "[{'id': i, 'cluster': 0, 'stratum': '', 'items': [1]} FOR i IN range(100000)]"
CELLS = "[{'cluster': i, 'level': i, 'products': [1, 1, 1, 1, 1, 1]} FOR i IN range(50000)]"
SUBJECT = """[{'id': 0, 'cluster': 0, 'entry': 0, 'exit': 1, 'failed': true,
    'covariates': range(100000)::DOUBLE[]}]"""
GREEDY = {
    f"harvest_stratified_tail({STRATUM}, 1)": "marks can be drawn",
    "harvest_draw(repeat('1', 100000000))": "at most 256 cores",
    f"harvest_overlap_test({MEMBERS})": "use smaller clusters",
    f"harvest_regression({CELLS})": "use fewer clusters",
    "harvest_cross_products(0, range(100000))": "1 to 512 regressors",
    f"harvest_hazard_fit({SUBJECT})": "at most 512 covariates",
    "len(harvest_bootstrap([[1.0]], 20000000, seed)) FROM range(100) AS seeds(seed)": "ask for fewer draws",
}


@pytest.mark.skipif(sys.platform != "linux", reason="skipped: only Linux enforces this cap")
@pytest.mark.parametrize("call", GREEDY, ids=lambda call: call.split("([")[0][:25])
def test_under_a_cap_that_duckdb_does_not_know(call):
    script = f"SET threads = 1; SET memory_limit = '1TB'; {load_statement()} SELECT {call}"
    process = subprocess.run(
        [locations.shell(), *BATCH_FLAGS, "-c", script],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 29, 3 << 29)),
        capture_output=True,
        text=True,
    )
    assert (process.returncode, GREEDY[call] in process.stderr) == (1, True), process.stderr


@pytest.mark.parametrize(
    "query",
    [
        "SELECT sum(len(harvest_bootstrap([[1.0]], 20000, seed))) FROM range(2000) AS seeds(seed)",
        "SELECT harvest_segments([{'id': 0, 'place': 0, 'size': 6e7, 'counts': [1]}], 1)",
        "FROM harvest_lines('lines.txt')",
        "FROM harvest_sensors('lines.txt')",
    ],
)
def test_within_the_memory_limit(con, tmp_path, monkeypatch, query):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines.txt").write_text("a\n" * 1_000_000)
    con.execute("SET memory_limit = '50MB'")
    with pytest.raises(duckdb.Error, match="more than memory_limit"):
        con.execute(query)
