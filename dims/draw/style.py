"""One look for every picture: colours, figures without pyplot, and saving.

Build a figure inside `styled()`, and pass every name that a user chose through `plain`.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dims.errors import InputError
from dims.io.output import printable, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dims.draw.picture import Picture

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, RULE, PAPER = "#1C2530", "#66707A", "#D5DAE0", "#F4F6F8"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

# Each format, with the metadata to drop so that the same picture gives the same bytes.
FORMATS: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None},
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
}
DOTS_PER_INCH = 160
_CJK_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "WenQuanYi Zen Hei")


@cache
def _settings() -> dict[str, Any]:
    from matplotlib.font_manager import get_font_names
    from matplotlib.rcsetup import cycler

    installed = set(get_font_names())
    return {
        "font.family": ["DejaVu Sans", *filter(installed.__contains__, _CJK_FONTS), "sans-serif"],
        "text.color": INK,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "axes.axisbelow": True,
        "xtick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.color": GREY,
        "ytick.labelcolor": INK,
        "grid.color": RULE,
        "grid.linewidth": 0.6,
        "legend.frameon": False,
        "lines.linewidth": 2,
        "svg.fonttype": "none",
        "svg.hashsalt": "shatterkit",
        "pdf.fonttype": 42,  # journals refuse the default, Type 3
        "savefig.dpi": DOTS_PER_INCH,
        "savefig.bbox": "tight",
        "savefig.pad_inches": 0.15,
    }


@contextmanager
def styled() -> Iterator[None]:
    """Our settings in place of the user's, as a `with` block or as the decorator `@styled()`."""
    import matplotlib.style

    with matplotlib.style.context(["default", _settings()]):
        yield


def new_figure(width: float = 6.4, height: float = 4.0) -> Picture:
    """An empty figure of this size in inches, which pyplot does not know of."""
    from dims.draw.picture import Picture

    return Picture((width, height), layout="constrained")


def plain(name: object) -> str:
    r"""A name as matplotlib must be given it in order to show it as it is.

    >>> print(plain("$x_1$"))
    \$x_1\$
    """
    return printable(str(name)).replace("$", r"\$")


def tint(colour: str, strength: float) -> str:
    """A colour mixed with white: strength 0 is white and 1 is the colour.

    >>> tint("#000000", 0.2)
    '#CCCCCC'
    """
    channels = (round(255 - strength * (255 - channel)) for channel in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex().upper()


def format_of(path: str | PathLike[str], *others: str) -> str:
    """The format that the suffix of `path` names: a picture's, or one of `others`."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in (known := (*FORMATS, *others)):
        suffixes = ", ".join(f".{suffix}" for suffix in known)
        raise InputError(f"cannot draw to {path}: the name must end in one of {suffixes}")
    return format


@styled()
def render(figure: Figure, format: str) -> bytes:
    """The figure as the contents of an svg, png or pdf file."""
    contents = io.BytesIO()
    figure.savefig(contents, format=format, metadata=FORMATS[format])
    return contents.getvalue()


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write the figure in the format that the suffix names."""
    write_atomically(path, render(figure, format_of(path)))
