"""Cuts a table out of what surrounds it: blank rows and columns, titles and footnotes."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from dims.errors import InputError
from dims.hypothesis_class import counted
from dims.io.hints import Hints, ambiguous, glimpse
from dims.io.layout import LABEL_WORDS, TITLE_OF_NAMES, counts_up, is_series, stem
from dims.io.numerals import MISSING, is_numeral

SAMPLE_ROWS = 200
_PLAIN_NAME = re.compile(r"[^\W\d]\D*\d*")
_VALUE_WORDS = (LABEL_WORDS | MISSING) - {"", "t", "f", "y", "n"}


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]


def trimmed(rows: list[Row], hints: Hints) -> tuple[list[Row], int]:
    """The table's rows, all equally long, and how many lines of text stood around them."""
    rows = _without_blank_columns([row for row in rows if any(row.cells)])
    surroundings = _Surroundings(rows, hints)
    start, end = 0, len(rows)
    while start + 1 < end and surroundings.is_title(rows[start], rows[start + 1]):
        start += 1
    while start + 1 < end and surroundings.is_footnote(rows[end - 1], rows[end - 2]):
        end -= 1
    table = _with_corner(_without_blank_columns(rows[start:end]), hints)
    for line, cells in table:
        if len(cells) != len(table[0].cells):
            raise InputError(
                f"row {line} has {counted(len(cells), 'cell')}, "
                f"and row {table[0].line} has {len(table[0].cells)}"
            )
    return table, len(rows) - len(table)


class _Surroundings:
    """Tells text that is no part of a table, by what the table's later rows look like."""

    def __init__(self, rows: list[Row], hints: Hints) -> None:
        sample = rows[:SAMPLE_ROWS]
        self.headed = hints.header
        self.phrases = sum(" " in row.cells[0] for row in sample[1:-1])
        valued = [row for row in sample if any(map(_is_value, row.cells))]
        self.width = _usual_width(valued or sample)
        full = [row.cells for row in valued or sample if _used_width(row.cells) == self.width]
        later = full[len(full) // 2 :]
        self.labels = {cell for cells in later for cell in cells[self.width > 1 :]} - {""}
        self.plain_labels = all(map(_is_value, self.labels))
        self.left = [cells[0] for cells in full[1:] or full]

    def is_title(self, row: Row, below: Row) -> bool:
        if not self._is_text(row, below):
            return False
        used, set_apart = _used_width(row.cells), _are_apart(row, below)
        if used > self.width:
            return used > len(below.cells) or set_apart
        if used < self.width - 1:
            return True
        if self._is_header(below, set_apart):
            could_be_header = used == self.width <= 2 and all(row.cells[:used]) and not set_apart
            return not could_be_header or self._is_title_of_narrow_table(row, below)
        if used == self.width:
            return set_apart and (
                " " in row.cells[0] if used == 1 else row.cells[0].endswith((",", ":"))
            )
        # One cell short is how R writes a header, but only right above names.
        padded, is_phrase = len(row.cells) > used, used == 1 and " " in row.cells[0]
        return set_apart or padded or is_phrase or not _may_be_names(self.left)

    def _is_title_of_narrow_table(self, row: Row, below: Row) -> bool:
        """Beside so few values, one slip makes the first hypothesis look like a header."""
        if self.headed is not None:
            return self.headed
        above_names = self.width > 1 and TITLE_OF_NAMES.fullmatch(below.cells[0])
        if (above_names or " " in row.cells[0]) and all(map(_PLAIN_NAME.fullmatch, below.cells)):
            return True
        raise InputError(
            f"row {below.line} ({glimpse(below.cells)}) may be a header under a title, or a "
            "hypothesis without a value; pass --header if it is the header, or correct it"
        )

    def is_footnote(self, row: Row, above: Row) -> bool:
        set_apart, used = _are_apart(row, above), _used_width(row.cells)
        if used == self.width == 1 and not self.phrases and not _is_value(row.cells[0]):
            return (" " if set_apart else ": ") in row.cells[0]
        if not self._is_text(row, above):
            return False
        return (set_apart and self.plain_labels and used != self.width) or used == 1 < self.width

    def _is_text(self, row: Row, neighbour: Row) -> bool:
        first, *rest = filled = [cell for cell in row.cells if cell]
        if (
            _is_value(first)
            or first.lower() in LABEL_WORDS
            or first in self.labels
            or is_series(filled[-3:])
        ):
            return False
        if stem(first) in map(stem, self.left[1:] or self.left):
            return False
        set_apart = _are_apart(row, neighbour)
        if set_apart and _used_width(row.cells) != self.width:
            return not rest or not all(cell in self.labels for cell in rest)
        return not any(_is_value(cell) or cell in self.labels for cell in rest)

    def _is_header(self, row: Row, set_apart: bool) -> bool:
        names = row.cells[self.width > 1 :] or row.cells
        counting = (counts_up(names) or counts_up(row.cells)) and names[-1] not in self.labels
        if set_apart and counting:
            return True
        if set_apart and not row.cells[0] and self.left[-1]:
            return True
        is_new = not any(_is_value(cell) or cell in self.labels for cell in names)
        above_names = bool(row.cells[0] and TITLE_OF_NAMES.fullmatch(row.cells[0]))
        stands_out = self.plain_labels or set_apart or (above_names and self.width > 1)
        return is_new and stands_out and not _is_value(row.cells[0])


def _are_apart(*rows: Row) -> bool:
    upper, lower = sorted(rows)
    return lower.line > upper.line + 1 + "".join(upper.cells).count("\n")


def _is_value(cell: str) -> bool:
    return cell.lower() in _VALUE_WORDS or is_numeral(cell)


def _may_be_names(cells: list[str]) -> bool:
    if all(map(str.isdigit, cells)):
        return len(set(cells)) == len(cells)
    return not any(map(_is_value, cells)) and 2 * len(set(cells)) > len(cells)


def _used_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1]:
        width -= 1
    return width


