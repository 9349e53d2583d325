"""The page's charts, as Plotly's JSON. Each takes the rows of one query, and is None without any.

They are plain dicts because Plotly's own classes take longer to validate than the whole page takes to write.
"""

import html
import math
from collections.abc import Sequence
from typing import Any

from duckdb_harvest.report import style
from duckdb_harvest.report.tables import Rows, column, grouped, lower_triangle

Json = dict[str, Any]

# The widest matrix whose cells have room for a number.
MOST_LABELLED = 14
MOST_TICKS = 16
MOST_RACK_TICKS = 12
HATCHES = ("", "/", ".", "x", "-")
PALETTE = {"ink": style.INK, "muted": style.MUTED, "lots": style.COLOURS}
FONT = {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "size": 13, "color": style.INK}
COMMON_LAYOUT = {
    "font": FONT,
    "margin": {"l": 48, "r": 12, "t": 28, "b": 44},
    "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    "hoverlabel": {
        "bgcolor": "white",
        "bordercolor": style.MUTED,
        "font": {"color": style.INK},
        "align": "left",
    },
    "hovermode": "closest",
}


def rack_shares(rows: Rows) -> Json | None:
    if not rows:
        return None
    names, slices = column(rows, "rack_name"), len(rows[0]["shares"])
    ticks = list(range(0, len(rows), math.ceil(len(rows) / MOST_RACK_TICKS)))
    has_long_names = max(map(len, names)) > 3
    bar = _colour_bar(
        "sockets that lack the slice", orientation="h", tickformat=".0%", lenmode="pixels", len=240
    )
    heatmap = {
        "type": "heatmap",
        "z": list(zip(*column(rows, "shares"), strict=True)),
        "text": [[_text(name) for name in names]] * slices,
        "zmin": 0,
        "zmax": 1,
        "colorscale": _scale(style.SEQUENTIAL),
        "colorbar": bar
        | {"x": 1, "xanchor": "right", "y": 1, "yref": "container", "yanchor": "top", "ypad": 0},
        "hovertemplate": "rack %{text}, slice %{y}: disabled on %{z:.0%}<extra></extra>",
        "hoverongaps": False,
    }
    lots, first, labels, boundaries = grouped(rows, "lot"), 0, [], []
    for lot, racks in lots.items() if len(lots) > 1 else ():
        if first:
            ends = {"x0": first - 0.5, "x1": first - 0.5, "y0": 0, "y1": 1, "yref": "paper"}
            boundaries.append({"type": "line", "line": {"color": style.INK, "width": 2.5}, **ends})
        place = {"x": first + (len(racks) - 1) / 2, "y": 1, "yref": "paper", "yanchor": "bottom"}
        labels.append({"text": f"<b>Lot {_text(lot)}</b>", "showarrow": False, **place})
        first += len(racks)
    return _chart(
        [heatmap],
        height=400 + 80 * has_long_names,
        xaxis=_axis(
            "rack",
            tickvals=ticks,
            ticktext=[_text(style.shortened(names[tick])) for tick in ticks],
            tickangle=-90 * has_long_names,
            showgrid=False,
        ),
        yaxis=_positions("slice", slices, autorange="reversed"),
        annotations=labels,
        shapes=boundaries,
        margin={"l": 48, "r": 20, "t": 88, "b": 44},
    )


def slice_rates(rows: Rows) -> Json | None:
    if not rows:
        return None
    error_bar = {"color": style.INK, "thickness": 1.2, "width": 3}
    bars = [
        {
            "type": "bar",
            "name": f"Lot {_text(lot)} ({rates[0]['sockets']:,} sockets)",
            "x": column(rates, "slice"),
            "y": column(rates, "rate"),
            "error_y": {"array": column(rates, "above"), "arrayminus": column(rates, "below"), **error_bar},
            "marker": _fill(index),
            "hovertemplate": "slice %{x}: disabled on %{y:.1%}<extra></extra>",
        }
        for index, (lot, rates) in enumerate(grouped(rows, "lot").items())
    ]
    return _chart(
        bars,
        height=320,
        xaxis=_positions("slice", max(column(rows, "slice")) + 1),
        yaxis=_axis("sockets that lack the slice", tickformat=".0%", range=[0, 1.01]),
        bargap=0.3,
        showlegend=len(bars) > 1,
    )


