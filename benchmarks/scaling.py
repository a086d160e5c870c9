"""The searches at their extremes: tiny classes, two threads, and classes beyond exact search.

python benchmarks/scaling.py [tiny threads huge reach]
"""

import argparse
import statistics
import time
from functools import partial

import baselines
import instances as make
import numpy as np

import dims

REACH_SECONDS = 10


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def tiny() -> None:
    matrices = [make.coins(10, 5, 0.5, seed) for seed in range(1000)]
    for calculator, baseline in [
        (dims.vc, baselines.fat),
        (dims.littlestone, baselines.sfat),
        (dims.d_structure, baselines.structure),
    ]:
        ours, theirs = (
            statistics.median(timed(partial(function, matrix))[1] for matrix in matrices) * 1e6
            for function in (calculator, baseline)
        )
        print(f"{calculator.__name__}, median on 10 x 5: {ours:.0f} us, baseline {theirs:.0f} us")


def threads() -> None:
    for name, solve in [
        ("vc", partial(dims.vc, make.coins(600, 60, 0.5, 4))),
        ("littlestone", partial(dims.littlestone, make.interval_unions(34, 2, 4))),
        ("fat", partial(dims.fat, make.noise(900, 34, 10, 4), 3)),
        ("sfat", partial(dims.sfat, make.ramps(1500, 30, 4, 16, 1), 3)),
        ("d_structure", partial(dims.d_structure, make.coins(256, 46, 0.5, 4))),
    ]:
        solve(time_limit=1)
        one, two = (min(timed(partial(solve, workers=k))[1] for _ in range(2)) for k in (1, 2))
        print(
            f"{name}: {one:.2f} s on one thread, {two:.2f} s on two: {one / two:.2f}x", flush=True
        )


def huge() -> None:
    rng = np.random.default_rng(0)
    coins, floats = rng.integers(0, 2, (100_000, 1000), np.uint8), rng.random((10_000, 100))
    for name, solve in [
        ("100,000 x 1,000 coins", partial(dims.vc, coins)),
        ("100,000 x 1,000 coins", partial(dims.littlestone, coins)),
        ("10,000 x 100 floats", partial(dims.fat, floats, 0.2)),
        ("10,000 x 100 floats", partial(dims.sfat, floats, 0.2)),
    ]:
        result, seconds = timed(partial(solve, time_limit=5))
        print(f"{name}: {result} after {seconds:.2f} s", flush=True)


def reach() -> None:
    """For each shape of input, the sizes that are solved exactly until the first that is not."""
    for name, solve in [
        ("vc, 16n x n coins", lambda n, **o: dims.vc(make.coins(16 * n, n, 0.5, 4), **o)),
        ("vc, 50n x n halfspaces", lambda n, **o: dims.vc(make.halfspaces(50 * n, n, 3, 4), **o)),
        (
            "littlestone, 30n x n coins at 0.1",
            lambda n, **o: dims.littlestone(make.coins(30 * n, n, 0.1, 4), **o),
        ),
        ("fat, 30n x n noise", lambda n, **o: dims.fat(make.noise(30 * n, n, 10, 4), 3, **o)),
        ("sfat, 30n x n noise", lambda n, **o: dims.sfat(make.noise(30 * n, n, 10, 4), 4, **o)),
        (
            "structure, 4n x n coins",
            lambda n, **o: dims.d_structure(make.coins(4 * n, n, 0.5, 4), **o),
        ),
    ]:
        solved = 0
        for size in (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024):
            if not solve(size, time_limit=REACH_SECONDS).exact:
                break
            solved = size
        print(f"{name}: exact within {REACH_SECONDS} s up to n = {solved}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tiny, threads, huge, reach)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in parser.parse_args().parts:
        parts[name]()
