"""Whether a table's first row names its points, and its first column its hypotheses.

Each question has three answers: yes, no, and an error that names the flag which settles it.
"""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from dims.errors import InputError
from dims.exact import parse_number
from dims.io.hints import ambiguous, glimpse
from dims.io.numerals import MISSING, is_numeral, plain

Rows = list[list[str]]

LABEL_WORDS = {"true", "false", "yes", "no", "t", "f", "y", "n", "+", "-", "?"}
_NAME_WORDS = re.compile(
    r"|#|unnamed: 0|\.\.\.1|h|(.*[ _.])?(id|name)s?|idx|index|no\.|nr\.?|row(names?)?"
    r"|hypothes[ie]s|concepts?|functions?|actions?|experts?|\w+ ?\\ ?\w+",
    re.IGNORECASE,
)


def has_header(rows: Rows) -> bool:
    top, body = rows[0], rows[1:]
    others = [row for row in body if row != top]
    if others and _words(set(top[1:])) and not any(_words(set(row[1:])) for row in others):
        body, rows = others, [top, *others]  # files that were joined repeat their header
    # The corner stands above the names, if there are any, so it counts only as a hint.
    first = int(len(top) > 1 and not is_numeral(top[0]))
    cells = top[first:]
    words = [cell for cell in cells if _is_word(cell)]
    inner = {cell for row in body for cell in row[first:]}
    unclear = ambiguous(f"the first row ({glimpse(top)}) may be names or a hypothesis", "header")
    if first and top[0] and _NAME_WORDS.fullmatch(top[0]) and _is_lone_corner(rows):
        return True
    if not words:
        if not all(map(is_numeral, cells)) or len(set(cells)) < len(cells):
            return False
        if not top[0]:
            return True
        verdict = _index_like(cells, inner)
        if first and body and _is_lone_corner(rows) and verdict != "yes":
            others = [row[0] for row in body]
            if all(map(is_numeral, others)) or (len(body) > 1 and is_series(others)):
                verdict = "yes" if verdict == "maybe" else "maybe"
        elif first and body and is_series([row[0] for row in rows]):
            return False
        if verdict == "maybe" and top not in body:
            raise unclear
        return verdict == "yes"
    if all(cell.lower() in LABEL_WORDS or not cell.strip("+-") for cell in words) and not is_series(
        top
    ):
        if body and all(map(is_numeral, inner)) and len(set(top)) == len(top) and "?" not in top:
            raise unclear
        return False
    above_numbers = [
        cell for cell, *below in zip(*rows, strict=True) if body and not _words(set(below))
    ]
    if (
        above_numbers
        and len(_words(set(above_numbers))) == len(above_numbers)
        and len(words) == len(cells)
    ):
        return True
    foreign = [cell for cell in words if cell not in inner]
    if not _words(inner):
        if 2 * len(words) >= len(cells) and (body or len(set(top)) == len(top)):
            return True
    elif len(set(cells)) < len(cells) and (2 * len(foreign) < len(cells) or len(body) < 3):
        return False
    elif len(foreign) == len(words) and 2 * len(words) >= len(cells):
        repetitive = 2 * len(inner) <= len(body) * len(cells)
        if not top[0] or is_series(cells) or repetitive or _are_label_words(inner):
            return True
    elif not top[0]:
        return True
    elif not foreign and not is_series(cells):
        return False
    raise unclear


