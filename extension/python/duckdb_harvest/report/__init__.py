"""report.html: the tables of results.duckdb as one page that needs no network. It computes nothing."""

from pathlib import Path

import jinja2
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from duckdb_harvest.report import charts, floor
from duckdb_harvest.report.tables import read_tables

NAME = "report.html"
PAGE = Path(__file__).with_name("page")


def write_report(database: Path) -> None:
    """Write the report beside `database`."""
    tables = read_tables(database)
    figures = {
        "floor": floor.every_socket(tables["socket_slices"]),
        "racks": charts.rack_shares(tables["rack_slices"]),
        "rates": charts.slice_rates(tables["slice_rates"]),
        "pairs": charts.pair_scores(tables["pair_scores"], "overall"),
        "pairs_within_lots": charts.pair_scores(tables["pair_scores"], "within lots"),
        "thermal": charts.thermal_matrix(tables["thermal_matrix"]),
        "timeline": charts.timeline(tables["events"], tables["period"]),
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
    page = templates.get_template("report.html").render(
        **tables,
        figures={name: figure.to_dict() for name, figure in figures.items() if figure is not None},
        plotly=Markup(get_plotlyjs()),
    )
    database.with_name(NAME).write_text(page, encoding="utf-8")


def _number(value: float | None, digits: int = 3) -> str:
    """Whole numbers in full, others to `digits` significant ones."""
    if value is None:
        return "–"
    text = (
        f"{value:,.0f}" if float(value).is_integer() or abs(value) >= 10**digits else f"{value:,.{digits}g}"
    )
    return text.replace("-", "−")


def _decimals(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}".replace("-", "−")
