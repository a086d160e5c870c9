"""The witness of a star number, a threshold dimension or an eluder dimension."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from dims.hypothesis_class import HypothesisClass
from dims.result import json_name

SHOWN_POINTS = 16


@dataclass(frozen=True, repr=False, eq=False)
class PointSequence:
    """Positions of the points x_1..x_k, and of the hypotheses h_0..h_k.

    h_0 is the centre of a star or an eluder sequence. `threshold_prime` has no h_0.
    """

    hypothesis_class: HypothesisClass
    measure: str
    columns: tuple[int, ...] = ()
    rows: tuple[int, ...] = ()

    @property
    def points(self) -> tuple[Hashable, ...]:
        return tuple(self.hypothesis_class.points[x] for x in self.columns)

    @property
    def hypotheses(self) -> tuple[Hashable, ...]:
        return tuple(self.hypothesis_class.hypotheses[row] for row in self.rows)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def to_json(self) -> dict[str, Any]:
        return {
            "points": list(map(json_name, self.points)),
            "hypotheses": list(map(json_name, self.hypotheses)),
        }

    def lines(self) -> list[str]:
        if not self.columns:
            return ["no point qualifies"]
        labels = self.hypothesis_class.labels
        zero, one = labels.text(0) if len(labels) > 1 else "0", labels.text(len(labels) - 1)
        centred = "is the centre", "differs from it at"
        first, verb, elsewhere = {
            "star": (*centred, "at no other of these points"),
            "eluder": (*centred, "at no earlier point"),
        }.get(
            self.measure, (f"is {zero} at all these points", f"is {one} up to", f"{zero} after it")
        )
        names = self.hypotheses
        lines = [f"hypothesis {names[0]} {first}"] * (len(names) > len(self.columns))
        shown = zip(names[len(lines) :], self.points[:SHOWN_POINTS], strict=False)
        lines += [f"hypothesis {name} {verb} {point}, and {elsewhere}" for name, point in shown]
        if (hidden := len(self.columns) - SHOWN_POINTS) > 0:
            lines.append(f"... and {hidden:,} more points")
        return lines
