"""The sides of a claim, and the quantities in it, at one scale: as text and as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from dims.exact import brief_number, format_number
from proofs_checks.claims.claim import Formula
from proofs_checks.claims.enclosures import Scope
from proofs_checks.claims.intervals import (
    INFINITY,
    End,
    Interval,
    Undefined,
    Unsure,
    divide,
    exactly,
)
from proofs_checks.claims.scales import exceeds
from proofs_checks.claims.syntax import COMPARISONS, Node, Quantity
from proofs_checks.claims.truth import Truth, truth, value_within_bounds

_OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Reading:
    """A formula at one scale. Irrational values are held as narrow intervals."""

    formula: Formula
    at: Fraction
    values: Mapping[Quantity, Interval]

    @property
    def scale(self) -> Fraction | None:
        return self.at if self.formula.has_scale else None

    @property
    def scope(self) -> Scope:
        return Scope(exactly(self.at), self.values)

    @cached_property
    def sides(self) -> list[Interval | None]:
        """Each side of a comparison or chain from left to right; None where it has no value."""
        return [self.value(side) for side in _sides(self.formula.body)]

    @property
    def tightness(self) -> float | None:
        """The smaller side over the larger one, which is 1 at equality, for the tightest link."""
        ratios = []
        for link, ends in zip(chain(self.formula.body), pairwise(self.sides), strict=True):
            smaller, larger = ends if "<" in link.kind else ends[::-1]
            if link.kind not in ("==", "!=") and smaller and larger and larger.signs() == {1}:
                ratios.append(as_float(divide(smaller, larger)))
        return max((ratio for ratio in ratios if ratio is not None), default=None)

    def value(self, expression: Node) -> Interval | None:
        try:
            return value_within_bounds(expression, self.scope)
        except (Undefined, Unsure):
            return None

    def _shown(self, side: Node) -> str:
        try:
            return brief(value_within_bounds(side, self.scope))
        except Undefined:
            return "undefined"
        except Unsure:
            return "unknown"

    @cached_property
    def comparison(self) -> str:
        """Such as "2 > 1.585": a link that is false shows the relation that is true instead."""
        sides = [self._shown(side) for side in _sides(self.formula.body)]
        words = sides[:1]
        for link, side in zip(chain(self.formula.body), sides[1:], strict=True):
            relations = {Truth.TRUE: link.kind, Truth.FALSE: _OPPOSITE[link.kind]}
            words += [relations.get(truth(link, self.scope), "against"), side]
        return " ".join(words)

    def quantities(self) -> str:
        return ", ".join(
            f"{quantity} {'=' if is_number(bounds) else 'in'} {brief(bounds)}"
            for quantity, bounds in self.values.items()
        )

    def __str__(self) -> str:
        place = f"at a = {brief_number(self.at)}" if self.formula.has_scale else ""
        return "; ".join(
            filter(None, [" ".join(filter(None, [self.comparison, place])), self.quantities()])
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "scale": None if self.scale is None else format_number(self.scale),
            "sides": [None if side is None else as_json(side) for side in self.sides],
            "values": {str(quantity): as_json(bounds) for quantity, bounds in self.values.items()},
        }


def chain(statement: Node) -> list[Node]:
    """The comparisons of `x <= y` or `x <= y <= z`; none for any other statement."""
    links = statement.parts if statement.kind == "and" else (statement,)
    if not all(link.kind in COMPARISONS for link in links):
        return []
    joined = all(x.parts[1] == y.parts[0] for x, y in pairwise(links))
    return list(links) if joined else []


def _sides(statement: Node) -> list[Node]:
    links = chain(statement)
    return [link.parts[0] for link in links[:1]] + [link.parts[1] for link in links]


def ordered_sides(statement: Node) -> list[tuple[Node, Node]]:
    """For each inequality of a chain, the side claimed to be smaller and then the other."""
    return [
        (link.parts[0], link.parts[1]) if "<" in link.kind else (link.parts[1], link.parts[0])
        for link in chain(statement)
        if link.kind not in ("==", "!=")
    ]


def brief(value: Interval) -> str:
    """A number, to five digits and marked with ~ if it is not exact, or a pair of bounds."""
    if value.is_exact:
        return brief_number(value.low)
    if is_number(value):
        return f"~{_digits(value.low)}"
    return f"[{_digits(value.low)}, {_digits(value.high)}]"


def describe_scales(scales: Interval) -> str:
    low, high = scales.low, scales.high
    if scales.is_exact:
        return f"a = {brief_number(low)}"
    if high == INFINITY:
        return f"a {'>' if scales.low_open else '>='} {brief_number(low)}"
    before, after = ("<" if is_open else "<=" for is_open in scales[2:])
    return f"{brief_number(low)} {before} a {after} {brief_number(high)}"


def as_float(value: Interval) -> float | None:
    """The value, if it is known and a float can hold it."""
    return float(value.low) if is_number(value) and abs(value.low) < 10**300 else None


def as_json(value: Interval) -> Any:
    """An integer, a rounded float, or {"lower", "upper"} if only bounds are known."""
    if value.is_whole and abs(value.low) < 2**63:
        return int(value.low)
    if (rounded := as_float(value)) is not None:
        return rounded
    ends = (None if abs(end) >= 10**300 else as_json(exactly(end)) for end in value[:2])
    return dict(zip(("lower", "upper"), ends, strict=True))


def is_number(value: Interval) -> bool:
    """Whether the interval is as narrow as rounding makes it."""
    return not exceeds(value.high, value.low) or max(map(abs, value[:2])) < Fraction(1, 10**40)


def _digits(end: End) -> str:
    if abs(end) == INFINITY:
        return str(end)
    return f"{Decimal(end.numerator) / end.denominator:.5g}"
