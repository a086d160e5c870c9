"""Verdicts, computed from the data. Each says how strong its evidence is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dims.arrays import Floats
from dims.hypothesis_class import counted
from learners.verdicts import ROUNDING, Estimate, compare, student

if TYPE_CHECKING:
    import pandas as pd

CONFIDENCE = 0.999  # for all the points of one finding together, by Bonferroni's inequality

EXACT = "checked exactly"
WITHIN = "within its explicit bound"
AGREES = "agrees with its exact value"
ILLUSTRATED = "growth rate illustrated"
NOT_SEEN = "rate not seen"
VACUOUS, UNDECIDED, FAILED = "vacuous", "undecided", "failed"
MEANINGS = {
    EXACT: "Computed exactly on each instance. That is no proof for other instances.",
    WITHIN: f"At {CONFIDENCE:.1%} confidence for all points together (Student's intervals), or in "
    "every run where the bound holds for every sequence.",
    AGREES: f"The theory gives the mean exactly, and the {CONFIDENCE:.1%} intervals contain it.",
    ILLUSTRATED: "The 95% interval of a fitted exponent meets what the theorem's own formula gives "
    "on the same points, logarithms included, and excludes a stated rival. No slack is allowed. "
    "Where the theorem says “at most”, the exponent may be lower. That illustrates a rate and "
    "cannot verify it.",
    NOT_SEEN: "That interval misses the theorem's exponent. This is no pass, and no refutation "
    "either: a rate holds up to constants. Up to one true exponent in twenty is missed by chance.",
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


def _slope_weights(x: Any) -> Floats:
    """The least-squares slope of log y against log x is the sum of these times log y."""
    logs = np.log(np.asarray(x, float))
    weights: Floats = (logs - logs.mean()) / (len(logs) * logs.var())
    return weights


def exponent(data: pd.DataFrame, x: str) -> Estimate:
    """The slope of the means on logarithmic axes, with its 95% interval.

    The interval is that of the sampling errors. One from the residuals would widen for a curve
    that is no power law, and so reward it.
    """
    if not (data["mean"] > 0).all() or data[x].nunique() < 2:
        return Estimate(np.nan, np.nan, np.nan)
    weights = _slope_weights(data[x])
    error = float(np.linalg.norm(weights * data["standard_error"] / data["mean"]))
    slope = float(weights @ np.log(data["mean"]))
    return student(slope, error, int((data["runs"] - 1).sum()), 0.95)


def growth(
    data: pd.DataFrame, x: str, text: str, *, upper: Any, lower: Any = None, rival: float
) -> Finding:
    """Whether the means grow with `x` as the theorem's formulas do on the same points.

    `upper` and `lower` hold those formulas, up to constants. `rival` is the exponent that the
    theorem rules out, such as 1 in T: an interval that contains both shows nothing.
    """
    slope, low, high = exponent(data, x)
    if np.isnan(slope):
        return Finding(UNDECIDED, f"{text}: no power law fits, as some mean is not positive.")
    formulas = (np.asarray(formula, float) for formula in (upper, lower) if formula is not None)
    slopes = [float(_slope_weights(data[x]) @ np.log(formula)) for formula in formulas]
    least, most = -np.inf if lower is None else min(slopes), max(slopes)
    theory = " to ".join(dict.fromkeys(f"{value:z.3f}" for value in sorted(slopes)))
    met = low <= most + ROUNDING and high >= least - ROUNDING
    return Finding(
        NOT_SEEN if not met else UNDECIDED if low <= rival <= high else ILLUSTRATED,
        f"{text}: exponent {slope:z.3f} (95% interval {low:z.3f} to {high:z.3f}). On these points "
        f"the theorem has {'at most ' * (lower is None)}{theory}; the rival is {rival:g}.",
    )
