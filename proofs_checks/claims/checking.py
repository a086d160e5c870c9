"""Checking claims on one class, at one scale or at all of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from typing import Any

from dims.errors import InputError
from dims.exact import Number, as_scale, brief_number, format_number
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class, counted
from dims.result import Interrupted
from dims.run import Budget, Progress
from proofs_checks.claims import builtin
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.knowledge import Knowledge
from proofs_checks.claims.rounds import Case, decide
from proofs_checks.claims.truth import Truth
from proofs_checks.claims.verdicts import Verdict
from proofs_checks.claims.vocabulary import CustomMeasures, Definition, span

SECONDS_FOR_BUILT_IN_CLAIMS = 20.0  # without a time limit, so that any class has an answer soon


@dataclass(frozen=True, repr=False)
class CheckResult:
    """A verdict for each claim. Index it by position, by name or by the claim's text."""

    hypothesis_class: HypothesisClass
    alpha: Fraction | None
    verdicts: tuple[Verdict, ...]
    notes: tuple[str, ...] = ()
    minor: frozenset[str] = frozenset()  # the names of the claims that are shown briefly
    skipped: tuple[str, ...] = ()  # minor claims that a moment did not settle; they have no verdict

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

    def lines(self) -> list[str]:
        """The report for people. The minor claims that hold share a line."""
        lines = list(self.notes)
        if any(verdict.claim.has_scale for verdict in self.verdicts):
            scale = "every scale a > 0" if self.alpha is None else f"a = {brief_number(self.alpha)}"
            lines.append(f"At {scale}, for n points, N hypotheses and K values per point:")
        brief = [v for v in self.verdicts if v.claim.name in self.minor and v.verdict == "holds"]
        for verdict in self.verdicts:
            if verdict.counts and verdict not in brief:
                lines += verdict.lines()
        if brief:
            more = counted(len(brief), "more inequality", "more inequalities")
            lines.append(f"holds     {more} (--all shows them)")
        if self.skipped:
            lines.append(f"skipped   {', '.join(self.skipped)} (slow here; --all works on them)")
        for verdict in self.verdicts:
            if not verdict.counts:
                lines += ["", "Not a theorem, and false for some classes:", *verdict.lines()]
        return lines

    def draw(self, path: str | PathLike[str]) -> None:
        """Plot the tightness of each claim against the scale, as .svg, .pdf or .png."""
        from proofs_checks.claims.plots import draw_tightness

        draw_tightness([v for v in self.verdicts if v.claim.name not in self.minor], path)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "alpha": None if self.alpha is None else format_number(self.alpha),
            "claims": [verdict.to_json() for verdict in self.verdicts],
            "skipped": list(self.skipped),
            "notes": list(self.notes),
        }


def check(
    hypothesis_class: ClassLike,
    claims: Claim | str | Iterable[Claim | str] | None = None,
    alpha: Number | None = None,
    *,
    measures: CustomMeasures | None = None,
    every: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> CheckResult:
    """Decide claims on a class, at the scale `alpha` or else at every scale a > 0.

    A claim is a `Claim`, its text, or the name of a built-in one. The default is every built-in
    claim that applies, for at most 20 seconds unless `time_limit` says otherwise. Unless
    `every`, minor ones are skipped if they are slow. A measure is only computed as exactly as the
    verdicts need.

    >>> check([[0], [1]], "sfat(a) <= 2*a", alpha=1).verdict
    'holds'
    >>> check([[0], [1]], "sfat(a) <= 2*a")[0].lines()[-1].strip()
    'fails for 0 < a < 0.5; holds for a >= 0.5'
    """
    if claims is None and time_limit is None:
        time_limit = SECONDS_FOR_BUILT_IN_CLAIMS
    budget = Budget(time_limit=time_limit, workers=workers, progress=progress)
    hypothesis_class = as_class(hypothesis_class)
    scale = None if alpha is None else as_scale(alpha)
    if not len(hypothesis_class):
        raise InputError("claims are about classes with at least one hypothesis, and this is empty")
    chosen, notes = _rescaled(hypothesis_class, _chosen(hypothesis_class, claims, measures))
    for claim in chosen:
        claim.require_scale(scale)
    has_major = any(claim.name not in builtin.INEQUALITIES for claim in chosen)
    minor = frozenset(builtin.INEQUALITIES if claims is None and has_major and not every else ())
    knowledge = Knowledge(hypothesis_class, budget)
    cases = [
        Case(claim, knowledge, scale, asked=claims is not None, minor=claim.name in minor)
        for claim in chosen
    ]

    def result() -> CheckResult:
        verdicts, skipped = [], []
        for case in cases:
            verdict, name = case.verdict, case.claim.name
            unfinished = verdict.verdict == "undecided" and Truth.UNDEFINED not in verdict.scales
            if case.minor and unfinished:
                skipped.append(name)
            else:
                verdicts.append(replace(verdict, counts=case.asked or name != builtin.SLOGAN))
        return CheckResult(hypothesis_class, scale, tuple(verdicts), notes, minor, tuple(skipped))

    try:
        decide(cases, budget)
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    finally:
        budget.close()
    return result()


def as_claim(claim: Claim | str, measures: CustomMeasures | None = None) -> Claim:
    """A claim from its text, or from the name of a built-in one."""
    if isinstance(claim, str) and re.fullmatch(r"\w[\w -]{0,40}", claim.strip()):
        return builtin.named(re.sub(r"[ _]+", "-", claim.strip().lower()))
    return Claim.of(claim, measures)


def _chosen(
    hypothesis_class: HypothesisClass,
    claims: Claim | str | Iterable[Claim | str] | None,
    measures: CustomMeasures | None,
) -> list[Claim]:
    if claims is None:
        every = [builtin.named(name) for name in builtin.NAMES]
        return [claim for claim in every if not claim.obstacle(hypothesis_class)]
    given = [claims] if isinstance(claims, Claim | str) else claims
    chosen = [as_claim(claim, measures) for claim in given]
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


def _rescaled(
    hypothesis_class: HypothesisClass, claims: list[Claim]
) -> tuple[list[Claim], tuple[str, ...]]:
    """The claims in the form that this class needs, and a note if that changed any."""
    names = [claim.name for claim in claims if claim.rescaled]
    if not (names and builtin.needs_rescaling(hypothesis_class)):
        return claims, ()
    note = (
        f"The values lie outside [0, 1], so they are rescaled for {' and '.join(names)}: "
        f"a becomes a/span, with span = {brief_number(span(hypothesis_class))}."
    )
    return [claim.rescaled or claim for claim in claims], (note,)
