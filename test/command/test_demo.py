"""The demo finds what it plants."""

from duckdb_harvest import locations
from duckdb_harvest.shell import Shell


def test_every_planted_fact_is_found(demo_out):
    shell = Shell((locations.scripts() / "demo/fleet.sql").read_text())
    steps = ["demo/truth.sql", "ATTACH $database AS results (READ_ONLY)", "demo/comparisons.sql"]
    rows = shell.rows(*steps, "FROM comparisons", database=demo_out / "results.duckdb")

    assert {row["fact"]: row["agrees"] for row in rows} == dict.fromkeys(
        [
            "maps",
            "second lot",
            "defects",
            "thermal coupling",
            "lost core",
            "replaced processor",
            "socket-tag swap",
        ],
        True,
    )
    assert "480 equal" in (demo_out / "printed.txt").read_text()
