"""Names and numbers cut to fit a picture, a table or a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, zip_longest

import numpy as np

from dims.arrays import Array
from dims.exact import brief_number, format_number
from dims.io.output import printable
from dims.labels import Label, Labels

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
NAME_LENGTH = 28
CONTEXT = 3  # characters kept before the place where two long names part


def short_name(name: object, among: Iterable[object] = (), length: int = NAME_LENGTH) -> str:
    """A name without its middle if it is too long, yet unlike each other name `among` these.

    >>> short_name("measurement_of_2024", length=12)
    'measur…_2024'
    >>> short_name("measurement_24_total", ["measurement_19_total"], 12)
    'measur…nt_24_total'
    """
    text = str(name)
    if len(text) <= length:
        return printable(text)
    head, tail = text[: length // 2], text[-((length - 1) // 2) :]
    alike = {other for other in map(str, among) if other.startswith(head) and other.endswith(tail)}
    alike.add(text)
    if len(alike) == 1:
        return printable(head + ELLIPSIS + tail)
    extremes = zip_longest(min(alike), max(alike))  # what these share, all share
    start = next(i for i, (a, b) in enumerate(extremes) if a != b) - CONTEXT
    rest = short_name(text[start:], (other[start:] for other in alike), length)
    if start <= len(head):
        return printable(text[:start]) + rest
    return printable(head) + ELLIPSIS + rest


def tagged_name(name: object, among: Iterable[object], tag: str) -> str:
    """A short name, after `tag` if it is a number and so could be taken for a value.

    >>> tagged_name(3, (), "row"), tagged_name("h3", (), "row")
    ('row 3', 'h3')
    """
    text = short_name(name, among)
    return f"{tag} {text}" if re.fullmatch(r"-?[\d./]+", text) else text


def short_value(value: Label, digits: int = 3) -> str:
    """A label for a cell: exact where that is short, and otherwise marked as rounded.

    >>> from fractions import Fraction
    >>> short_value(Fraction(1, 3)), short_value(Fraction(123456, 999983))
    ('1/3', '≈0.123')
    """
    if isinstance(value, str):
        return short_name(value, length=5 * digits)
    text = brief_number(value)
    if len(text) <= digits + 4 and not text.startswith("~"):
        return text
    return f"≈{Decimal(value.numerator) / value.denominator:.{digits}g}"


def value_texts(*groups: Iterable[Label]) -> dict[Label, str]:
    """A text for each value, just long enough to keep the values of each group apart.

    >>> from fractions import Fraction
    >>> list(value_texts([Fraction("0.12341234"), Fraction("0.12331234")]).values())
    ['≈0.1234', '≈0.1233']
    """
    apart = [dict.fromkeys(group) for group in groups]
    values = dict.fromkeys(chain(*apart))
    for digits in (3, 4, 6, 9, 12, 17):
        texts = {value: short_value(value, digits) for value in values}
        if all(len({texts[value] for value in group}) == len(group) for group in apart):
            return texts
    return {v: printable(v) if isinstance(v, str) else format_number(v) for v in values}


def label_texts(labels: Labels, codes: Array) -> dict[int, str]:
    """A text for each code of a matrix, which keeps each column's labels apart."""
    values = {code: labels[code] for code in np.unique(codes).tolist()}
    texts = value_texts(*(map(values.__getitem__, column) for column in codes.T.tolist()))
    return {code: texts[value] for code, value in values.items()}


def listed(names: Sequence[object], most: int = 12) -> str:
    """Names in a sentence.

    >>> listed("abc"), listed(range(40), 3)
    ('a, b and c', '0, 1, 2 and 37 more')
    """
    words = [printable(str(name)) for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
