"""The columns of a binary class as 0/1 arrays, a few at a time, however large the class."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from dims.arrays import Array, Ints
from dims.cells import SparseCells
from dims.hypothesis_class import HypothesisClass

MAX_SEARCHED_CELLS = 1 << 28
CELLS_PER_CHECK = 1 << 22


def searched_points(hypothesis_class: HypothesisClass) -> Ints:
    """Every point, or for a class past the limit as many as fit, which give lower bounds only."""
    cells, (rows, points) = hypothesis_class.cells, hypothesis_class.shape
    count = max(MAX_SEARCHED_CELLS // max(rows, 1), 1)
    if count < points and isinstance(cells, SparseCells):
        return np.sort(np.argsort(-np.diff(cells.by_point.indptr), kind="stable")[:count])
    return np.arange(min(count, points))


def bit_columns(
    hypothesis_class: HypothesisClass, points: Ints, check: Callable[[], None]
) -> Iterator[Array]:
    """Blocks of the 0/1 matrix, of shape (row, some of `points`)."""
    step = CELLS_PER_CHECK // max(len(hypothesis_class), 1) + 1
    for start in range(0, len(points), step):
        check()
        if len(hypothesis_class.labels) < 2:
            yield hypothesis_class.bits()[:, points[start : start + step]]
        else:
            yield hypothesis_class.cells.block(points=points[start : start + step])
