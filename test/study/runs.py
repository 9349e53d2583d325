"""Runs the study on a simulated fleet, with few draws."""

import itertools

import numpy as np
import pandas as pd

from pipeline import run_scripts

STEPS = (
    "inputs/run.sql",
    "maps/run.sql",
    "checks/run.sql",
    "lifecycle/run.sql",
    "lots/run.sql",
    "rates/run.sql",
    "study/run.sql",
)
FEW_DRAWS = {
    "draws": 500,
    "lot_permutations": 399,
    "lot_rescans": 50,
    "overlap_shuffles": 1000,
    "mixing_steps": 300,
    "rhat_chains": 4,
    "rhat_steps": 20,
    "sequential_draws": 100,
    "pairwise_refits": 200,
    "pairwise_simulations": 19,
    "thermal_bootstraps": 500,
    "floorplan_shuffles": 1000,
    "rate_draws": 10,
    "hazard_draws": 10,
    "concordance_partitions": 2,
    "concordance_permutations": 2,
}


def run_study(folder, fleet, thermal=None, steps=STEPS, **variables):
    tables = fleet.folder or fleet.write(folder / "tables", without=("os_all", "cov_all", "power_all"))
    if thermal is not None:
        (tables / "thermal").mkdir()
        thermal.to_parquet(tables / "thermal/pairs.parquet")
    return run_scripts(folder, steps, tables=tables, **FEW_DRAWS | fleet.variables() | variables)


def mapping(results, query):
    """The second column of a query by its first."""
    return {row[0]: row[1] for row in results.sql(query).fetchall()}


def flags(maps, slices):
    """A row of zeros and ones for each map."""
    matrix = np.zeros((len(maps), slices))
    np.put_along_axis(matrix, np.asarray(maps), 1, axis=1)
    return matrix


def planted_pairs(fleet, coupling, nodes=None):
    """What residual_corr would give: `coupling(a, b)` for each two live cores, plus noise by rack."""
    random = np.random.default_rng(1)
    rack_effects = random.normal(0, 0.03, (fleet.rack(fleet.nodes) + 1, fleet.cores, fleet.cores))
    rows = [
        (node, socket, a, b, coupling(a, b) + rack_effects[fleet.rack(node), a, b] + random.normal(0, 0.02))
        for node, socket in np.ndindex(nodes or fleet.nodes, fleet.sockets)
        for a, b in itertools.combinations(np.flatnonzero(fleet.counts[0, node, socket]), 2)
    ]
    pairs = pd.DataFrame(rows, columns=["node", "socket", "core_a", "core_b", "r"])
    return pairs.assign(year_month=f"{fleet.start:%y-%m}", n_rows=1000, status="ok")
