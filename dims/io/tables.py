"""From rows of text cells, as a CSV file or a sheet holds them, to a class."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from dims.arrays import Array
from dims.constructors import bit_matrix
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass, counted
from dims.io.hints import Hints, glimpse
from dims.io.layout import LABEL_WORDS, has_header, has_names, stem
from dims.io.numerals import MISSING, decimal_mark, is_numeral, numeric_block, plain

SAMPLE_ROWS = 200
SAMPLE_CELLS = 20_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_BITS = re.compile(r"[01]+|[+-]{2,}")


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """The rows of a table, all equally long, and what its edges mean."""

    header: list[str] | None
    body: list[Row]
    named: bool
    notes: tuple[str, ...]

    @property
    def points(self) -> Sequence[Hashable] | None:
        if self.header is None:
            return None
        return as_names([cell or str(x) for x, cell in enumerate(self.header[self.named :])])

    def as_class(self, values: object, names: list[str] | None, *notes: str) -> HypothesisClass:
        hypotheses = None if names is None else as_names(names)
        return HypothesisClass(values, hypotheses, self.points, notes=(*self.notes, *notes))


def read_table(rows: list[Row], hints: Hints, comment: list[str] | None = None) -> HypothesisClass:
    table = find_table(rows, hints, comment)
    names = [row.cells[0] for row in table.body] if table.named else None
    require_no_totals(table, names, hints)
    cells = [row.cells[1:] if table.named else row.cells for row in table.body]
    if not cells or not cells[0]:
        return table.as_class(cells, names)
    code_of = {cell: code for code, cell in enumerate(dict.fromkeys(chain.from_iterable(cells)))}
    distinct = list(code_of)
    if hints.decimal is None and holds_bit_strings(distinct):
        return _from_bit_strings(table, cells, names)
    codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(cells)), np.int32)
    codes = codes.reshape(len(cells), -1)
    for code, cell in enumerate(distinct):
        if cell.lower() in MISSING:
            row, point = divmod(int(np.argmax(codes == code)), codes.shape[1])
            column = repr(table.points[point]) if table.points else point + table.named + 1
            what = f"holds {cell}, which is no value" if cell else "is blank"
            raise InputError(f"the cell in row {table.body[row].line}, column {column} {what}")
    mark = hints.decimal or decimal_mark(distinct, hints.separator)
    values = numeric_block(distinct, delimiter=";") if mark == "point" else None
    if values is None or values.shape != (len(distinct), 1):
        values = _labels([plain(cell, mark) for cell in distinct], mark)
    return table.as_class(values.ravel()[codes], names, *["decimal commas"] * (mark == "comma"))


def find_table(rows: list[Row], hints: Hints, comment: list[str] | None = None) -> Table:
    """Leave out blank rows and columns, titles and footnotes, and tell the names from the values.

    `comment` is a comment above the table, cut into cells; numpy.savetxt puts a header there.
    """
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise InputError("there is no table in it")
    rows, skipped = _without_remarks(_without_blank_columns(rows), hints)
    rows = _without_blank_columns(rows)
    rows, short_header = _equally_long(rows, hints)
    width = len(rows[0].cells)
    sample = [row.cells for row in rows[: max(10, min(SAMPLE_ROWS, SAMPLE_CELLS // width))]]
    headed = short_header or (has_header(sample) if hints.header is None else hints.header)
    header, body = (sample[0], rows[1:]) if headed else (None, rows)
    named = has_names(header, sample[headed:]) if hints.names is None else hints.names
    notes = [f"{counted(skipped, 'line')} of text skipped"] if skipped else []
    if header is None and hints.header is None and comment and len(comment) == width:
        header = comment
    elif header and not all(map(is_numeral, header[1:])):
        body = [row for row in body if row.cells != header or hints.header]  # joined files
    edges = ["row"] * (header is not None) + ["column"] * named
    notes.insert(0, f"names in the first {' and '.join(edges)}" if edges else "no names")
    return Table(header, body, named, tuple(notes))


def require_no_totals(table: Table, names: list[str] | None, hints: Hints) -> None:
    for edge, flag in ((names, "names"), (table.header, "header")):
        if edge and len(edge) > 1 and _TOTAL.fullmatch(edge[-1]) and not getattr(hints, flag):
            raise InputError(
                f"{edge[-1]!r} looks like a sum; remove it, or pass --{flag} to keep it"
            )


def holds_bit_strings(cells: list[str]) -> bool:
    return all(map(_BITS.fullmatch, cells)) and any(
        len(cell) > 2 or (len(cell) == 2 and cell[0] != "1") or len(cells) == 2 == len(cells[0])
        for cell in cells
    )


def as_names(cells: list[str]) -> Sequence[Hashable]:
    """Names as they are written; as integers if they all are."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", cell) for cell in cells):
        return list(map(int, cells))
    return cells


