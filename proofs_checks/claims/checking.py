"""Checking claims on one class, at one scale or at all of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from dims.errors import InputError, TooLargeError
from dims.exact import Number, as_scale, brief_number, format_number
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class, counted
from dims.result import Interrupted
from dims.run import Budget, Progress, Stopped
from proofs_checks.claims import builtin
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.knowledge import Knowledge
from proofs_checks.claims.scales import Piece
from proofs_checks.claims.verdicts import Verdict, judge
from proofs_checks.claims.vocabulary import CustomMeasures, Definition, span
from proofs_checks.jobs.pauses import pausing_for

# Every measure first gets a moment, and then ever longer if a verdict still depends on it.
FIRST_SECONDS = 0.1
GROWTH = 8
SECONDS_FOR_EXACT_SIDES = 4.0  # after this, a settled claim is shown with the bounds at hand
SECONDS_TO_JUDGE = 0.25  # allowed to each claim even when the time is up


@dataclass(frozen=True, repr=False)
class CheckResult:
    """A verdict for each claim. Index it by position, by name or by the claim's text."""

    hypothesis_class: HypothesisClass
    alpha: Fraction | None
    verdicts: tuple[Verdict, ...]
    notes: tuple[str, ...] = ()
    minor: frozenset[str] = frozenset()  # names of the claims that are only counted if they hold

    @property
    def verdict(self) -> str:
        """The worst verdict among the claims that count."""
        found = {verdict.verdict for verdict in self.verdicts if verdict.counts}
        return next((word for word in ("violated", "undecided") if word in found), "holds")

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self.verdicts)

    def __getitem__(self, key: int | str) -> Verdict:
        if isinstance(key, int):
            return self.verdicts[key]
        return {name: v for v in self.verdicts for name in (v.claim.text, v.claim.name)}[key]

    def __bool__(self) -> bool:
        raise TypeError("a check has three outcomes; compare .verdict with 'holds'")

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self, *, every: bool = False) -> list[str]:
        """The report for people. Minor claims that hold are only counted, unless `every`."""
        lines = list(self.notes)
        if any(verdict.claim.has_scale for verdict in self.verdicts):
            scale = "every scale a > 0" if self.alpha is None else f"a = {brief_number(self.alpha)}"
            lines.append(f"At {scale}:")
        hidden = 0
        for verdict in self.verdicts:
            if not every and verdict.claim.name in self.minor and verdict.verdict == "holds":
                hidden += 1
            elif verdict.counts:
                lines += verdict.lines()
        if hidden:
            more = counted(hidden, "more inequality", "more inequalities")
            lines.append(f"{'holds':<10}{more} (--all shows them)")
        for verdict in self.verdicts:
            if not verdict.counts:
                lines += ["", "Not a theorem, and false for some classes:", *verdict.lines()]
        return lines

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "alpha": None if self.alpha is None else format_number(self.alpha),
            "claims": [verdict.to_json() for verdict in self.verdicts],
            "notes": list(self.notes),
        }


