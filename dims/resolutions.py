"""The tables of splits for one dense matrix: the full one, and coarser ones that bracket it."""

from __future__ import annotations

from functools import cached_property

from dims import candidates
from dims.arrays import Array
from dims.cells import DenseCells
from dims.labels import Labels
from dims.search.packed import MAX_TABLE_WORDS, PackedSplits, table_words
from dims.search.questions import Question
from dims.splits import SplitRule, Splits

MAX_PAIRS = 1 << 22


def has_one_plane(labels: Labels, rule: SplitRule) -> bool:
    """Whether the class has two labels, which the rule lets lie on opposite sides."""
    return len(labels) == 2 and (rule.alpha is None or rule.first_above(labels)[0] == 1)


class Resolutions:
    """Lists the splits once, and packs each table when it is first asked for."""

    def __init__(self, codes: Array, labels: Labels, rule: SplitRule, least: int = 1) -> None:
        self.codes, self._labels, self._rule = codes, labels, rule
        self._least = least
        self._one_plane = has_one_plane(labels, rule)
        self._tables: dict[tuple[str, int], PackedSplits] = {}

    @cached_property
    def _tally(self) -> candidates.Tally:
        return candidates.tally(DenseCells(self.codes), len(self._labels))

    @cached_property
    def listed(self) -> candidates.Candidates:
        return candidates.candidates(self._tally, self._labels, self._rule, self._least)

    @cached_property
    def _too_many_pairs(self) -> bool:
        return (
            self._rule.kind == "pair"
            and candidates.pair_count(self._tally, self._least) > MAX_PAIRS
        )

    @cached_property
    def levels(self) -> int:
        """The most splits at one point."""
        if self._one_plane:
            return 1
        return MAX_PAIRS if self._too_many_pairs else self.listed.most_at_a_point

    def words(self, per_point: int | None = None) -> int:
        """The size of the full table, or a bound on that of a coarse one."""
        rows, points = self.codes.shape
        if self._one_plane:
            return table_words(rows, points, 1)
        if per_point is not None or self._too_many_pairs:
            return table_words(rows, points * (per_point or self.levels), 2)
        return table_words(rows, len(self.listed.balance), 2)

    @cached_property
    def fits(self) -> bool:
        """Whether the full table is within the limit. One plane is smaller than the class."""
        return self._one_plane or self.words() <= MAX_TABLE_WORDS

    def with_sides_of(self, least: int) -> Resolutions:
        """The same for the splits with `least` rows on each side."""
        fewer = Resolutions(self.codes, self._labels, self._rule, least)
        fewer._tally = self._tally
        return fewer

    def coarse(self) -> list[int]:
        """Numbers of splits per point, well below the full one, whose tables fit."""
        steps = (4**power for power in range(self.levels.bit_length()))
        return [k for k in steps if 4 * k <= self.levels and self.words(k) <= MAX_TABLE_WORDS]

    def full(self) -> Question[PackedSplits]:
        if self._one_plane:
            if ("full", 0) not in self._tables:
                self._tables["full", 0] = PackedSplits.of_bits(self.codes)
            return self._tables["full", 0]
        return (yield from self._packed("full", 0))

    def thinned(self, per_point: int) -> Question[PackedSplits]:
        """Some of the splits: what they shatter is shattered."""
        return self._packed("thinned", per_point)

    def relaxed(self, per_point: int) -> Question[PackedSplits]:
        """Ordered splits with wider sides: what they do not shatter is not shattered."""
        return self._packed("relaxed", per_point)

    def _packed(self, kind: str, per_point: int) -> Question[PackedSplits]:
        if (kind, per_point) not in self._tables:
            packed = PackedSplits(len(self.codes), self._splits(kind, per_point), 2)
            yield from packed.fill(self.codes, self._rule)
            self._tables[kind, per_point] = packed
        return self._tables[kind, per_point]

    def _splits(self, kind: str, per_point: int) -> Splits:
        if kind == "full":
            return self.listed.splits
        if kind == "relaxed":
            return candidates.relaxed(self.listed, per_point)
        if self._rule.kind == "pair":
            most_labels = int((2 * per_point) ** 0.5 + 1)
            return candidates.candidates(
                self._tally, self._labels, self._rule, self._least, most_labels
            )[0]
        return candidates.thinned(self.listed, per_point).splits
