"""No argument aborts the host: what would not fit is refused."""

import resource
import subprocess
import sys

import duckdb
import pytest

from duckdb_harvest import locations
from duckdb_harvest.shell import BATCH_FLAGS, load_statement

STRATUM = "[{'units': 1e15::UBIGINT, 'marked': 5e14::UBIGINT, 'drawn': 5e14::UBIGINT}]"
MEMBERS = "[{'cluster': 0::BIGINT, 'stratum': '', 'items': [1]} FOR i IN range(100000)]"
CELLS = "[{'cluster': i, 'level': i, 'products': [1.0]::DOUBLE[]} FOR i IN range(50000)]"
SUBJECT = """[{'id': 0::BIGINT, 'cluster': 0::BIGINT, 'entry': 0::UBIGINT, 'exit': 1::UBIGINT, 'failed': true,
    'covariates': range(100000)::DOUBLE[], 'kind': 0::BIGINT}]"""
GREEDY = {
    f"_harvest_stratified_tail({STRATUM}, 1)": "marks can be drawn",
    "harvest_draw(repeat('1', 100000000))": "at most 256 cores",
    f"_harvest_shuffled_overlaps({MEMBERS}, 1, 0)": "use smaller clusters",
    f"_harvest_regression({CELLS}, 1, [1]::UBIGINT[], 0, 0)": "use fewer clusters",
    "_harvest_cross_products([0.0::DOUBLE FOR i IN range(100000)])": "at most 512 values",
    f"_harvest_hazard({SUBJECT}, 0, 0)": "at most 512 covariates",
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
        "SELECT _harvest_segments([{'place': 0::BIGINT, 'size': 6e7::BIGINT, 'counts': [1::BIGINT]}], 1, 1)",
        "SELECT _harvest_lines(['lines.txt'])",
        "FROM harvest_sensors('lines.txt')",
    ],
)
def test_within_the_memory_limit(con, tmp_path, monkeypatch, query):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines.txt").write_text("a\n" * 1_000_000)
    con.execute("SET memory_limit = '50MB'")
    with pytest.raises(duckdb.Error, match="more than memory_limit"):
        con.execute(query)
