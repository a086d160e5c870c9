"""How classes and results show themselves in a notebook."""

from __future__ import annotations

from base64 import b64encode
from html import escape

from dims.draw import drawings, grid_formats
from dims.draw.drawings import Drawable
from dims.draw.grid_formats import html_text
from dims.draw.highlights import headline
from dims.hypothesis_class import HypothesisClass

SHOWN = 20, 16  # rows and columns


def as_html(thing: Drawable) -> str:
    """A table where that says it all, and otherwise a picture. It needs no script or file."""
    if table := drawings.as_table(thing):
        return _image(thing, table.title)
    if drawings.is_tree(thing) or drawings.has_margins(thing):
        return _image(thing, headline(thing))
    grid = drawings.as_grid(thing, most=SHOWN)
    title = thing.describe() if isinstance(thing, HypothesisClass) else grid.title
    return (
        f'<div style="overflow-x:auto"><p><strong>{html_text(title)}</strong></p>'
        f"{grid_formats.as_html(grid)}<p>{html_text(grid.caption)}</p></div>"
    )


def _image(thing: Drawable, description: str) -> str:
    # PNG, as notebook viewers drop SVG that comes from a notebook which they do not trust.
    png, size = drawings.figure(thing)._repr_png_()
    return (
        f'<img alt="{escape(description)}" width="{size["width"]}"'
        f' src="data:image/png;base64,{b64encode(png).decode()}">'
    )
