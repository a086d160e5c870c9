"""Yes-or-no questions about d-structures, each with evidence for either answer."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from dims.errors import InputError, NotExactError
from dims.exact import Number
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class, counted
from dims.result import Interrupted, Result, json_name
from dims.run import Options, Run
from dims.structure.gap_columns import collision
from dims.structure.smallest import bound_structure
from dims.structure.witness import Pair, Structure, listed


@dataclass(frozen=True, repr=False, eq=False)
class Separation:
    """True if the columns are a structure. If not, `rows` are two that agree on all of them."""

    hypothesis_class: HypothesisClass
    columns: tuple[int, ...]
    rows: Pair | None
    exact = True

    def __bool__(self) -> bool:
        return self.rows is None

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    @property
    def pair(self) -> tuple[Hashable, Hashable] | None:
        """`rows`, by name."""
        names = self.hypothesis_class.hypotheses
        return self.rows and (names[self.rows[0]], names[self.rows[1]])

    @property
    def structure(self) -> Structure | None:
        """The columns as a witness, with their regret bound and the pairs that need them."""
        return Structure(self.hypothesis_class, self.columns) if self else None

    def lines(self) -> list[str]:
        if (structure := self.structure) is not None:
            return [f"yes: a {structure.d}-structure", *(f"  {x}" for x in structure.lines())]
        rows = " and ".join(map(str, self.pair or ()))
        points = [self.hypothesis_class.points[column] for column in self.columns]
        return [f"no: rows {rows} agree on the columns given ({listed(points)})"]

    def to_json(self) -> dict[str, Any]:
        return {
            "is_structure": bool(self),
            "pair": self.pair and list(map(json_name, self.pair)),
            "witness": self.structure and self.structure.to_json(),
        }


def separates(hypothesis_class: ClassLike, points: Iterable[Hashable]) -> Separation:
    """Whether the named columns are a d-structure, and if not, two rows that collide on them.

    >>> game = [[0, 0], [0, 1], [1, 1]]
    >>> bool(separates(game, [0, 1])), separates(game, [1]).pair
    (True, (1, 2))
    """
    game = as_class(hypothesis_class)
    columns = np.unique(game.point_indices(points))
    return Separation(game, tuple(columns.tolist()), collision(game, columns))


@dataclass(frozen=True, repr=False, eq=False)
class Existence:
    """Whether `size` columns suffice. `result` bounds the smallest structure just enough."""

    size: int
    result: Result[Structure]

    @property
    def exact(self) -> bool:
        """Whether the question is decided."""
        return not self.result.lower <= self.size < self.result.upper

    def __bool__(self) -> bool:
        if not self.exact:
            raise NotExactError(f"it is not known whether {self.size} suffice: {self.result}")
        return self.result.upper <= self.size

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    @property
    def structure(self) -> Structure | None:
        """A structure of at most `size` columns, if one was found."""
        return self.result.witness if self.result.upper <= self.size else None

    def lines(self) -> list[str]:
        if (structure := self.structure) is not None:
            return [f"yes: a {structure.d}-structure", *(f"  {x}" for x in structure.lines())]
        if self.exact:
            return [f"no: a structure needs at least {counted(self.result.lower, 'column')}"]
        return [f"undecided: {self.result}"]

    def to_json(self) -> dict[str, Any]:
        decided = {"exact": True, "stopped_by": None, "exists": bool(self)} if self.exact else {}
        return {**self.result.to_json(), "size": self.size, "exists": None, **decided}


def exists(
    hypothesis_class: ClassLike,
    size: int,
    *,
    min_gap: Number | None = None,
    **options: Unpack[Options],
) -> Existence:
    """Whether there is a d-structure of at most `size` columns. Often quicker than the smallest.

    >>> bool(exists(np.eye(4), 3)), bool(exists(np.eye(4), 2))
    (True, False)
    """
    if not isinstance(size, numbers.Integral) or size < 0:
        raise InputError(f"the size must be a whole number, 0 or more, not {size!r}")
    run: Run[Structure] = Run(**options)
    run.refuse_proof("the question of one size")
    try:
        return Existence(int(size), bound_structure(hypothesis_class, run, min_gap, int(size)))
    except Interrupted as interrupt:
        raise Interrupted(Existence(int(size), interrupt.result)) from None
