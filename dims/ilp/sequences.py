"""The longest sequence of moves (star, threshold, eluder), by CP-SAT."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dims.ilp.choices import MAX_MODEL_TERMS, Choices, most_splits, too_large
from dims.run import Run
from dims.sequences.moves import ANY, LEAVE, STAY, Moves


def lengthen(run: Run[Any], moves: Moves, found: Callable[[Sequence[int]], None]) -> bool:
    """Report ever longer sequences. True if none is longer than the last."""
    while not run.settled:
        length, rows = run.lower + 1, moves.row_count
        too_many = len(moves.sides) > most_splits(rows, length, rows * (length + 1))
        if too_many or rows * length**2 > MAX_MODEL_TERMS:
            raise too_large(run.measure, length)
        choices = Choices(moves.points, moves.members(), length, run)
        _constrain(choices, moves)
        if (chosen := choices.solve()) is None:
            break
        found(chosen)
    return True


def _constrain(choices: Choices, moves: Moves) -> None:
    model, made = choices.model, choices.made
    for leaves_at in range(len(made) + 1):  # the last is the centre, which never leaves
        sides = [STAY] * leaves_at + [LEAVE] + [moves.after_leaving] * len(made)
        required = [c.sides[side] for c, side in zip(made, sides, strict=False) if side != ANY]
        qualifies = choices.booleans(moves.row_count)
        for row, *conditions in zip(qualifies, *required, strict=True):
            choices.run.check()
            model.add_bool_and(conditions).only_enforce_if(row)
            model.add_bool_or(row, *(~condition for condition in conditions))
        model.add_bool_or(qualifies)
    if moves.after_leaving == STAY:
        choices.require_increasing_points()
    starts = np.flatnonzero(np.diff(moves.points)) + 1
    for at_point in np.split(np.arange(len(moves.points)), starts):
        choices.run.check()
        model.add_at_most_one(choice.picked[move] for choice in made for move in at_point.tolist())