def has_names(header: list[str] | None, body: Rows) -> bool:
    if len(header or body[0]) == 1:
        return False
    left = [row[0] for row in body]
    inner = {cell for row in body for cell in row[1:]}
    distinct = len(set(left)) == len(left)
    unclear = ambiguous(f"the first column ({glimpse(left)}) may be names or a point", "names")
    if header and is_series(header) and not is_numeral(header[0]):
        if not (distinct and left and all(_is_word(cell) for cell in left) and not _words(inner)):
            return False
    elif header and _NAME_WORDS.fullmatch(header[0]):
        if distinct or not header[0] or not set(left) <= inner:
            return True
        raise unclear
    if all(is_numeral(cell) or cell.lower() in LABEL_WORDS | MISSING for cell in left):
        if not left or not distinct or not all(map(is_numeral, left)):
            return False
        set_apart = header is not None and _is_word(header[0]) and is_series(header[1:])
        if len(left) < 3 and not (set_apart and counts_up(left)):
            return False
        verdict = _index_like(left, inner, spacing_counts=False)
        if verdict == "yes" and not (header and is_series(header)):
            return True
        if verdict == "no" and not set_apart:
            return False
        if verdict == "maybe" and header and is_series(header):
            return False
        raise unclear
    if not _words(inner):
        if 2 * len(_words(set(left))) > len(left):
            return True
        raise unclear
    most_labels = max(len(set(column)) for column in list(zip(*body, strict=True))[1:])
    shared = set(left) & inner
    stands_out = _are_label_words(inner) or len(left) > most_labels
    if distinct and not shared and (stands_out or is_series(left)):
        return True
    if distinct and not shared and (len(left) > 1 or is_series((header or [])[1:])):
        raise unclear
    if 2 * len(set(left)) > len(left) and len(set(left) - shared) > most_labels:
        raise unclear
    return False


def stem(cell: str) -> str:
    """A name without its numbers: what x1 and x2 have in common."""
    return re.sub(r"[\d.]+", "0", cell)


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(cells == [str(start + i) for i in range(len(cells))] for start in (0, 1))


def _are_label_words(cells: set[str]) -> bool:
    return sum(map(len, cells)) > 1 and all(cell.lower() in LABEL_WORDS for cell in cells)


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_numeral(cell)


def _words(cells: set[str]) -> set[str]:
    return {cell for cell in cells if _is_word(cell) and cell.lower() not in ("?", "true", "false")}


def is_series(cells: list[str]) -> bool:
    """Whether the cells run like x1, x2, x3 or like a, b, c."""
    if len(set(cells)) < max(len(cells), 2):
        return False
    if all(len(cell) == 1 and cell.isalpha() for cell in cells):
        return all(ord(after) == ord(before) + 1 for before, after in pairwise(cells))
    return len(set(map(stem, cells))) == 1


def _is_lone_corner(rows: Rows) -> bool:
    """Whether the top left cell is unlike the cells below it."""
    corner = rows[0][0]
    below = [row[0] for row in rows[1:]]
    return corner not in below and not is_series([corner, *below[:1]])


def _index_like(
    cells: list[str], others: set[str], spacing_counts: bool = True
) -> Literal["yes", "maybe", "no"]:
    """Whether distinct numbers along an edge of the table are names, given the `others` in it."""
    edge = [_value(cell) for cell in cells]
    values = {_value(cell) for cell in others if is_numeral(cell)}
    two_valued = len({cell.lower() for cell in others}) <= 2 and values <= {-1, 0, 1}
    counting = counts_up(cells)
    from_zero = counting and cells[0] == "0"
    if not others:
        return "maybe" if from_zero and len(cells) > 2 else "no"
    if not values and len(cells) > 1:
        return "yes" if counting or two_valued else "maybe"
    if counting and len(cells) > 2:
        largest = max(map(abs, values))
        # pandas writes its labels as 0, 1, 2 and its floats as 0.0, 1.0, 2.0.
        spelled_apart = from_zero and not any(cell.isdigit() for cell in others)
        stands_out = largest <= 1 or edge[-1] >= 2 * largest + 2
        return "yes" if stands_out or spelled_apart else "maybe"
    if counting:
        return "maybe" if from_zero or (len(cells) == 2 and 2 not in values) else "no"
    if any("e+" in cell for cell in cells):  # numpy.savetxt writes no names
        return "no"
    new = set(edge) - values
    steps = {round(after - before, 9) for before, after in pairwise(edge)}
    is_grid = len(edge) > 2 and len(steps) == 1 and min(steps) > 0 and (new or len(edge) > 3)
    stands_out = two_valued and len(new) > 1 and len(others) > 1
    return "maybe" if stands_out or (is_grid and spacing_counts) else "no"


def _value(cell: str) -> Fraction:
    try:
        number = parse_number(plain(cell, "comma" if "," in cell else "point"))
    except InputError:  # reported later, with the cell's place
        number = None
    return Fraction(number or 0)
