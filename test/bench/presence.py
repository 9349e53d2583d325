"""`harvest_presence` against its peers, on other layouts, at scale and on two threads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.harness import (
    Case,
    Contender,
    contests,
    costs_at_most,
    faster,
    memory_below,
    memory_growth,
    sql,
)
from bench.inputs import SIMULATED, cached, core_files, raw_archive, rows_of, shared, whole_month
from bench.layouts import LAYOUTS, MONTH, real_month, rewritten, usual
from bench.presence_pages import decompression
from bench.presence_peers import (
    Digest,
    digest,
    group_by,
    warm_up_on_one_thread,
    with_pandas,
    with_polars,
)
from bench.scaling import on_two_threads
from duckdb_harvest.shell import literal

OURS, DUCKDB, FLOOR = "harvest_presence", "DuckDB GROUP BY", "decompression alone"
TUNED_LAYOUTS = [
    "pyarrow defaults",
    "sorted by time",
    "late by seconds",
    "late, pyarrow defaults",
    "late by milliseconds",
]
# What plain SQL must count where rows are not samples.
COUNTS = {"some NULLs": "count(value)", "delivered twice": "count(DISTINCT timestamp)"}


def ours(path: Path, name: str = OURS, threads: int = 1, work: float = 1, options: str = "") -> Contender:
    counts = f"""SELECT node, socket * 256 + core AS position, day - DATE '1970-01-01' AS day, n
                 FROM harvest_presence({literal(path)}{options})"""
    # Like each peer, it first counts one file, so that no timing includes loading the code.
    warm_up = f"FROM harvest_presence({literal(path)}, sockets := 1, cores := 1, on_incomplete := 'allow')"
    return sql(name, digest(counts), warm_up, threads, work)


def plain_sql(month: Path, rows: int, count: str = "count(*)") -> Contender:
    files = core_files(month)
    return sql(DUCKDB, group_by(files, count), setup=group_by(files[:1]), work=rows)


def peer(name: str, count: Callable[[list[Path]], Digest], month: Path, rows: int) -> Contender:
    return Contender(name, count, partial(warm_up_on_one_thread, count, core_files(month)), rows)


def case_real() -> Case:
    month = real_month()
    rows = rows_of(month)
    return Case(
        f"{rows:,} rows: a real file of the archive, which holds node power, under each core's name",
        [ours(month, work=rows), plain_sql(month, rows)],
        [faster(OURS, DUCKDB, 10)],
        unit="row",
    )


def case_peers() -> Case:
    month = usual()
    rows = rows_of(month)
    return Case(
        f"{rows:,} rows in the archive's layout; {SIMULATED}",
        [
            ours(month, work=rows),
            decompression(FLOOR, core_files(month), ["timestamp", "node"], rows),
            plain_sql(month, rows),
            peer("Polars", with_polars, month, rows),
            peer("pandas", with_pandas, month, rows),
        ],
        [
            faster(OURS, DUCKDB, 25),
            faster(OURS, "Polars", 15),
            faster(OURS, "pandas", 70),
            costs_at_most(OURS, FLOOR, 1.4),
        ],
        unit="row",
    )


def case_layouts() -> Case:
    def job(layout: str) -> tuple[Contender, Contender, float]:
        month = rewritten(layout)
        rows = rows_of(month)
        theirs = plain_sql(month, rows, COUNTS.get(layout, "count(*)"))
        return ours(month, work=rows), theirs, 8 if layout in TUNED_LAYOUTS else 1

    jobs = contests({layout: job(layout) for layout in LAYOUTS})
    return Case(f"the same samples in other layouts; {SIMULATED}", *jobs, unit="row")


def case_tenfold() -> Case:
    # So few nodes may leave a position unused.
    count = partial(ours, options=", on_incomplete := 'allow'")
    sizes = {"3 days, 20 nodes": (3, 20), "30 days": (30, 20), "200 nodes": (3, 200)}
    base, days, nodes = sizes
    return Case(
        f"ten times the days, and ten times the nodes; {SIMULATED}",
        [count(raw_archive(*size) / MONTH, name) for name, size in sizes.items()],
        [costs_at_most(days, base, 11), costs_at_most(nodes, base, 11), memory_growth(days, base, 8)],
        agree=lambda _, __: True,
    )


def case_threads() -> Case:
    source = usual()

    def link(folder: Path) -> None:
        for socket in range(16):
            for core in range(24):
                target = folder / MONTH / "plugin=ipmi_pub" / f"metric=p{socket}_core{core}_temp"
                target.parent.mkdir(parents=True, exist_ok=True)
                target.symlink_to(
                    (source / "plugin=ipmi_pub" / f"metric=p{socket % 2}_core{core}_temp").resolve()
                )

    query = f"FROM harvest_presence({literal(cached('presence_16_sockets', link))}, sockets := 16)"
    return on_two_threads(f"{8 * rows_of(source):,} rows in one month; {SIMULATED}", query)


def case_whole_month() -> Case:
    root = whole_month()
    rows = rows_of(root / MONTH)
    published = f"""SELECT node::BIGINT AS node, socket::BIGINT * 256 + core AS position, n,
                           epoch_ms(day) // 86400000 AS day
                    FROM {literal(shared("m100/daily/daily_22-08.parquet"))}"""
    copies = {"tree": root / MONTH, "tar": root / "22-08.tar"}
    return Case(
        f"{rows:,} rows on two threads, against the counts that went in; {SIMULATED}",
        [
            sql("published counts", digest(published), work=rows),
            *(ours(path, name, 2, rows) for name, path in copies.items()),
        ],
        [memory_below(name, 256) for name in copies],
        unit="row",
        repeats=1,
    )


def case_whole_month_threads() -> Case:
    month = whole_month() / MONTH
    return on_two_threads(f"{rows_of(month):,} rows; {SIMULATED}", f"FROM harvest_presence({literal(month)})")
