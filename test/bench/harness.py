"""What a benchmark case is made of, and how one contender is measured."""

import multiprocessing
import operator
import os
import re
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

import duckdb_harvest


@dataclass(frozen=True)
class Contender:
    """One way to do a job. Both functions run in a fresh process, so they must be picklable:
    functions of a module, or `functools.partial` of them."""

    name: str
    run: Callable[..., Any]
    """Timed. Returns the answer, or None if there is none to compare. Takes the result of `setup`, if any."""
    setup: Callable[[], Any] | None = None
    work: float = 1
    """Units of work done, such as trades. Ratios compare the time a unit."""
    read_back: Callable[[Any], Any] | None = None
    """Not timed. For a job that stores its answer, fetches it from what `run` returned."""
    job: str = ""
    """In a case of several jobs, answers are compared within each."""


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    mebibytes: float
    """Peak resident memory above what the process held after its setup."""
    work: float


Costs = Mapping[str, Cost]


@dataclass(frozen=True)
class Target:
    label: str
    measure: Callable[[Costs], float]
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Case:
    about: str
    """The job and its input. It says so if the input is simulated."""
    contenders: Sequence[Contender]
    targets: Sequence[Target] = ()
    agree: Callable[[Any, Any], bool] = operator.eq
    """Compares the first answer to a job with each of the others."""
    unit: str | None = None
    """What `work` counts."""
    repeats: int | None = None
    """For a case too long to repeat as often as the others."""


class Unavailable(Exception):
    """Raised by a case whose input is absent. The case is reported as skipped."""


def _ratio(top: str, bottom: str, clock: str, costs: Costs) -> float:
    a, b = costs[top], costs[bottom]
    return float(getattr(a, clock) / a.work / (getattr(b, clock) / b.work))


def faster(ours: str, than: str, times: float, clock: str = "cpu") -> Target:
    """`clock` is "cpu" or "wall"."""
    return Target(
        f"{ours}: speed-up over {than} ({clock})", partial(_ratio, than, ours, clock), at_least=times
    )


def contests(jobs: Mapping[str, tuple[Contender, Contender, float]]) -> tuple[list[Contender], list[Target]]:
    """For a case of several jobs, each with ours, its peer, and how many times as fast ours must be."""
    contenders, targets = [], []
    for job, (ours, peer, times) in jobs.items():
        ours, peer = (replace(one, name=f"{job}: {one.name}", job=job) for one in (ours, peer))
        contenders += [ours, peer]
        targets.append(replace(faster(ours.name, peer.name, times), label=f"{job}: speed-up (cpu)"))
    return contenders, targets


def costs_at_most(ours: str, of: str, times: float) -> Target:
    return Target(f"{ours}: multiple of {of} (cpu)", partial(_ratio, ours, of, "cpu"), at_most=times)


def memory_below(ours: str, mebibytes: float) -> Target:
    return Target(f"{ours}: peak MiB", lambda costs: costs[ours].mebibytes, at_most=mebibytes)


def memory_growth(ours: str, over: str, mebibytes: float) -> Target:
    label = f"{ours}: MiB more than {over}"
    return Target(label, lambda costs: costs[ours].mebibytes - costs[over].mebibytes, at_most=mebibytes)


def connect(setup: str = "", threads: int = 1) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"allow_unsigned_extensions": True, "threads": threads})
    duckdb_harvest.load(connection)
    connection.execute(f"SET enable_progress_bar = false; {setup}")
    return connection


def _fetch(query: str, connection: duckdb.DuckDBPyConnection) -> list[tuple[Any, ...]]:
    return connection.execute(query).fetchall()


def sql(name: str, query: str, setup: str = "", threads: int = 1, work: float = 1) -> Contender:
    """A contender whose answer is the rows of the last statement of `query`. `setup` is not timed."""
    return Contender(name, partial(_fetch, query), partial(connect, setup, threads), work)


def _resident_mebibytes(field: str) -> float:
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+) kB", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else float("nan")


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _measure_here(contender: Contender) -> tuple[Cost, Any]:
    state = (contender.setup(),) if contender.setup else ()
    if os.access(reset := Path("/proc/self/clear_refs"), os.W_OK):
        reset.write_text("5")  # forgets the peak of the setup
    idle, cpu, wall = _resident_mebibytes("VmRSS"), _cpu_seconds(), time.perf_counter()
    answer = contender.run(*state)
    cpu, wall = _cpu_seconds() - cpu, time.perf_counter() - wall
    peak = max(
        _resident_mebibytes("VmHWM") - idle, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    )
    if contender.read_back:
        answer = contender.read_back(answer)
    return Cost(cpu, wall, peak, contender.work), answer


def measure(contender: Contender) -> tuple[Cost, Any]:
    """The cost, child processes included, and the answer of one run in a fresh process."""
    # NumPy's idle threads spin for a while after its import, on the clock and the cores being measured.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure_here, contender).result()
