"""Daily listings of sensors as a source. Each gives one sample of every live core on its day."""

import collections
import datetime as dt
import glob
import re
from pathlib import Path

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.inputs import Input
from duckdb_harvest.shell import Shell

DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(-?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?:[T_ -]?[\d:-]{4,8})?(?!\d)"
)


def split(shell: Shell, data: Input, incoming: Path, scratch: Path) -> None:
    """Leave the listings' counts in `incoming`."""
    # harvest_sensors takes one listing of each node at a time, and names the node after the file.
    seen = collections.Counter[tuple[dt.date, str]]()
    batches = collections.defaultdict[tuple[dt.date, int], dict[str, Path]](dict)
    for file in data.files:
        seen[key := (_day_of(file), data.nodes[file])] += 1
        link = scratch / f"{key[0]}_{seen[key]}/{key[1]}.txt"
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(file)
        batches[key[0], seen[key]][str(link)] = file
    for (day, _), files in batches.items():
        try:
            source = list(map(glob.escape, files))
            rows = shell.rows("watch/history/split_listings.sql", data=source, day=day, incoming=incoming)
        except HarvestError as error:
            message = str(error)
            for name, file in files.items():
                message = message.replace(name, str(file))
            raise HarvestError(message) from None
        for row in rows:
            file = files[row["file"]]
            if not row["is_physical"]:
                raise HarvestError(
                    f"{file} does not number the cores by their position on the die, so it cannot "
                    "show which is lost; save a listing of the BMC's sensors, such as `ipmitool sensor`"
                )
            socket = f"node {row['node']} socket {row['socket']}"
            print(f"Left out {socket} of {file}: the state of a core is unknown")


def _day_of(listing: Path) -> dt.date:
    """The last date in a listing's path, or else the UTC day on which it was written."""
    if not (dates := DATE.findall("/".join(listing.parts[-3:]))):
        return dt.datetime.fromtimestamp(listing.stat().st_mtime, dt.UTC).date()
    year, _, month, day = dates[-1]
    try:
        return dt.date(int(year), int(month), int(day))
    except ValueError:
        raise HarvestError(f"{listing} is named after a day that does not exist; rename it") from None
