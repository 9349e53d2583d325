"""`harvest_presence` against its peers, on other layouts, at scale and on two threads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from bench.harness import Case, Contender, costs_at_most, faster, memory_below, memory_growth, sql
from bench.inputs import SIMULATED, cached, raw_archive, shared, whole_month
from bench.presence_pages import decompression
from bench.presence_peers import (
    Digest,
    core_files,
    digest,
    group_by,
    warm_up_on_one_thread,
    with_pandas,
    with_polars,
)
from bench.scaling import on_two_threads
from duckdb_harvest.shell import literal

OURS, DUCKDB, FLOOR = "harvest_presence", "DuckDB GROUP BY", "decompression alone"
MONTH = "year_month=22-08"


def usual() -> Path:
    return raw_archive(days=3, nodes=200) / MONTH


def rows_of(month: Path) -> int:
    return sum(pq.read_metadata(file).num_rows for file in core_files(month))


def ours(path: Path, name: str = OURS, threads: int = 1, work: float = 1, options: str = "") -> Contender:
    counts = f"""SELECT node, socket * 256 + core AS position, day - DATE '1970-01-01' AS day, n
                 FROM harvest_presence({literal(path)}{options})"""
    # Like each peer, it first counts one file, so that no timing includes loading the code.
    warm_up = f"FROM harvest_presence({literal(path)}, sockets := 1, cores := 1, on_incomplete := 'allow')"
    return sql(name, digest(counts), warm_up, threads, work)


def plain_sql(month: Path, rows: int) -> Contender:
    files = core_files(month)
    return sql(DUCKDB, group_by(files), setup=group_by(files[:1]), work=rows)


def peer(name: str, count: Callable[[list[Path]], Digest], month: Path, rows: int) -> Contender:
    return Contender(name, count, partial(warm_up_on_one_thread, count, core_files(month)), rows)


def derive(name: str, make_file: Callable[[Path, Path], object]) -> Path:
    """The usual month with each file made anew from its original."""
    source = usual()

    def make(folder: Path) -> None:
        for file in core_files(source):
            target = folder / MONTH / file.relative_to(source)
            target.parent.mkdir(parents=True)
            make_file(file, target)

    return cached(name, make) / MONTH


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


def against_group_by(month: Path, layout: str) -> Case:
    rows = rows_of(month)
    contenders = [ours(month, work=rows), plain_sql(month, rows)]
    return Case(f"{rows:,} rows {layout}; {SIMULATED}", contenders, [faster(OURS, DUCKDB, 2)], unit="row")


def case_sorted_by_time() -> Case:
    def sort(file: Path, target: Path) -> None:
        table = pq.ParquetFile(file).read().sort_by("timestamp")
        options = {"compression": "zstd", "data_page_version": "2.0", "use_dictionary": ["node"]}
        pq.write_table(table, target, row_group_size=400_000, **options)

    return against_group_by(derive("presence_by_time", sort), "sorted by time")


def case_copied_by_duckdb() -> Case:
    def copy(file: Path, target: Path) -> None:
        duckdb.execute(
            f"COPY (FROM read_parquet({literal(file)}, hive_partitioning = false)) TO {literal(target)}"
        )

    return against_group_by(derive("presence_copied", copy), "rewritten by DuckDB's COPY")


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
