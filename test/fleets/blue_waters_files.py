"""Simulated MSR files in the layout of Blue Waters."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

VALIDATION = [85903603681, 73018664176, 73018663664, 73018644976]
VALIDATION += [4391030, 4391104, 4391233, 4456195, 4392139, 4392774]
CPUS = [range(0, 32, 8)] * 4 + [range(32)] * 6
MSR_COLUMNS = ["#Time", "Time_usec", "CompId"] + [
    f"Ctr{group}{suffix}"
    for group, cpus in enumerate(CPUS)
    for suffix in ["", *(f"_c{cpu:02}" for cpu in cpus)]
]
MIDNIGHT = 1_480_982_400


def write_msr(
    folder: Path, random: np.random.Generator, nodes: int, minutes: int, invalid_share: float = 0
) -> NDArray[np.int64]:
    """Writes the day file 20161206 and its header file. Returns the lines as an array."""
    lines = random.integers(10**8, 10**12, (minutes * nodes, len(MSR_COLUMNS)))
    lines[:, 0] = MIDNIGHT + 60 * np.repeat(np.arange(minutes), nodes)
    lines[:, 1] = 4670
    lines[:, 2] = np.tile(np.arange(nodes), minutes)
    for group, number in enumerate(VALIDATION):
        lines[:, MSR_COLUMNS.index(f"Ctr{group}")] = np.where(
            random.random(len(lines)) < invalid_share, 0, number
        )
    np.savetxt(folder / "20161206", lines, ", ".join(["%d.004670"] + ["%d"] * (len(MSR_COLUMNS) - 1)))
    (folder / "HEADER.20160115-").write_text(", ".join(MSR_COLUMNS) + "\n")
    return lines
