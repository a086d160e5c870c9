"""Verdicts, computed from the data. Each says how strong its evidence is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dims.hypothesis_class import counted
from learners.verdicts import ROUNDING, Estimate, compare, student

if TYPE_CHECKING:
    import pandas as pd

CONFIDENCE = 0.999  # for all the points of one finding together, by Bonferroni's inequality
EXPONENT_SLACK = 0.15  # logarithms bend a power law at any size that can be run

EXACT = "checked exactly"
WITHIN = "within its explicit bound"
AGREES = "agrees with its exact value"
ILLUSTRATED = "growth rate illustrated"
VACUOUS, UNDECIDED, FAILED = "vacuous", "undecided", "failed"
MEANINGS = {
    EXACT: "Computed exactly on each instance. That is no proof for other instances.",
    WITHIN: f"At {CONFIDENCE:.1%} confidence for all points together (Student's intervals), or in "
    "every run where the bound holds for every sequence.",
    AGREES: f"The theory gives the mean exactly, and the {CONFIDENCE:.1%} intervals contain it.",
    ILLUSTRATED: f"The 95% interval of a fitted exponent comes within {EXPONENT_SLACK} of the "
    "theorem's, which allows for logarithms. That illustrates a rate and cannot verify it.",
    VACUOUS: "The bound is T times the range of the loss or more, so any learner meets it.",
    UNDECIDED: "The data settle nothing at this size.",
    FAILED: "The data contradict the statement.",
}


class Finding(NamedTuple):
    verdict: str
    text: str


def intervals(data: pd.DataFrame, confidence: float | None = None) -> list[Estimate]:
    level = confidence or 1 - (1 - CONFIDENCE) / len(data)
    columns = zip(data["mean"], data["standard_error"], data["runs"], strict=True)
    return [student(mean, error, runs - 1, level) for mean, error, runs in columns]


def exactly(holds: Iterable[Any], text: str) -> Finding:
    outcomes = list(map(bool, holds))
    verdict = UNDECIDED if not outcomes else EXACT if all(outcomes) else FAILED
    return Finding(verdict, f"{text}: {sum(outcomes)} of {counted(len(outcomes), 'case')}.")


def _summed_up(verdicts: list[str], text: str, detail: str = "") -> Finding:
    counts = Counter(verdicts)
    order = {"violated": FAILED, "undecided": UNDECIDED, "within": WITHIN, "vacuous": VACUOUS}
    verdict = next((word for key, word in order.items() if counts[key]), UNDECIDED)
    tally = ", ".join(f"{key} at {counted(count, 'point')}" for key, count in counts.items())
    return Finding(verdict, f"{text}: {tally}{detail}.")


def below_bound(data: pd.DataFrame, text: str) -> Finding:
    """Compares each row with its `bound`. Vacuous points are counted, and pass nothing."""
    verdicts: list[str] = []
    ratios = []
    for row, (_, low, high) in zip(data.to_dict("records"), intervals(data), strict=True):
        if row["bound_on_every_run"]:
            low = high = row["largest"]
        bound = None if row["bound"] is None or np.isnan(row["bound"]) else row["bound"]
        verdicts.append(compare(low, high, bound, row["trivial_bound"]))
        if bound and verdicts[-1] != "vacuous":
            ratios.append((high if row["bound_on_every_run"] else row["mean"]) / bound)
    detail = f"; it reaches {max(ratios):.0%} of the bound" if ratios else ""
    return _summed_up(verdicts, text, detail)


def above_bound(data: pd.DataFrame, text: str) -> Finding:
    """Compares each row with `forced`, a lower bound on its mean."""
    pairs = zip(intervals(data), data["forced"], strict=True)
    return _summed_up([compare(-high, -low, -forced) for (_, low, high), forced in pairs], text)


def agrees(data: pd.DataFrame, text: str) -> Finding:
    """Whether each row's interval contains its `expected` value."""
    pairs = zip(intervals(data), data["expected"], strict=True)
    met = sum(low - ROUNDING <= value <= high + ROUNDING for (_, low, high), value in pairs)
    return Finding(AGREES if met == len(data) else FAILED, f"{text}: {met} of {len(data)} points.")


def exponent(data: pd.DataFrame, x: str, y: str = "mean") -> Estimate:
    """The slope of log y against log x by least squares, with its 95% interval."""
    from scipy.stats import linregress

    if not (data[y] > 0).all():
        return Estimate(np.nan, np.nan, np.nan)
    fit = linregress(np.log(data[x].astype(float)), np.log(data[y].astype(float)))
    return student(float(fit.slope), float(np.nan_to_num(fit.stderr)), len(data) - 2, 0.95)


def growth(
    data: pd.DataFrame, x: str, theory: float, text: str, *, at_most: bool = False, y: str = "mean"
) -> Finding:
    """Whether the fitted exponent is near that of the theory, or with `at_most` not above it."""
    slope, low, high = exponent(data, x, y)
    sharp = high - low <= 4 * EXPONENT_SLACK  # a wide interval would fit any theory
    miss = max(low - theory, 0 if at_most else theory - high)
    gap = f", which the interval misses by {miss:.2f}" if miss >= 0.005 else ""
    return Finding(
        ILLUSTRATED if miss <= EXPONENT_SLACK and sharp else UNDECIDED,
        f"{text}: exponent {slope:z.2f} (95% interval {low:z.2f} to {high:z.2f}); "
        f"the theory gives {'at most ' * at_most}{theory:.2g}{gap}.",
    )
