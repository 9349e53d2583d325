"""`harvest report`."""

import argparse
from pathlib import Path

SUMMARY = "draw report.html from finished results, or figures and numbers for a paper"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="a results.duckdb, or its folder")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where report.html goes (default: beside RESULTS)"
    )
    paper = parser.add_argument_group("for a paper")
    paper.add_argument(
        "--figures",
        type=Path,
        metavar="DIR",
        help="write a file per figure and numbers.tex here; report.html is then written only with --out",
    )
    paper.add_argument("--format", choices=("pdf", "svg", "png"), help="default: pdf")
    paper.add_argument(
        "--width", type=millimetres, metavar="MM", help="a column's width (default: 88.9, as in IEEE's)"
    )
    parser.set_defaults(refuse=parser.error)


def millimetres(text: str) -> float:
    if not 60 <= (width := float(text)) <= 300:
        raise argparse.ArgumentTypeError(f"give a width of 60 to 300 millimetres, not {text}")
    return width


def main(given: argparse.Namespace) -> None:
    if not given.figures and (given.format or given.width):
        given.refuse("--format and --width need --figures DIR")
    from duckdb_harvest.report import replace_report
    from duckdb_harvest.results import database_at

    database = database_at(given.results)
    if given.out or not given.figures:
        print(f"Wrote {replace_report(database, given.out or database.parent)}")
    if given.figures:
        from duckdb_harvest.report import paper

        paper.write(database, given.figures, given.format or "pdf", given.width or paper.IEEE_COLUMN_MM)
