"""`harvest init`: the scripts as a repository that runs in the bare shell, and rebuilds itself in CI."""

import importlib.metadata
import json
import os
import shutil
import string
import sys
import tempfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError

FILES = locations.PACKAGE / "scaffold_files"
DISTRIBUTION = "duckdb-harvest"
WORKFLOW = ".github/workflows/reproduce.yml"
# A paper's folder may well have these already, and the analysis runs without ours.
OPTIONAL = ("Makefile", "requirements.txt", WORKFLOW)


class _Template(string.Template):
    delimiter = "@@"


def init(folder: Path) -> None:
    """Write the repository into `folder`. Nothing that is already there is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    harvest = _harvest_requirement()
    with tempfile.TemporaryDirectory(dir=folder, prefix=".harvest-") as temporary:
        staging = Path(temporary)
        _assemble(staging, harvest)
        names = [WORKFLOW if entry.name == ".github" else entry.name for entry in sorted(staging.iterdir())]
        taken = [name for name in names if os.path.lexists(folder / name)]
        if needed := [name for name in taken if name not in OPTIONAL]:
            raise HarvestError(f"init: {folder} already has {', '.join(needed)}; choose another folder")
        (folder / WORKFLOW).parent.mkdir(parents=True, exist_ok=True)
        for name in names:
            if name not in taken:
                (staging / name).rename(folder / name)
    print(f"Wrote {folder}; its README.md says how to run it")
    if taken:
        print(f"Kept your {', '.join(taken)}; to see harvest's, run this in an empty folder")
    if "file:" in harvest and "requirements.txt" not in taken:
        print(
            "requirements.txt names harvest by a path on this machine; give it an address that CI can reach"
        )


def _assemble(staging: Path, harvest: str) -> None:
    shutil.copytree(FILES, staging, dirs_exist_ok=True)
    shutil.copytree(locations.scripts(), staging / "sql")
    shutil.copyfile(locations.extension(), staging / locations.EXTENSION_NAME)
    values = {
        "duckdb": importlib.metadata.version("duckdb"),
        "python": "{}.{}".format(*sys.version_info),
        "requirements": "\n".join([harvest, *_pins()]),
    }
    for name in ("README.md", "requirements.txt", WORKFLOW):
        path = staging / name
        path.write_text(_Template(path.read_text(encoding="utf-8")).substitute(values), encoding="utf-8")


def _harvest_requirement() -> str:
    """This very build, from where pip got it. A bare name could fetch another's package from an index."""
    try:
        installed = importlib.metadata.distribution(DISTRIBUTION)
    except importlib.metadata.PackageNotFoundError:
        return f"{DISTRIBUTION} @ {locations.CHECKOUT.as_uri()}"
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"{DISTRIBUTION}=={installed.version}"
    if vcs := origin.get("vcs_info"):
        return f"{DISTRIBUTION} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    digest = origin.get("archive_info", {}).get("hashes", {}).get("sha256")
    return f"{DISTRIBUTION} @ {origin['url']}" + (f"#sha256={digest}" if digest else "")


def _pins() -> list[str]:
    """The installed version of everything that harvest needs, directly or not."""
    try:
        wanted = list(importlib.metadata.requires(DISTRIBUTION) or ())
    except importlib.metadata.PackageNotFoundError:
        wanted = [
            "duckdb",
            "duckdb-cli",
            *(locations.PACKAGE.parent / "requirements.txt").read_text().split(),
        ]
    versions: dict[str, str] = {}
    while wanted:
        requirement = Requirement(wanted.pop())
        name = canonicalize_name(requirement.name)
        if name not in versions and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            versions[name] = importlib.metadata.version(name)
            wanted += importlib.metadata.requires(name) or ()
    return [f"{name}=={version}" for name, version in sorted(versions.items())]
