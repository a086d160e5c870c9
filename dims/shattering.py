"""The dimensions that count the points of a largest shattered set.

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
from dims.witnesses import ShatteredSet


def vc(rows: ClassLike, **options: Unpack[Options]) -> Result[ShatteredSet]:
    """The size of a largest set of points on which a binary class gives every labelling.

    >>> result = vc([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 1]])
    >>> result.value, result.witness.points
    (2, (0, 1))

    Vapnik and Chervonenkis, Theory of Probability and its Applications 16, 1971.
    """
    run, hypothesis_class = Run[ShatteredSet](**options), as_class(rows)
    hypothesis_class.require_binary("vc", "fat, pseudo_dimension or natarajan")
    return _largest_set(run, "vc", hypothesis_class, ORDER)


def fat(rows: ClassLike, alpha: Number, **options: Unpack[Options]) -> Result[ShatteredSet]:
    """The fat-shattering dimension at scale `alpha`, the whole gap between the two sides.

    Points x with levels s_x are shattered if, for every choice of signs e_x, some hypothesis has
    e_x (h(x) - s_x) >= alpha / 2 at each of them.

    >>> square = [[0, 0], [0, 0.3], [1, 0.1], [1, 0.3]]
    >>> fat(square, 0.2).value, fat(square, 0.25).value
    (2, 1)

    The convention is that of Block, Dagan, Golowich and Rakhlin, COLT 2022.
    """
    run, hypothesis_class = Run[ShatteredSet](**options), as_class(rows)
    hypothesis_class.require_numeric("fat")
    return _largest_set(run, "fat", hypothesis_class, SplitRule(alpha=as_scale(alpha)))


def pseudo_dimension(rows: ClassLike, **options: Unpack[Options]) -> Result[ShatteredSet]:
    """The limit of the fat-shattering dimension as the scale falls to 0.

    >>> pseudo_dimension([[0, 0], [0, 0.3], [1, 0.29], [1, 0.3]]).value
    2
    """
    run, hypothesis_class = Run[ShatteredSet](**options), as_class(rows)
    hypothesis_class.require_numeric("the pseudo-dimension")
    return _largest_set(run, "pseudo", hypothesis_class, ORDER)


def natarajan(rows: ClassLike, **options: Unpack[Options]) -> Result[ShatteredSet]:
    """The most points, each with two labels, on which the class gives every mixture of them.

    >>> natarajan([[1, 2], [3, 2], [3, 4], [5, 4], [5, 6], [1, 6]]).value
    1
    """
    return _largest_set(Run(**options), "natarajan", as_class(rows), SplitRule("pair"))


def graph_dimension(rows: ClassLike, **options: Unpack[Options]) -> Result[ShatteredSet]:
    """The most points, each with one label, on which the class gives every pattern of agreement.

    >>> graph_dimension([[1, 2], [3, 2], [3, 4], [5, 4], [5, 6], [1, 6]]).value
    2
    """
    return _largest_set(Run(**options), "graph", as_class(rows), SplitRule("rest"))


def _largest_set(
    run: Run[ShatteredSet], measure: str, hypothesis_class: HypothesisClass, rule: SplitRule
) -> Result[ShatteredSet]:
    rows, points = hypothesis_class.shape
    upper = min(rows.bit_length() - 1, points)
    nothing = ShatteredSet(hypothesis_class, rule)
    run.start(measure, hypothesis_class, min(upper, 0), upper, nothing, rule.alpha)
    return run.solve(lambda: tighten(run, rule))


def tighten(run: Run[ShatteredSet], rule: SplitRule) -> None:
    """Close in on the size of a largest shattered set, by the run's method."""
    if run.method == "ilp":
        from dims.ilp import sets

        return sets.tighten(run, rule)
    from dims.search.questions import close_in
    from dims.shattered_sets import ShatteredSets

    return close_in(run, ShatteredSets(run.hypothesis_class, rule, run).find)
