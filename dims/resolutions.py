"""The tables of splits for one dense matrix: the full one, and coarser ones that bracket it."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from dims import candidates
from dims.arrays import Array
from dims.candidates import Candidates
from dims.cells import DenseCells
from dims.labels import Labels
from dims.search.packed import MAX_TABLE_WORDS, PackedSplits, table_words
from dims.search.questions import Question, Steps
from dims.splits import SplitRule, Splits

MAX_SPLITS = 1 << 22
LISTED_CELLS_PER_STEP = 1 << 19


class Resolutions:
    """The splits with `least` rows on each side. `prepare` lists them, and must come first.

    If there are too many, only some are listed, and `partial` is true. Each table is packed when it
    is first asked for.
    """

    def __init__(self, codes: Array, labels: Labels, rule: SplitRule, least: int = 1) -> None:
        self.codes, self._labels, self._rule, self._least = codes, labels, rule, least
        # Two labels, which the rule lets lie on opposite sides.
        self._one_plane = len(labels) == 2 and (not rule.alpha or rule.first_above(labels)[0] == 1)
        self.partial = False
        self._parts: list[Candidates] = []
        self._listed_points = 0
        self._tables: dict[tuple[str, int], PackedSplits] = {}

    def prepare(self) -> Steps:
        rows, points = self.codes.shape
        while not self._one_plane and (self._listed_points < points or not self._parts):
            first = self._listed_points
            self._listed_points += max(LISTED_CELLS_PER_STEP // rows, 1)
            part = self._list(self.codes[:, first : self._listed_points])
            part.splits.point[:] += first
            self._parts.append(part)
            if self._listed_points < points:
                yield 16 * LISTED_CELLS_PER_STEP

    def _list(self, codes: Array) -> Candidates:
        share = max(MAX_SPLITS // max(self.codes.shape[1], 1), 16)
        counted, most_labels = candidates.tally(DenseCells(codes), len(self._labels)), None
        allowed = share * codes.shape[1]
        if self._rule.kind == "pair" and candidates.pair_count(counted, self._least) > allowed:
            self.partial, most_labels = True, math.isqrt(2 * share)
        part = candidates.candidates(counted, self._labels, self._rule, self._least, most_labels)
        if len(part.balance) > allowed:
            self.partial, part = True, candidates.thinned(part, share)
        return part

    @cached_property
    def listed(self) -> Candidates:
        if len(self._parts) > 1:
            splits, balance, tilt = zip(*self._parts, strict=True)
            joined = Splits(*map(np.concatenate, zip(*splits, strict=True)))
            self._parts = [Candidates(joined, np.concatenate(balance), np.concatenate(tilt))]
        return self._parts[0]

    @cached_property
    def levels(self) -> int:
        """The most splits at one point."""
        return 1 if self._one_plane else int(np.bincount(self.listed.splits.point).max(initial=0))

    def words(self, per_point: int | None = None) -> int:
        """The size of the full table, or a bound on that of a coarse one."""
        rows, points = self.codes.shape
        if self._one_plane:
            return table_words(rows, points, 1)
        return table_words(rows, points * per_point if per_point else len(self.listed.balance), 2)

    @cached_property
    def fits(self) -> bool:
        """Whether the full table is within the limit. One plane is smaller than the class."""
        return self._one_plane or (not self.partial and self.words() <= MAX_TABLE_WORDS)

    def with_sides_of(self, least: int) -> Resolutions:
        return Resolutions(self.codes, self._labels, self._rule, least)

    def coarse(self) -> list[int]:
        """Numbers of splits per point, well below the full one, whose tables are not too large."""
        finer = (4**power for power in range(1, self.levels.bit_length()))
        finer = (k for k in finer if 4 * k <= self.levels and self.words(k) <= MAX_TABLE_WORDS)
        return [1, *finer] if self.levels > 1 or not self.fits else []

    def full(self) -> Question[PackedSplits]:
        if self._one_plane and not self._tables:
            self._tables["full", 0] = PackedSplits.of_bits(self.codes)
        return self._packed("full", 0)

    def thinned(self, per_point: int) -> Question[PackedSplits]:
        """Some of the splits: what they shatter is shattered."""
        return self._packed("thinned", per_point)

    def relaxed(self, per_point: int) -> Question[PackedSplits]:
        """Ordered splits with wider sides: what they do not shatter is not, unless `partial`."""
        return self._packed("relaxed", per_point)

    def _packed(self, kind: str, per_point: int) -> Question[PackedSplits]:
        if (kind, per_point) not in self._tables:
            splits = self.listed.splits
            if kind == "thinned":
                splits = candidates.thinned(self.listed, per_point).splits
            elif kind == "relaxed":
                splits = candidates.relaxed(self.listed, per_point)
            packed = PackedSplits(len(self.codes), splits, 2)
            yield from packed.fill(self.codes, self._rule)
            self._tables.setdefault((kind, per_point), packed)
        return self._tables[kind, per_point]
