"""The deepest shattered tree, by CP-SAT, which chooses a split for each node."""

from __future__ import annotations

from ortools.sat.python.cp_model import LinearExpr

from dims.ilp.choices import Choices
from dims.ilp.shattering import deepen, require_every_path
from dims.run import Run
from dims.splits import SplitRule
from dims.witnesses import ShatteredTree


def tighten(run: Run[ShatteredTree], rule: SplitRule) -> None:
    """Settle a started run. Raises `TooLargeError` if a model is past the limit."""
    deepen(run, rule, ShatteredTree, _constrain)


def _constrain(choices: Choices) -> None:
    model, made, splits = choices.model, choices.made, range(len(choices.points))
    require_every_path(choices, made)
    # If both children ask the same split, it can trade places with their parent's. Of all the
    # trees that such trades reach, the least in breadth-first order has the earlier split on top.
    for node in range(len(made) // 2):
        parent, left, right = (made[i].picked for i in (node, 2 * node + 1, 2 * node + 2))
        asked = model.new_int_var(0, len(splits) - 1, "")
        model.add(asked == LinearExpr.weighted_sum(parent, splits))
        for split in splits:
            choices.run.check()
            model.add(asked < split).only_enforce_if(left[split], right[split])
