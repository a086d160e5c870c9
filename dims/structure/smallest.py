"""The smallest d-structure of a listed class."""

from __future__ import annotations

from collections.abc import Callable
from typing import Unpack

import numpy as np

from dims.arrays import Ints
from dims.exact import Number, as_fraction
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.result import Result
from dims.run import Budget, Options, Run
from dims.structure import sparse, tiny
from dims.structure.gap_columns import GapColumns
from dims.structure.goal import Goal
from dims.structure.schedule import minimise
from dims.structure.table import Table
from dims.structure.witness import Structure


def d_structure(
    hypothesis_class: ClassLike, *, min_gap: Number | None = None, **options: Unpack[Options]
) -> Result[Structure]:
    """The fewest columns on which all distinct rows differ.

    Rows are the learner's actions and columns the adversary's; entries are numbers or text. With
    `min_gap`, only columns whose distinct values differ by at least that much may be chosen.

    >>> game = [[0, 1, 0], [0.001, 0, 1]]
    >>> d_structure(game).value, d_structure(game).witness.delta
    (1, Fraction(1, 1000))
    >>> d_structure(game, min_gap=0.5).witness.columns
    (1,)

    Reference: Dudik, Haghtalab, Luo, Schapire, Syrgkanis and Wortman Vaughan, "Oracle-efficient
    online learning and auction design", FOCS 2017.
    """
    return bound_structure(hypothesis_class, Run(**options), min_gap)


def bound_structure(
    hypothesis_class: ClassLike,
    run: Run[Structure],
    min_gap: Number | None,
    enough: int | None = None,
) -> Result[Structure]:
    """Bounds on the smallest structure: exact, or as tight as it takes to compare with `enough`."""
    game = as_class(hypothesis_class)
    among = np.arange(game.shape[1])
    if min_gap is not None:
        run.min_gap = as_fraction(min_gap, "min_gap")
        among = GapColumns(game).at_least(run.min_gap)
    start = tuple(among.tolist()) if len(game) > 1 else ()
    lower = int(len(game) > 1)
    run.start("structure", game, lower, len(start), Structure(game, start, run.min_gap))

    def record(lower: int, columns: tuple[int, ...]) -> None:
        run.at_most(len(columns), Structure(game, columns, run.min_gap))
        run.at_least(lower)

    return run.solve(lambda: minimise_among(game, among, run, record, enough))


def minimise_among(
    game: HypothesisClass,
    among: Ints,
    budget: Budget,
    record: Callable[[int, tuple[int, ...]], None],
    enough: int | None = None,
    lower: int = 0,
) -> None:
    """Choose among columns that form a structure. `record` gets each better bound and choice."""
    budget.check()
    if tiny.suits(game, budget):
        best = among[list(tiny.structure(game.cells.block(points=among)))]
        record(len(best), tuple(best.tolist()))
        return
    among = sparse.useful_columns(game, among)
    if sparse.is_large(game, len(among)):
        sparse.bound(game, among, budget.check, record)
        return
    table = Table(game, budget.check, among)

    def on_change(goal: Goal) -> None:
        record(goal.lower, tuple(sorted(table.positions[goal.best].tolist())))

    lower = max(lower, table.counting_bound())
    minimise(Goal(table, budget, table.first_fit(), lower, enough, on_change))
