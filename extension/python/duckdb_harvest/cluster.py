"""Sends tasks to the workers of a Dask cluster. Only paths and outcomes cross the network."""

import hashlib
import importlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[Item, Sequence[str]], Result]
"""Takes an item, and the statements that fit a shell to its worker. It may be run more than once."""

# Of a worker's memory limit, as DuckDB takes of a machine's by default.
MEMORY_SHARE = 0.8


def each(address: str, work: Path, task: Task[Item, Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield the tasks' results as they come. Dask gives a dead worker's tasks to another.

    `work` is the folder in which they write, which every worker must see.
    """
    distributed = _distributed()
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HarvestError(f"--scheduler: no Dask scheduler answers at '{address}' ({error})") from error
    with client:
        if items and not client.nthreads():
            print(f"Waiting for a worker to join {address}", flush=True)
        scripts = scripts_digest()
        futures = {client.submit(_on_worker, work, scripts, task, item, pure=False): item for item in items}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except Exception as error:
                raise HarvestError(f"task {futures[future]} failed on the cluster: {error}") from error
            # Dask would compute it again if the worker that holds it died.
            future.release()
            yield result


def scripts_digest(folder: Path | None = None) -> str:
    """Changes with any script in a folder, which by default is the installed sql/."""
    scripts = sorted((folder or locations.scripts()).rglob("*.sql"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in scripts)).hexdigest()


def _on_worker(work: Path, scripts: str, task: Task[Item, Result], item: Item) -> Result:
    if not work.is_dir():
        raise HarvestError(f"a worker cannot see {work}; put DATA and --out on a file system that all share")
    if scripts_digest() != scripts:
        raise HarvestError("a worker has other scripts than this command; install the same release on all")
    # A worker runs a task on each of its threads, so each shell gets one thread and its share of memory.
    worker = _distributed().get_worker()
    settings = ["SET threads = 1"]
    if limit := worker.memory_manager.memory_limit:
        settings.append(f"SET memory_limit = '{int(MEMORY_SHARE * limit / worker.state.nthreads)} bytes'")
    return task(item, settings)


def _distributed() -> ModuleType:
    try:
        return importlib.import_module("distributed")
    except ImportError as error:
        raise HarvestError('--scheduler needs Dask: pip install "duckdb-harvest[cluster]"') from error
