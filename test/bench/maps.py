"""disable_map against plain SQL, and on a very large fleet."""

from bench.harness import Case, Contender, costs_at_most, sql
from bench.inputs import shared
from duckdb_harvest.shell import literal

# One bit mask a socket-day, then the commonest. It checks nothing, and stops at 31 cores.
PLAIN_SQL = """
WITH clean_days AS (
    SELECT node, socket, day, bit_or(1 << core::INTEGER) AS reporting
    FROM read_parquet({files})
    GROUP BY ALL
    HAVING count(*) = 16 AND min(n) > 3888 AND max(n) <= 4320
),
maps AS (SELECT node, socket, reporting, count(*) AS days, min(day) AS since FROM clean_days GROUP BY ALL),
modal AS (SELECT node, socket, arg_min(reporting, (-days, since)) AS reporting FROM maps GROUP BY ALL)
SELECT node, socket, list_filter(range(24), lambda core: reporting >> core & 1 = 0) FROM modal ORDER BY ALL
"""


def case_real() -> Case:
    files = literal(shared("m100/daily") / "*.parquet")
    ours = f"SELECT node, socket, disabled_cores FROM disable_map({files}) WHERE pattern IS NOT NULL"
    return Case(
        "modal maps from all 26.7 million real daily counts",
        [sql("disable_map", ours), sql("plain SQL", PLAIN_SQL.format(files=files))],
        [costs_at_most("disable_map", "plain SQL", 1)],
    )


def _fleet(name: str, sockets: int, days: int = 1) -> Contender:
    counts = f"""
        CREATE TABLE counts AS
        SELECT id // 2 AS node, id % 2 AS socket, (core + 2 * id) % 24 AS core,
            DATE '2022-01-01' + day::INTEGER AS day, 4320 AS n
        FROM range({sockets}) AS sockets(id), range(16) AS cores(core), range({days}) AS days(day)
        ORDER BY id, core, day"""
    maps = "SELECT count(DISTINCT pattern), count(pattern) = count(*) FROM disable_map('counts')"
    return sql(name, maps, counts)


def case_tenfold() -> Case:
    sizes = {"2,000 sockets, 30 days": (2000, 30), "300 days": (2000, 300), "20,000 sockets": (20_000, 30)}
    base, days, sockets = sizes
    return Case(
        "simulated counts: ten times the days, and ten times the sockets",
        [_fleet(name, *size) for name, size in sizes.items()],
        [costs_at_most(days, base, 11), costs_at_most(sockets, base, 11)],
    )


def case_million() -> Case:
    return Case(
        "simulated counts: ten times the sockets, up to a million",
        [_fleet("100,000 sockets", 100_000), _fleet("a million sockets", 1_000_000)],
        [costs_at_most("a million sockets", "100,000 sockets", 11)],
    )
