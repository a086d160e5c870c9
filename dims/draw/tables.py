"""Profiles and growth functions as tables of text."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from dims.exact import brief_number

if TYPE_CHECKING:
    from dims.growth_function import Growth
    from dims.profiles import Profile

SHOWN_LINES = 40
ALPHA = "\N{GREEK SMALL LETTER ALPHA}"


class Table(NamedTuple):
    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]


def profile_table(profiles: Sequence[Profile], *, blank: bool = False) -> Table:
    ends = [Fraction(0), *sorted({step.end for profile in profiles for step in profile.steps})]
    texts = [brief_number(end).replace("~", "≈") for end in ends]
    scales = [f"{start} < {ALPHA} ≤ {end}" for start, end in pairwise(texts)]
    values = [[_bounds(*profile.at(end)) for profile in profiles] for end in ends[1:]]
    scales.append(f"{texts[-1]} < {ALPHA}")
    values.append(["0"] * len(profiles))
    names = [profile.measure for profile in profiles]
    return _table(" and ".join(names) + " at every scale", ["scale", *names], scales, values, blank)


def growth_table(growth: Growth, *, blank: bool = False) -> Table:
    values = [
        [_bounds(step.lower, step.upper), _count(sauer), _count(1 << size)]
        for size, (step, sauer) in enumerate(zip(growth.steps, growth.sauer, strict=True))
    ]
    header = ["points", "most patterns", "Sauer's bound", "all labellings"]
    return _table("Growth function", header, list(map(str, range(len(values)))), values, blank)


def columns_table(title: str, columns: Sequence[object], *, blank: bool = False) -> Table:
    numbers = [str(number) for number in range(1, len(columns) + 1)]
    return _table(title, ["", "column"], numbers, [[str(name)] for name in columns], blank)


def _table(
    title: str, header: list[str], names: list[str], values: list[list[str]], blank: bool
) -> Table:
    rows = [
        [name, *("" if blank else v for v in row)] for name, row in zip(names, values, strict=True)
    ]
    if len(rows) <= SHOWN_LINES:
        return Table(title, "", header, rows)
    shown = [*rows[: SHOWN_LINES - 3], ["⋮"] * len(header), *rows[-2:]]
    return Table(title, f"Showing {SHOWN_LINES - 1} of {len(rows):,} rows.", header, shown)


def _count(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"≈{Decimal(count):.2e}"


def _bounds(lower: int, upper: int) -> str:
    return f"{lower:,}" if lower == upper else f"{lower:,} to {upper:,}"
