"""Names and numbers cut to fit a picture, a table or a sentence."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from dims.arrays import Array
from dims.exact import brief_number
from dims.io.output import printable
from dims.labels import Labels

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
NAME_LENGTH = 28


def short_name(name: object, length: int = NAME_LENGTH) -> str:
    """A name without its middle if it is too long: similar names tend to differ at an end.

    >>> short_name("measurement_of_2024", 12)
    'measur…_2024'
    """
    text = printable(str(name))
    if len(text) <= length:
        return text
    return text[: length // 2] + ELLIPSIS + text[-((length - 1) // 2) :]


def tagged_name(name: object, tag: str) -> str:
    """A short name, after `tag` if it is a number and so could be taken for a value.

    >>> tagged_name(3, "row"), tagged_name("h3", "row")
    ('row 3', 'h3')
    """
    text = short_name(name)
    return f"{tag} {text}" if re.fullmatch(r"-?[\d./]+", text) else text


def short_value(value: Fraction | str, digits: int = 3) -> str:
    """A label for a cell: exact where that is short, and otherwise marked as rounded.

    >>> short_value(Fraction(1, 3)), short_value(Fraction(123456, 999983))
    ('1/3', '≈0.123')
    """
    if isinstance(value, str):
        return short_name(value, 5 * digits)
    text = brief_number(value)
    if len(text) <= digits + 4 and not text.startswith("~"):
        return text
    return f"≈{Decimal(value.numerator) / value.denominator:.{digits}g}"


def label_texts(labels: Labels, codes: Array) -> dict[int, str]:
    """A text for each code of a matrix, just long enough to keep each column's labels apart."""
    columns = [set(column) for column in codes.T.tolist()]
    used = set().union(*columns)
    for digits in (3, 4, 6, 9, 12, 17):
        texts = {code: short_value(labels[code], digits) for code in used}
        if all(len({texts[code] for code in column}) == len(column) for column in columns):
            return texts
    return {code: printable(labels.text(code)) for code in used}


def listed(names: Sequence[object], most: int = 12) -> str:
    """Names in a sentence.

    >>> listed("abc"), listed(range(40), 3)
    ('a, b and c', '0, 1, 2 and 37 more')
    """
    words = [printable(str(name)) for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
