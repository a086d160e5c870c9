"""A d-structure as a witness: its columns, why each is needed, and the regret bound."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from dims.arrays import Array, Ints
from dims.cells import SparseCells
from dims.exact import brief_number, format_number
from dims.game import Game
from dims.hypothesis_class import HypothesisClass, counted
from dims.result import json_name
from dims.structure import sparse
from dims.structure.hashes import RowHashes, repeated
from dims.structure.regret import RegretBound

Pair: TypeAlias = tuple[int, int]

SHOWN_NAMES = 60
SHOWN_LINES = 12


def listed(names: Sequence[Hashable], shown: int = SHOWN_NAMES) -> str:
    """Names for people, abridged."""
    more = f", ... and {len(names) - shown:,} more" * (len(names) > shown)
    return ", ".join(map(str, names[:shown])) + more if len(names) else "none"


def column_codes(hypothesis_class: HypothesisClass, columns: Ints) -> Array:
    """The codes of these columns, one column a row."""
    return np.ascontiguousarray(hypothesis_class.cells.block(points=columns).T)


def arities_and_gaps(game: HypothesisClass, columns: Ints) -> Iterator[tuple[int, Fraction | None]]:
    """For each numeric column, the number of its distinct values and the least gap between two."""
    labels = game.labels

    @lru_cache(maxsize=16)
    def shape(used: bytes) -> tuple[int, Fraction | None]:
        gaps = np.diff(labels.numerators[np.frombuffer(used, np.int64)])
        least = Fraction(gaps.item(gaps.argmin()), labels.denominator) if len(gaps) else None
        return len(gaps) + 1, least

    return (shape(used.astype(np.int64).tobytes()) for used in _used_codes(game, columns))


def _used_codes(game: HypothesisClass, columns: Ints) -> Iterator[Array]:
    if isinstance(game.cells, SparseCells):
        matrix = sparse.entries(game, columns)
        for span in sparse.spans(matrix, lambda: None):
            usual = [0] * (span.stop - span.start < len(game))
            yield game.cells.background + np.array(sorted({*matrix.data[span].tolist(), *usual}))
    else:
        few = len(game.labels) <= len(game)
        for codes in column_codes(game, columns):
            yield np.flatnonzero(np.bincount(codes)) if few else np.unique(codes)


def _equal_pair(codes: Array, hashes: Ints, ignored: int) -> Pair | None:
    """Two rows with equal hashes that do agree on every row of `codes` but one."""
    for value in repeated(hashes):
        first: dict[bytes, int] = {}
        for row in np.flatnonzero(hashes == value):
            pattern = np.delete(codes[:, row], ignored)
            if (twin := first.setdefault(pattern.tobytes(), int(row))) != row:
                return twin, int(row)
    return None


@dataclass(frozen=True, repr=False, eq=False)
class _Columns:
    """What the structures of listed and unlisted games share."""

    hypothesis_class: HypothesisClass
    columns: tuple[int, ...]  # positions, increasing

    @property
    def points(self) -> tuple[Hashable, ...]:
        """The name of each column."""
        return tuple(self.hypothesis_class.points[column] for column in self.columns)

    @property
    def d(self) -> int:
        return len(self.columns)

    @property
    def regret(self) -> RegretBound | None:
        """The regret bound of Generalized FTPL, if the entries are known to be numbers."""
        raise NotImplementedError

    @property
    def kappa(self) -> int | None:
        """The most distinct values in one column."""
        return None if self.regret is None else self.regret.kappa

    @property
    def delta(self) -> Fraction | None:
        """The least gap between two distinct values of one column."""
        return None if self.regret is None else self.regret.delta

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        bound = [] if self.regret is None else self.regret.lines()
        return [f"columns: {listed(self.points)}", *bound]

    def to_json(self) -> dict[str, Any]:
        bound = {} if self.regret is None else self.regret.to_json()
        names = [json_name(point) for point in self.points]
        return {"points": names, "columns": list(self.columns), **bound}


@dataclass(frozen=True, repr=False, eq=False)
class Structure(_Columns):
    """Columns on which all distinct rows differ, chosen among those with a gap of `min_gap`."""

    min_gap: Fraction | None = None

    @cached_property
    def regret(self) -> RegretBound | None:
        game = self.hypothesis_class
        if not game.labels.numeric or not len(game.labels):
            return None
        shapes = list(arities_and_gaps(game, np.array(self.columns, np.int64)))
        kappa = max((arity for arity, _ in shapes), default=1)
        delta = min((gap for _, gap in shapes if gap), default=None)
        return RegretBound(self.d, kappa, delta, loss_range(game), loss_range(game))

    @cached_property
    def private_rows(self) -> tuple[Pair | None, ...]:
        """For each column, two rows that only it separates; None if the others do without it."""
        game, columns = self.hypothesis_class, np.array(self.columns, np.int64)
        if game.is_sparse and self.d:
            return tuple(sparse.private_rows(sparse.entries(game, columns)))
        codes = column_codes(game, columns)
        hashes = RowHashes(list(codes), len(game), lambda: None)
        return tuple(_equal_pair(codes, hashes.without(i), i) for i in range(self.d))

    @property
    def private_pairs(self) -> dict[Hashable, tuple[Hashable, Hashable] | None]:
        """`private_rows`, by name."""
        return dict(zip(self.points, self._named_pairs(), strict=True))

    def _named_pairs(self) -> list[tuple[Hashable, Hashable] | None]:
        names = self.hypothesis_class.hypotheses
        return [pair and (names[pair[0]], names[pair[1]]) for pair in self.private_rows]

    @property
    def merged(self) -> dict[Hashable, list[Hashable]]:
        """For each row that others equal on every column, their names. No structure parts them."""
        return self.hypothesis_class.merged

    def lines(self) -> list[str]:
        lines = super().lines()
        if self.min_gap is not None:
            lines[0] += f" (among those with a gap of {brief_number(self.min_gap)} or more)"
        for point, pair in islice(zip(self.points, self._named_pairs(), strict=True), SHOWN_LINES):
            lines.append(
                f"only column {point} separates rows {pair[0]} and {pair[1]}"
                if pair
                else f"the others do without column {point}"
            )
        if self.d > SHOWN_LINES:
            lines.append(f"... and {counted(self.d - SHOWN_LINES, 'more column')}")
        if merged := self.merged:
            groups = [
                " = ".join(map(str, [name, *twins[:4]])) + " = ..." * (len(twins) > 4)
                for name, twins in merged.items()
            ]
            lines.append(f"equal on every column, so merged: {listed(groups, 6)}")
        return lines

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "min_gap": None if self.min_gap is None else format_number(self.min_gap),
            "private_pairs": [pair and list(map(json_name, pair)) for pair in self._named_pairs()],
            "merged": [list(map(json_name, [name, *twins])) for name, twins in self.merged.items()],
        }


@dataclass(frozen=True, repr=False, eq=False)
class UnlistedStructure(_Columns):
    """A structure of a game too large to list. Its class is an `UnlistedGame`."""

    bound: RegretBound | None = None

    @property
    def regret(self) -> RegretBound | None:
        return self.bound


def loss_range(game: HypothesisClass) -> Fraction:
    """The width of the range of the whole game's entries."""
    if isinstance(game, Game):
        return game.loss_range
    return game.labels.number(-1) - game.labels.number(0)


class UnlistedGame(HypothesisClass):
    """Stands for a game too large to list. It names the columns, and holds no rows."""

    def __init__(self, actions: str, columns: Sequence[Hashable], kind: str = "column") -> None:
        super().__init__(np.zeros((0, len(columns)), np.int64), points=columns)
        self._description = f"{actions} (not listed) x {counted(len(columns), kind)}"

    def describe(self) -> str:
        return self._description

    def describe_json(self) -> dict[str, Any]:
        return super().describe_json() | {"hypotheses": None}
