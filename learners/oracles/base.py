"""What every oracle does, and the weighted examples that it takes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats
from dims.errors import InputError, TooLargeError
from learners.arguments import require_room, whole
from learners.distributions import LARGEST_MACHINE_POINT, Distribution
from learners.losses import ABSOLUTE, LINEAR, Loss, LossFunction, as_loss

# What the adversary plays: a point x with a label y, a column y of a game, or a cost vector y.
Moves: TypeAlias = Literal["labels", "columns", "costs"]

MAX_POINT_BITS = 10_000

_NO_LABEL = np.zeros((1, 1))


class Examples(NamedTuple):
    """The sum of weights * loss(h(x), y). Arrays are (runs, examples); runs may share x and y."""

    x: Array
    y: Floats
    weights: Floats
    loss: Loss
    totals: Floats | None = None  # the sum for each hypothesis, if a table has worked it out

    @classmethod
    def linear(cls, x: Array, weights: Floats) -> Examples:
        """The sum of weights * h(x)."""
        return cls(x, _NO_LABEL, weights, LINEAR)


class Minimum(NamedTuple):
    """For each run, the best hypothesis and its weighted loss."""

    hypothesis: Any
    value: Any


class Oracle(ABC):
    """A class on the points 0..n-1, with its loss. A subclass writes `values` and `solve`.

    `calls` and `listed` count, over all runs, the calls of `minimise` and the examples of
    non-zero weight that they were given.
    """

    size: int | None = None  # the number of hypotheses, if it is known
    vc: int | None = None
    binary = True  # whether every value is 0 or 1
    loss_range = 1.0  # the largest loss of one round

    def __init__(
        self, points: int, loss: Loss | LossFunction = ABSOLUTE, moves: Moves = "labels"
    ) -> None:
        self.points = whole(points, "the number of points")
        if self.points > 1 << MAX_POINT_BITS:
            raise TooLargeError(f"the number of points is past the limit of 2^{MAX_POINT_BITS}")
        self.moves = moves
        self.loss = as_loss(loss) if moves == "labels" else LINEAR
        self.calls = self.listed = 0

    @abstractmethod
    def values(self, hypothesis: Array, x: Array) -> Array:
        """Each run's hypothesis at its row of `x`; one row may stand for all runs."""

    @abstractmethod
    def solve(self, *parts: Examples) -> Minimum:
        """The minimiser of the sum of the parts, uncounted: this is for the referee."""

    def minimise(self, *parts: Examples) -> Minimum:
        """One counted call for each run."""
        self.calls += len(parts[0].weights)
        self.listed += sum(int(np.count_nonzero(part.weights)) for part in parts)
        return self.solve(*parts)

    def erm(
        self, x: Any, y: Any, weights: Any = 1, losses: Sequence[LossFunction] | None = None
    ) -> Minimum:
        """One call on plain lists, with a signed weight and a loss for each example."""
        points = self.checked_points(x).ravel()
        labels, signed = (_numbers(given, points.shape) for given in (y, weights))
        if not np.isfinite([labels, signed]).all():
            raise InputError("labels and weights must be finite")
        each = [self.loss] * len(points) if losses is None else list(losses)
        if len(each) != len(points):
            raise InputError("give one loss for each example")
        parts = []
        for loss in dict.fromkeys([self.loss, *each]):
            at = np.array([other == loss for other in each], np.bool_)
            named = loss if isinstance(loss, Loss) else Loss("loss", loss)
            parts.append(Examples(points[None, at], labels[None, at], signed[None, at], named))
        found = self.minimise(*parts)
        return Minimum(found.hypothesis[:1].tolist()[0], float(found.value[0]))

    def cost(self, hypothesis: Array, examples: Examples) -> Floats:
        """The weighted loss of each run's hypothesis."""
        losses = examples.loss(self.values(hypothesis, examples.x), examples.y)
        total: Floats = (examples.weights * losses).sum(axis=1)
        return total

    def prepared(self, examples: Examples) -> Examples:
        """The same examples, ready to be part of many calls."""
        return examples

    def random_hypothesis(self, rng: Generator, runs: int) -> Any:
        x = Distribution(self.points).sample(rng, runs, min(self.points, 64))
        return self.solve(Examples.linear(x, rng.standard_normal(x.shape))).hypothesis

    def checked_hypotheses(self, given: list[Any]) -> Array:
        """A user's hypothesis for each run, as an array."""
        return np.array(given)

    def separating_points(self) -> Array:
        """Points on which no two hypotheses agree."""
        return self.every_point().ravel()

    def points_of(self, structure: Any) -> Array:
        """The positions of a d-structure's columns, which may be given as they are."""
        return self.checked_points(list(getattr(structure, "columns", structure)))

    def separates(self, points: Array) -> bool:
        """Whether these points are sure to tell all hypotheses apart."""
        return len(np.unique(points)) == self.points

    def every_point(self) -> Array:
        require_room(self.points, "a list of the points")
        return np.arange(self.points)[None]

    def examples(self, x: Any, y: Any, runs: int) -> Examples:
        """One round's move, checked. A single move stands for every run."""
        if (x is None) == (self.moves == "labels"):
            wanted = "a point x and a label y" if x is None else "y alone, and x is None"
            raise InputError(f"a move in this game is {wanted}")
        if self.moves == "columns":
            columns = _spread(self.checked_points(y), (runs,))
            return Examples.linear(columns[:, None], np.ones((runs, 1)))
        values = _numbers(y, (runs,) if self.moves == "labels" else (runs, self.points))
        if not (values.min() >= 0 and values.max() <= 1):
            hint = " (write -1/+1 as 0/1)" if self.moves == "labels" else ""
            raise InputError(f"{self.moves} must lie between 0 and 1{hint}")
        if self.moves == "costs":
            return Examples.linear(self.every_point(), values)
        points = _spread(self.checked_points(x), (runs,))
        return Examples(points[:, None], values[:, None], np.ones((runs, 1)), self.loss)

    def checked_points(self, x: Any) -> Array:
        large = self.points > LARGEST_MACHINE_POINT
        points = np.asarray(x, object if large else None)
        if points.size and not (
            (large or points.dtype.kind in "iu") and 0 <= points.min() <= points.max() < self.points
        ):
            raise InputError(f"points and columns are whole numbers from 0 to {self.points - 1:,}")
        return points if large else points.astype(np.int64, copy=False)


