"""numbers.tex: the numbers of the results as LaTeX macros, so that a paper quotes none from memory."""

import math
import re
from collections.abc import Mapping

from duckdb_harvest import results
from duckdb_harvest.results import Connection

NAME = "numbers.tex"
DIGITS, PLAIN_DIGITS = 4, 6
# The columns that name a row. A number's address is its table, those values and its column.
KEYS = {
    "slice_rates": "lot, slice",
    "map_rules": "rule, threshold",
    "node_overlap": "null_model",
    "curveball_tests": "null_model, statistic, slice_a, slice_b",
    "lot_boundary": "scan",
    "lot_stability": "scan, resampled",
    "lot_counts": "lots",
    "pairwise_fits": "lot, model",
    "pairwise_terms": "lot, model, term",
    "mitigations": "mitigation, setting, window_days, reader",
    "thermal_classes": "year_month, class",
    "floorplan_scores": "layout, pairs",
}
# A macro's name cannot hold digits, so the address is an argument.
PREAMBLE = r"""% Written by harvest report; format 1.
% \harvest{ADDRESS} typesets a number. \harvestplain{ADDRESS} gives it bare, for siunitx's \num.
\newcommand*\harvestdefine[3]{%
  \expandafter\def\csname harvest:\detokenize{#1}\endcsname{\ensuremath{#2}}%
  \expandafter\def\csname harvestplain:\detokenize{#1}\endcsname{#3}}
\newcommand*\harvestfetch[2]{%
  \ifcsname#1:\detokenize{#2}\endcsname\csname#1:\detokenize{#2}\endcsname
  \else\PackageError{harvest}{The results have no number \detokenize{#2}}{numbers.tex lists them.}\fi}
\DeclareRobustCommand*\harvest{\harvestfetch{harvest}}
\newcommand*\harvestplain{\harvestfetch{harvestplain}}
"""


def numbers(con: Connection) -> dict[str, float]:
    """Every finite number, by its address."""
    found, tables = results.named_figures(con), results.tables(con)
    for table, keys in KEYS.items():
        if table in tables:
            rows = con.execute(f"SELECT concat_ws('/', '{table}', {keys}), * EXCLUDE ({keys}) FROM {table}")
            _, *columns = (name for name, *_ in rows.description)
            for address, *cells in rows.fetchall():
                found |= {f"{address}/{column}": cell for column, cell in zip(columns, cells, strict=True)}
    if "figure" in tables.get("claims", {}):
        found = dict(con.execute("SELECT figure, computed FROM claims").fetchall()) | found
    return {
        address: float(value)
        for address, value in sorted(found.items())
        if isinstance(value, int | float) and math.isfinite(value)
    }


def macros(values: Mapping[str, float]) -> str:
    lines = (
        rf"\harvestdefine{{{_harmless(address)}}}{{{typeset(value)}}}{{{_rounded(value, PLAIN_DIGITS)}}}"
        for address, value in values.items()
    )
    return PREAMBLE + "".join(f"{line}\n" for line in lines)


def typeset(value: float) -> str:
    mantissa, _, exponent = _rounded(value, DIGITS, ",").partition("e")
    return mantissa.replace(",", "{,}") + (rf"\times10^{{{int(exponent)}}}" if exponent else "")


def _rounded(value: float, digits: int, thousands: str = "") -> str:
    """Whole and large numbers in full. A share just short of 1 or 100 keeps the digits that show it."""
    if abs(value) < 1e15 and (value.is_integer() or abs(value) >= 10 ** (digits - 1)):
        return f"{round(value):{thousands}}"
    while digits < 10 and float(f"{value:.{digits}g}") in (1, 100):
        digits += 1
    return f"{value:{thousands}.{digits}g}"


def _harmless(address: str) -> str:
    """Without the characters that TeX acts on."""
    return re.sub(r"[^\w /.,+-]", "-", address, flags=re.ASCII)
