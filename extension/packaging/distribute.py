"""Writes what DuckDB's two ways of installing an extension ask for."""

import argparse
import gzip
import json
import re
import string
import subprocess
from pathlib import Path

import release

ROOT = release.MANIFEST.parent
HANDLE = r"[A-Za-z0-9-]+"
GITHUB_NAME = rf"{HANDLE}/[\w.-]+?"


def repository(extension: Path, folder: Path) -> Path:
    """Add the extension to a folder that `INSTALL harvest FROM` accepts, on disk or behind a web server."""
    target = folder / f"v{release.duckdb_version()}" / release.duckdb_platform() / extension.name
    target.parent.mkdir(parents=True, exist_ok=True)
    content = extension.read_bytes()
    target.write_bytes(content)
    # Over HTTP, DuckDB asks for this name.
    target.with_name(f"{target.name}.gz").write_bytes(gzip.compress(content, compresslevel=6, mtime=0))
    return target


def description(target: Path, github: str, maintainers: str) -> Path:
    """Fill in description.yml for the commit that is checked out."""
    github = github or _github_of_origin()
    if not re.fullmatch(GITHUB_NAME, github):
        raise SystemExit(f"description: GITHUB must read OWNER/NAME, not '{github}'")
    handles = maintainers.replace(",", " ").split() or [github.partition("/")[0]]
    if not all(re.fullmatch(HANDLE, handle) for handle in handles):
        raise SystemExit(f"description: MAINTAINERS must list GitHub handles, not '{maintainers}'")
    if not (commit := _git("rev-parse", "HEAD")):
        raise SystemExit("description: the entry names a commit; run this in a git clone")
    values = {"version": release.harvest_version(), "github": github, "ref": commit, "maintainers": handles}
    _comment, _, template = (ROOT / "description.yml").read_text().partition("\n")
    # JSON is YAML, and keeps a handle such as `no` a string.
    quoted = {name: json.dumps(value) for name, value in values.items()}
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(string.Template(template).substitute(quoted))
    return target


def _github_of_origin() -> str:
    address = _git("remote", "get-url", "origin")
    match = re.search(rf"[/@]github\.com[:/]({GITHUB_NAME})(?:\.git)?/?$", address)
    if match is None:
        raise SystemExit("description: the remote 'origin' is not on GitHub; add GITHUB=OWNER/NAME")
    return match[1]


def _git(*arguments: str) -> str:
    process = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    return process.stdout.strip() if process.returncode == 0 else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("repository", help=repository.__doc__)
    command.add_argument("extension", type=Path)
    command.add_argument("folder", type=Path)
    command.set_defaults(write=repository)
    command = commands.add_parser("description", help=description.__doc__)
    command.add_argument("target", type=Path)
    command.add_argument("--github", default="", metavar="OWNER/NAME", help="default: that of the remote")
    command.add_argument("--maintainers", default="", metavar="HANDLES", help="default: the owner")
    command.set_defaults(write=description)
    arguments = vars(parser.parse_args())
    print("Wrote", arguments.pop("write")(**arguments))


if __name__ == "__main__":
    main()
