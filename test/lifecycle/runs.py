"""Runs the lifecycle scripts on a simulated fleet."""

from pipeline import run_scripts

MAPS = ["inputs/run.sql", "maps/run.sql"]
RECORD = [*MAPS, "checks/run.sql", "lifecycle/run.sql"]
MODELS = [f"study/{part}/run.sql" for part in ("sockets", "survival", "power")] + [
    "study/figures/null_figures.sql"
]
EVERYTHING = [*RECORD, "lots/run.sql", "rates/run.sql", *MODELS]
FEW_DRAWS = {
    "lot_permutations": 20,
    "lot_rescans": 20,
    "rate_draws": 200,
    "hazard_draws": 100,
    "concordance_permutations": 39,
    "power_draws": 200,
}


def run(fleet, folder, steps=RECORD, without=(), **variables):
    tables = folder / "tables"
    if not (tables / "daily").exists():
        fleet.write(tables, without)
    return run_scripts(folder, steps, tables=tables, **(FEW_DRAWS | fleet.variables() | variables))


def rows(results, query, *parameters):
    return results.execute(query, parameters).fetchall()


def verdicts(results):
    return dict(rows(results, "SELECT name, verdict FROM checks"))


def figures(results):
    return dict(
        rows(results, "SELECT figure, value FROM (FROM lifecycle_figures UNION ALL FROM null_figures)")
    )
