"""`harvest report --figures`: a file per figure, and the numbers as LaTeX macros."""

from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from duckdb_harvest import output, results
from duckdb_harvest.report import latex, style
from duckdb_harvest.report.plots import PLOTS
from duckdb_harvest.report.tables import QUERIES, read_tables

IEEE_COLUMN_MM = 88.9
MM_PER_INCH = 25.4
STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.frameon": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=style.COLOURS),
    "date.converter": "concise",
    "savefig.dpi": 600,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "harvest",
    "text.parse_math": False,  # A dollar in a node's name stays a dollar.
}
# Without a date, the same results give the same bytes.
UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def write(database: Path, folder: Path, format_: str, width_mm: float) -> None:
    """Each format is a set of files of its own, so that PNGs for slides leave the paper's PDFs in place."""
    with results.opened(database, needs="maps") as con:
        paths = [*QUERIES.glob("*.sql"), *QUERIES.glob("paper/*.sql")]
        tables = read_tables(con, [path for path in paths if path.stem in {plot.query for plot in PLOTS}])
        numbers, staleness = latex.numbers(con), results.staleness(con)
    plots = [plot for plot in PLOTS if tables[plot.query]]
    pictures, macros = (
        output.Outputs(folder, name, option="--figures") for name in (f"figures_{format_}", "numbers")
    )
    with output.locked(folder), matplotlib.style.context(["default", STYLE]):
        macros.check(latex.NAME)
        with pictures.staged() as staging:
            for plot in plots:
                figure = Figure(
                    figsize=(width_mm / MM_PER_INCH, 0.62 * width_mm / MM_PER_INCH), layout="constrained"
                )
                plot.draw(figure.add_subplot(), tables[plot.query])
                figure.savefig(staging / f"{plot.name}.{format_}", metadata=UNDATED[format_])
        with macros.staged() as staging:
            (staging / latex.NAME).write_text(latex.macros(numbers), encoding="utf-8")
    print(f"Wrote {len(plots)} figures, and {latex.NAME} with {len(numbers):,} numbers, to {folder}")
    if left_out := [plot.name for plot in PLOTS if plot not in plots]:
        print(f"The results have no data for {', '.join(left_out)}")
    if staleness:
        print(staleness)
