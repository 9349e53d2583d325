"""Drives the scripts of sql/ for tests."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import duckdb

import duckdb_harvest
from duckdb_harvest.shell import Shell


def open_results(database):
    """A read-only connection without the extension, as a BI tool has."""
    return duckdb.connect(str(database), read_only=True)


def run_scripts(folder, steps, **variables):
    """Run the steps (paths under sql/, or statements) into a new database, and open it.

    The variables override sql/parameters.sql. To look at a TEMP relation, copy it in a last step.
    """
    database = folder / f"results_{len(list(folder.glob('results_*.duckdb')))}.duckdb"
    Shell().run("publish/open.sql", *steps, "CHECKPOINT results", database=database, **variables)
    return open_results(database)


def harvest(*arguments, **options):
    """Run the command as a user does, and return the finished process."""
    environment = {**os.environ, "PYTHONPATH": str(Path(duckdb_harvest.__file__).parents[1])}
    command = [sys.executable, "-m", "duckdb_harvest", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, **options)


def killed_at(step, action, failure=None):
    """Run `action` in a child that dies at its `step`-th change to a folder. False if it has fewer.

    With `failure`, that one change raises it instead, and the action goes on to clean up.
    """
    changes, steps = {"os.rename", "os.remove", "os.rmdir", "os.link", "os.symlink"}, itertools.count()

    def hook(event, _):
        if event in changes and next(steps) == step:
            raise failure or os._exit(1)

    if not (child := os.fork()):
        status = 2
        try:
            sys.addaudithook(hook)
            action()
            status = int(next(steps) > step)
        except BaseException as error:
            status = 1 if error is failure else 2
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 1), "the action failed by itself"
    return bool(status)
