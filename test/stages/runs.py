"""A small fleet that gives every stage some work, and ways to run it and compare the results."""

from duckdb_harvest import locations, pipeline, results
from duckdb_harvest.diff import Comparison
from duckdb_harvest.ownership import digest
from duckdb_harvest.shell import Shell, literal, load_statement
from duckdb_harvest.switch import files_under
from lifecycle.runs import FEW_DRAWS as FEW_LIFECYCLE_DRAWS
from manual import bare_shell
from simulated_fleet import Fleet
from study.runs import FEW_DRAWS, planted_pairs

SETTINGS = FEW_LIFECYCLE_DRAWS | FEW_DRAWS | {"nodes_per_rack": 2, "lot_min_sockets": 20}


def fleet():
    planted = Fleet(nodes=40, nodes_per_rack=2, days=8, lots={0: [30] * 4 + [1] * 8, 10: [1] * 8 + [30] * 4})
    planted.replace(node=3, socket=1, day=3)
    planted.swap_tags(node=7, day=4)
    planted.lose_cores(node=12, socket=0, day=4, days=3, count=2)
    planted.freeze_power(node=20, socket=0)
    return planted


def write_tables(folder, planted=None):
    planted = planted or fleet()
    planted.write(folder)
    (folder / "thermal").mkdir()
    planted_pairs(planted, lambda a, b: 0.6 / abs(a - b)).to_parquet(folder / "thermal/pairs.parquet")
    return folder


def shell(scripts=None, **settings):
    return Shell(
        settings={name: str(value) for name, value in (SETTINGS | settings).items()}, scripts=scripts
    )


def rerun(tables, out, stage, onward=True, **settings):
    pipeline.run(shell(**settings), tables, out, selection=pipeline.Selection(stage, onward))


def in_bare_shell(home, *steps):
    """Type the steps into a new stock shell, in the folder of the scripts."""
    steps = (load_statement(), f".cd {locations.scripts()}", *steps)
    return bare_shell(home, *(word for step in steps for word in ("-c", step)))


def reopened(out, *steps):
    """Reopen a finished run as the manual says, and type the steps."""
    database = f"SET VARIABLE database = {literal(out / 'results.duckdb')}"
    return in_bare_shell(out.parent, database, f'.read "{out}/results.reopen.sql"', *steps)


def differences(a, b):
    with results.opened(a / "results.duckdb") as first, results.opened(b / "results.duckdb") as second:
        return Comparison(first, second, digits=9).differences()


def rows(out, query):
    with results.opened(out / "results.duckdb") as connection:
        return connection.execute(query).fetchall()


def contents(out):
    """The digest of each file that a user sees."""
    return {file: digest(out / file) for file in files_under(out) if not file.startswith(".")}
