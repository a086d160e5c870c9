"""The splits that are worth trying, from the ranks of the values at each point."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.cells import Cells, SparseCells
from dims.labels import Labels
from dims.splits import SplitRule, Splits


class Tally(NamedTuple):
    """How many rows have each code at each point, by increasing point and then code."""

    point: Ints
    code: Ints
    rows: Ints


class Candidates(NamedTuple):
    """Splits by increasing point."""

    splits: Splits
    balance: Ints  # the rows on the smaller side
    tilt: Ints  # increases at each point; if ordered, it is the rows below less those above

    def take(self, positions: Array) -> Candidates:
        return Candidates(
            self.splits.take(positions), self.balance[positions], self.tilt[positions]
        )


def tally(cells: Cells, label_count: int) -> Tally:
    rows, points = cells.shape
    if isinstance(cells, SparseCells):
        stored = cells.offsets
        keys = stored.indices.astype(np.int64) * label_count + (stored.data + cells.background)
        keys, counts = np.unique(keys, return_counts=True)
        unstored = rows - np.bincount(stored.indices, minlength=points)
        usual = np.flatnonzero(unstored) * label_count + cells.background
        places = np.searchsorted(keys, usual)
        keys, counts = (
            np.insert(keys, places, usual),
            np.insert(counts, places, unstored[unstored > 0]),
        )
        return Tally(keys // label_count, keys % label_count, counts)
    columns = np.sort(cells.codes.T.copy(), axis=1, kind="stable" if label_count <= 256 else None)
    is_first = np.ones(columns.shape, np.bool_)
    np.not_equal(columns[:, 1:], columns[:, :-1], out=is_first[:, 1:])
    starts = np.flatnonzero(is_first)
    codes = columns.ravel()[starts].astype(np.int64)
    return Tally(starts // max(rows, 1), codes, np.diff(starts, append=columns.size))


def candidates(
    counted: Tally, labels: Labels, rule: SplitRule, least: int = 1, most_labels: int | None = None
) -> Candidates:
    """The splits with `least` rows or more on each side.

    An ordered split is left out if another at its point has larger sides, and so can stand in for
    it. Pairs are formed from the `most_labels` commonest labels of each point (default: all).
    """
    point, code, count = counted
    before = np.concatenate([[0], np.cumsum(count)])
    ends = np.searchsorted(point, point, side="right")
    rows = before[ends[0]] if len(ends) else 0
    if rule.kind == "order":
        above = _first_above(counted, labels, rule)
        low, high = before[1:] - point * rows, before[ends] - before[above]
        balance = np.minimum(low, high)
        balance[:-1][above[:-1] == above[1:]] = 0
        below = np.flatnonzero(balance >= least)
        splits = Splits(point[below], code[below], code[above[below]])
        return Candidates(splits, balance[below], (low - high)[below])
    if rule.kind == "rest":
        balance = np.minimum(count, rows - count)
        # Of two labels, each is the rest of the other.
        balance[:-1][count[:-1] + count[1:] * (point[:-1] == point[1:]) == rows] = 0
        listed = Candidates(Splits(point, code, code), balance, np.arange(len(point)))
        return listed.take(np.flatnonzero(balance >= least))
    usable = count >= least
    if most_labels is not None:
        usable[np.lexsort((-count, point))[_ranks(point) >= most_labels]] = False
    point, code, count = point[usable], code[usable], count[usable]
    earlier = _ranks(point)
    above = np.repeat(np.arange(len(point)), earlier)
    below = above - 1 - _ranks(above)
    splits = Splits(point[above], code[below], code[above])
    return Candidates(splits, np.minimum(count[below], count[above]), np.arange(len(above)))


def _first_above(counted: Tally, labels: Labels, rule: SplitRule) -> Ints:
    """For each entry, the first that may lie above it in a split, or else the end of its point."""
    starts = counted.point * (len(labels) + 1)
    wanted = starts + rule.first_above(labels)[counted.code]
    return np.searchsorted(starts + counted.code, wanted).astype(np.int64, copy=False)


def pair_count(counted: Tally, least: int) -> int:
    """How many pairs of labels `candidates` would list."""
    return int(_ranks(counted.point[counted.rows >= least]).sum())


def thinned(listed: Candidates, per_point: int) -> Candidates:
    """The most balanced split of each run."""
    ranked = listed.balance << 32 | np.arange(len(listed.balance))
    return listed.take(np.maximum.reduceat(ranked, run_starts(listed, per_point)) & 0xFFFFFFFF)


def relaxed(listed: Candidates, per_point: int) -> Splits:
    """For each run of ordered splits, one whose sides hold all theirs."""
    point, below, above = listed.splits
    starts = run_starts(listed, per_point)
    return Splits(point[starts], np.maximum.reduceat(below, starts), above[starts])


def run_starts(listed: Candidates, per_point: int) -> Ints:
    """Cuts the splits of each point into at most `per_point` runs, which differ by as few rows."""
    point, tilt = listed.splits.point, listed.tilt
    sizes = np.bincount(point)
    ends = np.cumsum(sizes)[point]
    least, most = tilt[ends - sizes[point]], tilt[ends - 1]
    run = point * per_point + (tilt - least) * per_point // (most - least + 1)
    return np.flatnonzero(np.diff(run, prepend=-1))


def _ranks(increasing: Ints) -> Ints:
    """For each element, how many equal ones come before it."""
    sizes = np.bincount(increasing)
    ranks: Ints = np.arange(len(increasing)) - (np.cumsum(sizes) - sizes)[increasing]
    return ranks