def pair_scores(rows: Rows, null_model: str) -> Json | None:
    pairs = grouped(rows, "null_model").get(null_model)
    if not pairs:
        return None
    # Both nulls share one scale, so that they can be compared.
    reach = max(style.LEAST_Z, *(abs(row["z"]) for row in rows))
    hover = "slices %{x} and %{y}<br>z = %{z:.2f}<br>%{customdata}<extra></extra>"
    chart = _matrix(pairs, "z", reach, "slice", hover)
    (heatmap,) = chart["data"]
    heatmap["customdata"] = lower_triangle(pairs, "note")
    if len(heatmap["z"]) <= MOST_LABELLED:
        heatmap.update(text=lower_triangle(pairs, "label", ""), texttemplate="%{text}")
    chart["layout"]["shapes"] = [_frame(row["a"], row["b"]) for row in pairs if row["significant"]]
    return chart


def thermal_matrix(rows: Rows) -> Json | None:
    if not rows:
        return None
    reach = max(style.LEAST_R, *(abs(row["r"]) for row in rows))
    return _matrix(rows, "r", reach, "core", "cores %{x} and %{y}<br>r = %{z:.3f}<extra></extra>")


def _matrix(rows: Rows, measure: str, reach: float, unit: str, hover: str) -> Json:
    """It has no height: the page makes it square."""
    cells = lower_triangle(rows, measure)
    heatmap = {
        "type": "heatmap",
        "z": cells,
        "zmin": -reach,
        "zmax": reach,
        "xgap": 1,
        "ygap": 1,
        "colorscale": _scale(style.DIVERGING),
        "colorbar": _colour_bar(measure, len=0.55, x=0.8, y=1, yanchor="top"),
        "hovertemplate": hover,
        "hoverongaps": False,
    }
    size = len(cells)
    return _chart(
        [heatmap],
        xaxis=_positions(unit, size, range=[-0.55, size - 1.45], constrain="domain"),
        yaxis=_positions(unit, size, range=[size - 0.45, 0.45], constrain="domain", scaleanchor="x"),
        margin={"l": 44, "r": 4, "t": 8, "b": 44},
        font=FONT | {"size": 11},
    )


def _chart(traces: list[Json], **layout: Any) -> Json:
    return {"data": traces, "layout": layout}


def _text(value: object) -> str:
    """Plotly reads labels as a subset of HTML, so anything from the data passes through here."""
    return html.escape(str(value), quote=False)


def _axis(title: str, **settings: Any) -> Json:
    base = {
        "gridcolor": style.GRID,
        "zeroline": False,
        "automargin": True,
        "tickfont": {"color": style.MUTED},
    }
    return base | {"title": {"text": title, "standoff": 8}} | settings


def _positions(title: str, count: int, **settings: Any) -> Json:
    """An axis of whole numbers."""
    step = 1 if count <= MOST_TICKS else 2 if count <= 32 else 5 * (count // 60 + 1)
    return _axis(title, tick0=0, dtick=step, tickangle=0, showgrid=False, **settings)


def _scale(colours: Sequence[str]) -> list[list[object]]:
    return [[index / (len(colours) - 1), colour] for index, colour in enumerate(colours)]


def _colour_bar(title: str, **settings: Any) -> Json:
    return {"title": {"text": title, "side": "top"}, "thickness": 12, "outlinewidth": 0} | settings


def _fill(index: int) -> Json:
    colour = style.colour(index)
    hatch = {"shape": HATCHES[index % len(HATCHES)], "bgcolor": colour, "fgcolor": "white", "solidity": 0.12}
    return {"color": colour, "pattern": hatch}


def _frame(x: int, y: int) -> Json:
    corners = {"x0": x - 0.46, "x1": x + 0.46, "y0": y - 0.46, "y1": y + 0.46}
    return {"type": "rect", "line": {"color": style.INK, "width": 1.5}, **corners}
