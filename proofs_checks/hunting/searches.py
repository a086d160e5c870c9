"""Looking for a counterexample, for a class that meets a condition, or for a maximum."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from dims.errors import InputError
from dims.exact import Number, as_scale
from dims.hypothesis_class import HypothesisClass
from dims.result import Interrupted
from dims.run import Budget, Stopped
from proofs_checks.claims.checking import as_claim
from proofs_checks.claims.claim import Claim, Expression
from proofs_checks.claims.intervals import INFINITY
from proofs_checks.claims.knowledge import Knowledge
from proofs_checks.claims.readings import Reading
from proofs_checks.claims.scales import exceeds
from proofs_checks.claims.truth import Truth, truth
from proofs_checks.claims.vocabulary import CustomMeasures
from proofs_checks.hunting.batches import require_levels
from proofs_checks.hunting.goals import Find, Goal
from proofs_checks.hunting.grids import as_unit_class, require_count, require_grid
from proofs_checks.hunting.hunt import Hunt
from proofs_checks.hunting.outcomes import Covered, SearchResult
from proofs_checks.hunting.plans import Plan, default_levels
from proofs_checks.jobs import Job, JobOptions

DEFAULT_POINTS = 4
FURTHER_POINTS = range(5, 7)  # some plausible inequalities first fail here
RESTARTS = 40
MAX_RESTARTS = 1_000_000
MAX_CLASSES = 10**11
MAX_SEED = 2**32 - 1


class SearchOptions(JobOptions, total=False):
    seed: int
    restarts: int  # of local search, which runs where enumeration cannot
    max_classes: int | None  # the most classes to enumerate on one grid, up to symmetry


def refute(
    claim: Claim | str,
    points: int | None = None,
    levels: int | None = None,
    alpha: Number | None = None,
    *,
    measures: CustomMeasures | None = None,
    **options: Unpack[SearchOptions],
) -> SearchResult:
    """Look for a smallest counterexample on 1 to `points` points, at `alpha` or at any scale.

    Values lie on `levels` equally spaced levels in [0, 1]. By default that is two if the claim is
    about binary classes, and otherwise ever more. Without `points`, it is 4, and the named families
    are then tried on 5 and 6 points too.

    >>> result = refute("littlestone <= vc")
    >>> result.verdict, result.counterexample.shape, result.smallest
    ('refuted', (4, 3), True)
    """
    goal = Goal("refute", as_claim(claim, measures), None if alpha is None else as_scale(alpha))
    return _search(goal, points, levels, **options)


def find(
    condition: Claim | str,
    points: int | None = None,
    levels: int | None = None,
    alpha: Number | None = None,
    *,
    measures: CustomMeasures | None = None,
    **options: Unpack[SearchOptions],
) -> SearchResult:
    """Look for a smallest class that meets a condition, in the way that `refute` does.

    >>> find("vc == 2 and littlestone == 3").example.shape
    (8, 4)
    """
    goal = Goal("find", as_claim(condition, measures), None if alpha is None else as_scale(alpha))
    return _search(goal, points, levels, **options)


def maximise(
    expression: Expression | str,
    points: int | None = None,
    levels: int | None = None,
    alpha: Number | None = None,
    *,
    measures: CustomMeasures | None = None,
    **options: Unpack[SearchOptions],
) -> SearchResult:
    """Look for the class and scale with the largest value, among those where it is defined.

    >>> maximise("littlestone / vc", points=3).value
    2.0
    """
    formula = Expression.of(expression, measures)
    goal = Goal("maximise", formula, None if alpha is None else as_scale(alpha))
    return _search(goal, points, levels, **options)


def _search(
    goal: Goal,
    points: int | None,
    levels: int | None,
    *,
    seed: int = 0,
    restarts: int = RESTARTS,
    max_classes: int | None = None,
    **options: Unpack[JobOptions],
) -> SearchResult:
    looks_further = points is None and goal.kind != "maximise"
    points = DEFAULT_POINTS if points is None else points
    require_grid(points, levels)
    require_count("seed", seed, 0, MAX_SEED)
    require_count("restarts", restarts, 0, MAX_RESTARTS)
    if max_classes is not None:
        require_count("max_classes", max_classes, 1, MAX_CLASSES)
    require_levels(goal.formula.definitions, levels or 2)
    goal.formula.require_scale(goal.alpha)
    levels = default_levels(goal) if levels is None else int(levels)
    plan = Plan(goal, int(points), levels, max_classes and int(max_classes))
    hunt = Hunt(plan, int(seed), int(restarts))
    parameters = {
        "job": goal.kind,
        **goal.formula.fingerprint(),
        "points": plan.points,
        "levels": plan.levels,
        "alpha": None if goal.alpha is None else str(goal.alpha),
        "seed": hunt.seed,
        "restarts": hunt.restarts,
        "max_classes": plan.max_classes,
    }
    parameters |= {"further points": FURTHER_POINTS[-1]} if looks_further else {}
    try:
        with Job(parameters, **options) as job:
            hunt.run(job)
            if looks_further and not hunt.is_satisfied:
                hunt.try_candidates(job, "named families on more points", FURTHER_POINTS)
    except Stopped as limit:
        return _result(hunt, str(limit))
    except KeyboardInterrupt:
        raise Interrupted(_result(hunt, "an interrupt")) from None
    return _result(hunt, None)


def _result(hunt: Hunt, limit: str | None) -> SearchResult:
    goal, best, tally = hunt.goal, hunt.best, hunt.tally
    covered = tuple(Covered(*grid[:2], rows) for grid, rows in hunt.rows_done.items() if rows)
    if hunt.is_satisfied:
        verdict, stopped_by = "refuted" if goal.kind == "refute" else "found", limit
    else:
        stopped_by = limit or _obstacle(hunt)
        verdict = "stopped" if stopped_by else "exhausted"
    example = None if best is None else as_unit_class(np.array(best.rows), best.levels)
    whole = [each.levels for each in covered if each.points == hunt.plan.points and each.is_whole]
    return SearchResult(
        goal=goal,
        verdict=verdict,
        points=hunt.plan.points,
        levels=best.levels if best else max(whole, default=hunt.plan.levels),
        example=example,
        reading=None if best is None or example is None else _confirmed(goal, best, example),
        source=hunt.source,
        smallest=_is_smallest(hunt),
        covered=covered,
        classes=tally.classes,
        labelled=tally.labelled,
        undefined=tally.undefined,
        undecided=tally.undecided,
        bound=tally.bound if best is None else max(tally.bound, best.value),
        candidates=hunt.candidates_tried,
        climbs=hunt.climbs,
        stopped_by=stopped_by,
    )


def _obstacle(hunt: Hunt) -> str | None:
    """Why a search that ran to its end may still not be called exhaustive."""
    if not hunt.is_complete:
        return "the number of classes"
    if hunt.tally.undecided or (hunt.best is None and hunt.tally.bound > -INFINITY):
        return "values too close or too large to compare"
    if hunt.tally.undefined and hunt.goal.kind == "refute":
        return "an undefined side"
    return None


def _is_smallest(hunt: Hunt) -> bool:
    """Whether all that is smaller was enumerated on the example's own grid."""
    if hunt.best is None or not hunt.is_satisfied or hunt.tally.undecided:
        return False
    points, levels, rows = hunt.best.size
    done = {grid.points: count for grid, count in hunt.rows_done.items() if grid.levels == levels}
    fewer_points = all(done.get(n) == levels**n for n in range(1, points))
    return fewer_points and done.get(points, 0) >= rows - 1


def _confirmed(goal: Goal, found: Find, example: HypothesisClass) -> Reading:
    """Measure the example again, with the calculators in place of the batches."""
    (piece,) = Knowledge(example, Budget()).pieces(goal.formula, found.scale, INFINITY)
    reading = Reading(goal.formula, found.scale, piece.values)
    agrees = truth(goal.wanted, reading.scope) is Truth.TRUE
    if agrees and goal.kind == "maximise":
        value = reading.value(goal.formula.body)
        agrees = value is not None and not exceeds(found.value, value.low)
    if agrees:
        return reading
    if goal.formula.fingerprint()["measures"]:
        raise InputError(
            f"measured again, the class {found.rows} gave another answer; a measure must be "
            "deterministic, and stepwise only if it is declared so"
        )
    raise AssertionError(f"measured again, {found} gave another answer, which is a bug")
