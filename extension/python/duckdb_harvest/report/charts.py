"""The figures but for the floor. Each takes the rows of one query, and is None without any."""

import textwrap
from typing import Any

import plotly.graph_objects as go

from duckdb_harvest.report import style
from duckdb_harvest.report.tables import Rows, column, grouped

# The widest matrix whose cells have room for a number.
MOST_LABELLED = 14
MOST_TICKS = 16
MOST_LANES = 24
MATRIX_PIXELS = 470
# The colour scales reach at least this far, so that noise stays pale.
LEAST_Z, LEAST_R = 6.0, 0.4
ERROR_BAR = {"color": style.INK, "thickness": 1.2, "width": 3}


def rack_shares(rows: Rows) -> go.Figure | None:
    if not rows:
        return None
    slices = len(rows[0]["shares"])
    heatmap = go.Heatmap(
        x=[style.text(name) for name in column(rows, "rack_name")],
        z=column(rows, "shares"),
        transpose=True,
        zmin=0,
        zmax=1,
        colorscale=style.SEQUENTIAL,
        colorbar=style.colour_bar("sockets that lack the slice", "right", tickformat=".0%"),
        hovertemplate="rack %{x}, slice %{y}: disabled on %{z:.0%}<extra></extra>",
        hoverongaps=False,
    )
    figure = style.figure(
        [heatmap],
        310,
        xaxis=style.axis("rack", type="category", showgrid=False, nticks=25),
        yaxis=_positions("slice", slices, autorange="reversed"),
    )
    lots, first = grouped(rows, "lot"), 0
    for lot, racks in lots.items() if len(lots) > 1 else ():
        if first:
            figure.add_vline(first - 0.5, line={"color": style.INK, "width": 2.5}, opacity=1)
        middle = first + (len(racks) - 1) / 2
        label = f"<b>Lot {style.text(lot)}</b>"
        figure.add_annotation(text=label, x=middle, y=1, yref="paper", yanchor="bottom", showarrow=False)
        first += len(racks)
    return figure


def slice_rates(rows: Rows) -> go.Figure | None:
    if not rows:
        return None
    lots = grouped(rows, "lot")
    traces = [
        go.Bar(
            name=f"Lot {style.text(lot)} ({rates[0]['sockets']:,} sockets)",
            x=column(rates, "slice"),
            y=column(rates, "rate"),
            error_y={"array": column(rates, "above"), "arrayminus": column(rates, "below"), **ERROR_BAR},
            marker=style.fill(index),
            hovertemplate="slice %{x}: disabled on %{y:.1%}<extra></extra>",
        )
        for index, (lot, rates) in enumerate(lots.items())
    ]
    return style.figure(
        traces,
        320,
        xaxis=_positions("slice", max(column(rows, "slice")) + 1),
        yaxis=style.axis("sockets that lack the slice", tickformat=".0%", range=[0, 1.01]),
        bargap=0.3,
        showlegend=True,
    )


def pair_scores(rows: Rows, null_model: str) -> go.Figure | None:
    pairs = grouped(rows, "null_model").get(null_model)
    if not pairs:
        return None
    # Both nulls share one scale, so that they can be compared.
    reach = max(LEAST_Z, *(abs(row["z"]) for row in rows))
    size = max(column(rows, "b")) + 1
    hover = "slices %{x} and %{y}<br>z = %{z:.2f}<br>%{customdata}<extra></extra>"
    figure = _matrix(_cells(pairs, "z", size), reach, "slice", "z", hover)
    figure.update_traces(customdata=_cells(pairs, "note", size))
    if size <= MOST_LABELLED:
        figure.update_traces(text=_cells(pairs, "label", size, ""), texttemplate="%{text}", textfont_size=11)
    significant = [row for row in pairs if row["significant"]]
    return figure.update_layout(shapes=[_frame(row["a"], row["b"]) for row in significant])


