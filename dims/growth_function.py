"""The growth function of a binary class, beside the Sauer bound."""

from __future__ import annotations

import math
import numbers
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from dims.arrays import Ints
from dims.bit_columns import bit_columns, searched_points
from dims.errors import InputError
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.result import Interrupted, Result, json_name
from dims.run import Budget, Options, Stopped
from dims.witnesses import ShatteredSet

SHOWN_SIZES = 40
SHOWN_POINTS = 12


@dataclass(frozen=True, repr=False, eq=False)
class PatternPoints:
    """The positions of points on which the class shows a step's lower bound of patterns."""

    hypothesis_class: HypothesisClass
    _columns: Ints

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(self._columns.tolist())

    @property
    def points(self) -> tuple[Hashable, ...]:
        return tuple(self.hypothesis_class.points[x] for x in self.columns)

    def __repr__(self) -> str:
        return self.lines()[0]

    def to_json(self) -> dict[str, Any]:
        return {"points": list(map(json_name, self.points))}

    def lines(self) -> list[str]:
        names = ", ".join(map(str, self.points[:SHOWN_POINTS]))
        return [names + ", ..." * (len(self.columns) > SHOWN_POINTS)]


@dataclass(frozen=True, repr=False, eq=False)
class Growth:
    """`steps[m]` bounds the most patterns on m points, and `sauer[m]` is the Sauer bound there."""

    hypothesis_class: HypothesisClass
    vc: Result[ShatteredSet]
    steps: tuple[Result[PatternPoints], ...]
    stopped_by: str | None

    @property
    def exact(self) -> bool:
        return self.stopped_by is None

    @property
    def values(self) -> list[int]:
        """The exact values. Raises `NotExactError` if one has only bounds."""
        return [step.value for step in self.steps]

    @property
    def sauer(self) -> list[int]:
        return [sauer_bound(size, self.vc.upper) for size in range(len(self.steps))]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        from dims.draw.notebook import as_html

        return as_html(self)

    def lines(self) -> list[str]:
        table = [("points", "patterns", "Sauer bound", "attained on")]
        for size, (step, sauer) in enumerate(
            zip(self.steps, self.sauer[:SHOWN_SIZES], strict=False)
        ):
            patterns = f"{step.lower:,}" + f" to {step.upper:,}" * (not step.exact)
            table.append((str(size), patterns, f"{sauer:,}", step.witness.lines()[0]))
        widths = [max(len(row[column]) for row in table) for column in range(3)] + [0]
        lines = [f"growth function, with {self.vc}"]
        lines += ["  ".join(["", *map(str.rjust, row, widths)]).rstrip() for row in table]
        if len(self.steps) > SHOWN_SIZES:
            lines.append(f"  ... and {len(self.steps) - SHOWN_SIZES:,} more sizes")
        return lines + [f"  (stopped by {self.stopped_by})"] * (not self.exact)

    def to_json(self) -> dict[str, Any]:
        steps = [
            {
                "size": size,
                "lower": s.lower,
                "upper": s.upper,
                "sauer": sauer,
                **s.witness.to_json(),
            }
            for size, (s, sauer) in enumerate(zip(self.steps, self.sauer, strict=True))
        ]
        summary = {"measure": "growth", "exact": self.exact, "stopped_by": self.stopped_by}
        return {**summary, "vc": self.vc.to_json(), "steps": steps}


def sauer_bound(points: int, dimension: int) -> int:
    """The most patterns that a class of this VC dimension can show on so many points."""
    return sum(math.comb(points, size) for size in range(dimension + 1))


