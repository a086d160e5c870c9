"""The parts that the report's figures are made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from dims.draw.style import INK, MARKERS, PALETTE
from proofs_checks.report.findings import exponent, intervals

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def panel(figure: Figure, place: int, title: str, x: str, y: str, log: str = "") -> Axes:
    """`place` is as in matplotlib, such as 121, and `log` names the logarithmic axes."""
    axes = figure.add_subplot(place, xlabel=x, ylabel=y)
    axes.set_title(title, fontsize=11)
    axes.grid(axis="y")
    if "x" in log:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    if "y" in log:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(FuncFormatter(_tick))
        axes.yaxis.set_minor_formatter(NullFormatter())
    return axes


def _tick(value: float, _: Any) -> str:
    return f"{value:,.10g}"


def means(
    axes: Axes,
    data: pd.DataFrame,
    x: str,
    label: str,
    index: int = 0,
    *,
    fit: bool = False,
    **style: Any,
) -> None:
    """The mean at each point, with its 95% interval."""
    spreads = [high - mean for mean, _, high in intervals(data, 0.95)]
    label += f" (slope {exponent(data, x).mean:z.2f})" if fit else ""
    style = {"color": PALETTE[index], "marker": MARKERS[index], "markersize": 5, **style}
    axes.errorbar(data[x].astype(float), data["mean"], spreads, label=label, elinewidth=1, **style)


def values(
    axes: Axes, data: pd.DataFrame, x: str, y: str, label: str, index: int = 0, **style: Any
) -> None:
    """Values that have no sampling error."""
    style = {"color": PALETTE[index], "marker": MARKERS[index], "markersize": 5, **style}
    axes.plot(data[x].astype(float), data[y], label=label, **style)


def theory(axes: Axes, x: Any, y: Any, label: str, colour: str = INK, line: str = "--") -> None:
    points = np.asarray(x, float), np.asarray(y, float)
    axes.plot(*points, line, color=colour, lw=1.2, label=label, zorder=3)


def bars(axes: Axes, names: Sequence[str], series: dict[str, Any]) -> None:
    """A group of horizontal bars for each name."""
    height = 0.8 / len(series)
    for index, (label, lengths) in enumerate(series.items()):
        places = np.arange(len(names)) + (index + 0.5) * height - 0.4
        axes.barh(places, lengths, height, label=label, color=PALETTE[index])
    axes.set_yticks(range(len(names)), names, fontsize=9)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.grid(axis="x")


def finish(figure: Figure) -> None:
    """Put each legend under its panel, where it hides no data, and start linear scales at 0."""
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        if axes.get_yscale() == "linear" and axes.get_ylim()[0] > 0 and not axes.yaxis_inverted():
            axes.set_ylim(0, axes.get_ylim()[1] * 1.03)
        if axes.get_yscale() == "log" and axes.get_ylim()[1] < 8 * axes.get_ylim()[0]:
            axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5]))
        if handles:
            columns = (
                2 if len(figure.axes) == 1 or len(figure.axes) * max(map(len, labels)) < 48 else 1
            )
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.19), ncols=columns, fontsize=9)
