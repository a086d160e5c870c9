"""For each set of points that a student may pick, the patterns that it shows at each scale."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

import dims
from dims.arrays import Array, Ints
from dims.draw.text import value_texts
from dims.errors import TooLargeError
from dims.hypothesis_class import HypothesisClass
from dims.run import Budget, Stopped

MAX_PATTERNS = 1_000_000
# A real-valued class needs a search for levels in each set, among all its points' values.
MAX_SETS_WITH_LEVELS = 25_000
MAX_LEVELS = 1_000_000
EVEN_SCALES = 24

Points: TypeAlias = tuple[int, ...]
Answer: TypeAlias = dict[str, Any]


def shattering_answers(H: HypothesisClass, budget: Budget) -> dict[str, Any]:
    """`sets` lists, smallest first, each set whose proper subsets are all shattered.

    Any other set contains one of these that fails. A set is shattered at the first `reach` of
    the scales, and a binary class has one scale. `rows` has a hypothesis for each pattern, or -1.
    """
    if H.is_binary:
        sets = _answers(H, lambda points, _: _binary_answer(H, points), budget)
        return {"sets": sets, "scales": [{"largest": _largest(sets, 0)}]}
    _rehearse(H, budget)
    ruler = _Ruler(H, budget)
    sets = _answers(H, ruler.answer, budget)
    texts = value_texts(ruler.scales)
    scales = [
        {
            "text": texts[alpha],
            "width": ruler.share(alpha),
            "sfat": ruler.sfat.at(alpha)[0],
            "largest": _largest(sets, stop),
        }
        for stop, alpha in enumerate(ruler.scales)
    ]
    heights = [round(ruler.share(value - ruler.values[0]), 4) for value in ruler.values]
    return {"sets": sets, "scales": scales, "heights": heights}


def _rehearse(H: HypothesisClass, budget: Budget) -> None:
    """Meets the limits before any search, by an estimate of which sets are shattered: those
    that lack so few patterns around their medians that other levels can supply them."""
    halves = np.median(H.codes, axis=0) < H.codes

    def estimate(points: Points, _: float) -> Answer:
        shown = len(np.unique(_patterns(halves[:, points])))
        return {"reach": 8 * shown >= 7 << len(points)}

    _answers(H, estimate, budget)


def _largest(sets: list[Answer], stop: int) -> Points:
    shattered = (answer["points"] for answer in sets if answer["reach"] > stop)
    return max(shattered, key=len, default=())


def _answers(
    H: HypothesisClass, answer: Callable[[Points, float], Answer], budget: Budget
) -> list[Answer]:
    """`answer` is also given the least reach of the set's subsets, which bounds its own."""
    answers: list[Answer] = []
    value_counts = [len(np.unique(column)) for column in H.codes.T]
    patterns = levels = 0
    reach: dict[Points, float] = {(): np.inf}
    while reach:
        candidates = []
        for points, bound in _extensions(reach, H.shape[1], budget):
            candidates.append((points, bound))
            patterns += 1 << len(points)
            _require(patterns, MAX_PATTERNS, "patterns")
            if not H.is_binary:
                levels += sum(value_counts[point] for point in points)
                _require(levels, MAX_LEVELS, "levels to try")
                _require(len(answers) + len(candidates), MAX_SETS_WITH_LEVELS, "sets")
        reach = {}
        for points, bound in candidates:
            budget.check()
            answers.append({"points": points, **answer(points, bound)})
            if answers[-1]["reach"]:
                reach[points] = answers[-1]["reach"]
    return answers