def growth(rows: ClassLike, up_to: int | None = None, **options: Unpack[Options]) -> Growth:
    """For m = 0, 1, ..., the most patterns that a binary class shows on m points.

    The sizes end at `up_to`, at the number of points, or by default where all rows differ.

    >>> thresholds = growth([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> thresholds.values, thresholds.sauer
    ([1, 2, 3, 4], [1, 2, 3, 4])
    """
    from dims.shattering import vc

    budget = Budget(**options)
    budget.refuse_proof("the growth function")
    if budget.method == "ilp":
        raise InputError("the growth function has no ILP model; use the method search")
    if up_to is not None and not (isinstance(up_to, numbers.Integral) and up_to >= 0):
        raise InputError(f"up_to must be a number of points, 0 or more, not {up_to!r}")
    hypothesis_class = as_class(rows)
    hypothesis_class.require_binary("the growth function")
    options["time_limit"] = budget.remaining / 2
    try:
        dimension = vc(hypothesis_class, **options)
    except Interrupted as interrupt:
        raise Interrupted(_Table(interrupt.result, up_to).growth("an interrupt")) from None
    table = _Table(dimension, up_to)
    try:
        table.tighten(budget)
    except Stopped as limit:
        return table.growth(str(limit))
    except KeyboardInterrupt:
        raise Interrupted(table.growth("an interrupt")) from None
    finally:
        budget.close()
    return table.growth(f"method {budget.method}")


class _Table:
    """The best points found for each size so far, and the sizes at which they are proven best."""

    def __init__(self, dimension: Result[ShatteredSet], up_to: int | None) -> None:
        self.dimension, self.hypothesis_class = dimension, dimension.hypothesis_class
        self.rows, points = self.hypothesis_class.shape
        self.up_to, self.last_size = up_to, points if up_to is None else min(points, int(up_to))
        shattered = dimension.witness.splits.point[: self.last_size]
        self.best = [(min(1 << m, self.rows), shattered[:m]) for m in range(len(shattered) + 1)]
        self.proven: set[int] = set()

    def upper(self, size: int, previous: int) -> int:
        """A bound from the one for a point fewer, since a point at most doubles the patterns."""
        if size in self.proven:
            return self.best[size][0]
        return min(self.rows, 2 * previous, sauer_bound(size, self.dimension.upper))

    def tighten(self, budget: Budget) -> None:
        if self.best[-1][0] == self.rows or len(self.best) > self.last_size:
            return
        from dims.patterns import PatternSearch

        points = searched_points(self.hypothesis_class)
        points = np.union1d(points, self.best[-1][1])
        bits, filled = np.empty((self.rows, len(points)), np.uint8), 0
        for block in bit_columns(self.hypothesis_class, points, budget.check):
            bits[:, filled : filled + block.shape[1]] = block
            filled += block.shape[1]
        search = PatternSearch(bits, budget.check)
        for patterns, columns in search.extensions(np.searchsorted(points, self.best[-1][1])):
            self.best.append((patterns, points[columns]))
            if len(self.best) > self.last_size:
                break
        if budget.method == "greedy":
            return
        if len(points) < self.hypothesis_class.shape[1]:
            raise Stopped("the limit on searched cells")
        uppers = [1]
        while len(uppers) < len(self.best) and self.best[len(uppers) - 1][0] < self.rows:
            size = len(uppers)
            uppers.append(self.upper(size, uppers[-1]))
            for found in search.improvements(self.best[size][0], uppers):
                for later in range(size, len(self.best)):
                    self.best[later] = max(self.best[later], found, key=lambda best: best[0])
            self.proven.add(size)
            uppers[size] = self.best[size][0]

    def growth(self, stopped_by: str) -> Growth:
        saturated = [m for m, (patterns, _) in enumerate(self.best) if patterns == self.rows]
        last = self.last_size if self.up_to is not None else min(saturated, default=len(self.best))
        steps, upper = [], self.rows
        for size in range(min(last, self.last_size) + 1):
            lower, columns = self.best[min(size, len(self.best) - 1)]
            upper = self.upper(size, upper)
            witness = PatternPoints(self.hypothesis_class, columns)
            limit = None if lower == upper else stopped_by
            steps.append(
                Result("growth", self.hypothesis_class, lower, upper, witness, stopped_by=limit)
            )
        exact = all(step.exact for step in steps)
        return Growth(
            self.hypothesis_class, self.dimension, tuple(steps), None if exact else stopped_by
        )
