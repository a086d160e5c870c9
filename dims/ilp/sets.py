"""The largest shattered set, by CP-SAT: a tree that asks the same split across each level."""

from __future__ import annotations

from dims.ilp.choices import Choices
from dims.ilp.shattering import deepen, require_every_path
from dims.run import Run
from dims.splits import SplitRule
from dims.witnesses import ShatteredSet


def tighten(run: Run[ShatteredSet], rule: SplitRule) -> None:
    """Settle a started run. Raises `TooLargeError` if a model is past the limit."""
    deepen(run, rule, ShatteredSet, _constrain)


def _constrain(choices: Choices) -> None:
    nodes = range(1, 1 << len(choices.made))
    require_every_path(choices, [choices.made[node.bit_length() - 1] for node in nodes])
    choices.require_increasing_points()
