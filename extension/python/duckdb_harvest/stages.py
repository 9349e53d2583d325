"""The stages of the pipeline, as the scripts themselves declare them."""

import re
from pathlib import Path

from duckdb_harvest import locations

READS = re.compile(r"^-- Reads: ((?:.*,\n--)*.*)\n", re.MULTILINE)


def declared_reads(text: str) -> list[str] | None:
    """The relations on a script's `-- Reads:` line, or None if it has none."""
    found = READS.search(text)
    return found and [name for name in re.findall(r"[\w.]+", found[1]) if name != "nothing"]


def scripts_read_by(script: str, folder: Path | None = None) -> list[str]:
    """The scripts that `script` reads, directly or not, in the order in which they end. It is the last."""
    folder = folder or locations.scripts()
    included = re.findall(r"^\.read (\S+\.sql)", (folder / script).read_text(encoding="utf-8"), re.MULTILINE)
    return [*(path for child in included for path in scripts_read_by(child, folder)), script]
