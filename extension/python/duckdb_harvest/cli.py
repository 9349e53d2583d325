"""The `harvest` command."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence

from duckdb_harvest import commands
from duckdb_harvest.commands.shell import open_shell
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell

FAILED = 1
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        # argparse would claim the shell's own flags.
        if words[:1] == ["shell"] and words[1:] != ["--help"]:
            open_shell(words[1:])
        arguments = _parser().parse_args(words)
        return arguments.action(arguments) or 0
    except (HarvestError, OSError) as error:
        print(f"harvest: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("harvest: interrupted; earlier results are untouched", file=sys.stderr)
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="harvest",
        description="Recover processor disable maps from core temperatures.",
        epilog="Exit status: 0 done, 1 failed, 2 wrong usage, 3 news or differences, 130 interrupted.",
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, help="print the versions of harvest and DuckDB"
    )
    parsers = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{name}")
        command = parsers.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        command.set_defaults(action=module.main)
        module.add_arguments(command)
    return parser


class _Version(argparse.Action):
    """Asks the extension, which knows its version in a checkout too."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        [row] = Shell(defaults=()).rows(
            "SELECT *, version() AS duckdb FROM duckdb_extensions() WHERE extension_name = 'harvest'"
        )
        print(f"harvest {row['extension_version']} (DuckDB {row['duckdb']})")
        parser.exit()
