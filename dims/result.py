"""What every calculator returns: proven bounds and a witness."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, Protocol, TypeVar

from dims.errors import NotExactError
from dims.exact import brief_number, format_number
from dims.hypothesis_class import HypothesisClass


class Witness(Protocol):
    """Evidence for the bound that an example can prove, in the user's own names."""

    def to_json(self) -> dict[str, Any]: ...

    def lines(self) -> list[str]:
        """A description for people, abridged to a screenful."""
        ...


W = TypeVar("W", bound=Witness, covariant=True)


@dataclass(frozen=True, repr=False, eq=False)
class Result(Generic[W]):
    """`lower <= value <= upper` is proven. `stopped_by` names the limit that kept them apart."""

    measure: str
    hypothesis_class: HypothesisClass
    lower: int
    upper: int
    witness: W
    alpha: Fraction | None = None
    method: str = "auto"
    stopped_by: str | None = None
    certificate: Any = None

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> int:
        """The exact value. Raises `NotExactError` if only bounds are known."""
        if not self.exact:
            raise NotExactError(f"only bounds are known: {self}")
        return self.lower

    def __str__(self) -> str:
        name = self.measure if self.alpha is None else f"{self.measure}({brief_number(self.alpha)})"
        if self.exact:
            return f"{name} = {self.lower}"
        return f"{self.lower} <= {name} <= {self.upper} (stopped by {self.stopped_by})"

    def __repr__(self) -> str:
        return f"<{self}>"

    def _repr_html_(self) -> str:
        from dims.draw.notebook import as_html

        return as_html(self)

    def __bool__(self) -> bool:
        raise TypeError("a result is neither true nor false; use .value, .exact, .lower or .upper")

    def lines(self) -> list[str]:
        """The bounds and the witness, for people."""
        return [str(self), *(f"  {line}" for line in self.witness.lines())]

    def to_json(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "alpha": None if self.alpha is None else format_number(self.alpha),
            "lower": self.lower,
            "upper": self.upper,
            "exact": self.exact,
            "stopped_by": self.stopped_by,
            "witness": self.witness.to_json(),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a calculation. `result` holds what had been proven by then."""

    def __init__(self, result: Any) -> None:
        super().__init__(str(result))
        self.result = result


def json_name(name: Hashable) -> int | str:
    """A name as JSON holds it: an integer as it is, and anything else as text."""
    return name if type(name) is int else str(name)
