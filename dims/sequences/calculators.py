"""The calculators: cheap bounds and a greedy sequence first, then the search or CP-SAT."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np

from dims.arrays import Array
from dims.cells import SparseCells
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.measures import MEASURES
from dims.result import Result
from dims.run import Options, Run, Stopped
from dims.sequences.moves import AFTER_LEAVING, LEAVE, list_moves
from dims.sequences.sparse import sparse_sequence
from dims.sequences.witness import PointSequence


def star(rows: ClassLike, **options: Unpack[Options]) -> Result[PointSequence]:
    """The star number: the largest k with points x_1..x_k and hypotheses h_0..h_k such that, on
    those points, h_i differs from h_0 at x_i alone (Hanneke, COLT 2024, Definition 2).

    >>> star([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    <star = 2>
    """
    return _longest("star", rows, Run(**options))


def threshold(rows: ClassLike, **options: Unpack[Options]) -> Result[PointSequence]:
    """The threshold dimension: the largest k with points x_1..x_k and hypotheses h_0..h_k such
    that h_i(x_j) = 1 exactly when j <= i (Hanneke, COLT 2024, Definition 9).

    >>> threshold([[1, 0, 0], [1, 1, 0], [1, 1, 1]])
    <threshold = 2>
    """
    return _longest("threshold", rows, Run(**options))


def threshold_prime(rows: ClassLike, **options: Unpack[Options]) -> Result[PointSequence]:
    """The threshold dimension in its other convention, without h_0: the same, or one more.

    >>> threshold_prime([[1, 0, 0], [1, 1, 0], [1, 1, 1]])
    <threshold_prime = 3>
    """
    return _longest("threshold_prime", rows, Run(**options))


def eluder(rows: ClassLike, **options: Unpack[Options]) -> Result[PointSequence]:
    """The eluder dimension: the largest k with points x_1..x_k and hypotheses h_0..h_k such that
    h_i differs from h_0 at x_i, and at no earlier point (Hanneke, COLT 2024, Definition 8).

    >>> eluder([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    <eluder = 3>
    """
    return _longest("eluder", rows, Run(**options))


def _longest(measure: str, rows: ClassLike, run: Run[PointSequence]) -> Result[PointSequence]:
    hypothesis_class = as_class(rows)
    hypothesis_class.require_binary(f"the {MEASURES[measure].title}")
    count, points = hypothesis_class.shape
    has_first = measure != "threshold_prime"
    upper = min(points, count - has_first) if count else -1
    witness = PointSequence(hypothesis_class, measure, (), (0,) * (has_first and count > 0))
    run.start(measure, hypothesis_class, min(upper, 0), upper, witness)
    return run.solve(lambda: _tighten(run))


def _tighten(run: Run[PointSequence]) -> None:
    hypothesis_class, is_threshold = run.hypothesis_class, AFTER_LEAVING[run.measure] == LEAVE
    if is_threshold:
        run.at_most(_staircase_bound(hypothesis_class, run.measure == "threshold"))
    elif isinstance(hypothesis_class.cells, SparseCells):
        _start_sparse(run, hypothesis_class.cells)
    if run.settled:
        return
    moves = list_moves(hypothesis_class, run.measure, run.check)
    if moves.complete:
        run.at_most(len(set(moves.points.tolist())))

    def found(chosen: Sequence[int]) -> None:
        if len(chosen) > run.lower:
            *leavers, centre = moves.rows_of(chosen)
            rows = [*leavers, centre] if is_threshold else [centre, *leavers]
            rows = rows[run.measure == "threshold_prime" :]
            columns = tuple(moves.points[list(chosen)].tolist())
            witness = PointSequence(hypothesis_class, run.measure, columns, tuple(rows))
            run.at_least(len(chosen), witness)

    chosen: list[int] = []
    try:
        moves.greedy(chosen, run.check)
    finally:
        found(chosen)
    if run.measure == "star" and moves.complete and not run.settled:
        run.at_most(moves.chain_count(run.upper, run.check))
    if run.settled:
        return
    if not moves.complete:
        raise Stopped("the limit on searched cells")
    if run.method == "ilp":
        from dims.ilp.sequences import lengthen
    else:
        from dims.sequences.search import lengthen
    if lengthen(run, moves, found):
        run.at_most(run.lower)


def _start_sparse(run: Run[PointSequence], cells: SparseCells) -> None:
    """A first witness, which unlike the moves takes in every point of a large class."""
    centre = int(np.diff(cells.offsets.indptr).argmin())
    steps: list[tuple[int, int]] = []
    try:
        steps.extend(sparse_sequence(cells, centre, run.measure == "star", run.check))
    finally:
        columns, rows = tuple(x for x, _ in steps), (centre, *(row for _, row in steps))
        run.at_least(len(steps), PointSequence(run.hypothesis_class, run.measure, columns, rows))


def _staircase_bound(hypothesis_class: HypothesisClass, has_first: bool) -> int:
    """The rows h_i have at least 1, 2, ..., k ones, and so have the columns; likewise zeros."""
    cells, bounds = hypothesis_class.cells, []
    axes: tuple[Literal[0, 1], ...] = (0, 1)
    ones: Array
    counts: Array
    for axis in axes:
        if isinstance(cells, SparseCells) and len(hypothesis_class.labels) == 2:
            ones = cells.offsets.sum(axis=axis) + cells.background * cells.shape[axis]
        else:
            ones = hypothesis_class.bits().sum(axis=axis, dtype=np.int32)
        for counts, missing in ((ones, 0), (cells.shape[axis] - ones, not has_first)):
            bounds.append(int((np.sort(counts)[::-1] + np.arange(len(counts))).min()) + missing)
    return min(bounds)
