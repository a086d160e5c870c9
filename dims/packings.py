"""Packing numbers in the sup norm: largest independent sets in the graph of rows that are near."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from dims.arrays import Ints
from dims.bitsets import as_integer
from dims.encoding import code_type
from dims.errors import TooLargeError
from dims.exact import Number, as_scale
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.result import Result, json_name
from dims.run import Options, Run, Stopped

MAX_GRAPH_ROWS = 30_000
MAX_MODEL_PAIRS = 3_000_000
MAX_PATH_ENTRIES = 20_000_000
QUICK_SEARCH = 300_000  # rows coloured, after which `auto` turns to CP-SAT
CELLS_PER_CHECK = 1 << 22
SHOWN_HYPOTHESES = 32


@dataclass(frozen=True, repr=False, eq=False)
class Packing:
    """The positions of hypotheses of which every two differ by alpha or more at some point."""

    hypothesis_class: HypothesisClass
    rows: Sequence[int]

    @property
    def hypotheses(self) -> tuple[Hashable, ...]:
        return tuple(self.hypothesis_class.hypotheses[row] for row in self.rows)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def to_json(self) -> dict[str, Any]:
        return {"hypotheses": list(map(json_name, self.hypotheses))}

    def lines(self) -> list[str]:
        names = ", ".join(map(str, self.hypotheses[:SHOWN_HYPOTHESES])) or "none"
        hidden = len(self.rows) - SHOWN_HYPOTHESES
        return [f"packed hypotheses: {names}" + f" and {hidden:,} more" * (hidden > 0)]


def packing(rows: ClassLike, alpha: Number, **options: Unpack[Options]) -> Result[Packing]:
    """The most hypotheses of which every two differ by at least `alpha` at some point.

    >>> packing([[0], [0.25], [0.5], [0.75], [1]], 0.5)
    <packing(0.5) = 3>
    """
    run: Run[Packing] = Run(**options)
    scale, hypothesis_class = as_scale(alpha), as_class(rows)
    hypothesis_class.require_numeric("a packing number")
    count = len(hypothesis_class)
    first_above = hypothesis_class.labels.first_above(scale)
    all_apart = (first_above == np.arange(len(first_above)) + 1).all()
    witness = Packing(hypothesis_class, range(count if all_apart else min(count, 1)))
    run.start("packing", hypothesis_class, len(witness.rows), count, witness, scale)
    return run.solve(lambda: _tighten(run, first_above))


def _tighten(run: Run[Packing], first_above: Ints) -> None:
    hypothesis_class, count = run.hypothesis_class, len(run.hypothesis_class)

    def found(rows: Sequence[int]) -> None:
        if len(rows) > run.lower:
            run.at_least(len(rows), Packing(hypothesis_class, tuple(sorted(rows))))

    run.at_most(_occupied_boxes(hypothesis_class, first_above, run.check))
    near_rows = _nearness(hypothesis_class, first_above, run.check)
    chosen: list[int] = []
    try:  # a sweep from the low end is optimal on a line or a grid
        left = np.argsort(hypothesis_class.cells.block(points=np.arange(1))[:, 0], kind="stable")
        while len(left) and not run.settled:
            chosen.append(int(left[0]))
            left = np.delete(left, near_rows(chosen[-1], left))
    finally:
        found(chosen)
    if run.settled or (count > MAX_GRAPH_ROWS and run.method == "greedy"):
        return
    if count > MAX_GRAPH_ROWS:
        raise Stopped(f"the limit of {MAX_GRAPH_ROWS:,} rows for an exact packing")
    near = []
    for row in range(count):
        members = np.zeros(count, np.bool_)
        members[near_rows(row, np.arange(count))] = True
        near.append(as_integer(members))
    fits_model = sum(map(int.bit_count, near)) <= 2 * MAX_MODEL_PAIRS
    if run.method != "ilp":
        quick = run.method == "greedy" or (run.method == "auto" and fits_model)
        _search(run, near, found, QUICK_SEARCH if quick else math.inf)
    if not run.settled and run.method != "greedy":
        if not fits_model:
            raise TooLargeError(
                f"the ILP model is past the limit of {MAX_MODEL_PAIRS:,} pairs of near rows; "
                "use the method search"
            )
        from dims.ilp.packing import enlarge

        enlarge(run, near, found)


def _occupied_boxes(
    hypothesis_class: HypothesisClass, first_above: Ints, check: Callable[[], None]
) -> int:
    """Cut the values into intervals shorter than alpha. A box of them holds one packed row."""
    starts = [0]
    while first_above[starts[-1]] < len(first_above):
        check()
        starts.append(int(first_above[starts[-1]]))
    interval = np.searchsorted(starts, np.arange(len(first_above)), "right") - 1
    boxes = hypothesis_class.cells.recoded(interval.astype(code_type(len(starts))))
    check()
    return len(boxes.equal_rows(len(starts))[0])


def _nearness(
    hypothesis_class: HypothesisClass, first_above: Ints, check: Callable[[], None]
) -> Callable[[int, Ints], Ints]:
    """A function that finds the positions of the given rows that are near a row."""
    cells, points = hypothesis_class.cells, hypothesis_class.shape[1]
    first_near = np.searchsorted(first_above, np.arange(len(first_above)), "right")

    def near_rows(row: int, among: Ints) -> Ints:
        codes = cells.block(np.array([row]))[0]
        near, start = np.arange(len(among)), 0
        while start < points and len(near):
            check()
            # Most rows are told apart early, so the blocks of points start narrow.
            width = min(start + 2048 // len(near), CELLS_PER_CHECK // len(near)) + 1
            columns = np.arange(start, min(start + width, points))
            if hypothesis_class.is_sparse:
                block = cells.block(among[near], columns)
            else:
                block = hypothesis_class.codes[among[near], start : start + width]
            low, high = first_near[codes[columns]], first_above[codes[columns]]
            near = near[((low <= block) & (block < high)).all(axis=1)]
            start += width
        return near

    return near_rows


def _search(
    run: Run[Packing], near: list[int], found: Callable[[Sequence[int]], None], allowance: float
) -> None:
    """Branch and bound. Rows are grouped into cliques, of which each can give one packed row."""

    def ranked(rows: int) -> list[tuple[int, int]]:
        """Each row, with the number of cliques that it and the rows before it need."""
        ranks: list[tuple[int, int]] = []
        cliques = 0
        while rows:
            run.check()
            cliques, joinable = cliques + 1, rows
            while joinable:
                row = joinable.bit_length() - 1
                ranks.append((row, cliques))
                rows ^= 1 << row
                joinable &= near[row] & rows
        return ranks

    # A row whose near rows are all near each other is as good a choice as any of them.
    chosen, rows, is_shrinking = [], (1 << len(near)) - 1, True
    while is_shrinking:
        is_shrinking = False
        for row in range(len(near)):
            run.check()
            others = around = near[row] & rows
            while others and near[other := others.bit_length() - 1] & around == around:
                others ^= 1 << other
            if rows >> row & 1 and not others:
                chosen.append(row)
                rows, is_shrinking = rows ^ around, True
    found(chosen)
    path = [(rows, ranked(rows))]
    run.at_most(len(chosen) + max((cliques for _, cliques in path[0][1]), default=0))
    while path and not run.settled:
        rows, ranks = path.pop()
        if not ranks or len(chosen) + ranks[-1][1] <= run.lower:
            del chosen[-1:]
            continue
        row, _ = ranks.pop()
        chosen.append(row)
        path += [(rows ^ 1 << row, ranks), (rows & ~near[row], ranked(rows & ~near[row]))]
        if not path[-1][1]:
            found(chosen)
        allowance -= len(path[-1][1])
        if allowance < 0:
            return
        if len(path) * len(path[0][1]) > MAX_PATH_ENTRIES:
            raise Stopped("the limit on the depth of the search")
    run.at_most(run.lower)
