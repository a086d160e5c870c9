"""Auctions as games: the seller picks a rule, the adversary picks the buyers' values.

Entries are the seller's revenue, a payoff. Values run over 0..m and prices over 1..m. Unless
`profiles` lists the adversary's actions, it may play every vector of values; d depends on that.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from dims.arrays import Array, Ints
from dims.errors import InputError, TooLargeError
from dims.families.sizes import require_size, require_whole
from dims.game import Game

CELLS_PER_BLOCK = 1 << 20
MAX_PROFILES = 2_000_000


def reserve_auctions(n: int, m: int, profiles: Sequence[Sequence[int]] | None = None) -> Game:
    """Second-price auctions for n bidders, each with a personal reserve in 1..m.

    Bidders below their reserves are dropped first. The highest bid left wins, the first bidder on
    a tie, and pays the larger of their own reserve and the next bid left.

    >>> reserve_auctions(2, 4).shape
    (16, 25)
    """
    require_whole(1, n=n, m=m)

    def revenue(reserves: Ints, bids: Ints) -> Array:
        cleared = np.where(bids >= reserves, bids, 0)
        winner = cleared.argmax(axis=-1, keepdims=True)
        next_bid = np.where(np.arange(n) == winner, 0, cleared).max(axis=-1)
        price = np.maximum(_at(reserves, winner), next_bid)
        return np.where(cleared.any(axis=-1), price, 0)

    values = _values(n, m, profiles, m**n)
    return _game("r", _vectors(range(1, m + 1), n), values, revenue, m)


def item_pricing(
    k: int,
    m: int,
    demand: Literal["additive", "unit"] = "additive",
    profiles: Sequence[Sequence[int]] | None = None,
) -> Game:
    """A price in 1..m for each of k items, against one buyer with additive or unit demand.

    The buyer takes an item at a price equal to its value. An additive buyer takes every item that
    is worth its price; a unit-demand buyer takes one with the best surplus, the dearest on a tie.
    """
    require_whole(1, k=k, m=m)
    if demand not in ("additive", "unit"):
        raise InputError(f"demand must be 'additive' or 'unit', not {demand!r}")

    def revenue(prices: Ints, values: Ints) -> Array:
        surplus = values - prices
        if demand == "additive":
            return np.asarray((prices * (surplus >= 0)).sum(axis=-1))
        best = np.maximum(surplus.max(axis=-1, keepdims=True), 0)
        return np.asarray((prices * (surplus == best)).max(axis=-1))

    values = _values(k, m, profiles, m**k)
    most = m * k if demand == "additive" else m
    return _game("p", _vectors(range(1, m + 1), k), values, revenue, most)


def level_auctions(
    n: int, s: int, m: int, repeats: bool = True, profiles: Sequence[Sequence[int]] | None = None
) -> Game:
    """Level auctions for n bidders, each with s thresholds in 1..m.

    A bidder's level is the number of their thresholds that their bid reaches. The highest level
    above 0 wins, the first bidder on a tie, and pays the least bid that would still have won.
    A bidder's thresholds increase strictly if `repeats` is false.
    """
    require_whole(1, n=n, s=s, m=m)
    if s > m and not repeats:
        raise InputError(f"there are no {s} distinct thresholds in 1..{m}")

    def revenue(thresholds: Ints, bids: Ints) -> Array:
        levels = (bids[..., None] >= thresholds.reshape(-1, 1, n, s)).sum(axis=-1)
        winner, bidders = levels.argmax(axis=-1, keepdims=True), np.arange(n)
        to_beat = np.where(bidders == winner, 1, levels + (bidders < winner))
        price = _at(thresholds, winner * s + to_beat.max(axis=-1, keepdims=True) - 1)
        return np.where(levels.any(axis=-1), price, 0)

    per_bidder = math.comb(m + s - 1 if repeats else m, s)
    require_size(per_bidder, s)
    values = _values(n, m, profiles, per_bidder**n)
    require_size(per_bidder**n, n * s)
    choose = itertools.combinations_with_replacement if repeats else itertools.combinations
    ladders = np.array(list(choose(range(1, m + 1), s)))
    rules = ladders[_vectors(range(per_bidder), n)].reshape(-1, n * s)
    return _game("t", rules, values, revenue, m)


def _vectors(entries: range, length: int) -> Ints:
    """Every vector of these entries, in lexicographic order."""
    count = len(entries) ** length
    require_size(count, length)
    places = len(entries) ** np.arange(length)[::-1]
    return np.arange(count)[:, None] // places % len(entries) + entries.start


def _values(length: int, m: int, profiles: Sequence[Sequence[int]] | None, rules: int) -> Ints:
    """The adversary's actions, once the game is known to be small enough."""
    if profiles is None:
        require_size(rules, count := (m + 1) ** length)
        if count > MAX_PROFILES:
            raise TooLargeError(
                f"the adversary has {count:,} actions, past the limit of {MAX_PROFILES:,}"
            )
        return _vectors(range(m + 1), length)
    try:
        values = np.array(profiles, np.float64)
    except (TypeError, ValueError):
        values = np.zeros(0)
    if values.ndim != 2 or values.shape[1] != length or not np.isin(values, range(m + 1)).all():
        raise InputError(f"profiles must be lists of {length} whole numbers from 0 to {m}")
    require_size(rules, len(values))
    return values.astype(np.int64)


def _at(rules: Ints, positions: Ints) -> Array:
    return np.take_along_axis(rules, positions, axis=-1)[..., 0]


def _game(
    letter: str, rules: Ints, values: Ints, revenue: Callable[[Ints, Ints], Array], most: int
) -> Game:
    payoffs = np.empty((len(rules), len(values)), np.min_scalar_type(most))
    step = 1 + CELLS_PER_BLOCK // (len(values) * rules.shape[1] + 1)
    for start in range(0, len(rules), step):
        payoffs[start : start + step] = revenue(rules[start : start + step, None], values)
    rows, columns = _names(letter, rules), _names("v", values)
    return Game(payoffs, rows, columns, entries="payoffs", range=(0, most))


def _names(letter: str, vectors: Ints) -> list[str]:
    return [letter + "_".join(map(str, vector)) for vector in vectors.tolist()]
