"""Compare the set and tree searches with the baselines on many seeded classes.

    python -m benchmarks.agreement [--classes N] [--first-seed S]

Each class is solved under every mode below. A mode lowers the thresholds of one fast path, so that
it acts from the start on classes that the baselines can still solve. Exits 1 on any difference.
"""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array

import dims
import dims.shattered_sets
import dims.version_spaces
from benchmarks import baselines, instances

PAUSES = {"FIRST_SLICE": 1, "SLICE": 300, "HEAD_START": 0}
MODES = {
    "default": {},
    "threads": PAUSES,
    "small memo": {**PAUSES, "FIRST_MEMO_ENTRIES": 8, "MAX_MEMO_WORDS": 400},
    "orbits": {
        "FIRST_SLICE": 1,
        "FEW_SPLITS": 0,
        "LONG_SECONDS": 0,
        "SEARCH_PER_SYMMETRY": 0,
        "LEAST_MEAN_ORBIT": 1.2,
    },
    "descent": {"FIRST_SLICE": 1, "SEARCH_PER_DESCENT": 0},
    "coarse tables": {"FEW_LEVELS": 1, "LARGE_TABLE_WORDS": 0, "FIRST_RUNS": 2},
    "runs of levels": {
        **PAUSES,
        "FEW_LEVELS": 1,
        "FIRST_RUNS": 2,
        "SAMPLE": 1,
        "MOST_CHECKING": 1e9,
    },
    "sparse": {},
    "sparse batches": {
        "FIRST_BATCH": 2,
        "BATCH_CELLS": 0,
        "NEIGHBOURHOOD_POINTS": 6,
        "PAIRS_PER_PRODUCT": 200,
        "UNSIFTED_OPTIONS": 1,
    },
}


@contextmanager
def thresholds(values: dict[str, float]) -> Iterator[None]:
    """Set constants in every module of the two searches that has them."""
    modules = [m for name, m in sys.modules.items() if name.startswith("dims.")]
    with ExitStack() as stack:
        for name, value in values.items():
            owners = [module for module in modules if name in vars(module)]
            if not owners:
                raise KeyError(f"no module has the constant {name}")
            for module in owners:
                stack.enter_context(patch.object(module, name, value))
        yield


def structured_class(seed: int) -> tuple[np.ndarray, int]:
    """A matrix and a gap: random, geometric, symmetric or repetitive, around word boundaries."""
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([9, 31, 63, 64, 65, 100, 127, 129, 200, 450, 900]))
    points, levels = int(rng.integers(4, 17)), int(rng.integers(2, 10))
    few = max(points // 2, 2)
    gap = int(rng.integers(1, levels // 2 + 2))
    match seed % 11:
        case 0:
            return instances.coins(rows, points, rng.choice([0.1, 0.3, 0.5]), seed), 1
        case 1:
            return instances.halfspaces(rows, points, int(rng.integers(1, 4)), seed), 1
        case 2:
            return instances.boxes(3 * rows, points + 4, 2, seed), 1
        case 3:
            unions = instances.interval_unions(min(points, 13), 2, seed)
            return unions[: len(unions) - int(rng.integers(0, 3)) ** 3], 1
        case 4:  # rotations, which make every point like every other
            words = rng.random((int(rng.integers(1, 12)), points + 2)) < rng.choice([0.3, 0.5])
            return np.vstack([np.roll(words, k, axis=1) for k in range(points + 2)]) * 1, 1
        case 5:  # repeated and complemented columns
            matrix = instances.coins(rows, few + 2, 0.4, seed)
            return matrix[:, rng.integers(0, few + 2, 20)] ^ rng.integers(0, 2, 20), 1
        case 6:
            return instances.noise(min(rows, 200), min(few, 6), levels, seed), gap
        case 7:
            return instances.walks(min(rows, 450), few, levels, seed), gap
        case 8:
            return instances.ramps(min(rows, 130), few, 3, 2 * levels, seed), 2 * gap
        case 9:  # nearly all values distinct
            return instances.noise(min(rows, 40), min(few, 4), 100, seed), int(rng.integers(1, 60))
        case _:  # many values, with every order of the points
            words = rng.integers(0, levels + 1, (int(rng.integers(1, 7)), 4))
            orders = itertools.permutations(range(4))
            return np.vstack([words[:, order] for order in orders]), gap


def differences(matrix: np.ndarray, gap: int) -> list[str]:
    """The modes in which a value is not the baseline's. A false witness raises."""
    wrong = []
    for calculator, baseline in ((dims.fat, baselines.fat), (dims.sfat, baselines.sfat)):
        expected = baseline(matrix, gap)
        for mode, values in MODES.items():
            # Only the top levels of a tree are meant to be split up outside the kernel.
            parts = {"MAX_DENSE_CELLS": matrix.size // 5} if mode == "sparse batches" else {}
            with thresholds(values | parts):
                rows = csr_array(matrix) if mode.startswith("sparse") else matrix
                result = calculator(rows, gap, workers=3)
            found = result.lower, result.upper, len(result.witness.rows)
            if found != (expected, expected, 1 << expected):
                wrong.append(f"{mode}: {result}, and the baseline gives {expected}")
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=3000)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    failures = 0
    for seed in range(options.first_seed, options.first_seed + options.classes):
        for difference in differences(*structured_class(seed)):
            failures += 1
            print(f"seed {seed}, {difference}", flush=True)
    print(f"{options.classes} classes x {len(MODES)} modes x 2 searches: {failures} differences")
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
