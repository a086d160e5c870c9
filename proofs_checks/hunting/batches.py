"""The measures of many classes at once, and the few distinct combinations that they take."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.bitsets import pack, unpack
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from proofs_checks.claims.intervals import Interval, exactly
from proofs_checks.claims.syntax import Quantity
from proofs_checks.claims.vocabulary import COUNTS, Definition, calculate
from proofs_checks.hunting.grids import Grid, as_unit_class
from proofs_checks.jobs.pauses import pause_point

COMPILED = ("vc", "littlestone", "fat", "sfat", "pseudo", "sequential_pseudo")
CLASSES_PER_CALL = 8192  # few enough for a time limit to act at once


class Combinations(NamedTuple):
    """The distinct combinations of values in a batch, and which of them each class has."""

    values: list[dict[Quantity, Interval]]
    of_class: Ints


@dataclass(frozen=True)
class Batch:
    """Subclasses of `functions`, which are distinct rows of levels. Bit i of a class is row i."""

    functions: Ints
    levels: int
    members: Ints  # (classes, words)

    @classmethod
    def of_masks(cls, grid: Grid, masks: Ints) -> Batch:
        return cls(grid.functions(), grid.levels, masks[:, None])

    @classmethod
    def of_classes(cls, classes: Sequence[Array], levels: int) -> Batch:
        functions, positions = np.unique(np.concatenate(classes), axis=0, return_inverse=True)
        chosen = np.zeros((len(classes), len(functions)), np.bool_)
        chosen[np.repeat(np.arange(len(classes)), list(map(len, classes))), positions] = True
        return cls(functions.astype(np.int64), levels, pack(chosen))

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def row_counts(self) -> Ints:
        counts: Ints = np.bitwise_count(self.members.view(np.uint64)).sum(axis=1, dtype=np.int64)
        return counts

    def rows(self, index: int) -> Ints:
        return self.functions[self._positions(index)]

    def combinations(
        self, quantities: Sequence[Quantity], definitions: Mapping[str, Definition]
    ) -> Combinations:
        """The quantities must be at fixed scales."""
        slow = [q for q in quantities if not is_batched(q)]
        columns = self._one_by_one(slow, definitions)
        for quantity in quantities:
            if quantity not in columns:
                numbers = self._batched(quantity)
                unit = Fraction(1, self.levels - 1) if quantity.name == "span" else 1
                columns[quantity] = numbers, [exactly(v * unit) for v in range(numbers.max() + 1)]
        keys = np.zeros(len(self), np.int64)
        for codes, values in columns.values():
            if (int(keys.max()) + 1) * len(values) > 2**62:
                keys = np.unique(keys, return_inverse=True)[1]
            keys = keys * len(values) + codes
        _, first, of_class = np.unique(keys, return_index=True, return_inverse=True)
        distinct = [{q: values[codes[i]] for q, (codes, values) in columns.items()} for i in first]
        return Combinations(distinct, of_class)

    @cached_property
    def _universe(self) -> HypothesisClass:
        return as_unit_class(self.functions, self.levels)

    def _positions(self, index: int) -> Ints:
        return np.flatnonzero(unpack(self.members[index], len(self.functions)))

    def _batched(self, quantity: Quantity) -> Ints:
        from dims.subclasses import dimensions

        if quantity.name == "n":
            return np.full(len(self), self.functions.shape[1])
        if quantity.name == "N":
            return self.row_counts
        if quantity.name in COUNTS:
            return self._count_levels(quantity.name)
        name: Any = quantity.name
        parts = []
        for start in range(0, len(self), CLASSES_PER_CALL):
            pause_point()
            members = self.members[start : start + CLASSES_PER_CALL]
            parts.append(dimensions(self._universe, members, name, quantity.scale))
        return np.concatenate(parts).astype(np.int64)

    def _count_levels(self, name: str) -> Ints:
        """K, or the span in steps of the grid."""
        most = np.zeros(len(self), np.int64)
        for column in self.functions.T:
            levels = np.unique(column)
            taken: Any = (self.members[:, None] & pack(levels[:, None] == column)).any(axis=2)
            spans = levels[::-1][taken[:, ::-1].argmax(axis=1)] - levels[taken.argmax(axis=1)]
            most = np.maximum(most, taken.sum(axis=1) if name == "K" else spans)
        return most

    def _one_by_one(
        self, quantities: Sequence[Quantity], definitions: Mapping[str, Definition]
    ) -> dict[Quantity, tuple[Ints, list[Interval]]]:
        codes = np.zeros((len(quantities), len(self)), np.int64)
        seen: list[dict[Interval, int]] = [{} for _ in quantities]
        for index in range(len(self) if quantities else 0):
            primal = self._universe.subclass(self._positions(index))
            dual = primal.dual() if any(q.dual for q in quantities) else primal
            for column, quantity in enumerate(quantities):
                definition, subject = definitions[quantity.name], dual if quantity.dual else primal
                value = calculate(
                    definition, subject, quantity.scale, workers=1, progress=pause_point
                )
                pause_point()  # a calculator that the limit stopped gave bounds, which are not kept
                codes[column, index] = seen[column].setdefault(value, len(seen[column]))
        return {q: (codes[column], list(seen[column])) for column, q in enumerate(quantities)}


def is_batched(quantity: Quantity) -> bool:
    """Whether it costs about a microsecond a class, and not a millisecond."""
    return not quantity.dual and quantity.name in (*COMPILED, *COUNTS)


def on_grid(quantity: Quantity, definition: Definition, levels: int) -> Quantity:
    """An equal quantity at a multiple of the grid's step, so that equal ones are computed once."""
    if quantity.scale is None or not getattr(definition, "stepwise", True):
        return quantity
    steps = min(math.ceil(quantity.scale * (levels - 1)), levels)
    return quantity._replace(scale=Fraction(steps, levels - 1))


def require_levels(definitions: Mapping[str, Definition], levels: int) -> None:
    for name, definition in definitions.items():
        if definition.needs == "binary" and levels > 2:
            raise InputError(f"{name} needs two labels, so it cannot be used with {levels} levels")
