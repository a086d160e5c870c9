"""What a search is after, and how well each class of a batch meets that."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from dims.arrays import Ints
from proofs_checks.claims.claim import Formula
from proofs_checks.claims.enclosures import Scope, enclose
from proofs_checks.claims.intervals import INFINITY, End, Interval, Undefined, Unsure, exactly
from proofs_checks.claims.readings import is_number
from proofs_checks.claims.scales import Piece, exceeds, member, merged, peak, sweep, up_to
from proofs_checks.claims.syntax import COMPARISONS, Node, Quantity, apply
from proofs_checks.claims.truth import Truth
from proofs_checks.hunting.batches import Batch, is_batched, on_grid

BISECTIONS_FOR_MAXIMUM = 60


class Assessment(NamedTuple):
    """`value` is None unless the class meets the goal, at `scale`. It is 0 unless maximising."""

    value: End | None = None
    scale: Fraction | None = None
    bound: End = -INFINITY  # on the value at any scale
    nearness: End = -INFINITY  # only a guide for local search
    undefined: bool = False
    undecided: bool = False


class Find(NamedTuple):
    """A class that meets the goal."""

    rows: list[list[int]]
    levels: int
    value: End
    scale: Fraction

    @property
    def size(self) -> tuple[int, int, int]:
        return len(self.rows[0]), self.levels, len(self.rows)

    def beats(self, other: Find | None) -> bool:
        """A higher value wins, and then a smaller class."""
        if other is None or exceeds(self.value, other.value):
            return True
        return not exceeds(other.value, self.value) and self.size < other.size

    def to_json(self) -> list[Any]:
        return [self.rows, self.levels, str(self.value), str(self.scale)]

    @classmethod
    def from_json(cls, stored: list[Any] | None) -> Find | None:
        if stored is None:
            return None
        return cls(stored[0], stored[1], Fraction(stored[2]), Fraction(stored[3]))


class Assessed(NamedTuple):
    """The distinct assessments in a batch, and which of them each class has."""

    batch: Batch
    assessments: list[Assessment]
    of_class: Ints

    def best(self) -> Find | None:
        values = [each.value for each in self.assessments if each.value is not None]
        if not values:
            return None
        top = max(values)
        tied = [
            each.value is not None and not exceeds(top, each.value) for each in self.assessments
        ]
        candidates = np.flatnonzero(np.array(tied)[self.of_class])
        index = int(candidates[self.batch.row_counts[candidates].argmin()])
        chosen = self.assessments[self.of_class[index]]
        assert chosen.scale is not None
        return Find(self.batch.rows(index).tolist(), self.batch.levels, chosen.value, chosen.scale)


@dataclass(frozen=True)
class Goal:
    kind: Literal["refute", "find", "maximise"]
    formula: Formula
    alpha: Fraction | None

    @property
    def is_batched(self) -> bool:
        return all(map(is_batched, self.formula.quantities))

    @cached_property
    def wanted(self) -> Node:
        """What must be true of a class at some scale."""
        body, condition = self.formula.body, self.formula.condition
        if self.kind == "maximise":
            return condition
        return apply("and", condition, apply("not", body) if self.kind == "refute" else body)

    def assess(self, batch: Batch) -> Assessed:
        layout = self._layout(batch.levels)
        needed = dict.fromkeys(fixed for _, sources in layout for fixed in sources.values())
        combinations = batch.combinations(list(needed), self.formula.definitions)
        objective = self.formula.body if self.kind == "maximise" else None
        memo = _memo(self.wanted, objective)
        assessments = []
        for values in combinations.values:
            total = Assessment()
            for piece in merged(
                Piece(scales, {quantity: values[fixed] for quantity, fixed in sources.items()})
                for scales, sources in layout
            ):
                key = (piece.scales, *piece.values.values())
                if key not in memo:
                    memo[key] = _assess(self.wanted, objective, piece)
                total = _combined(total, memo[key])
            assessments.append(total)
        return Assessed(batch, assessments, combinations.of_class)

    def _layout(self, levels: int) -> list[tuple[Interval, dict[Quantity, Quantity]]]:
        """Ranges that cover the scales, each with what the quantities equal throughout it."""
        quantities = self.formula.quantities
        if self.alpha is not None or not self.formula.has_scale:
            ranges = [exactly(self.alpha or Fraction(1))]
        else:
            # On the grid, a measure can only change where its own scale is a whole number of steps.
            factors = {q.scale for q in quantities if q.follows_a and q.scale}
            ends = {Fraction(steps, levels - 1) / c for c in factors for steps in range(1, levels)}
            ranges = [up_to(*pair) for pair in itertools.pairwise([0, *sorted(ends), INFINITY])]
        definitions = self.formula.definitions
        return [
            (scales, {q: on_grid(q.at(a), definitions[q.name], levels) for q in quantities})
            for scales, a in zip(ranges, map(member, ranges), strict=True)
        ]


@lru_cache(8)
def _memo(wanted: Node, objective: Node | None) -> dict[tuple[Interval, ...], Assessment]:
    """Shared by all the shards that one process runs."""
    return {}


def _assess(wanted: Node, objective: Node | None, piece: Piece) -> Assessment:
    if objective is not None:
        found = peak(objective, wanted, piece, BISECTIONS_FOR_MAXIMUM)
        if found.value is None or not is_number(found.value):  # such as one that overflows
            return Assessment(bound=found.bound, undecided=found.value is not None)
        return Assessment(found.value.low, found.scale, found.bound, found.value.low)
    seen = set()
    for part, outcome in sweep(wanted, piece):
        if outcome is Truth.TRUE:
            return Assessment(0, member(part), 0, INFINITY)
        seen.add(outcome)
    scales = piece.scales
    typical = exactly(member(scales) if scales.high_open else scales.high)
    nearness = _nearness(wanted, Scope(typical, piece.values), negated=False)
    return Assessment(
        None, None, -INFINITY, nearness, Truth.UNDEFINED in seen, Truth.UNKNOWN in seen
    )


def _combined(first: Assessment, second: Assessment) -> Assessment:
    better = second.value is not None and (
        first.value is None or exceeds(second.value, first.value)
    )
    return (second if better else first)._replace(
        bound=max(first.bound, second.bound),
        nearness=max(first.nearness, second.nearness),
        undefined=first.undefined or second.undefined,
        undecided=first.undecided or second.undecided,
    )


def _nearness(statement: Node, scope: Scope, *, negated: bool) -> End:
    """Minus the total amount by which the comparisons miss being true."""
    if statement.kind == "not":
        return _nearness(statement.parts[0], scope, negated=not negated)
    if statement.kind not in COMPARISONS:
        parts = [_nearness(part, scope, negated=negated) for part in statement.parts]
        if (statement.kind == "and") == negated:
            return max(parts, default=-INFINITY)
        return -INFINITY if -INFINITY in parts else sum(parts)
    accepted = COMPARISONS[statement.kind]
    accepted = {-1, 0, 1} - accepted if negated else accepted
    try:
        difference = enclose(apply("-", *reversed(statement.parts)), scope).low
    except (Undefined, Unsure):
        return -INFINITY
    if (difference > 0) - (difference < 0) in accepted:
        return 0
    return -INFINITY if abs(difference) == INFINITY else -abs(difference) - 1
