"""Time the search beside the ILP, to see where each is the better engine.

    python engines.py [--time-limit SECONDS] [--workers N] [--cpu] [MEASURE ...]

Prints a Markdown table, warm, from a class to its result. An engine that the time limit stops
shows its bounds. Exits 1 if the bounds of the two conflict.
"""

from __future__ import annotations

import argparse
import math
import time
from collections.abc import Callable
from functools import partial

import instances as make

import dims
from dims import families
from dims.measures import MEASURES

TIE = 1.5  # a smaller ratio of times names no winner

# measure, scale, generator, its arguments
SUITE = [
    ("vc", None, make.coins, (32, 12, 0.5, 0)),
    ("vc", None, make.coins, (128, 24, 0.5, 0)),
    ("vc", None, make.coins, (200, 200, 0.03, 0)),
    ("vc", None, make.halfspaces, (300, 16, 2, 0)),
    ("vc", None, families.thresholds, (200,)),
    ("vc", None, families.parities, (6,)),
    ("littlestone", None, make.coins, (32, 12, 0.5, 0)),
    ("littlestone", None, make.coins, (64, 16, 0.2, 0)),
    ("littlestone", None, make.coins, (200, 200, 0.01, 0)),
    ("littlestone", None, families.intervals, (12,)),
    ("littlestone", None, families.intervals, (16,)),
    ("fat", 2, make.noise, (40, 6, 6, 0)),
    ("fat", 3, make.walks, (200, 10, 8, 0)),
    ("fat", 40, make.noise, (60, 8, 100, 0)),
    ("sfat", 2, make.noise, (40, 6, 6, 0)),
    ("sfat", 3, make.walks, (200, 10, 8, 0)),
    ("natarajan", None, make.noise, (100, 8, 3, 0)),
    ("graph", None, make.noise, (100, 8, 3, 0)),
    ("multiclass_littlestone", None, make.noise, (60, 6, 3, 0)),
    ("structure", None, make.coins, (64, 32, 0.5, 0)),
    ("structure", None, make.coins, (60, 60, 0.08, 0)),
    ("structure", None, make.coins, (200, 200, 0.012, 0)),
    ("star", None, make.coins, (48, 14, 0.5, 0)),
    ("star", None, make.coins, (60, 60, 0.04, 0)),
    ("threshold", None, make.coins, (48, 14, 0.5, 0)),
    ("threshold", None, make.halfspaces, (300, 24, 2, 0)),
    ("eluder", None, make.coins, (48, 14, 0.5, 0)),
    ("eluder", None, make.coins, (30, 30, 0.1, 0)),
    ("packing", 7, make.noise, (60, 5, 9, 0)),
    ("packing", 8, make.noise, (200, 4, 20, 0)),
    ("packing", 3, make.walks, (500, 8, 8, 0)),
]


def timed(
    calculate: Callable[..., dims.Result], method: str, options: argparse.Namespace
) -> tuple[dims.Result | None, float]:
    """The result, or None if the model is refused, and the seconds that it took."""
    clock = time.process_time if options.cpu else time.perf_counter
    for _ in range(2):  # a quick run is repeated, since the first may have loaded compiled code
        started = clock()
        try:
            result = calculate(
                method=method, time_limit=options.time_limit, workers=options.workers
            )
        except dims.TooLargeError:
            return None, clock() - started
        seconds = clock() - started
        if not result.exact:
            break
    return result, seconds


def cell(result: dims.Result | None, seconds: float) -> str:
    if result is None:
        return "refused"
    return f"{seconds:.4f}" if result.exact else f"stopped at {result.lower} to {result.upper}"


def better(runs: dict[str, tuple[dims.Result | None, float]]) -> str:
    """The engine with the closer bounds, or else the quicker one."""
    gaps = {name: math.inf if r is None else r.upper - r.lower for name, (r, _) in runs.items()}
    if len(set(gaps.values())) > 1:
        return min(gaps, key=gaps.get)
    quick, slow = sorted(runs, key=lambda name: runs[name][1])
    return quick if not gaps[quick] and runs[slow][1] > TIE * runs[quick][1] else "neither"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measures", nargs="*", metavar="MEASURE")
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    print("| measure | class | size | value | search (s) | ILP (s) | better |\n" + "|---" * 7 + "|")
    conflicts = 0
    for name, alpha, generator, arguments in SUITE:
        if options.measures and name not in options.measures:
            continue
        hypothesis_class = dims.HypothesisClass(generator(*arguments))
        scale = () if alpha is None else (alpha,)
        calculate = partial(MEASURES[name].calculator, hypothesis_class, *scale)
        runs = {engine: timed(calculate, engine.lower(), options) for engine in ("search", "ILP")}
        results = [result for result, _ in runs.values() if result is not None]
        lower, upper = max(r.lower for r in results), min(r.upper for r in results)
        conflicts += lower > upper
        row = [
            name if alpha is None else f"{name}({alpha})",
            f"{generator.__name__}({', '.join(map(str, arguments))})",
            "{} x {}".format(*hypothesis_class.shape),
            "CONFLICT" if lower > upper else str(lower) if lower == upper else "open",
            *(cell(*run) for run in runs.values()),
            better(runs),
        ]
        print(f"| {' | '.join(row)} |", flush=True)
    return int(conflicts > 0)


if __name__ == "__main__":
    raise SystemExit(main())
