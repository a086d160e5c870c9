"""A fat-shattered set: one panel for each pattern, with the levels and their margins."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from dims.draw.canvas import CAPTION_SIZE, canvas, text_width, write
from dims.draw.style import BLUE, GREY, INK, RULE, VERMILION, plain, tint
from dims.draw.text import listed, short_name, short_value, tagged_name, value_texts
from dims.witnesses import ShatteredSet

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DRAWN_PATTERNS = 16
PANELS_ACROSS = 4
PANEL_HEIGHT = 1.45
PANEL_TITLE = 0.5


def picture(witness: ShatteredSet, title: str, *, blank: bool = False) -> Axes:
    """When blank, the panels hold the margins and no hypotheses."""
    H, size = witness.hypothesis_class, witness.depth
    levels, margin = witness.levels or (), (witness.rule.alpha or Fraction(0)) / 2
    patterns = _spread(1 << size)
    block = H.cells.block(witness.rows[patterns], witness.splits.point)
    least, greatest = (H.labels.number(int(code)) for code in (block.min(), block.max()))

    def height(value: Fraction) -> float:  # exact until here, as values may be past any float
        return float((value - least) / (greatest - least))

    names = [short_name(point, H.points, 16) for point in witness.points]
    name_width = max(text_width(name, CAPTION_SIZE) for name in names)
    hypotheses = [tagged_name(H.hypotheses[r], H.hypotheses, "row") for r in witness.rows[patterns]]
    width = max(1.5, 0.58 * min(size, 4), 0.3 * size, *map(text_width, hypotheses))
    slanted = name_width > width / size - 0.08
    across = min(PANELS_ACROSS, len(patterns))
    down = math.ceil(len(patterns) / across)
    texts = value_texts(*([least, level, greatest] for level in levels))
    ends = [texts[least], texts[greatest]]
    left = max(text_width(end, CAPTION_SIZE) for end in ends) + 0.15
    whole_height = down * (PANEL_HEIGHT + PANEL_TITLE + 0.15) + (name_width if slanted else 0.15)
    caption = _caption(witness, [texts[level] for level in levels], len(patterns))
    axes = canvas(left + across * (width + 0.25), whole_height, title, caption)

    xs = np.arange(size)
    for i, pattern in enumerate(patterns):
        row, column = divmod(i, across)
        x = left + column * (width + 0.25)
        y = PANEL_TITLE + row * (PANEL_HEIGHT + PANEL_TITLE + 0.15)
        above = np.array([pattern >> (size - 1 - j) & 1 for j in range(size)], bool)
        signs = " ".join("+" if up else "\N{MINUS SIGN}" for up in above)
        write(axes, x + width / 2, y - 0.35, signs, weight="bold")
        write(axes, x + width / 2, y - 0.14, "" if blank else hypotheses[i], color=GREY)
        panel = axes.inset_axes((x, y, width, PANEL_HEIGHT), transform=axes.transData)
        panel.set(xlim=(-0.5, size - 0.5), ylim=(-0.1, 1.1))
        bottoms = [height(level - margin) for level in levels]
        panel.bar(xs, height(least + 2 * margin), 0.7, bottoms, color=tint(GREY, 0.22))
        panel.hlines([height(level) for level in levels], xs - 0.35, xs + 0.35, color=INK, lw=1.2)
        if not blank:
            ys = np.array([height(H.labels.number(code)) for code in block[i].tolist()])
            panel.plot(xs, ys, color=GREY, lw=1)
            panel.plot(xs[above], ys[above], "^", color=BLUE, ms=8)
            panel.plot(xs[~above], ys[~above], "v", color=VERMILION, ms=8)
        labels = [plain(name) if row == down - 1 else "" for name in names]
        panel.set_xticks(xs, labels, rotation=90 if slanted else 0)
        panel.set_yticks([0, 1], ends if column == 0 else ["", ""])
        panel.tick_params(labelsize=CAPTION_SIZE, color=RULE)
        panel.spines[:].set_color(RULE)
    return axes


def _spread(count: int) -> list[int]:
    """All the patterns, or a selection that runs from all below to all above."""
    shown = count if count <= DRAWN_PATTERNS else DRAWN_PATTERNS // 2
    return [i * (count - 1) // (shown - 1) for i in range(shown)]


def _caption(witness: ShatteredSet, levels: list[str], shown: int) -> str:
    caption = f"Black lines mark the level of each point: {listed(levels)}. "
    if alpha := witness.rule.alpha:
        caption += f"Grey bands reach {short_value(alpha / 2)} to either side. "
    caption += "In each panel one hypothesis passes above (+) or below (\N{MINUS SIGN}) them."
    if shown < len(witness.rows):
        caption += f" Showing {shown} of {len(witness.rows):,} patterns."
    return caption
