"""Why a witness cannot be beaten: counting where that suffices, and otherwise the search."""

from __future__ import annotations

import math
from itertools import combinations
from typing import Any

import numpy as np

from dims.draw.text import listed
from dims.exact import brief_number
from dims.hypothesis_class import HypothesisClass, counted
from dims.result import Result
from dims.witnesses import ShatteredSet, ShatteredTree

MINIMA = ("structure", "teaching", "recursive_teaching")
SEQUENCES = ("star", "threshold", "threshold_prime", "eluder")
LISTED_CASES = 12
SMALL_CLASS = 128  # rows, up to which the cases of a tree are worked out again
COUNTED_CELLS = 2_000_000

BY_SEARCH = "An exhaustive search shows this; it skips only cases that a proven bound rules out."


def optimality(result: Result[Any]) -> tuple[str, list[str]]:
    """The heading and paragraphs on the bound that no example can prove."""
    is_minimum = result.measure in MINIMA
    bound, found = (result.lower, result.upper) if is_minimum else (result.upper, result.lower)
    heading = f"Why no {'fewer' if is_minimum else 'more'} than {bound}"
    counting = counting_argument(result)
    if not result.exact:
        return heading, [
            counting or "The calculation proved this bound before it stopped.",
            f"Whether {found} can be beaten is open (stopped by {result.stopped_by}): "
            f"the value lies somewhere from {result.lower} to {result.upper}.",
        ]
    if counting:
        return heading, [counting]
    if cases := _all_cases(result):
        return heading, cases
    if result.method == "greedy":
        return heading, ["The greedy method proved a bound that meets its witness."]
    return heading, [f"{_ruled_out(result)} {BY_SEARCH}"]


def counting_argument(result: Result[Any]) -> str | None:
    """A reason for the bound that a reader can check by arithmetic, if there is one."""
    H, most = result.hypothesis_class, result.upper
    rows, points = H.shape
    if result.measure in MINIMA:
        return _minimum_counting(result)
    if result.measure == "packing":
        return _packing_counting(result)
    is_tree = isinstance(result.witness, ShatteredTree)
    if result.measure in SEQUENCES:
        needed = most + 1 + (result.measure != "threshold_prime")
        need = f"a witness with {counted(most + 1, 'point')} needs {needed} different hypotheses"
    elif is_tree:
        needed = 2 << most
        need = f"the {needed:,} leaves of a tree of depth {most + 1} need a hypothesis each"
    else:
        needed = 2 << most
        need = f"the {needed:,} patterns on {counted(most + 1, 'point')} need a hypothesis each"
    if rows < needed:
        return f"By counting: {need}, and the class has only {rows:,}."
    # With levels, a tree may ask one point again and again.
    can_repeat = is_tree and result.witness.rule.kind == "order" and not H.is_binary
    if most >= points and not can_repeat:
        return f"By counting: no point can serve twice, and the class has only {points:,}."
    return None


def _minimum_counting(result: Result[Any]) -> str | None:
    H, least = result.hypothesis_class, result.lower
    if least <= 0:
        return "No set has fewer than 0 elements."
    if least == 1 and len(H) > 1:
        return "By counting: without any point, all the hypotheses look alike."
    if result.measure == "teaching":
        return _nearest_rivals(H, result.witness.hardest, least)
    if result.measure != "structure" or not len(H):
        return None
    arities = [len(H.labels)] * (least - 1)
    if math.prod(H.shape) <= COUNTED_CELLS:
        steps = np.diff(np.sort(H.codes, axis=0), axis=0) != 0
        arities = sorted((steps.sum(axis=0) + 1).tolist(), reverse=True)[: least - 1]
    if (patterns := math.prod(arities)) >= len(H):
        return None
    return (
        f"By counting: no column has more than {arities[0]:,} values, and no choice of "
        f"{counted(least - 1, 'column')} can form more than {patterns:,} patterns. "
        f"That is too few for {len(H):,} different rows."
    )