def check(
    hypothesis_class: ClassLike,
    claims: Claim | str | Iterable[Claim | str] | None = None,
    alpha: Number | None = None,
    *,
    measures: CustomMeasures | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> CheckResult:
    """Decide claims on a class, at the scale `alpha` or else at every scale a > 0.

    A claim is a `Claim`, its text, or the name of a built-in one. The default is every built-in
    claim that applies. A measure is only computed as exactly as the verdicts need.

    >>> check([[0], [1]], "sfat(a) <= 2*a", alpha=1).verdict
    'holds'
    >>> check([[0], [1]], "sfat(a) <= 2*a")[0].lines()[-1].strip()
    'fails for 0 < a < 0.5; holds for a >= 0.5'
    """
    budget = Budget(time_limit=time_limit, workers=workers, progress=progress)
    hypothesis_class = as_class(hypothesis_class)
    scale = None if alpha is None else as_scale(alpha)
    if not len(hypothesis_class):
        raise InputError("claims are about classes with at least one hypothesis, and this is empty")
    rescaled = builtin.needs_rescaling(hypothesis_class)
    chosen = _chosen(hypothesis_class, claims, measures, rescaled)
    for claim in chosen:
        claim.require_scale(scale)
    minor = frozenset(builtin.INEQUALITIES if claims is None else ())
    verdicts = [Verdict(claim, "undecided", reason="not reached") for claim in chosen]

    def result() -> CheckResult:
        asked = claims is not None
        marked = [replace(v, counts=asked or v.claim.name != builtin.SLOGAN) for v in verdicts]
        notes = _rescaling_notes(hypothesis_class, chosen)
        return CheckResult(hypothesis_class, scale, tuple(marked), notes, minor)

    try:
        _decide(Knowledge(hypothesis_class, budget), verdicts, scale, minor, claims is None)
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    finally:
        budget.close()
    return result()


def as_claim(
    claim: Claim | str, measures: CustomMeasures | None = None, *, rescaled: bool = False
) -> Claim:
    """A claim from its text, or from the name of a built-in one."""
    if isinstance(claim, str) and claim.strip().lower() in builtin.NAMES:
        return builtin.named(claim.strip().lower(), rescaled=rescaled)
    return Claim.of(claim, measures)


def _chosen(
    hypothesis_class: HypothesisClass,
    claims: Claim | str | Iterable[Claim | str] | None,
    measures: CustomMeasures | None,
    rescaled: bool,
) -> list[Claim]:
    if claims is None:
        every = [builtin.named(name, rescaled=rescaled) for name in builtin.NAMES]
        return [claim for claim in every if not claim.obstacle(hypothesis_class)]
    given = [claims] if isinstance(claims, Claim | str) else claims
    chosen = [as_claim(claim, measures, rescaled=rescaled) for claim in given]
    if not chosen:
        raise InputError("there is no claim to check")
    meanings: dict[str, Definition] = {}
    for claim in chosen:
        if obstacle := claim.obstacle(hypothesis_class):
            raise InputError(obstacle)
        for name, definition in claim.definitions.items():
            if meanings.setdefault(name, definition) != definition:
                raise InputError(f"two of the claims give the name {name} different meanings")
    return chosen


def _rescaling_notes(hypothesis_class: HypothesisClass, claims: list[Claim]) -> tuple[str, ...]:
    names = [c.name for c in claims if c.name in builtin.SCALED_TO_UNIT and "span" in c.definitions]
    if not names:
        return ()
    width = brief_number(span(hypothesis_class))
    return (
        f"The values lie outside [0, 1], so they are rescaled for {' and '.join(names)}: each "
        f"point is shifted, and a becomes a/span, with span = {width}.",
    )


def _decide(
    knowledge: Knowledge,
    verdicts: list[Verdict],
    alpha: Fraction | None,
    minor: frozenset[str],
    skip_too_large: bool,
) -> None:
    """Update `verdicts` in rounds, so that one hard measure does not starve the other claims."""
    budget, seconds = knowledge.budget, FIRST_SECONDS
    judged: dict[int, list[Piece]] = {}
    needed: dict[int, list[Piece]] = {}

    def update(index: int) -> None:
        claim = verdicts[index].claim
        try:
            pieces = knowledge.pieces(claim, alpha, seconds)
            if pieces != judged.get(index):
                judged[index] = pieces
                limit = max(min(budget.remaining, 1e9), SECONDS_TO_JUDGE)
                with pausing_for(Budget(time_limit=limit)):
                    verdicts[index], needed[index] = judge(claim, pieces)
        except (Stopped, TooLargeError) as limit:
            if isinstance(limit, TooLargeError) and not skip_too_large:
                raise
            if verdicts[index].verdict == "undecided":
                reason = f"stopped by {limit}" if isinstance(limit, Stopped) else str(limit)
                verdicts[index] = Verdict(claim, "undecided", reason=reason)
            judged[index], needed[index] = [], []

    def wanted(index: int) -> list[Piece]:
        shown = verdicts[index].claim.name not in minor
        if not needed[index] and shown and budget.elapsed < SECONDS_FOR_EXACT_SIDES:
            return [piece for piece in judged[index] if not piece.is_known]
        return needed[index]

    for index in range(len(verdicts)):
        update(index)
    while budget.remaining and (open_claims := [i for i in range(len(verdicts)) if wanted(i)]):
        worked = False
        for index in open_claims:
            update(index)  # work for another claim may have settled this one
            allowed = seconds if needed[index] else min(seconds, FIRST_SECONDS * GROWTH * 2)
            claim = verdicts[index].claim
            if any(knowledge.tighten(claim, piece, allowed) for piece in wanted(index)):
                worked = True
                update(index)
        if not worked:
            if seconds > 1e9:
                break  # more time no longer helps, as when a user's measure only gives bounds
            seconds *= GROWTH
    for index in range(len(verdicts)):
        if needed[index]:
            update(index)
