"""Benchmark inputs. Those that take long to make are kept between runs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

from bench.harness import Unavailable

REPOSITORY = Path(__file__).resolve().parents[2]
SIMULATED = "real sample counts with simulated temperatures"


def shared(relative: str = "") -> Path:
    """A path in the folder of real Marconi100 tables. The case is skipped if it is absent."""
    path = Path(os.environ.get("HARVEST_SHARED", REPOSITORY.parent / "shared")) / relative
    if not path.exists():
        raise Unavailable(f"{path} is absent; HARVEST_SHARED names the folder of real data")
    return path.resolve()


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The folder `name` under HARVEST_BENCH_DATA, which `make` fills once."""
    folder = Path(os.environ.get("HARVEST_BENCH_DATA", REPOSITORY / "build/bench")) / name
    if not folder.exists():
        print(f"making {folder}", flush=True)
        unfinished = folder.with_name(f"{name}.unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        make(unfinished)
        unfinished.rename(folder)
    return folder


def core_files(month: Path) -> list[Path]:
    return sorted(month.glob("*/metric=p*_core*_temp/*.parquet"))


def rows_of(month: Path) -> int:
    return sum(pq.read_metadata(file).num_rows for file in core_files(month))


def raw_archive(days: int, nodes: int) -> Path:
    """August 2022 in the archive's layout, as `year_month=22-08/` and `22-08.tar` side by side."""

    def expand(folder: Path) -> None:
        tool, counts = shared("tools/expand_raw.py"), shared("m100/daily/daily_22-08.parquet")
        first = f"2022-08-{min(10, 32 - days):02}"
        options = [f"--first={first}", f"--days={days}", f"--nodes={nodes}", "--tar"]
        subprocess.run([sys.executable, tool, counts, folder, *options], check=True)

    return cached(f"raw_{days}_days_{nodes}_nodes", expand)


def whole_month() -> Path:
    """The 4.2 billion rows of August 2022. Making them takes half an hour, so it has to be asked for."""
    if not os.environ.get("HARVEST_BENCH_MONTH"):
        raise Unavailable("set HARVEST_BENCH_MONTH=1 to run on a whole month")
    return raw_archive(days=31, nodes=984)
