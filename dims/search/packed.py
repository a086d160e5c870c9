"""Splits of a dense class, packed into the table that the kernels read."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dims.arrays import Array, Ints
from dims.bitsets import word_count
from dims.search.lanes import LANES
from dims.search.questions import Steps
from dims.search.tables import pack_rows, padded_size
from dims.splits import SplitRule, Splits

MAX_TABLE_WORDS = 1 << 23
CELLS_PER_STEP = 1 << 21


def table_words(rows: int, splits: int, planes: int) -> int:
    return word_count(rows) * padded_size(splits) * planes


class PackedSplits:
    """`words` is the table; it starts empty, and `fill` sets its bits."""

    def __init__(self, rows: int, splits: Splits, planes: int) -> None:
        self.rows, self.splits = rows, splits
        shape = word_count(rows), planes, padded_size(len(splits.point))
        size = shape[0] * shape[1] * shape[2]
        space = np.zeros(size + LANES, np.int64)
        # A load that straddles two cache lines costs double, which tiny tables never notice.
        start = -(space.ctypes.data >> 3) % LANES if size > 64 else 0
        self.words: Ints = space[start : start + size].reshape(shape)
        self.everything: Ints = np.array([-1] * (rows >> 6) + [(1 << rows % 64) - 1][: rows % 64])

    @classmethod
    def of_bits(cls, codes: Array) -> PackedSplits:
        """One split for each column of a 0/1 matrix."""
        rows, points = codes.shape
        zeros = np.zeros(points, np.int64)
        packed = cls(rows, Splits(np.arange(points), zeros, zeros + 1), 1)
        packed._pack(codes, 0, 0, 0)
        return packed

    def fill(self, codes: Array, rule: SplitRule) -> Steps:
        """Set both planes from the class's `codes`, a few milliseconds at a time."""
        point, below, above = self.splits
        below, above = below.astype(codes.dtype), above.astype(codes.dtype)
        height = max(CELLS_PER_STEP // max(len(point), 1) >> 6, 1)
        width = CELLS_PER_STEP >> 6
        for word in range(0, len(self.words), height):
            rows = codes[64 * word : 64 * (word + height)]
            for first in range(0, len(point), width):
                part = slice(first, first + width)
                sides = rule.sides(rows.take(point[part], axis=1), below[part], above[part])
                for plane, side in enumerate(sides):
                    self._pack(side, word, plane, first)
                yield sides[0].size

    def _pack(self, flags: Array, word: int, plane: int, first: int) -> None:
        flags = np.ascontiguousarray(flags).view(np.uint8)
        flags.flags.writeable = False  # one signature, so one compilation
        pack_rows(flags, self.words[word:], plane, first)

    @cached_property
    def counts(self) -> Ints:
        """The rows below each split, then those above each, then the number of all rows."""
        _, planes, stride = self.words.shape
        counts = np.empty(2 * stride + 1, np.int64)
        ones = np.bitwise_count(self.words.view(np.uint64))
        np.add.reduce(ones.reshape(len(ones), -1), 0, out=counts[(2 - planes) * stride : -1])
        if planes == 1:
            np.subtract(self.rows, counts[stride:-1], out=counts[:stride])
        counts[-1] = self.rows
        return counts

    @cached_property
    def balance(self) -> Ints:
        """The rows on the smaller side of each split."""
        count, stride = len(self.splits.point), self.words.shape[2]
        return np.minimum(self.counts[:count], self.counts[stride : stride + count])

    def sides(self, splits: Array | slice) -> Ints:
        """The rows below and above these splits, with shape (word, side, split)."""
        words = self.words[:, :, splits]
        if words.shape[1] == 2:
            return words
        return np.concatenate([~words & self.everything[:, None, None], words], axis=1)
