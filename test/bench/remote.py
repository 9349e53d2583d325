"""What counting a tar costs over HTTP, in requests and bytes."""

import contextlib
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from bench.harness import Case, Contender, Target, connect, sql
from bench.inputs import SIMULATED, core_files, raw_archive, whole_month
from bench.layouts import MONTH
from duckdb_harvest.shell import literal
from web_server import Web, serving

QUERY = "SELECT count(*), sum(n) FROM harvest_presence({})"
# The servers last until the benchmark ends.
SERVERS = contextlib.ExitStack()


def _count(url: str, connection: duckdb.DuckDBPyConnection) -> object:
    connection.register_filesystem(Web())
    return connection.execute(QUERY.format(literal(url))).fetchall()


def _over_http(root: Path, about: str) -> Case:
    server, tar = SERVERS.enter_context(serving(root)), root / "22-08.tar"
    footers = [pq.read_metadata(file) for file in core_files(root / MONTH)]
    groups = [footer.row_group(group) for footer in footers for group in range(footer.num_row_groups)]
    needed = sum(group.column(column).total_compressed_size for group in groups for column in (0, 2))
    needed += sum(footer.serialized_size for footer in footers)

    def fetched() -> int:
        return sum(len(part) for _, part in server.sent)

    return Case(
        f"{about}: a tar of {tar.stat().st_size / 1e6:,.0f} MB and {len(groups):,} row groups; {SIMULATED}",
        [
            sql("local", QUERY.format(literal(tar))),
            Contender("over HTTP", partial(_count, f"{server.url}/{tar.name}"), connect),
        ],
        [
            Target("requests", lambda _: len(server.sent)),
            Target("MB fetched", lambda _: fetched() / 1e6),
            Target("multiple of the footers, times and nodes", lambda _: fetched() / needed),
        ],
        repeats=1,
    )


def case_three_days() -> Case:
    return _over_http(raw_archive(days=3, nodes=200), "three days of 200 nodes")


def case_whole_month() -> Case:
    return _over_http(whole_month(), "a whole month")
