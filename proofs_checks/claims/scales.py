"""Statements and expressions over whole intervals of scales, by bisection with intervals."""

from __future__ import annotations

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.claims.enclosures import Scope
from proofs_checks.claims.intervals import (
    INFINITY,
    End,
    Interval,
    Undefined,
    Unsure,
    between,
    exactly,
)
from proofs_checks.claims.syntax import Node, Quantity
from proofs_checks.claims.truth import Truth, truth, value_within_bounds
from proofs_checks.jobs.pauses import pause_point

BISECTIONS = 200  # of one piece, before the rest of it is left undecided
BISECTIONS_WITHIN_BOUNDS = 4  # where it is probably the dimensions that are too loose
BISECTIONS_ONCE_MIXED = 12  # true here and false there: the rest only refines the description
SQUARING_DEPTH = 22  # until then, cuts towards 0 and infinity double their number of digits
PLAIN_DEPTH = 2  # SymPy is slow to import, so plain bisection goes first
TOLERANCE = Fraction(1, 10**12)  # maxima this close are one maximum


class Piece(NamedTuple):
    """Scales on which the bounds on every quantity stay the same: one scale, or low < a <= high."""

    scales: Interval
    values: Mapping[Quantity, Interval]

    @property
    def is_known(self) -> bool:
        return all(bounds.is_exact for bounds in self.values.values())


def up_to(low: End, high: End) -> Interval:
    return Interval(low, high, True, high == INFINITY)


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    """Consecutive pieces, with neighbours that have the same exact values made into one."""
    result: list[Piece] = []
    for piece in pieces:
        if result and result[-1].values == piece.values and piece.is_known:
            piece = Piece(up_to(result.pop().scales.low, piece.scales.high), piece.values)
        result.append(piece)
    return result


def sweep(statement: Node, piece: Piece) -> Iterator[tuple[Interval, Truth]]:
    """Parts that cover the piece exactly once, each with the truth of the statement on it."""
    queue = deque((part, 0) for part in _parts(piece.scales))
    bisections = BISECTIONS if piece.is_known else BISECTIONS_WITHIN_BOUNDS
    varies = any(node.kind == "a" for node in statement.walk())
    seen: set[Truth] = set()
    while queue:
        pause_point()
        part, depth = queue.popleft()
        final = part.is_exact or not varies
        symbolic = final or (depth >= PLAIN_DEPTH and bisections > 0)
        outcome = truth(statement, Scope(part, piece.values), symbolic=symbolic)
        if outcome is Truth.UNKNOWN and not final and bisections:
            bisections -= 1
            queue.extend((smaller, depth + 1) for smaller in _bisected(part, depth))
        else:
            seen.add(outcome)
            if seen >= {Truth.TRUE, Truth.FALSE}:
                bisections = min(bisections, BISECTIONS_ONCE_MIXED)
            yield part, outcome


class Peak(NamedTuple):
    """The largest value found, the scale that attains it, and a bound on all the others."""

    value: Interval | None
    scale: Fraction | None
    bound: End


def peak(expression: Node, condition: Node, piece: Piece, bisections: int) -> Peak:
    """The maximum of an expression over the scales where it is defined and the condition holds."""
    best: Interval | None = None
    best_scale, bound = None, -INFINITY
    frontier: list[tuple[End, int, Interval]] = []
    parts, depth = _parts(piece.scales), -1
    for left in range(bisections, -1, -1):
        pause_point()
        for part in parts:
            scope = Scope(part, piece.values)
            met = truth(condition, scope, symbolic=part.is_exact)
            if met in (Truth.FALSE, Truth.UNDEFINED):
                continue
            try:
                value = value_within_bounds(expression, scope)
            except Undefined:
                continue
            except Unsure:
                value, met = between(-INFINITY, INFINITY), Truth.UNKNOWN
            if not part.is_exact:
                heapq.heappush(frontier, (-value.high, depth + 1, part))
                continue
            bound = max(bound, value.high)
            if met is Truth.TRUE and (best is None or exceeds(value.low, best.low)):
                best, best_scale = value, Fraction(part.low)
        if not (left and frontier) or (best and not exceeds(-frontier[0][0], best.high)):
            break
        _, depth, widest = heapq.heappop(frontier)
        parts = _bisected(widest, depth)
    return Peak(best, best_scale, max(bound, -frontier[0][0]) if frontier else bound)


def exceeds(value: End, other: End) -> bool:
    """Whether `value` is larger by more than the tolerance."""
    if abs(other) == INFINITY:
        return bool(value > other)
    return bool(value > other + TOLERANCE * abs(other))


def member(scales: Interval) -> Fraction:
    """The scale itself, or the simplest fraction in an open interval."""
    return Fraction(scales.low) if scales.is_exact else simplest(scales.low, scales.high)


def simplest(low: End, high: End) -> Fraction:
    """The fraction with the least denominator strictly between two non-negative numbers.

    >>> simplest(Fraction(3, 10), Fraction(2, 5))
    Fraction(1, 3)
    """
    wholes = []
    while (whole := math.floor(low)) + 1 >= high:
        wholes.append(whole)
        low, high = (
            1 / Fraction(high - whole),
            1 / Fraction(low - whole) if low > whole else INFINITY,
        )
    fraction = Fraction(whole + 1)
    for whole in reversed(wholes):
        fraction = whole + 1 / fraction
    return fraction


def _parts(scales: Interval) -> list[Interval]:
    if scales.is_exact or scales.high_open:
        return [scales]
    return [exactly(scales.high), between(scales.low, scales.high)]


def _bisected(scales: Interval, depth: int) -> list[Interval]:
    """Cuts at the simplest fraction hit every rational tie; those near the middle converge."""
    low, high = scales.low, scales.high
    if depth % 2 == 0:
        cut = simplest(low, high)
    elif high == INFINITY:
        cut = Fraction(4 * math.ceil(low) ** (2 if depth < SQUARING_DEPTH else 1) + 1)
    elif low == 0 and high < 1:
        cut = Fraction(1, 2 * math.ceil(1 / high) ** (2 if depth < SQUARING_DEPTH else 1))
    elif low and high > 16 * low:
        cut = Fraction(low) * math.isqrt(high // low)
    else:
        third = Fraction(high - low) / 3
        cut = simplest(low + third, high - third)
    return [exactly(cut), between(cut, high), between(low, cut)]
