"""Every socket's map, rack beside rack as on a machine room's floor."""

import itertools
import math
from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from duckdb_harvest.report import style
from duckdb_harvest.report.tables import Rows, grouped

# Past this a browser labours, and the page shows each rack's shares alone.
MOST_CELLS = 150_000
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

    traces, notes, boundaries = [], [], []
    # A browser draws a few large heat maps much faster than many small ones.
    runs = itertools.groupby(enumerate(blocks), lambda item: (item[0] // across, item[1][0]["lot"]))
    for (band, lot), members in runs:
        indices, run = zip(*members, strict=True)
        left, top = indices[0] % across * pitch, band * band_pixels + LABEL_PIXELS
        colour = style.colour(lots.index(lot))
        heatmap = _heatmap(run, lines, colour)
        traces.append(heatmap.update(x0=left + 0.5, y0=top + line_pixels / 2, dy=line_pixels))
        traces.append(_rack_labels(run, left + slices / 2, pitch, top - 9))
        if len(lots) > 1:
            place = {"x": left, "y": top - 28, "xanchor": "left", "showarrow": False}
            notes.append({"text": f"<b>Lot {style.text(lot)}</b>", "font": {"color": colour}, **place})
        if indices[0] > 0 and lot != blocks[indices[0] - 1][0]["lot"]:
            x = left - GAP_CELLS / 2
            ends = {"x0": x, "x1": x, "y0": top - 36, "y1": top + lines * line_pixels + 4}
            boundaries.append({"type": "line", "line": {"color": style.INK, "width": 2}, **ends})
    height = bands * band_pixels + 6
    return style.figure(
        traces,
        height,
        xaxis={"visible": False, "range": [-GAP_CELLS, max(across * pitch, BAND_CELLS // 3)]},
        yaxis={"visible": False, "range": [height, 0]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        annotations=notes,
        shapes=boundaries,
        showlegend=False,
    )


def _heatmap(blocks: Sequence[Rows], lines: int, colour: str) -> go.Heatmap:
    """The blocks side by side, with empty cells between them and below the short ones."""
    pitch = len(blocks[0][0]["slices"]) + GAP_CELLS
    states, hovers, nodes = (style.blank_cells(lines, pitch * len(blocks)) for _ in range(3))
    for place, block in enumerate(blocks):
        for line, socket in enumerate(block):
            name = f"node {style.text(socket['node'])}, socket {socket['socket']}"
            for index, state in enumerate(socket["slices"]):
                cell = place * pitch + index
                states[line][cell] = STATES.index(state)
                hovers[line][cell] = f"{name}<br>slice {index}: {state}"
                nodes[line][cell] = socket["node"]
    tint = f"rgb{tuple((channel + 255) // 2 for channel in hex_to_rgb(colour))}"
    return go.Heatmap(
        z=states,
        zmin=0,
        zmax=len(STATES) - 1,
        colorscale=[ACTIVE, UNKNOWN, tint, colour],
        showscale=False,
        text=hovers,
        hoverinfo="text",
        hoverongaps=False,
        meta={"nodes": nodes},
    )


def _rack_labels(blocks: Sequence[Rows], first: float, pitch: int, y: float) -> go.Scatter:
    names = [style.text(block[0]["rack_name"]) for block in blocks]
    if first < pitch and names[0].isdigit():
        names[0] = f"rack {names[0]}"
    return go.Scatter(
        x0=first,
        dx=pitch,
        y=[y] * len(names),
        text=names,
        mode="text",
        textfont_color=style.MUTED,
        hoverinfo="skip",
    )