def _usual_width(rows: list[Row]) -> int:
    """The commonest width; of several, that of the latest row."""
    counts = Counter(_used_width(row.cells) for row in reversed(rows[:SAMPLE_ROWS]))
    return counts.most_common(1)[0][0]


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    if not rows:
        raise InputError("there is no table in it")
    blank = set(range(max(len(row.cells) for row in rows)))
    for row in rows:
        blank -= {x for x, cell in enumerate(row.cells) if cell}
        if not blank:
            return rows
    return [Row(line, [c for x, c in enumerate(cells) if x not in blank]) for line, cells in rows]


def _with_corner(rows: list[Row], hints: Hints) -> list[Row]:
    """Put in the blank corner that R's write.table and a printed DataFrame leave out."""
    (line, top), *body = rows
    if not body or len(top) != len(body[0].cells) - 1 or False in (hints.header, hints.names):
        return rows
    left = [row.cells[0] for row in body[:SAMPLE_ROWS]]
    is_header = len(set(top)) == len(top) and (
        counts_up(top) if all(map(is_numeral, top)) else not any(map(_is_value, top))
    )
    labels = {cell for row in body[:SAMPLE_ROWS] for cell in row.cells[1:]}
    if not hints.names and any(cell in labels and not cell.isdigit() for cell in left):
        return rows
    if not (hints.header or is_header) or not (hints.names or _may_be_names(left)):
        return rows
    if not (hints.names or counts_up(left)) and all(map(is_numeral, left)):
        question = (
            f"row {line} is a cell short, as if the first column ({glimpse(left)}) held names"
        )
        raise ambiguous(question, "names")
    if len(top) == 1 and not (hints.header or counts_up(left) or all(map(_is_value, labels))):
        raise InputError(
            f"row {line} ({top[0]:.40}) may be a title or the name of the only point; "
            "pass --header if it is that name, or else put '# ' before it"
        )
    return [Row(line, ["", *top]), *body]
