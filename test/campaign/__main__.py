"""Runs seeds of the campaign, prints each that fails, and ends with the totals."""

import argparse
import collections
import concurrent.futures
import functools
import os
import sys
from pathlib import Path

from campaign import trial

WRONG = ["wrong ok maps", "invented transitions", "invented core losses", "errors"]


def main():
    parser = argparse.ArgumentParser(prog="make campaign ARGS=", description=__doc__)
    parser.add_argument("seed", type=int, nargs="*", help="replay only these")
    parser.add_argument("--seeds", type=int, default=2000, help="how many to run (default: %(default)s)")
    parser.add_argument("--first", type=int, default=0, help="the first of them")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--told", action="store_true", help="set active and samples_per_day to the usual values"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="write the input of one seed into this new folder"
    )
    given = parser.parse_args()
    if given.keep:
        if len(given.seed) != 1:
            parser.error("--keep takes exactly one seed")
        given.keep.mkdir(parents=True)
    seeds = given.seed or range(given.first, given.first + given.seeds)
    run = functools.partial(trial.run, told=given.told, keep=given.keep and given.keep.resolve())

    totals, failed = collections.Counter(dict.fromkeys(WRONG, 0)), 0
    with concurrent.futures.ProcessPoolExecutor(given.jobs) as pool:
        for outcome in pool.map(run, seeds):
            totals.update(outcome.tally)
            failed += bool(outcome.failures)
            if outcome.failures or given.seed:
                print(f"seed {outcome.seed}: {outcome.story}", *outcome.failures[:5], sep="\n! ", flush=True)
    for name, count in sorted(totals.items()):
        print(f"{count:>9,}  {name}")
    print(f"{failed:,} of {len(seeds):,} seeds failed" + ("; replay one with ARGS=SEED" if failed else ""))
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
