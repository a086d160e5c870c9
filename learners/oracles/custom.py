"""Oracles from a user's own function or CP-SAT model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dims.arrays import Array, Floats
from dims.errors import InputError
from dims.run import Budget
from learners.losses import ABSOLUTE, Loss, LossFunction
from learners.oracles.base import (
    Examples,
    Minimum,
    Oracle,
    as_slopes,
    checked_vectors,
    entries_at,
    per_point,
)

if TYPE_CHECKING:
    from ortools.sat.python import cp_model

OBJECTIVE_UNITS = 2**48  # CP-SAT takes whole costs; their sizes are scaled to add up to this


class Example(NamedTuple):
    x: int
    y: float
    weight: float
    loss: Loss


class FunctionOracle(Oracle):
    """`minimise(examples)` returns any object as the hypothesis, and `predict(h, x)` evaluates it.

    Say `binary` if every prediction is 0 or 1. Bounds need `size`, the number of hypotheses.
    """

    def __init__(
        self,
        points: int,
        minimise: Callable[[list[Example]], Any],
        predict: Callable[[Any, int], float],
        loss: Loss | LossFunction = ABSOLUTE,
        *,
        binary: bool = False,
        size: int | None = None,
        vc: int | None = None,
    ) -> None:
        super().__init__(points, loss)
        self._minimise, self._predict = minimise, np.frompyfunc(predict, 2, 1)
        self.binary, self.size, self.vc = binary, size, vc

    def values(self, hypothesis: Array, x: Array) -> Floats:
        values = np.asarray(self._predict(hypothesis[:, None], x), np.float64)
        if not (np.isin(values, (0, 1)) if self.binary else (values >= 0) & (values <= 1)).all():
            raise InputError(f"predictions must be {'0 or 1' if self.binary else 'from 0 to 1'}")
        return values

    def checked_hypotheses(self, given: list[Any]) -> Array:
        return np.fromiter(given, object)

    def solve(self, *parts: Examples) -> Minimum:
        best = np.empty(len(parts[0].weights), object)
        for run in range(len(best)):
            listed = []
            for part in parts:
                rows = (array[run].tolist() for array in np.broadcast_arrays(*part[:3]))
                listed += [Example(x, y, w, part.loss) for x, y, w in zip(*rows, strict=True) if w]
            best[run] = self._minimise(listed)
        return Minimum(best, sum(self.cost(best, part) for part in parts))


class CpSatOracle(Oracle):
    """The solutions of a model: h(x) is the 0/1 variable `variables[x]`.

    With `costs`, the adversary plays a cost for each variable, and not a labelled point.
    """

    def __init__(
        self,
        model: cp_model.CpModel,
        variables: Sequence[cp_model.IntVar],
        loss: Loss | LossFunction = ABSOLUTE,
        *,
        costs: bool = False,
        size: int | None = None,
        vc: int | None = None,
    ) -> None:
        super().__init__(len(variables), loss, "costs" if costs else "labels")
        self._model, self.size, self.vc = model.clone(), size, vc
        self._indices = [variable.index for variable in variables]
        known = model.proto.variables
        if not all(0 <= i < len(known) and set(known[i].domain) <= {0, 1} for i in self._indices):
            raise InputError("the variables must be 0/1 variables of the model")
        if problem := self._model.validate():
            raise InputError(f"the model is not valid: {problem}")
        if costs:
            self.loss_range = float(self._cheapest(-np.ones(self.points)).sum())

    def values(self, hypothesis: Array, x: Array) -> Floats:
        return entries_at(hypothesis, x)

    def checked_hypotheses(self, given: list[Any]) -> Array:
        return checked_vectors(self, given, inside=-1)

    def solve(self, *parts: Examples) -> Minimum:
        x, slopes, constant = as_slopes(parts)
        costs = per_point(x, slopes, self.points)
        best = np.array([self._cheapest(row) for row in costs])
        return Minimum(best, constant + (costs * best).sum(axis=1))

    def _cheapest(self, costs: Floats) -> Array:
        from ortools.sat.python.cp_model import LinearExpr

        from dims.ilp.solve import solve

        units = np.rint(costs * (OBJECTIVE_UNITS / (np.abs(costs).sum() or 1))).astype(np.int64)
        variables = [self._model.get_int_var_from_proto_index(i) for i in self._indices]
        self._model.minimize(LinearExpr.weighted_sum(variables, units.tolist()))
        values = solve(self._model, Budget(workers=1)).values
        if values is None:
            raise InputError("the model has no solution, so the class is empty")
        return values[self._indices].astype(np.bool_)
