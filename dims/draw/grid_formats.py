"""A `Grid` as a picture, as a LaTeX table and as an HTML table."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING

from dims.draw import latex
from dims.draw.canvas import CAPTION_SIZE, canvas, text_width, write
from dims.draw.grids import WHITE, Cell, Grid
from dims.draw.style import GREY, INK
from dims.io.output import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROW_HEIGHT = 0.32
LEAST_CELL_WIDTH = 0.38
GAP = 0.12
UPRIGHT_NAME_WIDTH = 0.62  # a wider name is slanted, where it would make its column too wide
UPRIGHT_NAME_LENGTH = 6


def picture(grid: Grid) -> Axes:
    from matplotlib.collections import PolyCollection

    def widest(texts: list[str], bold: bool = True) -> float:
        return max((text_width(text, bold=bold) for text in texts), default=0.0)

    values = widest([cell.text for row in grid.cells for cell in row])
    names = widest([name.text for name in grid.column_names])
    slanted = names > max(values, UPRIGHT_NAME_WIDTH)
    step = max(LEAST_CELL_WIDTH, (values if slanted else max(values, names)) + GAP)
    left = widest([name.text for name in grid.row_names]) + GAP + 0.3
    top = 0.25 + (0.72 * names + 0.2 if slanted else ROW_HEIGHT)
    right, bottom = left + step * len(grid.column_names), top + ROW_HEIGHT * len(grid.cells)
    notes = widest([*grid.notes, grid.notes_heading], bold=False)
    overhang = max(notes + 2 * GAP, 0.72 * names - step / 2 if slanted else 0)
    axes = canvas(right + overhang, bottom, grid.title, grid.caption)

    def put(x: float, y: float, cell: Cell, **look: object) -> None:
        weight = "bold" if cell.bold else "normal"
        write(axes, x, y, cell.text, color=cell.ink, weight=weight, **look)

    heading = {"color": GREY, "size": CAPTION_SIZE}
    if len(grid.cells) > 1 and grid.column_names:
        write(axes, (left + right) / 2, 0.1, grid.columns_heading, **heading)
        write(axes, 0.1, (top + bottom) / 2, grid.rows_heading, rotation=90, va="center", **heading)
    write(axes, right + 2 * GAP, top - ROW_HEIGHT / 2, grid.notes_heading, ha="left", **heading)
    for j, name in enumerate(grid.column_names):
        x = left + step * (j + 0.5)
        if slanted:
            put(x, top - GAP, name, ha="left", rotation=45, rotation_mode="anchor")
        else:
            put(x, top - ROW_HEIGHT / 2, name)
    boxes, fills = [], []
    for i, (name, row, note) in enumerate(zip(grid.row_names, grid.cells, grid.notes, strict=True)):
        y = top + ROW_HEIGHT * i
        put(left - GAP, y + ROW_HEIGHT / 2, name, ha="right")
        write(axes, right + 2 * GAP, y + ROW_HEIGHT / 2, note, ha="left")
        for j, cell in enumerate(row):
            x = left + step * j
            boxes.append([(x, y), (x + step, y), (x + step, y + ROW_HEIGHT), (x, y + ROW_HEIGHT)])
            fills.append(cell.fill)
            put(x + step / 2, y + ROW_HEIGHT / 2, cell, in_layout=False)
    axes.add_collection(PolyCollection(boxes, facecolors=fills, edgecolors=WHITE, linewidths=1.5))
    return axes


def as_latex(grid: Grid) -> str:
    def tex(cell: Cell) -> str:
        text = latex.escape(cell.text)
        if cell.bold:
            text = rf"\textbf{{{text}}}"
        if cell.ink != INK:
            text = rf"\textcolor[HTML]{{{cell.ink[1:]}}}{{{text}}}"
        return text if cell.fill == WHITE else rf"\cellcolor[HTML]{{{cell.fill[1:]}}}{text}"

    header = [tex(name) for name in grid.column_names]
    if any(len(name.text) > UPRIGHT_NAME_LENGTH for name in grid.column_names):
        header = [rf"\rotatebox{{90}}{{{name}}}" for name in header]
    header.insert(0, "")
    rows = [
        [tex(name), *map(tex, row)] for name, row in zip(grid.row_names, grid.cells, strict=True)
    ]
    align = "r" + "c" * len(grid.column_names)
    if grid.notes_heading:
        align += "l"
        for row, note in zip([header, *rows], [grid.notes_heading, *grid.notes], strict=True):
            row.append(latex.escape(note))
    return latex.fragment(latex.tabular(header, rows, align), grid.title, grid.caption)


def as_html(grid: Grid) -> str:
    def element(tag: str, cell: Cell) -> str:
        style = (
            f"background:{cell.fill};color:{cell.ink};font-weight:{700 if cell.bold else 400};"
            f"text-align:center;padding:2px 8px;border:1px solid {WHITE};white-space:nowrap"
        )
        return f'<{tag} style="{style}">{html_text(cell.text)}</{tag}>'

    header = [Cell(grid.rows_heading, ink=GREY), *grid.column_names]
    header += [Cell(grid.notes_heading, ink=GREY)] * bool(grid.notes_heading)
    lines = ["".join(element("th", cell) for cell in header)]
    for name, row, note in zip(grid.row_names, grid.cells, grid.notes, strict=True):
        cells = [*row, Cell(note)] if grid.notes_heading else row
        lines.append(element("th", name) + "".join(element("td", cell) for cell in cells))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table style="border-collapse:collapse;margin-left:0">{body}</table>'


def html_text(text: str) -> str:
    """HTML that shows `text` as it is. Notebooks typeset $...$, but not across elements."""
    return (
        html.escape(printable(text)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    )
