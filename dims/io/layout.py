"""Whether a table's first row names its points, and its first column its hypotheses.

Each question has three answers: yes, no, and an error that names the flag which settles it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from fractions import Fraction
from itertools import pairwise
from typing import Literal, TypeAlias

from dims.errors import InputError
from dims.exact import parse_number
from dims.io.hints import ambiguous, glimpse
from dims.io.numerals import MISSING, is_numeral, plain

Rows: TypeAlias = list[list[str]]

LABEL_WORDS = {"true", "false", "yes", "no", "t", "f", "y", "n", "+", "-", "?"}
TITLE_OF_NAMES = re.compile(
    r"|#|unnamed: 0(\.\d+)?|\.\.\.1|h|(.*[ _.])?(id|name)s?|idx|index|no\.|nr\.?|row(names?)?"
    r"|hypothes[ie]s|concepts?|functions?|actions?|experts?|\w+ ?\\ ?\w+",
    re.IGNORECASE,
)
_DAMAGED = re.compile(r"\W*\d[\d\W]*|.* \d+[.,]\d+|\d+[.,]\d+.*")
_SPELLED_AS_FLOAT = re.compile(r"-?\d+[.,](0|\d{9,})")


class Names(Enum):
    """Whether an edge of the table holds names."""

    YES = auto()
    MAYBE = auto()
    NO = auto()

    @classmethod
    def by(cls, *, proof: bool = False, doubt: bool = True) -> Names:
        return cls.YES if proof else cls.MAYBE if doubt else cls.NO


def has_header(rows: Rows) -> bool:
    top, *body = rows
    others = [row for row in body if row != top]
    if others and _texts(top[1:]) and not any(_texts(row[1:]) for row in others):
        body = others  # files that were joined repeat their header
    # Text in the corner may stand above names, or be one, so it counts only as a hint.
    first = int(len(top) > 1 and not is_numeral(top[0]))
    if first and top[0] and TITLE_OF_NAMES.fullmatch(top[0]) and _is_lone_corner(top, body):
        return True
    judge = _row_of_words if any(map(_is_word, top[first:])) else _row_of_numbers
    return _decided(judge(top, body, first), f"row ({glimpse(top)})", "a hypothesis", "header")


def has_names(header: list[str] | None, body: Rows) -> bool:
    if len(header or body[0]) == 1:
        return False
    left = [row[0] for row in body]
    inner = _inner(body, 1)
    distinct = len(set(left)) == len(left)
    if header and is_series(header) and not is_numeral(header[0]):  # x1 is a point, like x2
        only_text = bool(left) and distinct and len(_texts(left)) == len(left)
        verdict = Names.by(proof=only_text and not _texts(inner), doubt=False)
    elif header and TITLE_OF_NAMES.fullmatch(header[0]):
        verdict = Names.by(proof=distinct or not header[0] or not set(left) <= inner)
    elif all(is_numeral(cell) or cell.lower() in LABEL_WORDS | MISSING for cell in left):
        verdict = _column_of_numbers(header, body, inner)
    else:
        verdict = _column_of_words(header, body, inner)
    return _decided(verdict, f"column ({glimpse(left)})", "a point", "names")


def _decided(verdict: Names, edge: str, otherwise: str, flag: Literal["header", "names"]) -> bool:
    if verdict is Names.MAYBE:
        raise ambiguous(f"the first {edge} may be names or {otherwise}", flag)
    return verdict is Names.YES


def _row_of_numbers(top: list[str], body: Rows, first: int) -> Names:
    cells, left = top[first:], [row[0] for row in body]
    if not all(map(is_numeral, cells)) or len(set(cells)) < len(cells):
        return Names.NO
    if not top[0]:  # the corner above an index, unless the first value is missing
        edge = list(map(_value, cells))
        like_names = all(x.denominator == 1 for x in edge) or (
            len(edge) > 2 and edge == sorted(edge)
        )
        return Names.by(proof=like_names or counts_up(left) or not all(map(is_numeral, left)))
    verdict = _numbers_on_edge(cells, _inner(body, first), grids_count=True)
    if first and body and is_series([top[0], *left]):  # h1 is a name, like h2
        return Names.NO
    alike_below = all(map(is_numeral, left)) or is_series(left)
    if first and body and alike_below and _is_lone_corner(top, body):
        return Names.by(proof=verdict is not Names.NO)
    # If the row occurs again, the class is the same either way.
    return Names.NO if verdict is Names.MAYBE and top in body else verdict


def _row_of_words(top: list[str], body: Rows, first: int) -> Names:
    cells, inner = top[first:], _inner(body, first)
    words = [cell for cell in cells if _is_word(cell)]
    distinct, mostly_words = len(set(top)) == len(top), 2 * len(words) >= len(cells)
    if not is_series(top) and all(w.lower() in LABEL_WORDS or not w.strip("+-") for w in words):
        above_numbers = bool(body) and all(map(is_numeral, inner))
        return Names.by(doubt=above_numbers and distinct and "?" not in top)
    if not _texts(inner):
        # In a narrow table, one damaged number must not turn a hypothesis into a header.
        damaged = len(top) <= 2 and (is_numeral(top[0]) or bool(_DAMAGED.fullmatch(top[-1])))
        return Names.by(proof=mostly_words and (bool(body) or distinct) and not damaged)
    numeric_tops = [cell for cell, *below in zip(top, *body, strict=True) if not _texts(below)]
    if words == cells and numeric_tops and len(_texts(numeric_tops)) == len(numeric_tops):
        return Names.YES
    # The labels are text too, so all depends on whether the row's words occur among them.
    new = [word for word in words if word not in inner]
    if len(set(cells)) < len(cells) and (2 * len(new) < len(cells) or len(body) < 3):
        return Names.NO
    if not top[0]:
        return Names.YES
    if new == words and mostly_words:
        repetitive = 2 * len(inner) <= len(body) * len(cells)
        return Names.by(proof=is_series(cells) or repetitive or _are_label_words(inner))
    return Names.by(doubt=bool(new) or is_series(cells))


def _column_of_numbers(header: list[str] | None, body: Rows, inner: set[str]) -> Names:
    left = [row[0] for row in body]
    if not left or len(set(left)) < len(left) or not all(map(is_numeral, left)):
        return Names.NO
    set_apart = header is not None and _is_word(header[0]) and is_series(header[1:])
    if len(left) < 3:
        covered = header is not None and is_series(header[:2])
        faulty = any(cell.lower() in MISSING for cell in inner)  # that is the error to report
        is_point = covered or faulty or _recurs(body)
        return Names.by(doubt=counts_up(left) and (set_apart or not is_point))
    verdict = _numbers_on_edge(left, inner, grids_count=False)
    if header and is_series(header):  # the numbered header covers this column too
        return Names.by(doubt=verdict is Names.YES)
    return Names.MAYBE if set_apart and verdict is Names.NO else verdict


def _recurs(body: Rows) -> bool:
    """Whether the first column, or its mirror image, occurs again. It then changes no measure."""
    left, *columns = zip(*body, strict=True)
    return left in columns or left[::-1] in columns


def _column_of_words(header: list[str] | None, body: Rows, inner: set[str]) -> Names:
    left, *columns = map(list, zip(*body, strict=True))
    if not _texts(inner):
        return Names.by(proof=2 * len(_texts(left)) > len(left))
    most_labels = max(len(set(column)) for column in columns)
    new = set(left) - inner
    if len(new) == len(left):
        return Names.by(
            proof=is_series(left) or len(left) > most_labels or _are_label_words(inner),
            doubt=len(left) > 1 or is_series((header or [])[1:]),
        )
    return Names.by(doubt=2 * len(set(left)) > len(left) and len(new) > most_labels)


def _numbers_on_edge(cells: list[str], inner: set[str], grids_count: bool) -> Names:
    """Whether distinct numbers along an edge are names, given the cells inside the table."""
    edge = [_value(cell) for cell in cells]
    values = {_value(cell) for cell in inner if is_numeral(cell)}
    binary = len({cell.lower() for cell in inner}) <= 2 and values <= {-1, 0, 1}
    counting = counts_up(cells)
    like_pandas = counting and cells[0] == "0"
    if not inner:
        return Names.by(doubt=like_pandas and len(cells) > 2)
    if not values and len(cells) > 1:
        whole = all(value.denominator == 1 for value in edge)
        return Names.by(proof=counting or (binary and (whole or _are_label_words(inner))))
    if counting and len(cells) > 2:
        largest = max(map(abs, values))
        # pandas writes its labels as 0, 1, 2 and its floats as 0.0, 1.0, 2.0.
        spelled_apart = any(map(_SPELLED_AS_FLOAT.fullmatch, inner)) and not any(
            cell.lstrip("-").isdigit() for cell in inner
        )
        stands_out = largest <= 1 or edge[-1] >= 2 * largest + 2
        return Names.by(proof=stands_out or (like_pandas and spelled_apart))
    if counting:
        return Names.by(doubt=like_pandas or (len(cells) == 2 and 2 not in values))
    if any("e+" in cell or "000e-" in cell for cell in cells):  # numpy.savetxt writes no names
        return Names.NO
    new = set(edge) - values
    steps = {round(after - before, 9) for before, after in pairwise(edge)}
    is_grid = len(edge) > 2 and len(steps) == 1 and min(steps) > 0 and (bool(new) or len(edge) > 3)
    return Names.by(
        doubt=(binary and len(values) == 2 and len(new) > 1) or (is_grid and grids_count)
    )


def stem(cell: str) -> str:
    """A name without its numbers: what x1 and x2 have in common."""
    return re.sub(r"[\d.]+", "0", cell)


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(cells == [str(start + i) for i in range(len(cells))] for start in (0, 1))


def is_series(cells: list[str]) -> bool:
    """Whether the cells run like x1, x2, x3 or like a, b, c."""
    if len(set(cells)) < max(len(cells), 2):
        return False
    if all(len(cell) == 1 and cell.isalpha() for cell in cells):
        return all(ord(after) == ord(before) + 1 for before, after in pairwise(cells))
    return len(set(map(stem, cells))) == 1


def _inner(body: Rows, first: int) -> set[str]:
    return {cell for row in body for cell in row[first:]}


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_numeral(cell)


def _texts(cells: Iterable[str]) -> set[str]:
    """The distinct words that could not stand in a column of numbers."""
    return {c for c in set(cells) if _is_word(c) and c.lower() not in ("?", "true", "false")}


def _are_label_words(cells: set[str]) -> bool:
    """One letter alone, such as T, says too little."""
    return sum(map(len, cells)) > 1 and all(cell.lower() in LABEL_WORDS for cell in cells)


def _is_lone_corner(top: list[str], body: Rows) -> bool:
    """Whether the top left cell is unlike the cells below it."""
    left = [row[0] for row in body]
    return top[0] not in left and not is_series([top[0], *left[:1]])


def _value(cell: str) -> Fraction:
    try:
        number = parse_number(plain(cell, "comma" if "," in cell else "point"))
    except InputError:  # reported later, with the cell's place
        number = None
    return Fraction(number or 0)
