"""`harvest init`: the scripts and the extension as a repository that runs in the bare shell."""

import importlib.metadata
import os
import shutil
import tempfile
from pathlib import Path

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError

FILES = locations.PACKAGE / "scaffold_files"


def init(folder: Path) -> None:
    """Write the repository into `folder`. Nothing that is already there is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".harvest-") as staging:
        entries = _assemble(Path(staging))
        if taken := [entry.name for entry in entries if os.path.lexists(folder / entry.name)]:
            raise HarvestError(f"init: {folder} already has {', '.join(taken)}; choose another folder")
        for entry in entries:
            entry.rename(folder / entry.name)
    print(f"Wrote {folder}; its README.md says how to run it")


def _assemble(staging: Path) -> list[Path]:
    shutil.copytree(FILES, staging, dirs_exist_ok=True)
    shutil.copytree(locations.scripts(), staging / "sql")
    shutil.copyfile(locations.extension(), staging / locations.EXTENSION_NAME)
    readme = staging / "README.md"
    text = readme.read_text(encoding="utf-8").format(release=importlib.metadata.version("duckdb"))
    readme.write_text(text, encoding="utf-8")
    return sorted(staging.iterdir())
