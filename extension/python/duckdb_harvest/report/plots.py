"""The figures for a paper. Each draws the rows of one query on the axes of a figure one column wide."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from duckdb_harvest.report import style, wording
from duckdb_harvest.report.tables import Rows, column, grouped, lower_triangle

MARKERS = "osD^v"
HATCHES = ("", "//////", "....", "xxxx")
GUIDE: dict[str, Any] = {"color": style.MUTED, "linewidth": 0.7, "linestyle": "--"}
ROW_INCHES = 0.16
LETTER_INCHES = 0.06
MOST_ROW_LETTERS = 26


def slice_rates(axes: Axes, rows: Rows) -> None:
    lots = grouped(rows, "lot")
    for index, (lot, rates) in enumerate(lots.items()):
        shift = 0.5 * ((index + 0.5) / len(lots) - 0.5)
        axes.errorbar(
            [row["slice"] + shift for row in rates],
            column(rates, "rate"),
            np.abs([column(rates, "below"), column(rates, "above")]),
            fmt=MARKERS[index % len(MARKERS)],
            label=f"Lot {lot} ({rates[0]['sockets']:,} sockets)",
        )
    axes.set(xlabel="Slice", ylabel="Sockets that lack the slice", ylim=(0, None))
    axes.xaxis.set_major_locator(_whole_numbers())
    axes.yaxis.set_major_formatter(FuncFormatter(_percent))
    _figure(axes).legend(loc="outside upper right", ncols=2, columnspacing=1, handletextpad=0.2)


def rack_rates(axes: Axes, rows: Rows) -> None:
    shares = np.array(column(rows, "shares"), float).T
    mesh = axes.pcolormesh(
        *map(np.arange, shares.shape[::-1]), shares, cmap=_colours(style.SEQUENTIAL), vmin=0, vmax=1
    )
    _figure(axes).colorbar(mesh, label="Sockets that lack the slice", format=PercentFormatter(1))
    lots, first = grouped(rows, "lot"), 0
    for lot, racks in lots.items() if len(lots) > 1 else ():
        if first:
            axes.axvline(first - 0.5, color=style.INK)
        axes.text(
            first + (len(racks) - 1) / 2,
            1.01,
            f"Lot {lot}",
            ha="center",
            va="bottom",
            transform=axes.get_xaxis_transform(),
        )
        first += len(racks)
    names = dict(enumerate(style.shortened(name) for name in column(rows, "rack_name")))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda place, _: names.get(round(place), "")))
    if (letters := max(map(len, names.values()))) > 3:
        axes.tick_params("x", labelrotation=90)
        _figure(axes).set_figheight(_figure(axes).get_figheight() + LETTER_INCHES * letters)
    axes.yaxis.set_major_locator(_whole_numbers())
    axes.set(xlabel="Rack", ylabel="Slice")
    axes.invert_yaxis()


def pattern_ranks(axes: Axes, rows: Rows) -> None:
    axes.stairs(column(rows, "sockets"), np.arange(len(rows) + 1) + 0.5, fill=True)
    axes.set(xlabel="Distinct maps, the commonest first", ylabel="Sockets")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(_whole_numbers(6))


def slice_pairs(axes: Axes, rows: Rows) -> None:
    """The whole fleet below the diagonal, and the test within lots above it."""
    models = grouped(rows, "null_model")
    size = max(column(rows, "b")) + 1
    cells = np.full((size, size), np.nan)
    for row in rows:
        x, y = (row["a"], row["b"]) if row["null_model"] == "overall" else (row["b"], row["a"])
        cells[y, x] = row["z"]
        if row["significant"]:
            axes.add_patch(Rectangle((x - 0.44, y - 0.44), 0.88, 0.88, fill=False, linewidth=0.6, zorder=2))
    _matrix(axes, cells, style.LEAST_Z, "Slice", "z-score of being disabled together")
    if len(models) > 1:
        axes.set_title("Lower left: fleet. Upper right: within lots")


def lot_scan(axes: Axes, rows: Rows) -> None:
    axes.plot(column(rows, "rack"), column(rows, "t"), marker="." if len(rows) < 20 else "", label="Observed")
    if rows[0]["null_95th"] is not None:
        axes.axhline(rows[0]["null_95th"], label="95th percentile of permuted racks", **GUIDE)
    for row in rows:
        if row["is_boundary"]:
            axes.plot(row["rack"], row["t"], "o", label=f"Boundary: rack {row['rack']}")
    axes.set(xlabel="First rack after the cut", ylabel="Largest |t| of any slice", ylim=(0, None))
    axes.xaxis.set_major_locator(_whole_numbers(8))
    axes.legend()


def thermal_matrix(axes: Axes, rows: Rows) -> None:
    cells = np.array(lower_triangle(rows, "r"), float)
    _matrix(axes, np.fmax(cells, cells.T), style.LEAST_R, "Core", "Residual correlation")


def thermal_decay(axes: Axes, rows: Rows) -> None:
    gaps, low, high = (np.array(column(rows, name), float) for name in ("gap", "low", "high"))
    axes.fill_between(gaps, low, high, alpha=0.2, linewidth=0, label="Range over pairs")
    axes.plot(gaps, column(rows, "r"), "o-", label="Mean")
    axes.axhline(0, **GUIDE)
    axes.set(xlabel="Difference of the cores' numbers", ylabel="Residual correlation")
    axes.xaxis.set_major_locator(_whole_numbers())
    axes.legend()


def map_changes(axes: Axes, rows: Rows) -> None:
    starts, unit = sorted(set(column(rows, "start"))), rows[0]["unit"]
    days, stacked = 26 if unit == "month" else 0.85, np.zeros(len(starts))
    for index, (kind, changes) in enumerate(grouped(rows, "class").items()):
        events = {row["start"]: row["events"] for row in changes}
        heights = [events.get(start, 0) for start in starts]
        axes.bar(starts, heights, days, stacked, label=wording.KINDS.get(kind, [kind])[0], **_fill(index))
        stacked = stacked + heights
    first, last = axes.get_xlim()
    axes.set_xlim(first - 2 * days, last + 2 * days)
    axes.yaxis.set_major_locator(_whole_numbers(6))
    axes.set(ylabel=f"Events per {unit}", ylim=(0, 1.05 * stacked.max()))
    _figure(axes).legend(loc="outside upper center", ncols=2, columnspacing=1, handlelength=1.2)


def core_losses(axes: Axes, rows: Rows) -> None:
    for index, (confirmed, label) in enumerate([(True, "Confirmed by the OS"), (False, "Suspected")]):
        if places := [place for place, row in enumerate(rows) if row["confirmed"] == confirmed]:
            bars = axes.barh(places, [rows[place]["days"] for place in places], label=label, **_fill(index))
            axes.bar_label(
                bars, [" unresolved" if rows[place]["lasts"] else "" for place in places], fontsize=7
            )
    _label_rows(axes, rows, extra_inches=0.2)
    axes.set(xlabel="Days until repaired", ylabel="Node/socket, first day")
    axes.margins(x=0.5 if any(column(rows, "lasts")) else 0.05)
    axes.xaxis.set_major_locator(_whole_numbers(6))
    _figure(axes).legend(loc="outside upper right", ncols=2)


def intervals(axes: Axes, rows: Rows, label: str, no_effect: float = 0) -> None:
    """A point and its limits per row."""
    value, low, high = (np.array(column(rows, name), float) for name in ("value", "low", "high"))
    axes.hlines(range(len(rows)), low, high)
    axes.plot(value, range(len(rows)), "o")
    axes.axvline(no_effect, **GUIDE)
    axes.set_xlabel(label, loc="right")
    _label_rows(axes, rows)


def hazard_ratios(axes: Axes, rows: Rows) -> None:
    intervals(axes, rows, "Hazard ratio of replacement", no_effect=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")


def power_effects(axes: Axes, rows: Rows) -> None:
    margin = rows[0]["margin"]
    axes.axvspan(-margin, margin, color=style.GRID, linewidth=0)
    intervals(axes, rows, f"Effect on socket power (W); shaded: ±{margin:g} W")


def mitigations(axes: Axes, rows: Rows) -> None:
    for index, (days, points) in enumerate(grouped(rows, "window_days").items()):
        marker = MARKERS[index % len(MARKERS)]
        axes.semilogx(column(points, "kept"), column(points, "recovery"), marker=marker, label=str(days))
    axes.set(xlabel="Samples kept", ylabel="Maps recovered")
    axes.xaxis.set_major_formatter(FuncFormatter(_percent))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(title="Days pooled")


class Plot(NamedTuple):
    name: str
    query: str
    draw: Callable[[Axes, Rows], None]


PLOTS = [
    Plot("slice_rates", "slice_rates", slice_rates),
    Plot("rack_rates", "rack_slices", rack_rates),
    Plot("pattern_ranks", "pattern_ranks", pattern_ranks),
    Plot("slice_pairs", "pair_scores", slice_pairs),
    Plot("lot_scan", "lot_scan", lot_scan),
    Plot(
        "neighbour_terms",
        "neighbour_terms",
        functools.partial(intervals, label="Neighbour term γ ± 2 standard errors"),
    ),
    Plot("thermal_matrix", "thermal_matrix", thermal_matrix),
    Plot("thermal_decay", "thermal_decay", thermal_decay),
    Plot(
        "floorplans", "floorplans", functools.partial(intervals, label="Correlation of distance and coupling")
    ),
    Plot("map_changes", "map_changes", map_changes),
    Plot("core_losses", "core_losses", core_losses),
    Plot("hazard_ratios", "hazard_ratios", hazard_ratios),
    Plot("power_effects", "power_effects", power_effects),
    Plot("mitigations", "mitigations", mitigations),
]


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def _whole_numbers(most: int = 12) -> MaxNLocator:
    return MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)


def _percent(share: float, _tick: int) -> str:
    return f"{100 * share:g}%"


def _fill(index: int) -> dict[str, Any]:
    return {
        "color": style.colour(index),
        "hatch": HATCHES[index % len(HATCHES)],
        "edgecolor": "white",
        "linewidth": 0,
    }


def _colours(stops: Sequence[str]) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("harvest", stops)


def _label_rows(axes: Axes, rows: Rows, extra_inches: float = 0) -> None:
    axes.set_yticks(
        range(len(rows)), [style.shortened(label, MOST_ROW_LETTERS) for label in column(rows, "label")]
    )
    axes.set_ylim(len(rows) - 0.4, -0.6)
    _figure(axes).set_figheight(0.55 + extra_inches + ROW_INCHES * max(len(rows), 6 if extra_inches else 0))


def _matrix(axes: Axes, cells: np.ndarray, least_reach: float, unit: str, measure: str) -> None:
    reach, positions = max(least_reach, np.nanmax(np.abs(cells))), np.arange(len(cells))
    mesh = axes.pcolormesh(
        positions, positions, cells, cmap=_colours(style.DIVERGING), vmin=-reach, vmax=reach
    )
    figure = _figure(axes)
    figure.colorbar(mesh, label=measure, shrink=0.9)
    figure.set_figheight(0.84 * figure.get_figwidth())
    axes.set(xlabel=unit, ylabel=unit, aspect="equal")
    axes.invert_yaxis()
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(_whole_numbers())
