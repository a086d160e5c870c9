"""Exact minimax regret and Rademacher complexities of small games, by backward induction."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from operator import add
from typing import Any, TypeAlias

import numpy as np

from dims.errors import InputError, TooLargeError
from dims.exact import Number, as_fraction
from dims.game import Game
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from learners.arguments import whole
from learners.distributions import best_smooth
from learners.oracles.tables import has_unit_values, unit_values

MAX_STEPS = 10_000_000  # states times moves, with long states counted more than once
LP_STEPS = 200  # what a step counts as, if its state needs a linear program

Losses: TypeAlias = tuple[int, ...]  # one for each hypothesis, in units of 1/denominator
Combine: TypeAlias = Callable[[list[Fraction]], Fraction]


def minimax_regret(
    H: ClassLike, rounds: int, *, proper: bool = False, sigma: Number | None = None, mu: Any = None
) -> Fraction:
    """The regret of the best learner against the best adversary.

    For a class, labels are 0 or 1 and the loss is absolute. A `proper` learner draws a hypothesis
    before it sees the point, as it always does in a `dims.Game`. With `sigma`, the points of the
    improper game are smooth with respect to `mu`.

    >>> [str(minimax_regret(np.eye(3), 2, proper=proper)) for proper in (False, True)]
    ['3/4', '5/6']
    """
    H, rounds = _not_empty(H), whole(rounds, "rounds", 0)
    if (sigma is not None and (proper or isinstance(H, Game))) or (
        sigma is None and mu is not None
    ):
        raise InputError("sigma and mu go together, and only with the improper game of a class")
    if isinstance(H, Game):
        columns, unit = _columns(H)
        moves = [_negated(column) for column in columns] if H.entries == "payoffs" else columns
    else:
        unit_values(H)  # refuses values outside [0, 1]
        columns, unit = _columns(H if has_unit_values(H) else HypothesisClass(H.bits()))
        moves = [move for c in columns for move in (c, tuple(unit - value for value in c))]
    if proper or isinstance(H, Game):
        moves = list(dict.fromkeys(moves))
        game = cache(lambda values: _game_value(moves, values))
        return _induct(lambda t: moves, rounds, lambda v: game(tuple(v)), LP_STEPS) / unit
    worst = _worst_point(len(columns), sigma, mu)
    # The best prediction makes both labels cost the same, which adds 1/2 to their mean.
    return _induct(lambda t: moves, rounds, worst) / unit + Fraction(rounds, 2)


def sequential_rademacher(H: ClassLike, rounds: int) -> Fraction:
    """The largest E max_h sum e_t h(x_t), where each point may depend on the earlier signs.

    >>> print(sequential_rademacher([[0], [1]], 3))
    3/4
    """
    columns, unit = _columns(_not_empty(H))
    moves = _signed(columns)
    return _induct(lambda t: moves, whole(rounds, "rounds", 0), _worst_point(len(columns))) / unit


def rademacher(H: ClassLike, rounds: int, mu: Any = None) -> Fraction:
    """E max_h sum e_t h(x_t) on independent points from `mu`: no absolute value, and no 1/T."""
    columns, unit = _columns(_not_empty(H))
    moves, mean = _signed(columns), _worst_point(len(columns), 1, mu)
    return _induct(lambda t: moves, whole(rounds, "rounds", 0), mean) / unit


def empirical_rademacher(H: ClassLike, sample: Iterable[Hashable]) -> Fraction:
    """E max_h sum e_t h(x_t) on the named points, which may repeat."""
    H = _not_empty(H)
    (columns, unit), points = _columns(H), H.point_indices(sample)
    return _induct(lambda t: _signed([columns[points[t]]]), len(points), _worst_point(1)) / unit


def _not_empty(rows: ClassLike) -> HypothesisClass:
    H = as_class(rows)
    if not all(H.shape):
        raise InputError("a game needs at least one hypothesis and one point")
    _require_steps(math.prod(H.shape))
    return H


def _require_steps(steps: int) -> None:
    if steps > MAX_STEPS:
        raise TooLargeError(
            f"the exact value takes over {MAX_STEPS:,} steps; use fewer rounds or a smaller class"
        )


def _columns(H: HypothesisClass) -> tuple[list[Losses], int]:
    """The columns as whole numbers, and their denominator."""
    if not H.labels.numeric:
        H = HypothesisClass(H.bits())
    numbers = [H.labels.number(code) for code in range(len(H.labels))]
    unit = math.lcm(*(number.denominator for number in numbers))
    units = [int(number * unit) for number in numbers]
    return [tuple(units[code] for code in column) for column in H.codes.T.tolist()], unit


def _negated(column: Losses) -> Losses:
    return tuple(-value for value in column)


def _signed(columns: Sequence[Losses]) -> list[Losses]:
    return [move for column in columns for move in (column, _negated(column))]


def _worst_point(points: int, sigma: Number | None = None, mu: Any = None) -> Combine:
    """From the values of two moves for each point: the largest mean that the adversary can get."""
    if sigma is None:
        return lambda values: max(map(add, values[::2], values[1::2])) / 2
    share = as_fraction(sigma, "sigma")
    masses = [Fraction(1, points)] * points if mu is None else [as_fraction(m, "mu") for m in mu]
    if not 0 < share <= 1:
        raise InputError(f"sigma must be above 0 and at most 1, not {sigma}")
    if len(masses) != points or min(masses) < 0 or sum(masses) != 1:
        raise InputError(f"mu needs {points} masses, 0 or more, whose sum is exactly 1")
    caps = np.array(masses, object) / share

    def smooth(values: list[Fraction]) -> Fraction:
        scores = np.array(list(map(add, values[::2], values[1::2])), object)
        return Fraction(best_smooth(scores, caps) @ scores) / 2

    return smooth


def _induct(
    moves_at: Callable[[int], list[Losses]], rounds: int, combine: Combine, weight: int = 1
) -> Fraction:
    """The first state's value, where the last ones are worth minus their least loss.

    Adding c to every loss lowers a value by c, so a state's least loss is kept at 0. A hypothesis
    that can no longer overtake the leader does not matter, so how far it trails is capped.
    """
    _require_steps(rounds)
    if not rounds:
        return Fraction(0)
    spreads = [max(max(move) - min(move) for move in moves_at(t)) for t in range(rounds)]
    size, reach, steps = len(moves_at(0)[0]), sum(spreads), 0
    states: Iterable[Losses] = [(0,) * size]
    levels: list[list[list[tuple[int, int]]]] = []  # each move's next state, and the loss set aside
    count = 1
    for t in range(rounds):
        moves, reach = moves_at(t), reach - spreads[t]
        steps += count * len(moves) * weight * (4 + size // 4)
        _require_steps(steps)
        following: dict[Losses, int] = {}
        levels.append([])
        for state in states:
            levels[-1].append([])
            for move in moves:
                losses = list(map(add, state, move))
                least = min(losses)
                key = tuple([min(loss - least, reach) for loss in losses])
                levels[-1][-1].append((following.setdefault(key, len(following)), least))
        states, count = following, len(following)
    values = [Fraction(0)] * count
    for level in reversed(levels):
        values = [combine([values[state] - least for state, least in row]) for row in level]
    return values[0]


def _game_value(columns: list[Losses], extras: Sequence[Fraction]) -> Fraction:
    """min over mixtures p of max over y of p . columns[y] + extras[y], by an exact simplex."""
    from sympy.solvers.simplex import linprog

    rows = [[loss + extra for loss in col] for col, extra in zip(columns, extras, strict=True)]
    shift = 1 - min(map(min, rows))  # with positive entries, p / value solves a packing program
    matrix = [[entry + shift for entry in row] for row in rows]
    optimum, _ = linprog([-1] * len(columns[0]), matrix, [1] * len(rows))
    return -1 / Fraction(int(optimum.p), int(optimum.q)) - shift
