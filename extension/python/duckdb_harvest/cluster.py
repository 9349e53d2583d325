"""Sends months to the workers of a Dask cluster. Only paths and outcomes cross the network."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import TypeVar

from duckdb_harvest.errors import HarvestError

T = TypeVar("T")

# Of a worker's memory limit, as DuckDB takes of a machine's by default.
MEMORY_SHARE = 0.8


def each(address: str, task: Callable[..., T], months: Sequence[str]) -> Iterator[T]:
    """Yield `task(month, settings)` as the workers finish. Dask sends a dead worker's months to another."""
    distributed = _distributed()
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HarvestError(f"--scheduler: no Dask scheduler answers at '{address}' ({error})") from error
    with client:
        if months and not client.nthreads():
            print(f"Waiting for a worker to join {address}", flush=True)
        futures = {client.submit(_on_worker, task, month, pure=False): month for month in months}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            # Once forgotten, a finished month is not computed again when its worker dies.
            month = futures.pop(future)
            try:
                outcome = future.result()
            except Exception as error:
                raise HarvestError(f"month {month} failed on the cluster: {error}") from error
            future.release()
            yield outcome


def _on_worker(task: Callable[..., T], month: str) -> T:
    """A worker runs a month on each of its threads, so each gets one thread and its share of memory."""
    worker = _distributed().get_worker()
    settings = ["SET threads = 1"]
    if limit := worker.memory_manager.memory_limit:
        settings.append(f"SET memory_limit = '{int(MEMORY_SHARE * limit / worker.state.nthreads)} bytes'")
    return task(month, settings)


def _distributed() -> ModuleType:
    try:
        return importlib.import_module("distributed")
    except ImportError as error:
        raise HarvestError('--scheduler needs Dask: pip install "duckdb-harvest[cluster]"') from error
