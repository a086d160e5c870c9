"""The symmetries of a matrix, from the automorphisms of a graph (igraph's BLISS)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from dims.arrays import Array, Ints
from dims.equal_rows import dense_groups

# BLISS cannot be paused, so it gets no matrix on which it could outlast a time limit by much.
MAX_CELLS = 600_000
MAX_COLUMNS = 1_024
WORST_SLOWDOWN = 10  # of one call against `expected_seconds`
REFINEMENTS = 8


def affordable(rows: int, columns: int, seconds: float = math.inf) -> bool:
    """Whether a matrix of this shape is small enough for `Symmetries`, with `seconds` left."""
    in_time = WORST_SLOWDOWN * expected_seconds(rows, columns) <= seconds
    return in_time and rows * columns <= MAX_CELLS and columns <= MAX_COLUMNS


def expected_seconds(rows: int, columns: int) -> float:
    """Roughly what one call of `Symmetries.orbits` takes, from the shape alone."""
    return 5e-4 + 3e-7 * rows * columns


class Symmetries:
    """The permutations of rows and columns that keep a matrix of codes.

    With `relabel`, the values of each column may also be renamed: only its partition of the rows
    has to be kept. For a 0/1 matrix, that allows flipping columns.

    >>> path = Symmetries(np.array([[1, 1, 0], [0, 1, 1]]))
    >>> path.orbits([]).tolist(), path.orbits([0]).tolist()
    ([0, 1, 0], [0, 1, 2])
    """

    def __init__(self, codes: Array, *, relabel: bool = False) -> None:
        self._codes = codes
        self._relabel = relabel
        self._known: dict[frozenset[int], Ints] = {}

    def orbits(self, fixed: Sequence[int]) -> Ints:
        """For each column the least of its orbit, under the symmetries that fix each of `fixed`."""
        key = frozenset(map(int, fixed))
        if key not in self._known:
            self._known[key] = self._orbits(key)
        return self._known[key].copy()

    def _orbits(self, fixed: frozenset[int]) -> Ints:
        least = np.arange(self._codes.shape[1])
        parents = [self._known[key] for x in fixed if (key := fixed - {x}) in self._known]
        if not len(least) or any(np.array_equal(parent, least) for parent in parents):
            return least
        edges, colours = self._edges[0], self._edges[1].copy()
        colours[sorted(fixed)] = colours.max() + 1 + np.arange(len(fixed))
        if _told_apart(edges, colours, len(least)):
            return least
        graph = self._graph
        images = [moved[: len(least)] for moved in graph.automorphism_group(color=colours.tolist())]
        targets = np.array(images, np.int64).ravel()
        moves = np.c_[np.tile(least, len(images)), targets]
        joined = _graph_of(len(least), moves[moves[:, 0] != moves[:, 1]])
        orbit = np.array(joined.connected_components().membership)
        return np.asarray(np.unique(orbit, return_index=True)[1][orbit], np.int64)

    @cached_property
    def _graph(self) -> Any:
        return _graph_of(len(self._edges[1]), self._edges[0])

    @cached_property
    def _edges(self) -> tuple[Ints, Ints]:
        """The edges, and the colours of the vertices: columns, rows, then each column's values."""
        first, copy_of = dense_groups(self._codes, binary=False)
        codes = self._codes[first].astype(np.int64)  # BLISS is slow to permute equal rows
        rows, columns = codes.shape
        span = int(codes.max(initial=0)) + 1
        kinds = np.r_[np.zeros(columns, np.int64), np.bincount(copy_of)]
        usual = np.bincount(codes.ravel(), minlength=1).argmax()  # it goes without saying
        if span <= 2 and not self._relabel:
            row, column = np.nonzero(codes != usual)
            return np.c_[column, columns + row], kinds
        keys, part, sizes = np.unique(
            codes + span * np.arange(columns), return_inverse=True, return_counts=True
        )
        owner, value = np.divmod(keys, span)
        if self._relabel:
            listed, value = 2 * sizes <= rows, np.zeros_like(value)  # a majority is all the rest
        else:
            listed = value != usual
        vertex = len(kinds) + np.cumsum(listed) - 1
        row, column = np.nonzero(listed[part])
        edges = np.r_[
            np.c_[owner[listed], vertex[listed]], np.c_[vertex[part[row, column]], columns + row]
        ]
        return edges, np.r_[kinds, kinds.max() + 1 + value[listed]]


def _told_apart(edges: Ints, colours: Ints, columns: int) -> bool:
    """Whether a few rounds of colour refinement give each column a colour of its own.

    Then no symmetry moves one. That is the usual case, and it is quicker than even loading igraph.
    """
    tails, heads = np.ascontiguousarray(edges.T)
    rng, count = np.random.default_rng(0), 0
    for _ in range(REFINEMENTS):
        distinct, colours = np.unique(colours, return_inverse=True)
        if len(distinct) == count:
            break
        count = len(distinct)
        own, shown = rng.integers(1 << 30, size=(2, count))[:, colours]  # floats sum these exactly
        around = np.bincount(tails, shown[heads], len(own))
        around += np.bincount(heads, shown[tails], len(own))
        colours = (own + around).astype(np.int64)
        if len(np.unique(colours[:columns])) == columns:
            return True
    return False


def _graph_of(vertices: int, edges: Ints) -> Any:
    import igraph

    return igraph.Graph(n=vertices, edges=edges.tolist())