def _numbers(given: Any, shape: tuple[int, ...]) -> Floats:
    try:
        return _spread(np.asarray(given, np.float64), shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot use these labels, weights or costs: {error}") from None


def _spread(array: Array, shape: tuple[int, ...]) -> Array:
    if array.shape == shape:
        return array
    if array.shape != shape[len(shape) - array.ndim :]:
        raise InputError(f"expected the shape {shape[1:]} or {shape}, not {array.shape}")
    return np.broadcast_to(array, shape)


class History:
    """The past rounds. Equal examples are merged, so on a finite domain it stops growing."""

    def __init__(self, oracle: Oracle, runs: int) -> None:
        self._oracle = oracle
        if oracle.moves == "costs":
            empty = Examples.linear(oracle.every_point(), np.zeros((runs, oracle.points)))
        else:
            zeros = np.zeros((runs, 1))
            empty = Examples(zeros.astype(np.int64), zeros, zeros, oracle.loss)
        self.examples = oracle.prepared(empty)

    def add(self, new: Examples) -> None:
        x, y, weights, loss, totals = self.examples
        if totals is not None and (more := self._oracle.prepared(new).totals) is not None:
            totals = totals + more
        if self._oracle.moves == "costs":
            self.examples = Examples(x, y, weights + new.weights, loss, totals)
            return
        if weights[:, -1].any():  # keep a free slot, of weight 0, at the end of every row
            x, y, weights = (np.hstack([a, np.zeros_like(a[:, :1])]) for a in (x, y, weights))
        slot = (((x == new.x) & (y == new.y)) | (weights == 0)).argmax(axis=1)
        at = np.arange(len(slot)), slot
        x, y, weights = x.astype(new.x.dtype), y.copy(), weights.copy()
        x[at], y[at] = new.x[:, 0], new.y[:, 0]
        weights[at] += 1
        self.examples = Examples(x, y, weights, loss, totals)


def as_slopes(parts: Sequence[Examples]) -> tuple[Array, Floats, Floats]:
    """On values 0 and 1 every loss is linear: constant + sum of slopes * h(x)."""
    points, slopes, constant = [], [], np.zeros(len(parts[0].weights))
    for x, y, weights, loss, _ in parts:
        at_zero, at_one = loss(np.zeros_like(y), y), loss(np.ones_like(y), y)
        points.append(np.broadcast_to(x, weights.shape))
        slopes.append(weights * (at_one - at_zero))
        constant += (weights * at_zero).sum(axis=1)
    return np.hstack(points), np.hstack(slopes), constant


def per_point(x: Array, slopes: Floats, points: int) -> Floats:
    """The sum of the slopes at each point, as (runs, points)."""
    cells = x + points * np.arange(len(x))[:, None]
    sums = np.bincount(cells.ravel(), slopes.ravel(), len(x) * points)
    return sums.reshape(len(x), points).astype(np.float64, copy=False)


def checked_vectors(oracle: Oracle, given: list[Any], inside: float) -> Array:
    """`checked_hypotheses` for 0/1 vectors. A member is the oracle's answer to the costs `inside`
    on its own coordinates and 1 on the others."""
    vectors = _numbers(given, (len(given), oracle.points))
    costs = Examples.linear(oracle.every_point(), np.where(vectors, inside, 1.0))
    found: Array = oracle.solve(costs).hypothesis
    if not np.array_equal(found, vectors):
        raise InputError("a hypothesis is a 0/1 vector that belongs to the class")
    return found


def entries_at(vectors: Array, x: Array) -> Floats:
    """`values` for hypotheses that are 0/1 vectors over the points."""
    return np.take_along_axis(vectors, x, axis=1).astype(np.float64)
