"""report.html: the tables of results.duckdb as one page that needs no network. It runs no test of its own."""

import os
import re
from pathlib import Path

import jinja2
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from duckdb_harvest import output, ownership, results
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.report import charts, wording
from duckdb_harvest.report.tables import QUERIES, read_tables

NAME = "report.html"
PAGE = Path(__file__).with_name("page")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def write_report(database: Path) -> None:
    """Write the report beside `database`, in a folder that holds none."""
    database.with_name(NAME).write_text(_page(database), encoding="utf-8")


def replace_report(database: Path, out: Path) -> Path:
    """Write the report into `out`. It replaces only a report that harvest wrote."""
    page, path = _page(database), out / NAME
    with output.locked(out):
        if os.path.lexists(path) and NAME not in ownership.written_earlier(out, "results"):
            raise HarvestError(
                f"{path} is in the way: harvest did not write it, or it has changed since; "
                "move it away, or choose another --out"
            )
        partial = output.scratch(out, "report") / NAME
        partial.write_text(page, encoding="utf-8")
        partial.replace(path)
        partial.parent.rmdir()
        # It stays one of the run's files, so that the next run replaces it.
        ownership.adopt(out, "results", NAME)
    return path


def _page(database: Path) -> str:
    with results.opened(database, needs="maps") as con:
        tables, staleness = read_tables(con, QUERIES.glob("*.sql")), results.staleness(con)
    figures = {
        "racks": charts.rack_shares(tables["rack_slices"]),
        "rates": charts.slice_rates(tables["slice_rates"]),
        "pairs": charts.pair_scores(tables["pair_scores"], "overall"),
        "pairs_within_lots": charts.pair_scores(tables["pair_scores"], "within lots"),
        "thermal": charts.thermal_matrix(tables["thermal_matrix"]),
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters.update(number=_number, decimals=_decimals)
    cards = wording.cards(tables["checks"], tables["findings"])
    return templates.get_template("report.html").render(
        **tables,
        source=database.name,
        staleness=staleness,
        cards=cards,
        answer=wording.answer(tables["fleet"], cards, tables["unmapped"]),
        kinds=wording.kinds(tables["events"]),
        figures={name: figure for name, figure in figures.items() if figure},
        palette=charts.PALETTE,
        common_layout=charts.COMMON_LAYOUT,
        plotly=Markup(get_plotlyjs()),
    )


def _number(value: float | None, digits: int = 3) -> str:
    """Whole numbers in full, others to `digits` significant ones."""
    if value is None:
        return "–"
    is_whole = float(value).is_integer() or abs(value) >= 10**digits
    text = f"{value:,.0f}" if is_whole else f"{value:,.{digits}g}"
    text = re.sub(r"e(-\d+)", lambda found: f" × 10{str(int(found[1])).translate(SUPERSCRIPTS)}", text)
    return text.replace("-", "−")


def _decimals(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}".replace("-", "−")