def _nearest_rivals(H: HypothesisClass, row: int, least: int) -> str | None:
    if math.prod(H.shape) > COUNTED_CELLS:
        return None
    differs = H.codes[row] != H.codes
    forced = np.flatnonzero(differs[differs.sum(axis=1) == 1].any(axis=0))
    if len(forced) < least:
        return None
    points = listed([H.points[x] for x in forced.tolist()])
    return (
        f"By counting: at each of {points}, some hypothesis differs "
        f"from {H.hypotheses[row]} at that point alone. So its teaching set needs them all."
    )


def _packing_counting(result: Result[Any]) -> str | None:
    H = result.hypothesis_class
    if result.upper == len(H):
        return f"By counting: the class has only {counted(len(H), 'hypothesis', 'hypotheses')}."
    intervals = (H.labels.number(-1) - H.labels.number(0)) // (result.alpha or 1) + 1
    if intervals ** min(H.shape[1], 64) != result.upper:
        return None
    return (
        f"By counting: the values fit in {counted(intervals, 'interval')} shorter than alpha. "
        f"Over all points these form {counted(result.upper, 'box', 'boxes')}, and two hypotheses "
        "in one box are too close."
    )


def _ruled_out(result: Result[Any]) -> str:
    more, fewer = result.upper + 1, result.lower - 1
    if isinstance(result.witness, ShatteredSet | ShatteredTree) and result.alpha and more == 1:
        return f"At no point are two values {brief_number(result.alpha)} or more apart."
    if isinstance(result.witness, ShatteredSet):
        return f"No set of {counted(more, 'point')} is shattered."
    if isinstance(result.witness, ShatteredTree):
        return f"No tree of depth {more} is shattered."
    if result.measure == "structure":
        allowed = "allowed " * (getattr(result.witness, "min_gap", None) is not None)
        return f"Any choice of {counted(fewer, allowed + 'column')} leaves two rows equal."
    if result.measure == "teaching":
        return f"Some hypothesis is singled out by no set of {counted(fewer, 'point')}."
    if result.measure == "recursive_teaching":
        return (
            f"At some stage, none of the hypotheses left is singled out among them by "
            f"{counted(fewer, 'point')}, so no order of removal does better."
        )
    if result.measure == "packing":
        return f"Among any {more:,} hypotheses, two are closer than alpha at every point."
    return f"There is no such arrangement of {counted(more, 'point')}."


def _all_cases(result: Result[Any]) -> list[str] | None:
    """A complete case analysis, where the class is binary and the cases are few."""
    H = result.hypothesis_class
    if result.measure == "vc" and math.comb(H.shape[1], result.upper + 1) <= LISTED_CASES:
        return _missing_patterns(H, result.upper + 1)
    if result.measure == "littlestone" and H.shape[1] <= LISTED_CASES and len(H) <= SMALL_CLASS:
        return _failing_roots(H, result.upper)
    return None


def _missing_patterns(H: HypothesisClass, size: int) -> list[str]:
    lines = [f"Every set of {counted(size, 'point')} misses a pattern, and so does any larger set:"]
    for columns in combinations(range(H.shape[1]), size):
        block = H.cells.block(points=np.array(columns))
        missing = HypothesisClass(block).shatters(range(size)).missing or {}
        labels = " ".join(H.labels.text(int(code)) for code in missing.values())
        lines.append(f"  on {listed([H.points[x] for x in columns])}, no hypothesis gives {labels}")
    return lines


def _failing_roots(H: HypothesisClass, depth: int) -> list[str]:
    from dims.version_spaces import VersionSpaces

    spaces = VersionSpaces(H)
    lines = [
        f"A tree of depth {depth + 1} needs a root with a tree of depth {depth} on each side, "
        f"and so with {1 << depth} or more hypotheses on each side. Every root fails:"
    ]
    for point, column in zip(H.points, H.codes.T, strict=True):
        sides = sorted((0, 1), key=lambda code: int(np.count_nonzero(column == code)))
        code = next(code for code in sides if not spaces.reaches(column == code, depth))
        count = int(np.count_nonzero(column == code))
        left = counted(count, "hypothesis", "hypotheses")
        searched = f", and an exhaustive search finds no tree of depth {depth} among them"
        lines.append(
            f"  h({point}) = {H.labels.text(code)} leaves {left}" + searched * (count >= 1 << depth)
        )
    return lines
