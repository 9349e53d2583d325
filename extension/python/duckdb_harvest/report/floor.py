"""Every socket's map, rack beside rack as on a machine room's floor."""

import math
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from duckdb_harvest.report import style
from duckdb_harvest.report.tables import Rows, column, grouped

# Past this a browser labours, and the page shows each rack's shares alone.
MOST_CELLS = 250_000
# A larger rack continues in the next block.
BLOCK_SOCKETS = 48
BAND_CELLS = 250
GAP_CELLS = 2
BAND_PIXELS = 150
LABEL_PIXELS = 46
ACTIVE, UNKNOWN = "#eef1f5", "#8a929d"
STATES = ("active", "unknown", "partly disabled", "disabled")


def every_socket(sockets: Rows) -> go.Figure | None:
    """A block a rack, a line a socket, a cell a slice."""
    if not sockets or len(sockets) * len(sockets[0]["slices"]) > MOST_CELLS:
        return None
    blocks = [
        rack[first : first + BLOCK_SOCKETS]
        for rack in grouped(sockets, "rack").values()
        for first in range(0, len(rack), BLOCK_SOCKETS)
    ]
    slices, lines, lots = len(sockets[0]["slices"]), max(map(len, blocks)), list(grouped(sockets, "lot"))
    pitch = slices + GAP_CELLS
    bands = math.ceil(len(blocks) / max(1, BAND_CELLS // pitch))
    across = math.ceil(len(blocks) / bands)
    # The y axis counts pixels, so that labels keep their room whatever the size of a rack.
    line_pixels = min(14, max(4, BAND_PIXELS // lines))
    band_pixels = lines * line_pixels + LABEL_PIXELS

    traces, labels, boundaries = [], [], []
    for index, block in enumerate(blocks):
        band, place = divmod(index, across)
        left, top, lot = place * pitch, band * band_pixels + LABEL_PIXELS, block[0]["lot"]
        colour = style.colour(lots.index(lot))
        traces.append(_block(block, colour).update(x0=left + 0.5, y0=top + line_pixels / 2, dy=line_pixels))
        labels.append(
            _label(
                f"{'' if place else 'rack '}{block[0]['rack']}",
                left + slices / 2,
                top,
                font={"color": style.MUTED},
            )
        )
        opens_lot = index > 0 and lot != blocks[index - 1][0]["lot"]
        if len(lots) > 1 and (opens_lot or place == 0):
            name = f"<b>Lot {style.text(lot)}</b>"
            labels.append(_label(name, left, top - 17, xanchor="left", font={"color": colour}))
        if opens_lot:
            x = left - GAP_CELLS / 2
            ends = {"x0": x, "x1": x, "y0": top - 36, "y1": top + lines * line_pixels + 4}
            boundaries.append({"type": "line", "line": {"color": style.INK, "width": 2}, **ends})
    height = bands * band_pixels + 6
    return style.figure(
        traces,
        height,
        xaxis={"visible": False, "range": [-GAP_CELLS, max(across * pitch, BAND_CELLS // 4)]},
        yaxis={"visible": False, "range": [height, 0]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        annotations=labels,
        shapes=boundaries,
    )


def _block(sockets: Rows, colour: str) -> go.Heatmap:
    tint = f"rgb{tuple((channel + 255) // 2 for channel in hex_to_rgb(colour))}"
    return go.Heatmap(
        z=[[STATES.index(state) for state in socket["slices"]] for socket in sockets],
        zmin=0,
        zmax=len(STATES) - 1,
        colorscale=[ACTIVE, UNKNOWN, tint, colour],
        showscale=False,
        text=[
            [
                f"node {style.text(socket['node'])}, socket {socket['socket']}<br>slice {index}: {state}"
                for index, state in enumerate(socket["slices"])
            ]
            for socket in sockets
        ],
        hoverinfo="text",
        meta={"nodes": column(sockets, "node")},
    )


def _label(text: str, x: float, y: float, **settings: Any) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "yanchor": "bottom", "showarrow": False} | settings
