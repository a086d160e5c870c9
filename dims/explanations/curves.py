"""Profiles and growth functions in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dims.draw.text import listed
from dims.exact import brief_number
from dims.explanations.optimality import BY_SEARCH, counting_argument
from dims.hypothesis_class import counted
from dims.measures import MEASURES
from dims.result import Result

if TYPE_CHECKING:
    from dims.growth_function import Growth
    from dims.profiles import Profile

SHOWN_STEPS = 20


def profile_sections(profile: Profile) -> list[tuple[str, list[str]]]:
    measure, H = MEASURES[profile.measure], profile.hypothesis_class
    monotone = (
        "A witness at one scale is a witness at every smaller one, so the value falls in steps as "
        "alpha grows. It can fall only just after a difference of two values at one point."
    )
    sections = [(f"Definition: {measure.title}", [measure.definition, monotone])]
    if not len(H):
        return [*sections, ("By convention", ["The class has no hypotheses, so the value is -1."])]
    for step in profile.steps[:SHOWN_STEPS]:
        start, end = brief_number(step.start), brief_number(step.end)
        result = Result(profile.measure, H, step.lower, step.upper, step.witness, step.end)
        lines = []
        if step.lower:
            points = listed(list(dict.fromkeys(step.witness.points)))
            shape = "set" if profile.measure == "fat" else f"tree of depth {step.lower} on"
            lines.append(f"At scale {end} the class shatters the {shape} {points}.")
        if not result.exact:
            lines.append(
                f"The search was stopped by {profile.stopped_by}, so more may be possible."
            )
        else:
            lines.append("Nothing larger exists. " + (counting_argument(result) or BY_SEARCH))
        value = step.lower if result.exact else f"from {step.lower} to {step.upper}"
        sections.append((f"For {start} < alpha <= {end}: {value}", lines))
    if (hidden := len(profile.steps) - SHOWN_STEPS) > 0:
        sections.append((f"... and {counted(hidden, 'more step')}", []))
    last = brief_number(profile.steps[-1].end) if profile.steps else 0
    return [
        *sections,
        (f"For alpha > {last}: 0", ["No two values at one point are that far apart."]),
    ]


def growth_sections(growth: Growth) -> list[tuple[str, list[str]]]:
    definition = [
        "For each m, the most patterns that the class shows on any m points.",
        "Sauer's lemma: with VC dimension d there are at most C(m, 0) + ... + C(m, d) of them. "
        f"Here {growth.vc}.",
    ]
    lines = []
    for size, (step, sauer) in enumerate(
        zip(growth.steps[:SHOWN_STEPS], growth.sauer, strict=False)
    ):
        if not step.exact:
            reason = f"The search was stopped by {step.stopped_by}; up to {step.upper:,} may occur."
        elif step.lower == 1 << size:
            reason = "That is every labelling."
        elif step.lower == len(growth.hypothesis_class):
            reason = "That is one for each hypothesis."
        elif step.lower == sauer:
            reason = "That meets Sauer's bound."
        else:
            reason = f"Sauer's bound is {sauer:,}, but an exhaustive search rules out more."
        where = f" on {listed(step.witness.points)}" if size else ""
        lines.append(f"m = {size}: {counted(step.lower, 'pattern')}{where}. {reason}")
    if (hidden := len(growth.steps) - SHOWN_STEPS) > 0:
        lines.append(f"... and {counted(hidden, 'more size')}")
    return [("Definition: growth function", definition), ("The values", lines)]