def _labels(cells: list[str], mark: str) -> Array:
    for cell in cells:
        other_mark = ("." if mark == "comma" else ",") in cell
        if other_mark and is_numeral(cell) and mark == "point":
            raise InputError(f"{cell} is no number with a decimal {mark}")
    values = numeric_block(cells, delimiter=";")
    return np.array(cells, object) if values is None or values.shape != (len(cells), 1) else values


def _from_bit_strings(
    table: Table, cells: list[list[str]], names: list[str] | None
) -> HypothesisClass:
    strings = list(chain.from_iterable(cells))
    in_line = len(cells) == 1 and names is None and table.header is None
    if not (len(cells[0]) == 1 or in_line) or len(set(map(len, strings))) > 1:
        if len(cells[0]) > 1 and not any(len(s) > 1 and s[0] != "1" for s in strings):
            return table.as_class(cells, names)
        raise InputError(
            f"bit strings ({glimpse(strings)}) must be equally long, one on each line; "
            "if these are numbers, pass --decimal point"
        )
    hypotheses = None if names is None else as_names(names)
    return HypothesisClass(bit_matrix(strings), hypotheses, notes=["bit strings"])


def _used_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1]:
        width -= 1
    return width


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(_used_width(row.cells) for row in rows[:SAMPLE_ROWS])
    return max(counts, key=lambda width: (counts[width], width))


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    width = max(len(row.cells) for row in rows)
    fullest = max(rows[:SAMPLE_ROWS], key=lambda row: sum(map(bool, row.cells))).cells
    blank = {x for x in range(width) if x >= len(fullest) or not fullest[x]}
    for row in rows:
        if not blank:
            return rows
        blank -= {x for x, cell in enumerate(row.cells) if cell}
    return [Row(line, [c for x, c in enumerate(cells) if x not in blank]) for line, cells in rows]


def _without_remarks(rows: list[Row], hints: Hints) -> tuple[list[Row], int]:
    """The rows between any titles and footnotes, and how many of those there were."""
    table_like = [row for row in rows[:SAMPLE_ROWS] if sum(map(bool, row.cells)) > 1]
    width = _usual_width(table_like or rows)
    full = [row.cells for row in table_like if _used_width(row.cells) == width][1:]
    labels = {cell for cells in full[1:] or full for cell in cells[1:]} - {""}
    name_stems = {stem(cells[0]) for cells in full}

    def is_remark(row: Row, neighbour: Row) -> bool:
        first, *rest = [cell for cell in row.cells if cell]
        if is_numeral(first) or first.lower() in LABEL_WORDS | MISSING or first in labels:
            return False
        if width == 1:
            return not is_numeral(neighbour.cells[0]) and is_numeral(rows[-1].cells[0])
        if stem(first) in name_stems or labels.intersection(rest):
            return False
        set_apart = abs(neighbour.line - row.line) > 1
        if _used_width(row.cells) in (width, width - 1) and rest:  # as wide as a header
            below = [cell for cell in neighbour.cells[1:] if cell]
            return (
                neighbour.line > row.line
                and bool(labels)
                and all(map(is_numeral, labels))
                and not any(map(is_numeral, [*rest, *below]))
                and not any(cell.lower() in LABEL_WORDS | MISSING for cell in below)
            )
        return set_apart or not any(map(is_numeral, rest))

    start, end = 0, len(rows)
    while start + 1 < end and is_remark(rows[start], rows[start + 1]):
        start += 1
    while width > 1 and start + 1 < end and is_remark(rows[end - 1], rows[end - 2]):
        end -= 1
    return rows[start:end], len(rows) - (end - start)


def _equally_long(rows: list[Row], hints: Hints) -> tuple[list[Row], bool]:
    """The rows at one length, and whether the header lacked its corner, as R's write.table does."""
    top, width = rows[0].cells, _usual_width(rows[1:] or rows)
    counting = top in ([str(k + x) for x in range(len(top))] for k in (0, 1))
    short_header = (
        len(top) == width - 1
        and hints.header is not False
        and hints.names is not False
        and len({row.cells[0] for row in rows[1:]}) == len(rows) - 1
        and (hints.header or (counting and width > 3) or not any(map(is_numeral, top)))
        and (hints.header or len(set(top)) == len(top))
        and (hints.header or not all(cell.lower() in LABEL_WORDS for cell in top[1:] or top))
    )
    if short_header:
        rows = [Row(rows[0].line, ["", *top]), *rows[1:]]
    width = len(rows[0].cells)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"row {line} has {counted(len(cells), 'cell')}, and row {rows[0].line} has {width}"
            )
    return rows, bool(short_header)
