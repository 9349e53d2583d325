"""Hatchling's hooks: every wheel, from `make wheel` or from `pip install`, is built here."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

ROOT = Path(__file__).resolve().parents[2]
EXTENSION = "harvest.duckdb_extension"
TOOLS = {"cargo": "Rust, at least the rust-version of Cargo.toml", "make": "GNU make"}


class Versions(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        # Hatchling loads this file by its path, so its neighbours cannot be imported.
        release = runpy.run_path(str(ROOT / "extension/packaging/release.py"))
        pins = [f"{package}=={release['duckdb_version']()}" for package in ("duckdb", "duckdb-cli")]
        metadata["version"] = release["harvest_version"]()
        metadata["dependencies"] = pins + (ROOT / "extension/python/requirements.txt").read_text().split()


class Extension(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for tool, remedy in TOOLS.items():
            if shutil.which(tool) is None:
                raise SystemExit(f"duckdb-harvest: building needs {tool} on the PATH; install {remedy}")
        subprocess.run(["make", "release", f"PYTHON={sys.executable}"], cwd=ROOT, check=True)
        if version == "editable":
            return  # The package finds the extension and the scripts in the checkout.
        build_data["force_include"] = {
            str(ROOT / "build/release" / EXTENSION): f"duckdb_harvest/{EXTENSION}",
            str(ROOT / "sql"): "duckdb_harvest/sql",
        }
        # DuckDB loads the library, not Python, so any interpreter will do.
        build_data.update(
            tag=f"py3-none-{platform_tag(ROOT / 'build/release' / EXTENSION)}", pure_python=False
        )


def platform_tag(library: Path) -> str:
    """With glibc, the manylinux tag of the newest version that the library's symbols name."""
    platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
    minors = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", library.read_bytes())]
    return platform.replace("linux", f"manylinux_2_{max(minors)}") if minors else platform
