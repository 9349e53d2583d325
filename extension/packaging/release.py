"""Names the release, and turns the compiled library into a file that DuckDB loads.

release.py duckdb-version
release.py stamp LIBRARY EXTENSION
"""

import os
import platform
import re
import sys
from pathlib import Path

# Keep this file to Python 3.6, the python3 of AlmaLinux 8, on which DuckDB's community repository builds.
MANIFEST = Path(__file__).resolve().parents[2] / "Cargo.toml"
FIELD_BYTES = 32
SIGNATURE_BYTES = 256
# The start of a WebAssembly custom section, which DuckDB expects on every platform.
SECTION_HEADER = b"\x00\x93\x04\x10duckdb_signature\x80\x04"


def _from_manifest(pattern: str) -> str:
    match = re.search(pattern, MANIFEST.read_text(encoding="utf-8"), re.MULTILINE)
    if match is None:
        raise SystemExit(f"{MANIFEST} has no line like {pattern}")
    return match[1]


def harvest_version() -> str:
    return _from_manifest(r'^version = "(.+)"')


def duckdb_version() -> str:
    """The release that the pinned libduckdb-sys binds; its minor version spells it out."""
    number = int(_from_manifest(r'^libduckdb-sys = .*"=1\.(\d+)\.'))
    return f"{number // 10_000}.{number // 100 % 100}.{number % 100}"


def duckdb_platform() -> str:
    """DuckDB's name for this machine. Its community builds set the variable when they cross-compile."""
    system = {"Darwin": "osx"}.get(platform.system(), platform.system().lower())
    machine = platform.machine().lower()
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    return os.environ.get("DUCKDB_PLATFORM") or f"{system}_{processor}"


def stamp(library: Path, extension: Path) -> None:
    """Append the unsigned footer. The file is replaced whole, since a running shell may have it mapped."""
    fields = [
        "",
        "",
        "",
        "C_STRUCT_UNSTABLE",
        harvest_version(),
        f"v{duckdb_version()}",
        duckdb_platform(),
        "4",
    ]
    footer = SECTION_HEADER + b"".join(field.encode().ljust(FIELD_BYTES, b"\0") for field in fields)
    extension.parent.mkdir(parents=True, exist_ok=True)
    partial = extension.with_suffix(".partial")
    partial.write_bytes(library.read_bytes() + footer + bytes(SIGNATURE_BYTES))
    partial.replace(extension)


if __name__ == "__main__":
    if sys.argv[1:] == ["duckdb-version"]:
        print(duckdb_version())
    elif sys.argv[1:2] == ["stamp"] and len(sys.argv) == 4:
        stamp(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        raise SystemExit(__doc__)
