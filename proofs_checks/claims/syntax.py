"""The tree of a claim. Nothing in it is simplified, so `fat(a)/fat(a)` is undefined at 0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from dims.exact import format_number

# For each comparison, the signs of right minus left that make it true.
COMPARISONS = {"<": {1}, "<=": {0, 1}, "==": {0}, "!=": {-1, 1}, ">=": {-1, 0}, ">": {-1}}


class Quantity(NamedTuple):
    """A measure of the class or its dual. A scaled one is taken at `scale`, or `scale` times a."""

    name: str
    dual: bool = False
    scale: Fraction | None = None
    follows_a: bool = False

    def at(self, a: Fraction) -> Quantity:
        """The quantity at a fixed scale that this one is when the claim's scale is `a`."""
        if self.scale is None or not self.follows_a:
            return self
        return Quantity(self.name, self.dual, self.scale * a)

    def __str__(self) -> str:
        text = self.name
        if self.scale is not None and self.follows_a:
            top, bottom = self.scale.as_integer_ratio()
            text += f"({f'{top}*' * (top > 1)}a{f'/{bottom}' * (bottom > 1)})"
        elif self.scale is not None:
            text += f"({format_number(self.scale)})"
        return f"dual({text})" if self.dual else text


@dataclass(frozen=True)
class Node:
    """`kind` is an operator, a function, a constant, "a", "number", "quantity" or "index".

    `value` holds the number, the quantity, or the name of the index that a sum binds.
    """

    kind: str
    parts: tuple[Node, ...] = ()
    value: Any = None
    text: str = field(default="", compare=False)

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            yield from part.walk()


def number(value: int | Fraction) -> Node:
    return Node("number", value=value)


def apply(kind: str, *parts: Node) -> Node:
    return Node(kind, parts)


TRUE = apply("and")
