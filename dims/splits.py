"""A *split* is a point with two disjoint sets of hypotheses: those below and those above."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.labels import Labels


class Splits(NamedTuple):
    """Parallel arrays: each split's point, and the codes that bound its two sides."""

    point: Ints
    below: Ints
    above: Ints

    def take(self, positions: Array) -> Splits:
        return Splits(self.point[positions], self.below[positions], self.above[positions])


NO_SPLITS = Splits(np.arange(0), np.arange(0), np.arange(0))


@dataclass(frozen=True)
class SplitRule:
    """Which splits a dimension allows.

    | kind    | below           | above           | dimensions                         |
    | "order" | code <= `below` | code >= `above` | VC, Littlestone, fat, sfat, pseudo |
    | "pair"  | code == `below` | code == `above` | Natarajan, multiclass Littlestone  |
    | "rest"  | code != `above` | code == `above` | graph                              |

    With `alpha`, the two bounds of an ordered split must be at least that far apart.
    """

    kind: Literal["order", "pair", "rest"] = "order"
    alpha: Fraction | None = None

    def first_above(self, labels: Labels) -> Ints:
        """For each code, the least that may lie above it in an ordered split (or the count)."""
        if self.alpha is None:
            return np.arange(1, len(labels) + 1)
        return labels.first_above(self.alpha)

    def allows(self, labels: Labels, splits: Splits) -> bool:
        if self.kind == "order":
            return bool((splits.above >= self.first_above(labels)[splits.below]).all())
        return self.kind == "rest" or bool((splits.above != splits.below).all())

    def sides(self, codes: Array, below: Array | int, above: Array | int) -> tuple[Array, Array]:
        """Which of `codes` lie below, and which above."""
        if self.kind == "order":
            return codes <= below, codes >= above
        return (codes == below if self.kind == "pair" else codes != above), codes == above


ORDER = SplitRule()
