"""Losses of a prediction against a label, both between 0 and 1."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from dims.arrays import Floats
from dims.errors import InputError

LossFunction: TypeAlias = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Loss:
    """`function(predictions, labels)` works on arrays, and is `lipschitz` in the predictions."""

    name: str
    function: LossFunction
    lipschitz: float = math.inf

    def __call__(self, predictions: Any, labels: Any) -> Floats:
        return np.asarray(self.function(predictions, labels), np.float64)

    def on_grid(self) -> Floats:
        """The loss of evenly spaced predictions (rows) against labels (columns)."""
        grid = np.linspace(0, 1, 33)
        return np.broadcast_to(self(grid[:, None], grid), (len(grid), len(grid)))

    def require_convex(self, what: str) -> None:
        if (np.diff(self.on_grid(), 2, axis=0) < -1e-9).any():
            raise InputError(f"{what} needs a loss that is convex in the prediction")


ABSOLUTE = Loss("absolute", lambda prediction, label: np.abs(prediction - label), 1)
SQUARED = Loss("squared", lambda prediction, label: (prediction - label) ** 2, 2)
LINEAR = Loss("linear", lambda prediction, label: prediction, 1)  # for entries that are losses


def as_loss(loss: Loss | LossFunction) -> Loss:
    """A loss, after a spot check of what the regret bounds assume of it."""
    if not isinstance(loss, Loss):
        if not callable(loss):
            raise InputError(f"a loss is a function of predictions and labels, not {loss!r}")
        loss = Loss(getattr(loss, "__name__", "loss"), loss)
    try:
        table = loss.on_grid()
    except (TypeError, ValueError) as error:
        raise InputError(f"the loss {loss.name} must work on arrays: try np.vectorize") from error
    if not ((table >= 0) & (table <= 1)).all():
        raise InputError(f"the loss {loss.name} must lie between 0 and 1")
    if np.abs(np.diff(table, axis=0)).max() * (len(table) - 1) > loss.lipschitz + 1e-9:
        raise InputError(f"the loss {loss.name} is not {loss.lipschitz:g}-Lipschitz")
    return loss
