"""Star number, threshold and eluder dimensions, packing numbers and the growth function."""

from collections.abc import Callable, Iterator
from functools import partial

import dims
from dims import families


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    coins, line = families.random(60 * scale, 14), families.thresholds(300 * scale)
    tiny = [families.random(8, 4, seed=seed) for seed in range(100 * scale)]
    for calculator in (dims.star, dims.threshold, dims.eluder, dims.growth):
        name = calculator.__name__
        yield f"{name}, coins", partial(calculator, coins)
        yield f"{name}, thresholds", partial(calculator, line)
        yield f"{name}, many tiny classes", lambda f=calculator: [f(rows) for rows in tiny]
    yield "packing, grid", partial(dims.packing, families.all_functions(2, 30 * scale), "1/10")
    yield "packing, random", partial(dims.packing, families.random(100 * scale, 2, m=99), "1/5")
    yield "star", ["star", f"intervals:n={20 * scale}"]
    yield "growth", ["growth", f"intervals:n={10 * scale}"]
