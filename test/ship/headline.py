"""Holds the README's headline against a run on a clone of the study. The GitHub workflow calls it.

headline.py RESULTS CLONE
"""

import re
import sys
from pathlib import Path

import duckdb
import numpy as np

README = Path(__file__).resolve().parents[2] / "README.md"
HEADLINE = r"finds its ([\d,]+) maps exactly, and reproduces (\d+) of its (\d+) figures"


def promised():
    """The maps, the reproduced claims and all claims."""
    found = re.search(HEADLINE, " ".join(README.read_text().split()))
    assert found, f"the README no longer says: {HEADLINE}"
    return tuple(int(number.replace(",", "")) for number in found.groups())


def check(database, clone):
    keys, slices = (np.load(Path(clone) / f"analysis/harvest_{name}_full.npy") for name in ("keys", "maps"))
    published = {
        (*key,): np.flatnonzero(row).tolist() for key, row in zip(keys.tolist(), slices, strict=True)
    }
    with duckdb.connect(str(database), read_only=True) as con:
        maps = con.sql("SELECT node, socket, disabled_slices FROM maps WHERE pattern IS NOT NULL").fetchall()
        claims = con.sql("SELECT count(*) FILTER (status = 'reproduced'), count(*) FROM claims").fetchone()
    assert {(node, socket): slices for node, socket, slices in maps} == published, (
        "the maps are not the study's"
    )
    assert (len(maps), *claims) == promised(), (
        f"the run gives {(len(maps), *claims)}, and the README {promised()}"
    )


if __name__ == "__main__":
    check(*sys.argv[1:])
