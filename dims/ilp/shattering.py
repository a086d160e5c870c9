"""The model that shattered sets and trees share: rows flowing down a complete binary tree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from dims.errors import TooLargeError
from dims.ilp.choices import Choice, Choices, Literals, most_splits, too_large
from dims.run import Run
from dims.split_table import list_splits
from dims.splits import SplitRule
from dims.witnesses import ShatteredSet, ShatteredTree


def deepen(
    run: Run[Any],
    rule: SplitRule,
    witness_type: type[ShatteredSet | ShatteredTree],
    constrain: Callable[[Choices], None],
) -> None:
    """Ask for a witness one deeper than the best, until there is none."""
    hypothesis_class, rows = run.hypothesis_class, len(run.hypothesis_class)
    while not run.settled:
        depth = run.lower + 1
        is_set = witness_type is ShatteredSet
        count, least = (depth, 1 << (depth - 1)) if is_set else ((1 << depth) - 1, 1)
        most = most_splits(rows, count, rows << (depth + 1))
        try:
            table = list_splits(hypothesis_class, rule, least, most, run.check)
        except TooLargeError:
            raise too_large(run) from None
        chosen = None
        if len(table.sides):
            choices = Choices(table.splits.point, table.members(rows), count, run)
            constrain(choices)
            chosen = choices.solve()
        if chosen is None:
            run.at_most(depth - 1)
        else:
            splits = table.splits.take(np.array(chosen))
            run.at_least(depth, witness_type(hypothesis_class, rule, splits))


def require_every_path(choices: Choices, asked: Sequence[Choice]) -> None:
    """Node i, with children 2i + 1 and 2i + 2, asks `asked[i]`. Some row must reach each leaf."""
    model, depth = choices.model, len(asked).bit_length()
    reaching: list[Literals] = [[], *asked[0].sides]
    for node in range(1, len(asked)):
        for on_side in asked[node].sides:
            reaching.append(choices.booleans(len(on_side)))
            for child, parent, side in zip(reaching[-1], reaching[node], on_side, strict=True):
                choices.run.check()
                model.add_bool_and(parent, side).only_enforce_if(child)
                model.add_bool_or(~parent, ~side, child)
    # For the leaves this is the definition. Above them it is implied, but prunes early.
    for node in range(1, len(reaching)):
        levels_below = depth + 1 - (node + 1).bit_length()
        model.add(LinearExpr.sum(reaching[node]) >= 1 << levels_below)
