"""A parsed claim or expression, with what it mentions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from operator import and_
from typing import Any, Self

from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.measures import Symmetry
from proofs_checks.claims.parser import RESERVED, parse
from proofs_checks.claims.syntax import TRUE, Node, Quantity, apply
from proofs_checks.claims.vocabulary import (
    ALL_SYMMETRIES,
    BUILT_IN,
    CustomMeasure,
    CustomMeasures,
    Definition,
    unmet_need,
)


class Formula:
    """A body and an optional condition, over the measures of a class and the scale a."""

    numeric: bool

    def __init__(
        self, text: str, measures: CustomMeasures | None = None, *, name: str = ""
    ) -> None:
        definitions = {**BUILT_IN, **_validated(measures or {})}
        self.body, self.condition = parse(text, definitions, numeric=self.numeric)
        self.text = " ".join(text.split())
        self.name = name
        nodes = [*self.body.walk(), *self.condition.walk()]
        self.quantities: tuple[Quantity, ...] = tuple(
            dict.fromkeys(node.value for node in nodes if node.kind == "quantity")
        )
        self.definitions = {q.name: definitions[q.name] for q in self.quantities}
        self.has_scale = any(node.kind == "a" for node in nodes) or any(
            quantity.follows_a for quantity in self.quantities
        )

    @classmethod
    def of(cls, formula: Self | str, measures: CustomMeasures | None = None) -> Self:
        return formula if isinstance(formula, cls) else cls(formula, measures)  # type: ignore[arg-type]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r})"

    @property
    def symmetries(self) -> Symmetry:
        return common_symmetries(self.quantities, self.definitions)

    def obstacle(self, hypothesis_class: HypothesisClass) -> str | None:
        """Why the formula makes no sense on this class, if it does not."""
        for name, definition in self.definitions.items():
            if need := unmet_need(definition, hypothesis_class):
                return f"{name} needs {need}"
        return None

    def require_scale(self, alpha: Fraction | None) -> None:
        """Raise if all scales are asked for, and a measure may change at unknown ones."""
        for quantity in self.quantities if alpha is None else ():
            definition = self.definitions[quantity.name]
            if quantity.follows_a and not getattr(definition, "stepwise", True):
                raise InputError(
                    f"{quantity.name} is not declared stepwise, so it cannot be followed over "
                    "all scales; give alpha"
                )

    def fingerprint(self) -> dict[str, Any]:
        """What identifies the formula in a checkpoint."""
        return {"text": self.text, "measures": fingerprints(self.definitions)}


class Claim(Formula):
    """A statement such as "sfat(a) <= fat(a/2) * log2(n) if n >= 2".

    `measures` maps further names to functions of a class, or to `CustomMeasure`s.

    >>> [str(quantity) for quantity in Claim("sfat <= dual(fat(a/2)) * log2(n)").quantities]
    ['sfat(a)', 'dual(fat(a/2))', 'n']
    """

    numeric = False
    rescaled: Claim | None = None  # its form for values outside [0, 1], if it assumes them inside

    @property
    def statement(self) -> Node:
        """The claim holds where its condition fails."""
        if self.condition == TRUE:
            return self.body
        return apply("or", apply("not", self.condition), self.body)


class Expression(Formula):
    """A number to maximise, such as "littlestone / vc if vc >= 1"."""

    numeric = True


def common_symmetries(
    quantities: Iterable[Quantity], definitions: dict[str, Definition]
) -> Symmetry:
    """The changes to a class that keep all the quantities."""
    # Permuting points only reorders the rows of the dual. A flip at a point changes one of them.
    each = (Symmetry.POINTS if q.dual else definitions[q.name].symmetries for q in quantities)
    custom_duals = [q for q in quantities if q.dual and q.name not in BUILT_IN]
    return reduce(and_, each, Symmetry.NONE if custom_duals else ALL_SYMMETRIES)


def fingerprints(definitions: dict[str, Definition]) -> dict[str, str]:
    return {
        name: definition.fingerprint()
        for name, definition in definitions.items()
        if isinstance(definition, CustomMeasure) and name not in BUILT_IN
    }


def _validated(measures: CustomMeasures) -> dict[str, CustomMeasure]:
    definitions = {}
    for name, measure in measures.items():
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise InputError(f"the name of a measure is letters, digits and _, not {name!r}")
        if name in RESERVED:
            raise InputError(f"the name {name} already has a meaning in claims")
        if not isinstance(measure, CustomMeasure) and not callable(measure):
            raise InputError(f"the measure {name} must be a function of a class")
        definitions[name] = (
            measure if isinstance(measure, CustomMeasure) else CustomMeasure(measure)
        )
    return definitions
