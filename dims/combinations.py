"""Unions and products of classes. Sparse classes stay sparse."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dims.cells import Cells, DenseCells, SparseCells, require_listable
from dims.encoding import code_type
from dims.errors import InputError, TooLargeError
from dims.hypothesis_class import HypothesisClass
from dims.labels import Labels
from dims.matrices import Matrix, Names

MAX_PRODUCT_HYPOTHESES = 20_000_000
MAX_STORED_CELLS = 100_000_000  # of a sparse product


def union(first: HypothesisClass, second: HypothesisClass) -> HypothesisClass:
    """The hypotheses of both classes. Points are matched by name, or by position if unnamed."""
    if first.shape[1] != second.shape[1]:
        raise InputError(
            f"a union needs the same points, not {first.shape[1]:,} and {second.shape[1]:,}"
        )
    labels, (top, bottom) = _on_common_labels(first, second)
    points = first.points
    if strays := set(points) ^ set(second.points):
        if _are_positions(points):
            points = second.points
        elif not _are_positions(second.points):
            stray = min(map(repr, strays))
            raise InputError(f"a union needs the same points, and only one class has {stray}")
    elif tuple(points) != tuple(second.points):
        bottom = bottom.select(points=second.point_indices(points))
    names = _side_by_side(first.hypotheses, second.hypotheses)
    return HypothesisClass(Matrix(_joined(top, bottom, axis=0), labels, names, points))


def product(first: HypothesisClass, second: HypothesisClass) -> HypothesisClass:
    """Every pair of hypotheses, on the points of the first class and then those of the second."""
    count, width = len(first) * len(second), first.shape[1] + second.shape[1]
    labels, (left, right) = _on_common_labels(first, second)
    if isinstance(left, SparseCells) and isinstance(right, SparseCells):
        stored = left.offsets.nnz * len(second) + right.offsets.nnz * len(first)
        if stored > MAX_STORED_CELLS:
            raise TooLargeError(
                f"the product stores {stored:,} cells, past the limit of {MAX_STORED_CELLS:,}"
            )
    else:
        require_listable(count, width, "the product")
    if count > MAX_PRODUCT_HYPOTHESES:
        raise TooLargeError(
            f"the product has {count:,} hypotheses, past the limit of {MAX_PRODUCT_HYPOTHESES:,}"
        )
    left_rows, right_rows = np.indices((len(first), len(second))).reshape(2, -1)
    cells = _joined(left.select(left_rows), right.select(right_rows), axis=1)
    if not count:
        labels = Labels.of([])
    names: Names = range(count)
    if not (_are_positions(first.hypotheses) and _are_positions(second.hypotheses)):
        names = [(one, other) for one in first.hypotheses for other in second.hypotheses]
    return HypothesisClass(Matrix(cells, labels, names, _side_by_side(first.points, second.points)))


def _on_common_labels(*classes: HypothesisClass) -> tuple[Labels, Sequence[Cells]]:
    labels = Labels.of(label for one in classes for label in one.labels)
    code_of = {label: code for code, label in enumerate(labels)}
    kind = code_type(len(labels))
    return labels, [
        one.cells.recoded(np.array([code_of[label] for label in one.labels], kind))
        for one in classes
    ]


def _joined(first: Cells, second: Cells, axis: int) -> Cells:
    usual = [cells.background for cells in (first, second) if isinstance(cells, SparseCells)]
    if len(set(usual)) != 1:
        shape = list(first.shape)
        shape[axis] += second.shape[axis]
        require_listable(shape[0], shape[1])
        return DenseCells(np.concatenate([first.block(), second.block()], axis))
    from scipy.sparse import csr_array, hstack, vstack

    parts = [
        cells.offsets
        if isinstance(cells, SparseCells)
        else csr_array(cells.codes.astype(np.int32) - usual[0])
        for cells in (first, second)
    ]
    return SparseCells(csr_array((hstack if axis else vstack)(parts)).sorted_indices(), usual[0])


def _are_positions(names: Names) -> bool:
    return all(type(name) is int and name == index for index, name in enumerate(names))


def _side_by_side(first: Names, second: Names) -> Names:
    """Both lists of names; if they share one, each is paired with 0 or 1 for its class."""
    if _are_positions(first) and _are_positions(second):
        return range(len(first) + len(second))
    if set(first).isdisjoint(second):
        return (*first, *second)
    return (*((0, name) for name in first), *((1, name) for name in second))
