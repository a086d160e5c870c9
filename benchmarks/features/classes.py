"""Building classes, and the families."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import dims
from dims import HypothesisClass, families


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    rng = np.random.default_rng(0)
    coins = rng.integers(0, 2, (20_000 * scale, 400))
    yield "class from int64 coins", partial(HypothesisClass, coins)
    repeated = coins[rng.integers(0, 500, len(coins))]
    yield "class with duplicate rows", partial(HypothesisClass, repeated)
    tenths = rng.integers(0, 11, (10_000 * scale, 100)) * 0.1
    yield "class from noisy tenths", partial(HypothesisClass, tenths)
    yield "class from distinct floats", partial(HypothesisClass, rng.random((10_000 * scale, 100)))
    edges = rng.integers(0, 100_000 * scale, (500_000 * scale, 2))
    yield "neighbourhoods from edges", partial(dims.neighbourhoods, edges)
    sets = [set(row) for row in rng.integers(0, 10_000, (10_000 * scale, 10)).tolist()]
    yield "class from sets", partial(dims.from_sets, sets)
    left, right = HypothesisClass(coins[: 100 * scale, :40]), HypothesisClass(coins[:1000, :40])
    yield "product", partial(left.product, right)
    side = scale**0.25  # these families grow as the fourth power
    yield "unions of intervals", partial(families.interval_unions, round(40 * side), 2)
    yield "monotone functions", partial(families.monotone, 4, round(40 * side))
    yield "rectangles", partial(families.rectangles, rng.random((round(50 * side), 2)))
    yield "halfspaces", partial(families.halfspaces, rng.random((round(60 * scale**0.5), 2)))
    yield "command: families", ["families"]
    yield "command: dims", ["dims", f"intervals:n={round(8 * side)}"]
