"""The `harvest` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from duckdb_harvest import fleets, locations, operations, pipeline, scaffold
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, load_statement, read_fleet

FAILED = 1
INTERRUPTED = 130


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
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    demo = command("demo", "simulate a small fleet, analyse it, and compare with what was planted")
    demo.add_argument(
        "--out", type=Path, default=Path("harvest-demo"), metavar="DIR", help="default: %(default)s"
    )
    _add_settings(demo)
    demo.set_defaults(action=lambda given: pipeline.demo(Shell(settings=dict(given.set)), given.out))

    run = command("run", "analyse a fleet, and write results.duckdb, its Parquet copies and report.html")
    _add_input(run)
    run.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="send months, and draws if there are millions, to this Dask scheduler",
    )
    run.set_defaults(action=lambda given: pipeline.run(_shell(given), given.data, given.out, given.scheduler))

    site = command("operations", "put the maps to work: core health, node power, room heat and anomalies")
    operations.add_commands(site, _add_input, _add_settings, _shell)

    suggest = command("suggest", "print a fleet file that fits the data")
    suggest.add_argument("data", type=Path, metavar="DATA")
    _add_settings(suggest)
    suggest.set_defaults(action=lambda given: fleets.suggest(Shell(settings=dict(given.set)), given.data))

    init = command("init", "write the scripts and the extension as a repository that runs in the bare shell")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(action=lambda given: scaffold.init(given.folder))

    command("shell", "open the DuckDB shell with the extension loaded; further arguments go to it")
    return parser


def _add_input(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "data", type=Path, metavar="DATA", help="a raw archive, a folder of count tables, or readings"
    )
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    command.add_argument("--fleet", metavar="FILE", help="a fleet description, or the name of a shipped one")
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


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not '{text}'")
    return name.strip(), value


def _shell(given: argparse.Namespace) -> Shell:
    return Shell(fleet=read_fleet(given.fleet) if given.fleet else "", settings=dict(given.set))


def _open_shell(arguments: Sequence[str]) -> None:
    shell = str(locations.shell())
    os.execv(shell, [shell, "-unsigned", "-cmd", load_statement(), *arguments])
