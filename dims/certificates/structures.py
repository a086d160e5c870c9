"""The proof that no smaller d-structure exists: which columns count, and how to refute them."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

import numpy as np

from dims.arrays import Array, Ints
from dims.certificates import limits
from dims.certificates.counting import refute_by_counting
from dims.run import Run

MAX_REFUTED_CELLS = 50_000_000
QUICK_COUNTING = 10_000  # moves, besides the d^2 that forced columns can take
QUICK_PACKING = 400_000  # numbers


def refute_structure(run: Run[Any]) -> list[Any]:
    """Moves that rule out `run.lower - 1` columns."""
    rows, points = run.hypothesis_class.shape
    size = run.lower - 1
    if not size or len(run.hypothesis_class.labels) ** size < rows:
        return [[]]
    if rows * points > MAX_REFUTED_CELLS:
        raise limits.Outgrown
    columns, ranks = _distinct_columns(run)
    with suppress(limits.Outgrown):
        return refute_by_counting(ranks, columns, size, QUICK_COUNTING + size**2, run.check)

    from dims.certificates.pair_packing import MAX_PACKED_ROWS, PairPacking

    # Counting suits dense games, and packing sparse ones. Their bounds at the root tell which.
    counting_bound = math.log(rows, int(ranks.max()) + 1)
    if rows <= MAX_PACKED_ROWS and size >= 1.5 * counting_bound:
        packing = PairPacking(ranks, columns, run)
        if packing.root_bound() >= counting_bound:
            with suppress(limits.Outgrown):
                return packing.refute(size, QUICK_PACKING)
            with suppress(limits.Outgrown):
                return refute_by_counting(ranks, columns, size, limits.MAX_PROOF_SIZE, run.check)
            return packing.refute(size, limits.MAX_PROOF_SIZE)
    return refute_by_counting(ranks, columns, size, limits.MAX_PROOF_SIZE, run.check)


def _distinct_columns(run: Run[Any]) -> tuple[Ints, Array]:
    """The first eligible column of each partition of the rows, and its cells as ranks.

    Those with the most values come first, as counting needs, and among them the least even.
    """
    labels, rows = run.hypothesis_class.labels, len(run.hypothesis_class)
    first_above = labels.first_above(run.min_gap) if run.min_gap else None
    found: dict[bytes, tuple[int, int, int]] = {}
    row_sets = 0
    for x, column in enumerate(run.hypothesis_class.codes.T):
        run.check()
        codes, first, ranks, counts = np.unique(column, True, True, True)
        if first_above is None or (codes[1:] >= first_above[codes[:-1]]).all():
            by_first_row = first.argsort().argsort().astype(np.int32)[ranks]
            found.setdefault(by_first_row.tobytes(), (-len(codes), -int(counts.max()), x))
            row_sets += len(codes)
    if row_sets > limits.most_row_sets(rows):
        raise limits.Outgrown
    keys = sorted(found, key=found.__getitem__)
    table = np.frombuffer(bytearray().join(keys), np.int32).reshape(len(keys), rows)
    return np.array([found[key][2] for key in keys]), table
