"""A class as a table that fits a page, for the picture, LaTeX and HTML to lay out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from dims.draw.style import BLUE, GREY, INK, ORANGE, PALETTE, PAPER, tint
from dims.draw.text import label_texts, short_name
from dims.game import Game
from dims.hypothesis_class import HypothesisClass

WHITE = "#FFFFFF"
SHOWN_ROWS = 36
SHOWN = SHOWN_ROWS, 32  # rows and columns
ABRIDGED = 16


@dataclass(frozen=True)
class Highlight:
    """The part of a class that a witness uses, by position."""

    caption: str = ""
    rows: Sequence[int] = ()
    columns: Sequence[int] = ()
    # Whether to colour the cell at (row, column). By default, where `rows` meet `columns`.
    marks: Callable[[int, int], bool] | None = None
    # Whether a marked cell is on the upper side. By default, its colour follows its value.
    is_above: Callable[[int, int], bool] | None = None
    notes: Mapping[int, str] = field(default_factory=dict)  # beside rows
    notes_heading: str = ""
    ordered: bool = False  # whether the witness shows only in its own order


class Cell(NamedTuple):
    text: str = ""
    fill: str = WHITE
    ink: str = INK
    bold: bool = False


@dataclass(frozen=True)
class Grid:
    title: str
    caption: str
    rows_heading: str
    columns_heading: str
    notes_heading: str
    row_names: list[Cell]
    column_names: list[Cell]
    cells: list[list[Cell]]
    notes: list[str]


def grid(
    hypothesis_class: HypothesisClass,
    title: str,
    highlight: Highlight | None = None,
    *,
    blank: bool = False,
    most: tuple[int, int] = SHOWN,
) -> Grid:
    """The table. When blank, it lacks the witness, or the values if there is no witness."""
    H, part = hypothesis_class, highlight or Highlight()
    rows = _shown(len(H), part.rows, most[0], part.ordered and not blank)
    columns = _shown(H.shape[1], part.columns, most[1], part.ordered and not blank)
    if blank:
        rows, columns = _in_own_order(rows), _in_own_order(columns)
    marked_rows, marked_columns = (set(() if blank else s) for s in (part.rows, part.columns))
    marks = part.marks or (lambda row, column: row in marked_rows and column in marked_columns)
    kept_rows, kept_columns = ([i for i in shown if i is not None] for shown in (rows, columns))
    block = H.cells.block(np.array(kept_rows, np.int64), np.array(kept_columns, np.int64))
    texts = label_texts(H.labels, block)
    codes = {
        row: dict(zip(kept_columns, line, strict=True))
        for row, line in zip(kept_rows, block.tolist(), strict=True)
    }

    def cell(row: int | None, column: int | None) -> Cell:
        if row is None or column is None:
            return Cell("⋯" if row is not None else "⋮" if column is not None else "⋱", ink=GREY)
        if blank and highlight is None:
            return Cell(fill=PAPER)
        code = codes[row][column]
        text = texts[code]
        if blank or not marked_columns:
            return Cell(text, shade(H, code))
        if not marks(row, column):
            return Cell(text, tint(GREY, 0.05 + 0.2 * _height(H, code)), GREY)
        if part.is_above is None and not H.is_binary:
            return Cell(text, tint(ORANGE, 0.35 + 0.55 * _height(H, code)), INK, True)
        above = part.is_above(row, column) if part.is_above else code == 1
        return Cell(text, BLUE, WHITE, True) if above else Cell(text, tint(ORANGE, 0.7), INK, True)

    caption = "" if blank else part.caption
    if None in rows or None in columns:
        caption += (
            f" Showing {len(kept_rows):,} of {len(H):,} rows"
            f" and {len(kept_columns):,} of {H.shape[1]:,} columns."
        )
    is_game = isinstance(H, Game)
    return Grid(
        title,
        caption.strip(),
        "learner" if is_game else "hypothesis",
        "adversary" if is_game else "point",
        part.notes_heading if part.notes else "",
        _names(H.hypotheses, rows, marked_rows, "⋮"),
        _names(H.points, columns, marked_columns, "⋯"),
        [[cell(row, column) for column in columns] for row in rows],
        ["" if blank or row is None else part.notes.get(row, "") for row in rows],
    )


def _shown(count: int, wanted: Sequence[int], most: int, ordered: bool) -> list[int | None]:
    """The positions to show, with None for those left out. The witness goes first if need be."""
    if count <= most and not ordered:
        return list(range(count))
    if count > most:  # an abridged table is for a glance, so it need not fill the page
        most = max(ABRIDGED, min(len(wanted) + 3, most) if len(wanted) < most else 0)
    if not wanted and count > most:
        return [*range(most - 3), None, count - 2, count - 1]
    first = dict.fromkeys(wanted[:most])
    order = chain(first, (i for i in range(count) if i not in first))
    return list(order) if count <= most else [*islice(order, most - 1), None]


def _in_own_order(shown: list[int | None]) -> list[int | None]:
    """Positions in the class's order, which does not give the witness away."""
    kept = iter(sorted(i for i in shown if i is not None))
    return [None if i is None else next(kept) for i in shown]


def _names(
    names: Sequence[object], shown: list[int | None], marked: set[int], gap: str
) -> list[Cell]:
    return [
        Cell(gap, ink=GREY) if i is None else Cell(short_name(names[i], names), bold=i in marked)
        for i in shown
    ]


def _height(H: HypothesisClass, code: int) -> float:
    """Where a value lies in the class's range, from 0 to 1."""
    labels = H.labels
    if H.is_binary:
        return code
    if not labels.numeric:
        return 0.0
    least, greatest = labels.number(0), labels.number(-1)
    return float((labels.number(code) - least) / (greatest - least))


def shade(H: HypothesisClass, code: int) -> str:
    """The colour behind a label."""
    if not H.is_binary and not H.labels.numeric:
        return tint(PALETTE[code % len(PALETTE)], 0.3)
    # Dark text stays readable on every one of these shades.
    return tint(BLUE, 0.06 + 0.54 * _height(H, code))
