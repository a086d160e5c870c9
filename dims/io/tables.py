"""From rows of text cells, as a CSV file or a sheet holds them, to a class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from dims.arrays import Array
from dims.constructors import bit_matrix
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass, counted
from dims.io.hints import Hints, glimpse
from dims.io.layout import has_header, has_names
from dims.io.numerals import MISSING, decimal_mark, is_numeral, numeric_block, plain
from dims.io.trimming import SAMPLE_ROWS, Row, trimmed
from dims.matrices import OLD_INDEX, Names, as_matrix

SAMPLE_CELLS = 20_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_BITS = re.compile(r"[01]+|[+-]{2,}")


@dataclass(frozen=True)
class Table:
    """The rows of a table, all equally long, and what its edges mean."""

    header: list[str] | None
    body: list[Row]
    named: bool
    notes: tuple[str, ...]

    @property
    def points(self) -> Names | None:
        if self.header is None:
            return None
        return as_names([cell or str(x) for x, cell in enumerate(self.header[self.named :])])

    def as_class(
        self, values: object, names: list[str] | None, mark: str = "point"
    ) -> HypothesisClass:
        notes = ["decimal commas"] * (mark == "comma")
        hypotheses = None if names is None else as_names(names)
        return printed_class(values, hypotheses, self.points, (*self.notes, *notes))


def printed_class(
    values: object, hypotheses: Names | None, points: Names | None, notes: Sequence[str] = ()
) -> HypothesisClass:
    """The class of values that were read from text."""
    return HypothesisClass(as_matrix(values, hypotheses, points, printed=True), notes=notes)


def read_table(
    rows: list[Row], hints: Hints, comment: list[str] | None = None, notes: Sequence[str] = ()
) -> HypothesisClass:
    table = find_table(rows, hints, comment)
    table = replace(table, notes=(*notes, *table.notes))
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
        values = _labels([plain(cell, mark) for cell in distinct])
    return table.as_class(values.ravel()[codes], names, mark)


def find_table(rows: list[Row], hints: Hints, comment: list[str] | None = None) -> Table:
    """Cut out the table, and tell its names from its values.

    `comment` is a comment above the table, cut into cells; numpy.savetxt puts a header there.
    """
    rows, skipped = trimmed(rows, hints)
    rows = rows if False in (hints.header, hints.names) else _without_old_index(rows)
    width = len(rows[0].cells)
    sample = [row.cells for row in rows[: max(10, min(SAMPLE_ROWS, SAMPLE_CELLS // width))]]
    headed = has_header(sample) if hints.header is None else hints.header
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


def _without_old_index(rows: list[Row]) -> list[Row]:
    """Each time that pandas or R read a table and save it again, its index becomes a column."""
    top, end = rows[0].cells, 1
    while end < len(top) and OLD_INDEX.fullmatch(top[end]):
        end += 1
    if top[:2] == ["", "X"] and len(top) > 2 and all(c[0] == c[1] for _, c in rows[1:SAMPLE_ROWS]):
        end = 2
    return rows if end == 1 else [Row(line, cells[:1] + cells[end:]) for line, cells in rows]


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


def as_names(cells: list[str]) -> Names:
    """Names as they are written; as integers if they all are."""
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", cell) for cell in cells):
        return list(map(int, cells))
    return cells


def _labels(cells: list[str]) -> Array:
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
