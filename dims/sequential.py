"""The dimensions that count the levels of a deepest shattered tree.

Each takes a class, or anything that `HypothesisClass` takes, and the keyword options `method`,
`time_limit`, `workers`, `proof` and `progress`. The empty class has dimension -1.
"""

from __future__ import annotations

from typing import Unpack

from dims.exact import Number, as_scale
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.result import Result
from dims.run import Options, Run
from dims.splits import ORDER, SplitRule
from dims.witnesses import ShatteredTree


def littlestone(rows: ClassLike, **options: Unpack[Options]) -> Result[ShatteredTree]:
    """The depth of a deepest complete tree of points whose every path some hypothesis follows.

    It is the least number of mistakes that a deterministic online learner can guarantee.

    >>> result = littlestone([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> result.value, result.witness.points
    (2, (1, 0, 2))

    Littlestone, Machine Learning 2, 1988.
    """
    run, hypothesis_class = Run[ShatteredTree](**options), as_class(rows)
    hypothesis_class.require_binary("littlestone", "sfat or multiclass_littlestone")
    return _deepest_tree(run, "littlestone", hypothesis_class, ORDER)


def sfat(rows: ClassLike, alpha: Number, **options: Unpack[Options]) -> Result[ShatteredTree]:
    """The sequential fat-shattering dimension at scale `alpha`, the whole gap between the sides.

    Each node of the tree has a point and a level s. Along each path, some hypothesis is at least
    alpha / 2 from s on the side that the path takes. A point may recur with another level.

    >>> sfat([[0], [1 / 3], [2 / 3], [1]], "1/3").value
    2

    The convention is that of Block, Dagan, Golowich and Rakhlin, COLT 2022.
    """
    run, hypothesis_class = Run[ShatteredTree](**options), as_class(rows)
    hypothesis_class.require_numeric("sfat")
    return _deepest_tree(run, "sfat", hypothesis_class, SplitRule(alpha=as_scale(alpha)))


def sequential_pseudo_dimension(
    rows: ClassLike, **options: Unpack[Options]
) -> Result[ShatteredTree]:
    """The limit of the sequential fat-shattering dimension as the scale falls to 0.

    >>> sequential_pseudo_dimension([[0], [0.01], [0.02], [1]]).value
    2
    """
    run, hypothesis_class = Run[ShatteredTree](**options), as_class(rows)
    hypothesis_class.require_numeric("the sequential pseudo-dimension")
    return _deepest_tree(run, "sequential_pseudo", hypothesis_class, ORDER)


def multiclass_littlestone(rows: ClassLike, **options: Unpack[Options]) -> Result[ShatteredTree]:
    """The Littlestone dimension with any two labels on the branches of a node.

    >>> multiclass_littlestone([[1, 2], [3, 2], [3, 4], [5, 4], [5, 6], [1, 6]]).value
    2
    """
    run = Run[ShatteredTree](**options)
    return _deepest_tree(run, "multiclass_littlestone", as_class(rows), SplitRule("pair"))


def _deepest_tree(
    run: Run[ShatteredTree], measure: str, hypothesis_class: HypothesisClass, rule: SplitRule
) -> Result[ShatteredTree]:
    rows, points = hypothesis_class.shape
    upper = rows.bit_length() - 1
    if rule.kind == "pair":  # a path then asks no point twice
        upper = min(upper, points)
    nothing = ShatteredTree(hypothesis_class, rule)
    run.start(measure, hypothesis_class, min(upper, 0), upper, nothing, rule.alpha)
    return run.solve(lambda: tighten(run, rule))


def tighten(run: Run[ShatteredTree], rule: SplitRule) -> None:
    """Close in on the depth of a deepest shattered tree, by the run's method."""
    if run.method == "ilp":
        from dims.ilp import trees

        return trees.tighten(run, rule)
    from dims.search.questions import close_in
    from dims.version_spaces import VersionSpaces

    spaces = VersionSpaces(run.hypothesis_class, rule, run)
    if run.proof:
        run.version_spaces = spaces
    return close_in(run, spaces.find)
