"""Has a cluster make the draws of the curveball null, when there are enough of them to pay for it."""

import contextlib
import glob
import shutil
import uuid
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from duckdb_harvest import cluster, output
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal


@contextlib.contextmanager
def drawn(shell: Shell, tables: Path, out: Path, scheduler: str | None) -> Iterator[list[str]]:
    """The steps that hand the workers' draws to run.sql; none if it is to draw itself. Hold `locked(out)`."""
    work = output.scratch(out, "draws")
    try:
        yield [] if scheduler is None else _draw(shell, tables, work, scheduler)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _draw(shell: Shell, tables: Path, work: Path, scheduler: str) -> list[str]:
    [settings] = shell.rows("SELECT $draws >= $cluster_min_draws AS pays, $cluster_shares AS shares")
    if not settings["pays"]:
        print("The draws are made here: a cluster pays only from cluster_min_draws on", flush=True)
        return []
    shares = settings["shares"]
    if not isinstance(shares, int) or shares < 1:
        raise HarvestError(f"cluster_shares must be a whole number from 1 up, not {shares}")
    print(f"Sending the draws to the cluster in {shares} shares", flush=True)
    maps = work / "maps.parquet"
    shell.rows("cluster/export_maps.sql", tables=tables, exported_maps=maps)
    files = cluster.each(scheduler, work, partial(_draw_share, shell, maps), range(shares))
    patterns = [glob.escape(str(file)) for file in files]
    return [f"SET VARIABLE share_files = {literal(patterns)}", "cluster/null_tests.sql"]


def _draw_share(shell: Shell, maps: Path, share: int, settings: Sequence[str]) -> Path:
    # A name of its own, so that a second attempt never meets a first.
    file = maps.with_name(f"{uuid.uuid4()}.parquet")
    pattern = glob.escape(str(maps))
    shell.rows(*settings, "cluster/draw_share.sql", exported_maps=pattern, share=share, share_file=file)
    return file
