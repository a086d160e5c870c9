"""Every position of the mistake game against an optimal adversary."""

from __future__ import annotations

from typing import Any

import numpy as np

from dims.arrays import Bools
from dims.hypothesis_class import HypothesisClass
from dims.run import Budget
from dims.splits import ORDER, SplitRule
from dims.version_spaces import VersionSpaces


def game_answers(H: HypothesisClass, budget: Budget) -> list[dict[str, Any]]:
    """The positions; the first is the start. Those that follow a position are disjoint parts of
    its version space, so there are fewer than two positions per hypothesis.

    `dimension` is the number of mistakes that the adversary can still force. It asks `point`, and
    gives the first of `replies` whose label is not the learner's prediction.
    """
    spaces = VersionSpaces(H, ORDER if H.is_binary else SplitRule("pair"))
    codes = H.codes

    def dimension(members: Bools) -> int:
        budget.check()
        return 0 if members.sum() == 1 else spaces.dimension(members, budget.check)

    def best_question(members: Bools, depth: int) -> tuple[int, list[tuple[int, int]]]:
        """A point, and its two best labels with their dimensions. Where it can, the adversary
        asks a point at which a careless prediction costs an extra mistake."""
        optimal = []
        for point, column in enumerate(codes.T):
            labels, counts = np.unique(column[members], return_counts=True)
            labels = labels[counts >= 1 << (depth - 1)]
            if len(labels) < 2:
                continue
            sides = [(dimension(members & (column == label)), int(label)) for label in labels]
            first, second = sorted(sides, reverse=True)[:2]
            if second[0] == depth - 1:
                if first[0] == depth:
                    return point, [first, second]
                optimal.append((point, [first, second]))
        return optimal[0]

    everything = np.ones(len(H), np.bool_)
    queue = [(everything, dimension(everything))]
    positions = []
    for members, depth in queue:  # grows as it is read
        position: dict[str, Any] = {"rows": np.flatnonzero(members).tolist(), "dimension": depth}
        if depth:
            point, sides = best_question(members, depth)
            choices = np.unique(codes[members, point]).tolist()
            position |= {"point": point, "choices": choices, "replies": []}
            for left, label in sides:
                position["replies"].append({"label": label, "next": len(queue)})
                queue.append((members & (codes[:, point] == label), left))
        positions.append(position)
    return positions
