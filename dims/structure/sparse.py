"""Bounds on the structures of a sparse class that is too large to make dense for the search.

Time and memory grow with the entries, which are the cells that do not hold the usual value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from dims.arrays import Array, Bools, Ints
from dims.cells import SparseCells
from dims.equal_rows import sparse_groups
from dims.hypothesis_class import HypothesisClass
from dims.run import Stopped
from dims.structure.hashes import factors, repeated

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

Check: TypeAlias = Callable[[], None]

MAX_DENSE_CELLS = 50_000_000
MAX_DENSE_CELLS_PER_ENTRY = 16  # a class that is this full is made dense at any size
BOUNDS_ONLY = "the size of the sparse class"


def is_large(hypothesis_class: HypothesisClass, columns: int) -> bool:
    """Whether the class is sparse, and this many of its columns must stay so."""
    cells = hypothesis_class.cells
    return isinstance(cells, SparseCells) and len(hypothesis_class) * columns > max(
        MAX_DENSE_CELLS, MAX_DENSE_CELLS_PER_ENTRY * cells.offsets.nnz
    )


def entries(hypothesis_class: HypothesisClass, columns: Ints) -> csc_array[np.int32]:
    assert isinstance(hypothesis_class.cells, SparseCells)
    return hypothesis_class.cells.by_point[:, columns]


def useful_columns(hypothesis_class: HypothesisClass, among: Ints) -> Ints:
    """Of a large sparse class, one of each group of equal columns; of another, all."""
    if not is_large(hypothesis_class, len(among)):
        return among
    return among[sparse_groups(entries(hypothesis_class, among).T)[0]]


def spans(matrix: csc_array[np.int32] | csr_array[np.int32], check: Check) -> Iterator[slice]:
    """Where each column of a CSC matrix, or each row of a CSR matrix, has its entries."""
    for start, end in pairwise(matrix.indptr.tolist()):
        check()
        yield slice(start, end)


def bound(
    game: HypothesisClass, among: Ints, check: Check, record: Callable[[int, tuple[int, ...]], None]
) -> None:
    """Record a lower bound and an irredundant structure. Raises `Stopped` unless they meet."""
    among = among[np.diff(entries(game, among).indptr).argsort(kind="stable")]  # emptiest first
    matrix, kept = entries(game, among), np.ones(len(among), np.bool_)
    lower = _counting_bound(matrix, len(game.labels))
    try:
        _thin(matrix, kept, check)
        for count in _packing_bounds(matrix, check):
            lower = max(lower, count)
    finally:
        record(lower, tuple(np.sort(among[kept]).tolist()))
    if lower < kept.sum():
        raise Stopped(BOUNDS_ONLY)


def supply_bound(counts: Ints, arities: Ints, height: int) -> int:
    """A lower bound from the number of entries that a structure needs, given each column's.

    At most one row has none in it, and at most arity - 1 rows for each column have one there and
    nowhere else. All the other rows take two or more.
    """
    supply = np.sort(counts + arities - 1)[::-1].cumsum()
    return int(np.searchsorted(supply, 2 * (height - 1))) + 1


def _counting_bound(matrix: csc_array[np.int32], labels: int) -> int:
    height, counts = matrix.shape[0], np.diff(matrix.indptr).astype(np.int64)
    by_patterns = next(size for size in range(height) if labels**size >= height)
    return max(by_patterns, supply_bound(counts, np.minimum(counts + 1, labels), height))


def _hashed(matrix: csc_array[np.int32]) -> tuple[Ints, Ints]:
    """Each row's hash, and what each entry adds to it."""
    weights = factors(matrix.shape[1])
    return np.asarray(matrix @ weights), matrix.data * weights.repeat(np.diff(matrix.indptr))


def _thin(matrix: csc_array[np.int32], kept: Bools, check: Check) -> None:
    """Drop each column in turn if the rows' hashes, and so the rows, all differ without it."""
    hashes, terms = _hashed(matrix)
    present = set(hashes.tolist())
    for column, span in enumerate(spans(matrix, check)):
        rows = matrix.indices[span]
        before = hashes[rows]
        old, new = set(before.tolist()), set((before - terms[span]).tolist())
        if len(present) - len(old) + len(new) == len(hashes) and new & present <= old:
            present -= old
            present |= new
            hashes[rows] -= terms[span]
            kept[column] = False


def _packing_bounds(matrix: csc_array[np.int32], check: Check) -> Iterator[int]:
    """Growing lower bounds. The columns must come emptiest first.

    Call the first columns light. Among rows that agree on all the others, every row but one needs
    a chosen column with one of its light entries. Rows that share no such column need one each.
    """
    counts, used, total = np.diff(matrix.indptr), set[int](), 0
    limits = 2 ** np.arange(int(counts[-1]).bit_length() + 1)
    for width in np.unique(np.searchsorted(counts, limits, side="right")).tolist():
        check()
        light, group = matrix[:, :width].tocsr(), sparse_groups(matrix[:, width:].tocsr())[1]
        rows = np.lexsort((np.diff(light.indptr), group))
        rows = rows[np.bincount(group)[group[rows]] > 1]
        light, last_group, first = light[rows], -1, []
        for row_group, span in zip(group[rows].tolist(), spans(light, check), strict=True):
            if used.isdisjoint(columns := light.indices[span].tolist()):
                if row_group != last_group:  # it costs nothing unless a second row joins it
                    last_group, first = row_group, columns
                elif set(first).isdisjoint(columns):
                    used.update(first, columns)
                    first, total = [], total + 1
        yield total


def private_rows(matrix: csc_array[np.int32]) -> list[tuple[int, int] | None]:
    """For each column of a structure, two rows that only it separates, if there are any."""
    hashes, terms = _hashed(matrix)
    rows, width = matrix.indices, matrix.shape[1]
    columns = np.arange(width).repeat(np.diff(matrix.indptr))
    rest, order = hashes[rows] - terms, hashes.argsort()
    # Without its entry in a column, a row may equal a whole row, or another that lost one there.
    twins = order[np.searchsorted(hashes[order], rest) % len(hashes)]
    twins[hashes[twins] != rest] = -1
    keys: Array = rest + columns
    alike = np.flatnonzero(np.isin(keys, repeated(keys)))
    alike = alike[keys[alike].argsort(kind="stable")]
    same = keys[alike[1:]] == keys[alike[:-1]]
    twins[alike[1:][same]] = rows[alike[:-1][same]]
    found = np.flatnonzero(twins >= 0)
    found = found[np.unique(columns[found], return_index=True)[1]]
    by_row = matrix.tocsr()
    differences = by_row[rows[found]] - by_row[twins[found]]
    differences.eliminate_zeros()
    pairs: list[tuple[int, int] | None] = [None] * width
    for entry, span in zip(found.tolist(), spans(differences, lambda: None), strict=True):
        if differences.indices[span].tolist() == [columns[entry]]:
            first, second = sorted((int(rows[entry]), int(twins[entry])))
            pairs[columns[entry]] = first, second
    return pairs
