"""A figure laid out in inches, with a title above and a caption below."""

from __future__ import annotations

import textwrap
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from dims.draw.style import GREY, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FONT_SIZE = 11
TITLE_SIZE = 13
CAPTION_SIZE = 9.5
LINE = 0.19  # inches from one line of text to the next
LEAST_WIDTH = 4.2
TITLE_HEIGHT = 0.45


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = FONT_SIZE, bold: bool = False) -> float:
    """The inches that the longest line of `text` takes."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=size, weight="bold" if bold else "normal")
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n")) / 72


def canvas(width: float, height: float, title: str, caption: str) -> Axes:
    """Axes on which (0, 0) is the top left of a drawing of this size, and y runs downwards."""
    whole_width = max(width, LEAST_WIDTH, text_width(title, TITLE_SIZE, bold=True))
    lines = textwrap.wrap(caption, int(whole_width * 72 / (0.53 * CAPTION_SIZE)))
    bottom = height + 0.2 + LINE * len(lines)
    figure = new_figure(whole_width, TITLE_HEIGHT + bottom)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    left = (width - whole_width) / 2
    axes.set(xlim=(left, left + whole_width), ylim=(bottom, -TITLE_HEIGHT))
    axes.set_axis_off()
    write(axes, left, -TITLE_HEIGHT, title, ha="left", va="top", size=TITLE_SIZE, weight="bold")
    look = {"ha": "left", "va": "top", "size": CAPTION_SIZE, "color": GREY, "linespacing": 1.4}
    write(axes, left, height + 0.2, "\n".join(lines), **look)
    return axes


def write(axes: Axes, x: float, y: float, text: str, **look: Any) -> None:
    """Text as it is, centred on (x, y) unless `look` says otherwise."""
    if text:
        look = {"ha": "center", "va": "center_baseline", "size": FONT_SIZE, **look}
        axes.text(x, y, "\n".join(map(plain, text.split("\n"))), **look)
