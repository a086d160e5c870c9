"""Structures that are good for learning: d against delta, and the best regret bound."""

from __future__ import annotations

import heapq
from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, Unpack

import numpy as np

from dims.exact import brief_number, format_number
from dims.hypothesis_class import ClassLike, HypothesisClass, counted
from dims.run import Options
from dims.structure.gap_solver import GapSolver, bound_of
from dims.structure.regret import root, rounded
from dims.structure.witness import Structure, listed

SHOWN_STEPS = 40


class Step(NamedTuple):
    """Bounds on the smallest structure, for every required gap above the last step's up to here."""

    gap: Fraction
    lower: int
    upper: int
    structure: Structure


@dataclass(frozen=True, repr=False, eq=False)
class TradeOff:
    """How d grows with the gap that is required. Past the last step there is no structure."""

    hypothesis_class: HypothesisClass
    steps: tuple[Step, ...]
    stopped_by: str | None = None

    @property
    def exact(self) -> bool:
        return self.stopped_by is None

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = []
        for gap, lower, upper, structure in self.steps[:SHOWN_STEPS]:
            size = f"d = {upper}" if lower == upper else f"{lower} <= d <= {upper}"
            lines.append(
                f"min gap {brief_number(gap)}: {size}, kappa = {structure.kappa}, regret <= "
                f"{rounded(bound_of(structure).coefficient)} sqrt(T), "
                f"columns {listed(structure.points, 12)}"
            )
        if len(self.steps) > SHOWN_STEPS:
            lines.append(f"... and {counted(len(self.steps) - SHOWN_STEPS, 'more step')}")
        if not self.exact:
            return [*lines, f"stopped by {self.stopped_by}"]
        return [*lines, "no structure has a larger gap" if lines else "no column is needed"]

    def to_json(self) -> dict[str, Any]:
        steps = [
            {"min_gap": format_number(gap), "lower": low, "upper": high, "witness": best.to_json()}
            for gap, low, high, best in self.steps
        ]
        return {"exact": self.exact, "stopped_by": self.stopped_by, "steps": steps}


@dataclass(frozen=True, repr=False, eq=False)
class BestRegret:
    """A structure with regret at most `upper` sqrt(T). No structure's bound is below `lower`."""

    structure: Structure
    lower: float
    stopped_by: str | None = None

    @property
    def upper(self) -> float:
        return bound_of(self.structure).coefficient

    @property
    def exact(self) -> bool:
        return self.stopped_by is None

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        best = f"{rounded(self.upper)} sqrt(T), by a {self.structure.d}-structure"
        if not self.exact:
            best = f"from {rounded(self.lower, up=False)} to {best} (stopped by {self.stopped_by})"
        return [f"best regret bound: {best}", *(f"  {line}" for line in self.structure.lines())]

    def to_json(self) -> dict[str, Any]:
        return {
            "lower": self.lower if np.isfinite(self.lower) else None,
            "upper": self.upper if np.isfinite(self.upper) else None,
            "exact": self.exact,
            "stopped_by": self.stopped_by,
            "witness": self.structure.to_json(),
        }


def trade_off(hypothesis_class: ClassLike, **options: Unpack[Options]) -> TradeOff:
    """The smallest structure for every required gap: each step is a point of the Pareto front.

    >>> game = [[0, 0, 0], [0.001, 0, 1], [0.002, 1, 1]]
    >>> [(str(step.gap), step.upper) for step in trade_off(game).steps]
    [('1/1000', 1), ('1', 2)]
    """
    solver = GapSolver("a trade-off", hypothesis_class, options)
    kappa = len(solver.game)

    def work() -> None:
        top = solver.prepare() - 1
        spans = deque([(0, 0), (top, top), (0, top)] if top >= 0 else [])
        while spans:
            first, last = spans.popleft()
            if first == last:
                solver.solve(kappa, first)
            elif (
                last - first > 1
                and solver.smallest(kappa, first).d < solver.smallest(kappa, last).d
            ):  # d grows with the gap, so it is constant between equal ends
                middle = (first + last) // 2
                spans += [(middle, middle), (first, middle), (middle, last)]

    def answer(stopped_by: str) -> TradeOff:
        steps = {}
        for rank in solver.turning_points():
            lower, best = solver.lower(kappa, rank), solver.smallest(kappa, rank)
            steps[lower, best.d] = Step(solver.gaps[rank], lower, best.d, best)
        exact = all(lower == upper for lower, upper in steps) and (bool(steps) or kappa < 2)
        return TradeOff(solver.game, tuple(steps.values()), None if exact else stopped_by)

    return solver.finish(work, answer)


def best_regret(hypothesis_class: ClassLike, **options: Unpack[Options]) -> BestRegret:
    """The structure with the best regret bound for Generalized FTPL: least d^2 (kappa-1) / delta.

    >>> best_regret([[0, 0, 0], [0.001, 0, 1], [0.002, 1, 1]]).structure.columns
    (1, 2)
    """
    solver = GapSolver("the best regret bound", hypothesis_class, options)
    # Structures with exactly kappa values and a gap of rank first to last cost at least `floor`.
    boxes: list[tuple[Fraction, int, int, int]] = []
    floors = [Fraction(0)]  # of what no box covers: all at first, then what "greedy" left open

    def box(kappa: int, first: int, last: int) -> tuple[Fraction, int, int, int]:
        return solver.cost(solver.lower(kappa, first), kappa, last), kappa, first, last

    def work() -> None:
        top = solver.prepare() - 1
        arities = set(solver.columns.arity.tolist()) - {0, 1}
        boxes[:] = sorted(box(kappa, 0, top) for kappa in arities)
        floors.clear()
        feasible = cache(solver.columns.feasible)
        while boxes and boxes[0][0] < solver.cheapest()[0]:
            solver.budget.check()
            floor, kappa, first, last = boxes[0]
            last = min(last, feasible(kappa) - 1)
            if first > last:
                heapq.heappop(boxes)
            elif (tighter := box(kappa, first, last))[0] > floor:
                heapq.heapreplace(boxes, tighter)
            elif solver.solve(kappa, first):
                continue
            elif first == last:
                floors.append(heapq.heappop(boxes)[0])
            else:
                middle = (first + last) // 2
                heapq.heappush(boxes, box(kappa, middle + 1, last))
                heapq.heapreplace(boxes, box(kappa, first, middle))

    def answer(stopped_by: str) -> BestRegret:
        cost, best = solver.cheapest()
        floor = min([cost, *floors, *(box(*entry[1:])[0] for entry in boxes)])
        return BestRegret(best, root(floor), None if floor == cost else stopped_by)

    return solver.finish(work, answer)
