"""Where the extension, the scripts and the shell are: inside an installed wheel, or in a checkout."""

import importlib.resources
import os
from pathlib import Path

from duckdb_harvest.errors import HarvestError

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parent.parent.parent
"""Where the package is not installed, the clone that holds it."""
EXTENSION_NAME = "harvest.duckdb_extension"


def _shipped(name: str, in_checkout: str) -> Path:
    path = PACKAGE / name if (PACKAGE / name).exists() else CHECKOUT / in_checkout
    if not path.exists():
        raise HarvestError(f"{path} is missing; run `make release`, or install the wheel again")
    return path


def extension() -> Path:
    return _shipped(EXTENSION_NAME, f"build/release/{EXTENSION_NAME}")


def scripts() -> Path:
    return _shipped("sql", "sql")


def shell() -> Path:
    """The stock DuckDB shell itself, without the launcher that its package puts in front."""
    return Path(str(importlib.resources.files("duckdb_cli"))) / (
        "duckdb.exe" if os.name == "nt" else "duckdb"
    )
