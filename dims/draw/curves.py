"""The staircases of fat and sfat over all scales, and the growth function."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from dims.draw.style import BLUE, GREY, INK, MARKERS, ORANGE, PALETTE, new_figure, tint
from dims.draw.text import short_value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from dims.growth_function import Growth
    from dims.profiles import Profile

LINEAR_UP_TO = 64  # patterns; a taller growth function gets a logarithmic axis
PAST_THE_END = 1.12


def staircases(profiles: Sequence[Profile], *, blank: bool = False) -> Axes:
    """Each step is closed on its right. Where only bounds are known, a band covers them."""
    from matplotlib.ticker import MaxNLocator

    axes = new_figure().subplots()
    ends = sorted({step.end for profile in profiles for step in profile.steps})
    widest = max(ends, default=Fraction(1))  # the unit of the axis, as scales may be past any float
    top = max((step.upper for profile in profiles for step in profile.steps), default=1)
    for i, profile in enumerate(() if blank else profiles):
        colour, marker, size = PALETTE[i % 8], MARKERS[i % 8], 6
        shift = 0.028 * top * (i - (len(profiles) - 1) / 2)  # so that equal steps both show
        edges = [0.0, *(float(step.end / widest) for step in profile.steps), PAST_THE_END]
        lower = [*(step.lower + shift for step in profile.steps), shift]
        axes.hlines(lower, edges[:-1], edges[1:], color=colour, lw=2.2, zorder=3)
        axes.vlines(edges[1:-1], lower[1:], lower[:-1], color=colour, lw=0.8, linestyles=":")
        axes.plot(edges[1:-1], lower[1:], marker, color=colour, ms=size, mfc="white", zorder=4 + i)
        axes.plot(edges[1:-1], lower[:-1], marker, color=colour, ms=size, zorder=4 + i)
        label = profile.measure if profile.exact else f"{profile.measure}, lower bound"
        axes.plot([], [], marker=marker, color=colour, ms=size, label=label)
        if not profile.exact:
            upper = [*(step.upper + shift for step in profile.steps), shift]
            label = f"{profile.measure}, still possible"
            axes.stairs(upper, edges, baseline=lower, fill=True, fc=colour, alpha=0.18, label=label)
    ticks = [Fraction(0), widest] if blank else _legible([Fraction(0), *ends], widest)
    axes.set_xticks([float(tick / widest) for tick in ticks], [short_value(t) for t in ticks])
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlim=(0, PAST_THE_END), ylim=(-0.05 * top, 1.1 * top))
    axes.set(xlabel="scale \N{GREEK SMALL LETTER ALPHA}", ylabel="dimension")
    axes.set_title(" and ".join(profile.measure for profile in profiles) + " at every scale")
    axes.grid(axis="y")
    if not blank:
        axes.legend(loc="upper right")
    return axes


def _legible(ticks: list[Fraction], widest: Fraction) -> list[Fraction]:
    """The ticks whose labels do not run into a neighbour's."""
    kept = ticks[-1:]
    for tick in reversed(ticks[:-1]):
        characters = len(short_value(tick)) + len(short_value(kept[-1])) + 2
        if (kept[-1] - tick) / widest > characters / 110:
            kept.append(tick)
    return kept[::-1]


def growth_curve(growth: Growth, *, blank: bool = False) -> Axes:
    from matplotlib.ticker import MaxNLocator

    axes = new_figure().subplots()
    sizes = range(len(growth.steps))
    lower, upper = [s.lower for s in growth.steps], [s.upper for s in growth.steps]
    size = len(growth.hypothesis_class)
    top = max(size, min(max(growth.sauer), 2 * size if size <= LINEAR_UP_TO else size**2), 1)
    # Values far above the picture are capped, as they may be past any float.
    everything = [1 << min(m, top.bit_length() + 8) for m in sizes]
    axes.plot(sizes, everything, ":", color=GREY, lw=1.5, label="all $2^m$ labellings")
    if not blank:
        vc = f"VC {'=' if growth.vc.exact else '≤'} {growth.vc.upper}"
        sauer = [min(bound, top << 8) for bound in growth.sauer]
        axes.plot(
            sizes, sauer, lw=7, color=tint(ORANGE, 0.6), zorder=1, label=f"Sauer's bound, {vc}"
        )
        label = "growth function" + ("" if growth.exact else ", lower bound")
        every = math.ceil(len(sizes) / 40)
        axes.plot(sizes, lower, "o-", color=BLUE, ms=5, markevery=every, label=label)
        if not growth.exact:
            axes.fill_between(sizes, lower, upper, color=tint(BLUE, 0.18), label="still possible")
    axes.axhline(size, color=INK, lw=0.8, zorder=1, label=f"number of hypotheses, {size:,}")
    if size > LINEAR_UP_TO:
        axes.set_yscale("log", base=2)
        axes.set_ylim(0.8, 1.5 * top)
    else:
        axes.set_ylim(0, 1.1 * top)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="number of points $m$", ylabel="most patterns on $m$ points")
    axes.set_title("Growth function")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2)
    return axes
