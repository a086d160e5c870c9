"""How tight claims are on one class, plotted against the scale."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from os import PathLike

from dims.draw.style import PALETTE, new_figure, plain, save_figure, styled
from dims.errors import InputError
from proofs_checks.claims.readings import Reading, ordered_sides
from proofs_checks.claims.truth import Truth, truth
from proofs_checks.claims.verdicts import Verdict

SAMPLES = 240
LONGEST_LABEL = 60
LINE_STYLES = ("-", "--", "-.", ":")


@styled()
def draw_tightness(verdicts: Sequence[Verdict], path: str | PathLike[str]) -> None:
    """A curve for each inequality with a scale, broken where its ratio is not known."""
    drawn = [v for v in verdicts if len(v.pieces) > 1 and ordered_sides(v.claim.body)]
    if not drawn:
        raise InputError("there is nothing to plot: no inequality here changes with the scale")
    # The plot ends where the dimensions of some claim have taken their last step.
    top = min(Fraction(verdict.pieces[-1].scales.low) for verdict in drawn)
    figure = new_figure(6.4, 3.8)
    axes = figure.add_subplot()
    axes.axhline(1, color="0.6", linewidth=0.8)
    for index, verdict in enumerate(drawn):
        label = verdict.claim.name or verdict.claim.text[:LONGEST_LABEL]
        scales, ratios = zip(*_curve(verdict, top), strict=True)
        color, style = PALETTE[index % len(PALETTE)], LINE_STYLES[index % len(LINE_STYLES)]
        axes.plot(scales, ratios, style, color=color, label=plain(label))
    axes.set(xlabel="scale a", ylabel="tightness (above 1, the claim fails)", xlim=0, ylim=0)
    axes.legend()
    save_figure(figure, path)


def _curve(verdict: Verdict, top: Fraction) -> Iterator[tuple[float, float]]:
    claim = verdict.claim
    for scales, values in verdict.pieces:
        low, high = scales.low, min(scales.high, top)
        if low < high:
            count = math.ceil(SAMPLES * (high - low) / top)
            for share in (Fraction(1, 1000), *range(1, count + 1)):
                a = low + (high - low) * Fraction(share) / count
                reading = Reading(claim, a, values)
                met = truth(claim.condition, reading.scope) is Truth.TRUE
                ratio = reading.tightness if met else None
                yield float(a), math.nan if ratio is None else ratio
