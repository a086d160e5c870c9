"""An answer in words: the definition, a walk through the witness, and why it cannot be beaten."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

from dims.errors import InputError
from dims.exact import brief_number
from dims.explanations.curves import growth_sections, profile_sections
from dims.explanations.optimality import optimality
from dims.explanations.walks import walk
from dims.io.output import printable
from dims.measures import MEASURES
from dims.result import Result

if TYPE_CHECKING:
    from dims.growth_function import Growth
    from dims.profiles import Profile

WIDTH = 88


def explain(answer: Result[Any] | Profile | Growth) -> str:
    """Plain text on a result, a profile or a growth function. It claims only what is proven.

    >>> import dims
    >>> print(explain(dims.vc([[0, 0], [1, 0], [1, 1]])))
    vc = 1
    <BLANKLINE>
    Definition: VC dimension
      The size of a largest set of points on which the class shows every labelling.
    <BLANKLINE>
    Why at least 1
    ...
    Why no more than 1
      By counting: the 4 patterns on 2 points need a hypothesis each, and the class has
      only 3.
    """
    headline, sections = _sections(answer)
    lines = [headline]
    for heading, paragraphs in sections:
        lines += ["", heading]
        for paragraph in map(printable, paragraphs):
            indent = " " * (2 + len(paragraph) - len(paragraph.lstrip(" ")))
            lines += textwrap.wrap(
                paragraph.lstrip(" "),
                WIDTH,
                initial_indent=indent,
                subsequent_indent=indent + "  " * (len(indent) > 2),
                break_long_words=False,
                break_on_hyphens=False,
            )
    return "\n".join(lines)


def _sections(answer: object) -> tuple[str, list[tuple[str, list[str]]]]:
    from dims.growth_function import Growth
    from dims.profiles import Profile

    if isinstance(answer, Profile):
        return f"{answer.measure} at every scale", profile_sections(answer)
    if isinstance(answer, Growth):
        return "growth function", growth_sections(answer)
    if not isinstance(answer, Result) or answer.measure not in MEASURES:
        raise InputError(
            "explain takes a calculator's result, a profile or a whole growth function, "
            "such as dims.vc(H)"
        )
    measure = MEASURES[answer.measure]
    definition = (f"Definition: {measure.title}", [measure.definition])
    if gap := getattr(answer.witness, "min_gap", None):
        allowed = (
            f"Here a column is allowed only if its values are {brief_number(gap)} or more apart."
        )
        definition[1].append(allowed)
    if not len(answer.hypothesis_class) and answer.upper <= 0 and answer.measure != "structure":
        convention = f"The class has no hypotheses, and the value is then {answer.upper}."
        return str(answer), [definition, ("By convention", [convention])]
    return str(answer), [definition, walk(answer), optimality(answer)]
