"""The verdict on one claim, from the pieces that cover its scales."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from dims.exact import format_number
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.enclosures import Scope
from proofs_checks.claims.intervals import INFINITY, Interval
from proofs_checks.claims.readings import Reading, describe_scales, ordered_sides
from proofs_checks.claims.scales import Piece, exceeds, member, peak, sweep
from proofs_checks.claims.syntax import Node, apply, number
from proofs_checks.claims.truth import Truth, why_undefined

BISECTIONS_FOR_WORST_SCALE = 6
RANGES_SHOWN = 3

Word: TypeAlias = Literal["holds", "violated", "undecided"]
_WORDS: dict[Truth, Word] = {
    Truth.TRUE: "holds",
    Truth.FALSE: "violated",
    Truth.UNDEFINED: "undecided",
    Truth.UNKNOWN: "undecided",
}


@dataclass(frozen=True)
class Verdict:
    """`holds` and `violated` are proven. `reading` is at the worst scale that was found."""

    claim: Claim
    verdict: Word
    reading: Reading | None = None
    reason: str = ""  # why it is undecided, or what limits a "holds"
    scales: dict[Truth, list[Interval]] = field(default_factory=dict, repr=False)
    pieces: Sequence[Piece] = field(default=(), repr=False)
    counts: bool = True  # False for a statement that is shown because it can fail

    def __bool__(self) -> bool:
        raise TypeError("a verdict has three values; compare .verdict with 'holds'")

    @property
    def tightness(self) -> float | None:
        return None if self.reading is None else self.reading.tightness

    def where(self, outcome: Truth) -> str:
        return _described(self.scales.get(outcome, []))

    def lines(self) -> list[str]:
        title = f"{self.claim.name}: {self.claim}" if self.claim.name else self.claim.text
        if self.verdict == "holds" and Truth.UNDEFINED in self.scales:
            title += f"   (only for {self.where(Truth.TRUE)})"
        details = []
        if self.reading is not None and str(self.reading):
            tightness = self.tightness if self.verdict == "holds" else None
            if tightness is not None and tightness < 1:
                tightness = min(tightness, 0.999)  # rounding must not suggest equality
            more = "" if all(piece.is_known for piece in self.pieces) else " or more"
            lead = "" if tightness is None else f"tightness {tightness:.3g}{more}: "
            details.append(f"{lead}{self.reading}")
        if self.reason:
            details.append(self.reason)
        if self.verdict != "holds" and sum(map(len, self.scales.values())) > 1:
            outcomes = {"fails": Truth.FALSE, "holds": Truth.TRUE}
            found = [f"{word} for {self.where(t)}" for word, t in outcomes.items() if self.where(t)]
            details += ["; ".join(found)] if found else []
        return [f"{self.verdict:<10}{title}", *(f"{'':<10}{detail}" for detail in details)]

    def to_json(self) -> dict[str, Any]:
        reading: dict[str, Any] = {"scale": None, "sides": [], "values": {}}
        return {
            "claim": self.claim.text,
            "name": self.claim.name or None,
            "verdict": self.verdict,
            "sets_exit_status": self.counts,
            **(reading if self.reading is None else self.reading.to_json()),
            "tightness": self.tightness,
            "reason": self.reason or None,
            "undefined": Truth.UNDEFINED in self.scales,
            "scales": {
                outcome.name.lower(): [_range_as_json(scales) for scales in ranges]
                for outcome, ranges in self.scales.items()
                if self.claim.has_scale
            },
        }


def judge(claim: Claim, pieces: list[Piece]) -> tuple[Verdict, list[Piece]]:
    """The verdict, and the pieces where tighter bounds might change it."""
    parts: dict[Truth, list[tuple[Interval, Piece]]] = {}
    for piece in pieces:
        for part, outcome in sweep(claim.statement, piece):
            parts.setdefault(outcome, []).append((part, piece))
    scales = {t: _joined(part for part, _ in parts[t]) for t in Truth if t in parts}
    places = {t: f" for {_described(scales[t])}" * claim.has_scale for t in scales}
    # The outcome that matters most, with one scale that has it.
    outcome = next(
        t for t in (Truth.FALSE, Truth.UNKNOWN, Truth.UNDEFINED, Truth.TRUE) if t in parts
    )
    if outcome is Truth.UNDEFINED and _is_out_of_range(claim, parts[outcome], pieces):
        outcome = Truth.TRUE
    part, piece = parts[outcome][0]
    reading: Reading | None = Reading(claim, member(part), piece.values)
    reasons, loose = [], []
    if Truth.UNDEFINED in parts:
        part, piece = parts[Truth.UNDEFINED][0]
        why = why_undefined(claim.statement, Scope(part, piece.values))
        reasons.append(f"undefined{places[Truth.UNDEFINED]}: {why}")
    if outcome is Truth.FALSE:
        reading = _worst(claim, apply("not", claim.statement), pieces, _excesses(claim)) or reading
    elif outcome is Truth.UNKNOWN:
        unsettled = {id(piece): piece for _, piece in parts[outcome]}
        loose = [piece for piece in unsettled.values() if not piece.is_known]
        cause = "the bounds do not settle it" if loose else "too close to decide"
        reasons.append(cause + places[outcome])
    elif outcome is Truth.TRUE:
        if _conditions(claim, pieces) == {Truth.FALSE}:
            reading, reasons = None, ["only because its condition is never met"]
        else:
            reading = _tightest(claim, pieces) or reading
    str(reading)  # its sides are worked out now, while the time limit applies
    return Verdict(claim, _WORDS[outcome], reading, "; ".join(reasons), scales, pieces), loose


def _is_out_of_range(
    claim: Claim, undefined: list[tuple[Interval, Piece]], pieces: list[Piece]
) -> bool:
    """Whether these parts lie above 1 and past the last breakpoint, with a real case before.

    Every class has such scales, where its dimensions are 0. Counting them would leave a claim
    that divides by a dimension undecided on every class, so they are only reported.
    """
    last = max(pieces[-1].scales.low, 1)
    beyond = all(part.low > last or (part.low == last and part.low_open) for part, _ in undefined)
    return beyond and Truth.TRUE in _conditions(claim, pieces[:-1])


def _conditions(claim: Claim, pieces: list[Piece]) -> set[Truth]:
    return {outcome for piece in pieces for _, outcome in sweep(claim.condition, piece)}


def _tightest(claim: Claim, pieces: list[Piece]) -> Reading | None:
    measures = _ratios(claim), _excesses(claim), [number(0)]
    return next(filter(None, (_worst(claim, claim.condition, pieces, m) for m in measures)), None)


def _described(ranges: list[Interval]) -> str:
    shown = [describe_scales(scales) for scales in ranges[:RANGES_SHOWN]]
    return " and ".join(shown + ["more"] * (len(ranges) > RANGES_SHOWN))


def _excesses(claim: Claim) -> list[Node]:
    return [apply("-", *sides) for sides in ordered_sides(claim.body)]


def _ratios(claim: Claim) -> list[Node]:
    """Undefined where the larger side is not positive, since a ratio then says nothing."""
    return [
        apply("/", smaller, apply("max", larger, number(0)))
        for smaller, larger in ordered_sides(claim.body)
    ]


def _worst(
    claim: Claim, condition: Node, pieces: list[Piece], scores: list[Node]
) -> Reading | None:
    """The reading where the condition is met and a score is highest.

    Coarse scales win ties, except those past the last breakpoint, where the dimensions are 0.
    """
    best, highest = None, -INFINITY
    for piece in [*reversed(pieces[:-1]), pieces[-1]]:
        for score in scores:
            found = peak(score, condition, piece, BISECTIONS_FOR_WORST_SCALE)
            if found.value and found.scale and exceeds(found.value.low, highest):
                best, highest = Reading(claim, found.scale, piece.values), found.value.low
    return best


def _joined(parts: Iterable[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for part in sorted(parts):
        if joined and joined[-1].high == part.low and joined[-1].high_open != part.low_open:
            joined[-1] = joined[-1]._replace(high=part.high, high_open=part.high_open)
        else:
            joined.append(part)
    return joined


def _range_as_json(scales: Interval) -> dict[str, Any]:
    return {
        "from": format_number(scales.low),
        "to": None if scales.high == INFINITY else format_number(scales.high),
        "includes_from": not scales.low_open,
        "includes_to": not scales.high_open,
    }