def _require(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLargeError(
            "the class shatters so many sets that the activity 'shatter' is past its "
            f"limit of {limit:,} {unit}"
        )


def _extensions(
    reach: dict[Points, float], point_count: int, budget: Budget
) -> Iterator[tuple[Points, float]]:
    for known in reach:
        budget.check()
        for point in range(known[-1] + 1 if known else 0, point_count):
            points = (*known, point)
            if bound := min(reach.get(subset, 0) for subset in combinations(points, len(known))):
                yield points, bound


def _patterns(above: Array) -> Ints:
    """Each row of sides as a binary number, first point first."""
    return np.asarray(above @ (1 << np.arange(above.shape[1])[::-1]))


def _binary_answer(H: HypothesisClass, points: Points) -> Answer:
    rows = np.full(1 << len(points), -1)
    seen, first = np.unique(_patterns(H.codes[:, points]), return_index=True)
    rows[seen] = first
    return {"reach": int(len(seen) == len(rows)), "rows": rows.tolist()}


class _Ruler:
    """The scales on the slider of a real-valued class, and the answers at those scales."""

    def __init__(self, H: HypothesisClass, budget: Budget) -> None:
        self.H, self.budget = H, budget
        self.values = [H.labels.number(code) for code in range(len(H.labels))]
        fat, self.sfat = (
            dims.profile(H, measure, time_limit=budget.remaining, workers=1)
            for measure in ("fat", "sfat")
        )
        if not (fat.exact and self.sfat.exact):
            raise Stopped
        jumps = {step.end for step in (*fat.steps, *self.sfat.steps)}
        self.scales = sorted(jumps | self._round_scales(max(jumps)))
        self._sides = cache(self._compute_sides)

    def _round_scales(self, widest: Fraction) -> set[Fraction]:
        """Even scales, on the class's own grid if that is coarse, to just past `widest`."""
        step = Fraction(1, self.H.labels.denominator)
        if widest > EVEN_SCALES * step:
            step = widest / EVEN_SCALES
        return {step * i for i in range(1, int(widest / step) + 2)}

    def share(self, length: Fraction) -> float:
        """A length as a share of the range of the values."""
        return float(length / (self.values[-1] - self.values[0]))

    def _compute_sides(self, point: int, level: Fraction) -> tuple[Ints, Ints]:
        """For each row: whether it is above the level, and at how many scales it clears it."""
        codes, code_of_row = np.unique(self.H.codes[:, point], return_inverse=True)
        offsets = [self.values[code] - level for code in codes.tolist()]
        cleared = [bisect_right(self.scales, 2 * abs(offset)) for offset in offsets]
        return np.array([o > 0 for o in offsets])[code_of_row], np.array(cleared)[code_of_row]

    def _best_levels(self, points: Points, bound: float) -> tuple[Fraction, ...]:
        """Levels that work at the widest scale at which any do; failing that, the midranges."""
        restricted = self.H.subclass(points=np.array(points))
        columns = self.H.codes[:, points].T
        best = tuple((self.values[c.min()] + self.values[c.max()]) / 2 for c in columns)

        def fails(alpha: Fraction) -> bool:
            nonlocal best
            result = dims.fat(restricted, alpha, time_limit=self.budget.remaining, workers=1)
            if result.lower == len(points):
                order = np.argsort(result.witness.splits.point).tolist()
                best = tuple((result.witness.levels or ())[i] for i in order)
            elif result.upper == len(points):
                raise Stopped
            return result.lower < len(points)

        if len(points) > 1 and not fails(self.scales[0]):
            # A bisection meets its successes in increasing order, so the last is the widest.
            bisect_left(self.scales, True, 1, int(bound), key=fails)
        return best

    def answer(self, points: Points, bound: float) -> Answer:
        """`reaches` says at how many scales each pattern's hypothesis clears every level."""
        levels = self._best_levels(points, bound)
        above, cleared = zip(*map(self._sides, points, levels), strict=True)
        patterns, clearance = _patterns(np.column_stack(above)), np.min(cleared, axis=0)
        rows, reaches = [-1] * (1 << len(points)), [0] * (1 << len(points))
        for row, (pattern, reach) in enumerate(
            zip(patterns.tolist(), clearance.tolist(), strict=True)
        ):
            if reach > reaches[pattern]:
                rows[pattern], reaches[pattern] = row, reach
        texts = value_texts(*([self.values[0], level, self.values[-1]] for level in levels))
        return {
            "reach": min(reaches),
            "rows": rows,
            "reaches": reaches,
            "levels": [
                {"text": texts[level], "height": round(self.share(level - self.values[0]), 4)}
                for level in levels
            ],
        }
