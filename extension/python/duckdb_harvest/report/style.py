"""What every figure shares. Colour never carries a meaning alone: a label, shape or position repeats it."""

import html
from typing import Any

import plotly.graph_objects as go

INK = "#1c2430"
MUTED = "#5b6675"
GRID = "#e4e8ee"
# Okabe and Ito's palette, which readers with any common colour blindness tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#e69f00", "#cc79a7", "#56b4e9")
# With the sizes at which they look equally heavy.
SYMBOLS = (
    ("circle", 10),
    ("diamond", 9),
    ("square", 9),
    ("triangle-up", 13),
    ("x", 10),
    ("triangle-down", 13),
    ("cross", 11),
    ("star", 12),
)
HATCHES = ("", "/", ".", "x", "-")
# ColorBrewer's blue to red, and one hue from light to dark.
DIVERGING = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")
SEQUENTIAL = ("#f7fbff", "#c6dbef", "#6baed6", "#2171b5", "#08306b")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def fill(index: int) -> dict[str, Any]:
    hatch = {
        "shape": HATCHES[index % len(HATCHES)],
        "bgcolor": colour(index),
        "fgcolor": "white",
        "solidity": 0.12,
    }
    return {"color": colour(index), "pattern": hatch}


def marker(index: int) -> dict[str, Any]:
    symbol, size = SYMBOLS[index % len(SYMBOLS)]
    return {"color": colour(index), "symbol": symbol, "size": size, "line": {"color": "white", "width": 0.5}}


def text(value: object) -> str:
    """Plotly reads labels as a subset of HTML, so anything from the data passes through here."""
    return html.escape(str(value), quote=False)


def blank_cells(rows: int, columns: int, blank: object = None) -> list[list[Any]]:
    return [[blank] * columns for _ in range(rows)]


def axis(title: str, **settings: Any) -> dict[str, Any]:
    base = {"gridcolor": GRID, "zeroline": False, "automargin": True, "tickfont": {"color": MUTED}}
    return base | {"title": {"text": title, "standoff": 8}} | settings


def colour_bar(title: str, side: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title, "side": side}, "thickness": 12, "outlinewidth": 0} | settings


def figure(traces: list[Any], height: int, **layout: Any) -> go.Figure:
    base = {
        "template": "none",
        "height": height,
        "font": {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "margin": {"l": 48, "r": 12, "t": 28, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "white", "bordercolor": MUTED, "font": {"color": INK}, "align": "left"},
        "hovermode": "closest",
    }
    return go.Figure(traces, base | layout)