def thermal_matrix(rows: Rows) -> go.Figure | None:
    if not rows:
        return None
    cells = _cells(rows, "r", max(column(rows, "b")) + 1)
    hover = "cores %{x} and %{y}<br>r = %{z:.3f}<extra></extra>"
    return _matrix(cells, max(LEAST_R, *(abs(row["r"]) for row in rows)), "core", "r", hover)


def timeline(rows: Rows, period: Rows) -> go.Figure | None:
    """A lane a node, or a lane a rack where too many nodes have incidents."""
    if not rows:
        return None
    lane = "node" if len(grouped(rows, "node")) <= MOST_LANES else "rack"
    lanes = [style.text(name) for name in grouped(rows, lane)]
    traces = []
    layered = sorted(rows, key=lambda row: (row["layer"], row["kind"]))
    for index, (kind, events) in enumerate(grouped(layered, "kind").items()):
        lasting = [event for event in events if event["last_day"] != event["day"]]
        spans = go.Scatter(
            x=[day for event in lasting for day in (event["day"], event["last_day"], None)],
            y=[style.text(event[lane]) for event in lasting for _ in range(3)],
            mode="lines",
            line={"color": style.colour(index), "width": 2},
            hoverinfo="skip",
            legendgroup=kind,
            showlegend=False,
        )
        marks = go.Scatter(
            name=f"{style.text(kind)} ({len(events):,})",
            legendgroup=kind,
            x=column(events, "day"),
            y=[style.text(event[lane]) for event in events],
            mode="markers",
            marker=style.marker(index),
            text=[_story(event) for event in events],
            hoverinfo="text",
            meta={"nodes": column(events, "node")},
        )
        traces += [spans, marks]
    order = {"type": "category", "categoryarray": lanes, "range": [len(lanes) - 0.3, -0.7]}
    return style.figure(
        traces,
        110 + 30 * min(len(lanes), 14),
        xaxis=style.axis("", type="date", range=period[0]["axis"]),
        yaxis=style.axis(lane, **order),
        showlegend=True,
    )


def _story(event: dict[str, Any]) -> str:
    lines = [
        f"node {event['node']}, {event['day']}: {event['kind']}",
        *textwrap.wrap(event["detail"] or "", 60),
    ]
    return "<br>".join(map(style.text, lines))


def _positions(title: str, count: int, **settings: Any) -> dict[str, Any]:
    """An axis of whole numbers."""
    step = 1 if count <= MOST_TICKS else 2 if count <= 40 else 5 * (count // 100 + 1)
    return style.axis(title, **{"tick0": 0, "dtick": step, "tickangle": 0, "showgrid": False} | settings)


def _cells(rows: Rows, value: str, size: int, blank: object = None) -> list[list[Any]]:
    """The lower triangle of a symmetric matrix, from rows that have a < b."""
    cells = style.blank_cells(size, size, blank)
    for row in rows:
        cells[row["b"]][row["a"]] = row[value]
    return cells


def _matrix(cells: list[list[Any]], reach: float, unit: str, measure: str, hover: str) -> go.Figure:
    heatmap = go.Heatmap(
        z=cells,
        zmin=-reach,
        zmax=reach,
        xgap=1,
        ygap=1,
        colorscale=style.DIVERGING,
        colorbar=style.colour_bar(measure, "top", len=0.55, x=0.86, y=1, yanchor="top"),
        hovertemplate=hover,
        hoverongaps=False,
    )
    size = len(cells)
    return style.figure(
        [heatmap],
        MATRIX_PIXELS,
        xaxis=_positions(unit, size, range=[-0.55, size - 1.45], constrain="domain"),
        yaxis=_positions(unit, size, range=[size - 0.45, 0.45], constrain="domain", scaleanchor="x"),
        margin={"l": 48, "r": 4, "t": 8, "b": 44},
    )


def _frame(x: int, y: int) -> dict[str, Any]:
    corners = {"x0": x - 0.46, "x1": x + 0.46, "y0": y - 0.46, "y1": y + 0.46}
    return {"type": "rect", "line": {"color": style.INK, "width": 1.5}, **corners}
