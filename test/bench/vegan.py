"""`curveball_pvalue`, statistics included, against vegan's bare trades on four of its own matrices.

The matrices are read from vegan at each run. R is `Rscript` on the PATH, or what HARVEST_RSCRIPT names.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial

import numpy as np

from bench.harness import Case, Costs, Target, Unavailable, sql
from bench.null import TRADES, create_maps

NO_VEGAN = 3
# R times itself, so that its start-up does not count against it.
PROGRAM = f"""
if (!suppressMessages(require(vegan, quietly = TRUE))) quit(status = {NO_VEGAN})
name <- commandArgs(TRUE)[1]; trades <- as.numeric(commandArgs(TRUE)[2])
data(list = name)
cells <- (as.matrix(get(name)) > 0) * 1L
model <- nullmodel(cells, "curveball")
seconds <- replicate(3, sum(system.time(simulate(model, nsim = 1, thin = trades))[1:2]))
c_score <- function(m) {{ apart <- colSums(m) - crossprod(m); mean((apart * t(apart))[upper.tri(apart)]) }}
scores <- apply(simulate(model, nsim = 200, thin = 20 * nrow(cells), seed = 1), 3, c_score)
cat(sprintf("[%g, %.12g, %g, %d, [%s]]", median(seconds) / trades, mean(scores), sd(scores) / sqrt(200),
    nrow(cells), toString(t(cells))))
"""


def _speed_up(name: str, peer_seconds: float, costs: Costs) -> float:
    return peer_seconds / (costs[name].cpu / costs[name].work)


def contest(name: str, draws: int, peer_trades: int) -> Case:
    """Our null mean of the C-score must agree with vegan's within its Monte-Carlo error."""
    rscript = shutil.which(os.environ.get("HARVEST_RSCRIPT", "Rscript"))
    if rscript is None:
        raise Unavailable("Rscript is not on the PATH, and HARVEST_RSCRIPT does not name it")
    process = subprocess.run(
        [rscript, "-", name, str(peer_trades)], input=PROGRAM, stdout=subprocess.PIPE, text=True
    )
    if process.returncode == NO_VEGAN:
        raise Unavailable("R lacks the package vegan")
    process.check_returncode()
    seconds, mean, error, rows, cells = json.loads(process.stdout)
    matrix = np.reshape(cells, (rows, -1)) > 0

    query = """SELECT max(null_mean) FILTER (statistic = 'c_score')
        FROM curveball_pvalue('maps', {}, statistic := {})"""
    ours = [
        sql(label, query.format(draws, statistic), create_maps(matrix), work=draws * TRADES * (rows // 2))
        for label, statistic in {"c_score": "'c_score'", "mean_gap and every pair": "NULL"}.items()
    ]

    def agree(first: Sequence[tuple[float]], _: object) -> bool:
        return bool(abs(first[0][0] - mean) < 4 * error)

    targets = [
        Target(f"{one.name}: speed-up over vegan (cpu)", partial(_speed_up, one.name, seconds), at_least=40)
        for one in ours
    ]
    about = f"{rows} x {matrix.shape[1]}, {draws:,} draws; vegan takes {seconds * 1e9:.0f} ns per trade"
    return Case(about, ours, targets, agree, unit="trade")


def case_sipoo() -> Case:
    return contest("sipoo", 100_000, 1_000_000)


def case_dune() -> Case:
    return contest("dune", 100_000, 1_000_000)


def case_mite() -> Case:
    return contest("mite", 100_000, 1_000_000)


def case_bci() -> Case:
    return contest("BCI", 10_000, 200_000)
