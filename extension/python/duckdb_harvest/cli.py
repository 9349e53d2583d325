"""The `harvest` command."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from duckdb_harvest import fleets, locations, operations, pipeline, scaffold
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, load_statement, read_fleet

FAILED = 1
INTERRUPTED = 130
MAX_THREADS = 4096


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        # argparse would claim the shell's own flags.
        if words[:1] == ["shell"] and words[1:] != ["--help"]:
            _open_shell(words[1:])
        arguments = _parser().parse_args(words)
        arguments.action(arguments)
    except (HarvestError, OSError) as error:
        print(f"harvest: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("harvest: interrupted; earlier results are untouched", file=sys.stderr)
        return INTERRUPTED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="harvest",
        description="Recover processor disable maps from core temperatures.",
        epilog="Exit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted.",
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, help="print the versions of harvest and DuckDB"
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    demo = command("demo", "simulate a small fleet, analyse it, and compare with what was planted")
    demo.add_argument(
        "--out", type=Path, default=Path("harvest-demo"), metavar="DIR", help="default: %(default)s"
    )
    _add_settings(demo)
    demo.set_defaults(action=lambda given: pipeline.demo(_shell(given), given.out))

    run = command("run", "analyse a fleet, and write results.duckdb, its Parquet copies and report.html")
    _add_input(run, has_store=True)
    run.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="send months, and draws if there are millions, to this Dask scheduler",
    )
    run.set_defaults(
        action=lambda given: pipeline.run(
            _shell(given), given.data, given.out, pipeline.Ingestion(given.scheduler, given.forget)
        )
    )

    site = command("operations", "put the maps to work: core health, node power, room heat and anomalies")
    operations.add_commands(site, _add_input, _add_settings, _shell)

    suggest = command("suggest", "print a fleet file that fits the data")
    suggest.add_argument("data", type=Path, metavar="DATA")
    _add_settings(suggest)
    suggest.set_defaults(action=lambda given: fleets.suggest(_shell(given), given.data))

    init = command("init", "write the scripts and the extension as a repository that runs in the bare shell")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(action=lambda given: scaffold.init(given.folder))

    command("shell", "open the DuckDB shell with the extension loaded; further arguments go to it")
    return parser


class _Version(argparse.Action):
    """Asks the extension, which knows its version in a checkout too."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        [row] = Shell(defaults=()).rows(
            "SELECT *, version() AS duckdb FROM duckdb_extensions() WHERE extension_name = 'harvest'"
        )
        print(f"harvest {row['extension_version']} (DuckDB {row['duckdb']})")
        parser.exit()


def _add_input(command: argparse.ArgumentParser, has_store: bool) -> None:
    command.add_argument(
        "data", type=Path, metavar="DATA", help="a raw archive, a folder of count tables, or readings"
    )
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    command.add_argument("--fleet", metavar="FILE", help="a fleet description, or the name of a shipped one")
    command.set_defaults(forget=[])
    if has_store:
        command.add_argument(
            "--forget", action="append", metavar="MONTH", help="remove a month, such as 22-08, from the store"
        )
    _add_settings(command)


def _add_settings(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a parameter of the scripts",
    )
    command.add_argument(
        "--memory-limit",
        type=_size,
        metavar="SIZE",
        help="such as 4GB; default: 80%% of the machine's memory",
    )
    command.add_argument("--threads", type=_threads, metavar="N", help="default: one for each CPU")
    command.set_defaults(fleet=None)


def _size(text: str) -> str:
    """Slurm writes 4G for what DuckDB calls 4GiB."""
    found = re.fullmatch(r"(\d*\.?\d+) *([KMGT])(i?B)?", text.strip(), re.IGNORECASE)
    if not found or float(found[1]) == 0:
        raise argparse.ArgumentTypeError(f"write a size such as 500MB or 4GB, not '{text}'")
    return f"{found[1]}{found[2]}{found[3] or 'iB'}"


def _threads(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise argparse.ArgumentTypeError(f"write a whole number from 1 to {MAX_THREADS}, not '{text}'")
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not '{text}'")
    return name.strip(), value


def _shell(given: argparse.Namespace) -> Shell:
    options = {name: value for name in ("memory_limit", "threads") if (value := getattr(given, name))}
    return Shell(read_fleet(given.fleet) if given.fleet else "", dict(given.set), options=options)


def _open_shell(arguments: Sequence[str]) -> None:
    shell = str(locations.shell())
    os.execv(shell, [shell, "-unsigned", "-cmd", load_statement(), *arguments])
