"""The model that shattered sets and trees share: rows flowing down a complete binary tree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from dims import sequential, shattering
from dims.errors import TooLargeError
from dims.ilp.choices import Choice, Choices, Literals, most_splits, too_large
from dims.run import Run, Stopped
from dims.split_table import SplitTable, list_splits
from dims.splits import SplitRule
from dims.witnesses import ShatteredSet, ShatteredTree

PROBE_SECONDS = 0.5


def deepen(
    run: Run[Any],
    rule: SplitRule,
    witness_type: type[ShatteredSet | ShatteredTree],
    constrain: Callable[[Choices], None],
) -> None:
    """Ask for a witness one deeper than the best, until there is none."""
    is_set = witness_type is ShatteredSet
    _refuse_hopeless(run, rule, is_set)
    while not run.settled:
        depth, chosen = run.lower + 1, None
        table, count = _table(run, rule, depth, is_set)
        if len(table.sides):
            members = table.members(len(run.hypothesis_class))
            choices = Choices(table.splits.point, members, count, run)
            constrain(choices)
            chosen = choices.solve()
        if chosen is None:
            run.at_most(depth - 1)
        else:
            splits = table.splits.take(np.array(chosen))
            run.at_least(depth, witness_type(run.hypothesis_class, rule, splits))


def _table(run: Run[Any], rule: SplitRule, depth: int, is_set: bool) -> tuple[SplitTable, int]:
    """The splits to choose from in the model for this depth, and how many are chosen."""
    rows = len(run.hypothesis_class)
    count, least = (depth, 1 << (depth - 1)) if is_set else ((1 << depth) - 1, 1)
    most = most_splits(rows, count, rows << (depth + 1))
    try:
        return list_splits(run.hypothesis_class, rule, least, most, run.check), count
    except TooLargeError:
        raise too_large(run.measure, depth) from None


def _refuse_hopeless(run: Run[Any], rule: SplitRule, is_set: bool) -> None:
    """If a greedy witness shows that too large a model lies ahead, refuse before solving any."""
    try:
        _table(run, rule, run.upper, is_set)
    except TooLargeError:
        probe: Run[Any] = Run(method="greedy", time_limit=min(run.remaining, PROBE_SECONDS))
        probe.start(run.measure, run.hypothesis_class, run.lower, run.upper, run.witness, run.alpha)
        with suppress(Stopped):
            (shattering.tighten if is_set else sequential.tighten)(probe, rule)
        _table(run, rule, min(probe.lower + 1, run.upper), is_set)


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
